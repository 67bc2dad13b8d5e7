"""Sorts actions, so that what is learned of one on any screen holds for its like on all."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from guisweep_workers.inputs.values import is_echo, words_of
from guisweep_workers.masking import MASK, family_of, mask_ids
from guisweep_workers.model import Action, Kind, Widget
from guisweep_workers.states import route_of

LINK = "link"

# What the first try of an action is worth, before anything is learned. A new page is worth 1.
_WORTH = {Kind.SUBMIT: 1.5, Kind.CLICK: 0.5, Kind.DRAW: 0.7, Kind.DRAG: 0.5, Kind.UPLOAD: 0.5}
_WORTH |= {Kind.BACK: 0.02, Kind.ESCAPE: 0.1, Kind.SCROLL: 0.2, Kind.HOVER: 0.1}
_OTHER_WORTH = 0.3
_FIELD_WORTH = 0.04  # of a field on its own, which its form fills in anyway
_UNFILLED_WORTH = 0.3  # of sending a form as it is
_RETREAT_WORTH = 0.1
_RETREAT = re.compile(r"^(cancel|close|back|dismiss|no|reset|clear|\W)$", re.IGNORECASE)


class Sort(NamedTuple):
    name: str  # the same for actions that probably run the same code
    verb: str
    groups: tuple[str, ...]  # of sorts that probably pay alike, the narrowest first
    worth: float


@lru_cache(maxsize=8192)
def sort_of_link(address: str) -> Sort:
    route = route_of(address)[0]
    parent, _, last = route.rpartition("/")
    pairs = query_of(address)
    keys = " ".join(sorted({key for key, _ in pairs}))
    groups = (f"{route}?{keys}", f"?{keys}") if pairs else (f"{parent}/", f"/{last}")
    return Sort(f"{route} {sorted(pairs)}", LINK, groups, 1.0)


@lru_cache(maxsize=8192)
def query_of(address: str) -> frozenset[tuple[str, str]]:
    """Without its ids and our own input."""
    query = parse_qsl(address.partition("?")[2].partition("#")[0])
    return frozenset((key, MASK if is_echo(value) else mask_ids(value)) for key, value in query)


@lru_cache(maxsize=8192)
def sort_of_action(action: Action, widget: Widget | None, fields: str = "") -> Sort:
    """`fields` names the fields of the widget's form."""
    verb = f"{action.kind}{' and cancel' * action.dismiss}"
    if widget is None:
        return Sort(verb, verb, (verb,), _WORTH.get(action.kind, _OTHER_WORTH))
    target = MASK if is_echo(action.target) else family_of(action).target
    place = mask_ids(widget.shape.partition(" ")[0])
    label = "" if widget.repeated or widget.input else mask_ids(widget.text[:30])
    name = f"{verb} {target} {place} {label} {'' if widget.input else fields}"
    group = f"{verb} {fields}" if action.kind is Kind.SUBMIT else f"{verb} {place}"
    return Sort(name, verb, (group, f"{verb} {widget.tag}"), _worth(action, widget))


def stems(*texts: str) -> frozenset[str]:
    """Enough of each word to match its plural."""
    words = words_of(*texts).split()
    return frozenset(word.removesuffix("s")[:6] for word in words if len(word) > 2)


def _worth(action: Action, widget: Widget) -> float:
    if action.dismiss or _RETREAT.match(widget.text):
        return _RETREAT_WORTH
    if widget.form and action.kind not in (Kind.SUBMIT, Kind.ENTER):
        return _FIELD_WORTH if widget.input else _UNFILLED_WORTH
    return _WORTH.get(action.kind, _OTHER_WORTH)
