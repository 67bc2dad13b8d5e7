"""The types of bare requests: what a response offers, and what a tool learns by sending one."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from guisweep_workers.core.model import Action, Fault, Field, Kind, Request

MULTIPART = "multipart/form-data"
NO_FILE = "<no file>"  # what a multipart form sends for a file input that is left empty
Pair = tuple[str, str]
_BY_TYPE = {
    "number": r"-?\d+(\.\d+)?",
    "range": r"-?\d+(\.\d+)?",
    "date": r"\d{4}-\d\d-\d\d",
    "datetime-local": r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?",
    "month": r"\d{4}-\d\d",
    "week": r"\d{4}-W\d\d",
    "time": r"\d\d:\d\d(:\d\d)?",
    "color": r"#[\da-f]{6}",
    "email": r"[\w.+'-]+@[\w.-]+",
    "url": r"\w+://\S+",
    "textarea": r"[^\0]*",
}


class RequestAccess(IntEnum):
    """Which bare requests an app may get."""

    NONE = 0  # It is no web app.
    READS = 1  # the links and the GET calls of its pages, since its data must be kept
    ALL = 2


@dataclass(frozen=True, slots=True)
class FormField:
    """A named control of an HTML form. Boxes that share a name are one, with their `options`."""

    field: Field  # A control that a user cannot change has the type `hidden`.
    values: tuple[str, ...] = ()  # what the form sends if the user leaves it alone
    is_multiple: bool = False  # several of its options can be chosen
    is_excluded: bool = False  # the app file's `exclude.selectors` has it

    def admits(self, value: str) -> bool:
        """Say whether a user can make the browser send this value."""
        field = self.field
        if not value and field.required:
            return False
        if value in self.values or field.options or field.type == "hidden":
            return value in self.values or value in field.options
        pattern = _BY_TYPE.get(field.type, r"[^\0\r\n]*")
        is_short = len(value) <= (field.max_length or len(value))
        if not (value and is_short and re.fullmatch(pattern, value, re.ASCII)):
            return not value
        return field.type not in ("number", "range") or _is_in_range(float(value), field)


@dataclass(frozen=True, slots=True)
class Form:
    """An HTML form with one of its submit buttons, whose name and value are a hidden field."""

    method: str
    url: str  # without its origin; for a GET, also without a query
    fields: tuple[FormField, ...]
    content_type: str = ""
    label: str = ""  # of the button

    def request(self) -> Action:
        """Return the request that the form sends if the user changes nothing."""
        pairs = tuple((f.field.name, value) for f in self.fields for value in f.values)
        if self.method == "GET":
            return link_request(self.url + query_string(pairs))
        target = f"{self.method} {self.url}"
        return Action(Kind.REQUEST, target, fields=pairs, content_type=self.content_type)

    def admits(self, pairs: Sequence[Pair], scripted: Container[Pair] = ()) -> bool:
        """Say whether a user can send these pairs. The page's scripts have sent the `scripted`."""
        sent, fields = values_by_name(pairs), defaultdict(list)
        for field in self.fields:
            fields[field.field.name].append(field)
            if field.values and not field.is_multiple and field.field.name not in sent:
                return False
        for name, values in sent.items():
            typed = [value for value in values if (name, value) not in scripted]
            room = sum(len(f.field.options) if f.is_multiple else 1 for f in fields[name])
            if len(typed) > room or not all(any(f.admits(v) for f in fields[name]) for v in typed):
                return False
        return True


@dataclass(frozen=True, slots=True)
class Document:
    """The last response to a bare request, as far as it can be read without running its scripts."""

    url: str  # after redirects, without its origin
    status: int  # 0 if no response came
    is_html: bool = False
    layout: frozenset[str] = frozenset()  # its tags, classes and scripts, or its JSON keys
    content: int = 0  # a hash of its text
    errors: frozenset[str] = frozenset()  # the texts that it styles as error messages
    links: tuple[str, ...] = ()  # also the paths that a script's source names
    forms: tuple[Form, ...] = ()
    scripts: tuple[str, ...] = ()  # their URLs
    values: tuple[Pair, ...] = ()  # the names and values in its JSON, or the names in a script
    examples: tuple[str, ...] = ()  # the texts that it shows as code
    has_password_field: bool = False
    needs_rendering: bool = False  # the app file asks for a check that only a browser makes
    error_words: frozenset[str] = frozenset()  # of its text, if its status is 500 or more


@dataclass(frozen=True, slots=True)
class Reply:
    """The result of a bare request."""

    document: Document | None  # None if the request was not allowed
    requests: tuple[Request, ...] = ()  # it, and each redirect that it led to
    faults: tuple[Fault, ...] = ()
    new_faults: tuple[Fault, ...] = ()
    is_offered: bool = False  # a page offers this request, so a user can send it

    @property
    def is_page(self) -> bool:
        """Whether the document came by GET, so that its URL opens it again."""
        return bool(self.requests) and self.requests[-1].method == "GET"


class Call(NamedTuple):
    """A request that the browser has sent, as an action that repeats it."""

    request: Action
    is_page: bool  # it loaded a page, and is no script's call


class SourceWord(NamedTuple):
    """A parameter that the server's source reads, near code that has not run."""

    name: str
    values: tuple[str, ...]  # the texts that the next lines compare something with
    file: str


def _is_in_range(number: float, field: Field) -> bool:
    low, high = (re.fullmatch(_BY_TYPE["number"], limit) for limit in (field.min, field.max))
    is_inside = (not low or float(low[0]) <= number) and (not high or number <= float(high[0]))
    return is_inside and (number.is_integer() or field.step not in ("", "1"))


def link_request(url: str) -> Action:
    return Action(Kind.REQUEST, f"GET {url}")


def method_and_url(request: Action) -> tuple[str, str]:
    method, _, url = request.target.partition(" ")
    return method, url


def query_string(pairs: Sequence[Pair]) -> str:
    """Encode a query, with its `?`. A masked token and a secret's reference stay readable."""
    return f"?{urlencode(pairs, safe='*${}:')}" if pairs else ""


def query_pairs(url: str) -> list[Pair]:
    return parse_qsl(url.partition("?")[2], keep_blank_values=True)


def values_by_name(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return grouped
