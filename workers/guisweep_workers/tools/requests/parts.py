"""Splits a request into the values that can be changed, and puts it together again."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from enum import StrEnum
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import quote

from guisweep_workers.core.model import Action
from guisweep_workers.core.normalizing import WILDCARD, mask_ids
from guisweep_workers.core.requests import (
    method_and_url,
    query_pairs,
    query_string,
    values_by_name,
)

_MAX_JSON_SLOTS, _MAX_DEPTH, _ITEMS_PER_LIST = 60, 5, 2
_NUMBERED = re.compile(r"(.*?[A-Za-z_-])?\d+(\.\w+)?")  # as in `issue12` and `red-shoes_3`


class Place(StrEnum):
    """A part of a request."""

    PATH = "path"
    QUERY = "query"
    FORM = "form"
    JSON = "json"


class Slot(NamedTuple):
    """Where a value is."""

    place: Place
    key: Any  # a segment's index, a parameter's name, or the keys that lead to a JSON value

    @property
    def name(self) -> str:
        if self.place is Place.JSON:
            return next((key for key in reversed(self.key) if isinstance(key, str)), "")
        return "" if self.place is Place.PATH else self.key


# A slot's values: none leaves it out, and two send its name twice.
Values = tuple[Any, ...]
Changes = Mapping[Slot, Values]


class Parts:
    """A request, with the value in each of its slots."""

    def __init__(self, request: Action) -> None:
        self.request, (self.method, self.url) = request, method_and_url(request)
        self.path = self.url.partition("?")[0]
        self._segments, self._json = self.path.split("/"), None
        self.values: dict[Slot, Values] = {
            Slot(Place.PATH, index): (segment,)
            for index, segment in enumerate(self._segments)
            if WILDCARD in mask_ids(segment) and not re.fullmatch(r"v\d+", segment)
        }
        if not self.values and self.path.count("/") > 1:  # The last segment may be a record's name.
            last = len(self.path.rstrip("/").split("/")) - 1
            self.values = {Slot(Place.PATH, last): (self._segments[last],)} if last else {}
        for place, pairs in ((Place.QUERY, query_pairs(self.url)), (Place.FORM, request.fields)):
            self.values |= {Slot(place, n): tuple(v) for n, v in values_by_name(pairs).items()}
        with suppress(ValueError, RecursionError):
            self._json = json.loads(request.value or "")
            self.values |= dict(islice(_json_slots((), self._json), _MAX_JSON_SLOTS))

    @property
    def parameter_place(self) -> Place:
        """Where the request has its named parameters."""
        return Place.FORM if self.request.fields else Place.QUERY

    def changed(self, changes: Changes) -> Action:
        """Return the request with other values in some slots, which may be new."""
        places, request = {slot.place for slot in changes}, self.request
        values = {**self.values, **changes}

        def pairs(place: Place) -> tuple[tuple[str, str], ...]:
            return tuple((s.key, v) for s, sent in values.items() if s.place is place for v in sent)

        segments = list(self._segments)
        for slot in (slot for slot in changes if slot.place is Place.PATH):
            segments[slot.key] = _segment(segments[slot.key], "".join(changes[slot][:1]))
        query = self.url.removeprefix(self.path)
        query = query_string(pairs(Place.QUERY)) if Place.QUERY in places else query
        return replace(
            request,
            target=f"{self.method} {'/'.join(segments)}{query}",
            fields=pairs(Place.FORM) if Place.FORM in places else request.fields,
            value=self._changed_json(changes) if Place.JSON in places else request.value,
        )

    def _changed_json(self, changes: Changes) -> str:
        root = [deepcopy(self._json)]
        slots = [slot for slot in changes if slot.place is Place.JSON]
        # Inner values come first, and later items of a list before earlier ones.
        for slot in sorted(slots, key=lambda slot: (len(slot.key), str(slot.key)), reverse=True):
            parent: Any = root
            keys: list[Any] = [0, *slot.key]
            *outer, last = keys
            for key in outer:
                parent = parent[key]
            if changes[slot]:
                parent[last] = changes[slot][0]
            else:
                del parent[last]
        return json.dumps(root[0], ensure_ascii=False) if root else ""


def _segment(original: str, value: str) -> str:
    """Replace only a segment's number, if it has one, so that it still fits its route."""
    numbered = _NUMBERED.fullmatch(original)
    start, end = (numbered[1] or "", numbered[2] or "") if numbered else ("", "")
    return f"{start}{quote(value.strip('.') or '0', safe='')}{end}"  # `..` is another path.


def _json_slots(keys: tuple[Any, ...], value: Any) -> Iterator[tuple[Slot, Values]]:
    yield Slot(Place.JSON, keys), (value,)
    if isinstance(value, dict | list) and len(keys) < _MAX_DEPTH:
        items = value.items() if isinstance(value, dict) else enumerate(value[:_ITEMS_PER_LIST])
        for key, item in items:
            yield from _json_slots((*keys, key), item)
