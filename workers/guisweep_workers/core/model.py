"""The types that drivers, the referee and tools share."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from html import escape

STATE_REWARD = 1
FAULT_REWARD = 100
# Markers in a field's value. `Ber<choose>Berlin` types "Ber" and chooses a suggestion. If there is
# no suggestion, it types "Berlin".
CHOOSE = "<choose>"
OPTION = "<option {}>"  # opens the field's list or calendar, and picks the entry at that position
DATE = "<date>"  # after a date; if the field does not keep it, the day is picked in its calendar
ENTER = "<enter>"  # after a text that the Enter key adds, as a tag
EXAMPLE = "<example>"  # uploads the file that the page offers for download
_MARKER = re.compile("|".join((CHOOSE, OPTION.format(r"\d+"), DATE, ENTER, EXAMPLE)))


def has_marker(value: str) -> bool:
    return _MARKER.search(value) is not None


class Kind(StrEnum):
    """What an action does. The values are the verbs of a script."""

    CLICK = "click"
    DOUBLE_CLICK = "double_click"
    RIGHT_CLICK = "right_click"
    HOVER = "hover"
    TYPE = "type"
    SELECT = "select"
    UPLOAD = "upload"
    SUBMIT = "submit"
    ENTER = "enter"
    ESCAPE = "escape"
    DRAG = "drag"
    DRAW = "draw"
    SCROLL = "scroll"
    LONG_CLICK = "long_click"
    SCROLL_UP = "scroll_up"
    SWIPE_LEFT = "swipe_left"
    SWIPE_RIGHT = "swipe_right"
    MENU = "menu"
    ROTATE = "rotate"
    BACK = "back"
    GOTO = "goto"
    RESET = "reset"
    RESTART = "restart"
    KEY = "key"
    REQUEST = "request"
    PRESS = "press"
    PASTE = "paste"
    DROP = "drop"


WITHOUT_TARGET = frozenset(map(Kind, ("back", "escape", "menu", "rotate", "reset", "restart")))
NOT_ON_A_WIDGET = WITHOUT_TARGET | {Kind.GOTO, Kind.KEY, Kind.REQUEST}
ONLY_ON_ANDROID = frozenset(map(Kind, ("scroll_up", "swipe_left", "swipe_right", "menu", "rotate")))
ON_ANDROID = ONLY_ON_ANDROID.union(
    map(
        Kind,
        ("click", "long_click", "type", "submit", "enter", "scroll", "back", "reset", "restart"),
    )
)


@dataclass(frozen=True, slots=True)
class Action:
    """One thing that a user can do.

    The actions that a screen offers are *open*: they have no `value` or `fields`, and the referee
    generates that input each time one is taken. `Step.action` is *complete*: taking it again
    repeats the same input.

    A `request` is a bare HTTP request in the browser's session, whose response is not rendered.
    Its `target` is a method and a URL, as in `POST /orders?page=2`. Its body is either `fields`, a
    form's (name, value) pairs, or `value`.
    """

    kind: Kind  # what the action does
    target: str = ""  # a widget's locator, the URL of a `goto`, or the shortcut of a `key`
    value: str | None = None  # the text to type, the option to select, or the target of a drag
    fields: tuple[tuple[str, str], ...] = ()  # (locator, value) pairs that a `submit` fills in
    dismiss: bool = False  # cancel the confirm or prompt dialog that the action opens
    answer: str | None = None  # the text to type into the prompt dialog that the action opens
    content_type: str = ""  # of a `request`'s body; a URL-encoded form or JSON by default
    twice: bool = False  # a `submit` sends its form a second time, without waiting for the first
    headers: tuple[tuple[str, str], ...] = ()  # those that a `request` has beyond a page load's

    def opened(self) -> Action:
        """Return the open form of this action, without its input."""
        if self.value is None and not self.fields and self.answer is None and not self.twice:
            return self
        return replace(self, value=None, fields=(), answer=None, twice=False)

    def rewritten(self, locator: Callable[[str], str], text: Callable[[str], str]) -> Action:
        """Return a copy with `locator` applied to each locator, and `text` to each typed value."""
        value = self.value and (locator if self.kind is Kind.DRAG else text)(self.value)
        fields = tuple((locator(name), text(typed)) for name, typed in self.fields)
        answer = self.answer and text(self.answer)
        headers, target = tuple((n, text(v)) for n, v in self.headers), locator(self.target)
        return replace(
            self, target=target, value=value, fields=fields, answer=answer, headers=headers
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.target}".strip()


BACK = Action(Kind.BACK)
RESET = Action(Kind.RESET)
RESTART = Action(Kind.RESTART)


@dataclass(frozen=True, slots=True)
class Field:
    """What an input widget accepts. Fields without a comment are the HTML attributes."""

    type: str = "text"
    name: str = ""
    label: str = ""  # the text that tells the user what to enter
    required: bool = False
    min: str = ""
    max: str = ""
    step: str = ""
    min_length: int = 0
    max_length: int | None = None
    pattern: str = ""
    accept: str = ""
    options: tuple[str, ...] = ()  # the choices of a `select`
    filled: bool = False  # the field already has a value
    value: str = field(default="", compare=False)  # its value; empty for a password or a long text
    suggests: bool = False  # the field may show suggestions while the user types
    hint: str = ""  # its placeholder, and the text that explains what to enter
    language: str = ""  # of the page around it, such as `de`
    has_popup: bool = False  # it may open something when it gets the focus, such as a calendar
    has_example: bool = False  # the page links to a file that this file input would take


@dataclass(frozen=True, slots=True, eq=False)
class Widget:
    """One visible element of a screen, whether or not it is clickable."""

    locator: str  # finds the same widget again, even after the app is restarted
    tag: str  # its HTML tag, or the closest equivalent on Android
    text: str = ""  # its visible text, or its label
    clickable: bool = False  # tools see the perceived value, which may be wrong
    actions: tuple[Action, ...] = ()  # offered while the widget counts as clickable
    input: Field | None = None  # what the widget accepts, if it is an input field
    form: str = ""  # an id that the fields of a form and its submit buttons share
    takes_drops: bool = False  # a drag can end here
    shape: str = ""  # its position in the page's structure, which is equal for all rows of a list
    repeated: bool = False  # it is in a list, so its text is data and does not affect the state
    salient: bool = False  # its text always affects the state, as a message or a selected tab does
    link: str = ""  # the URL that a plain link opens; `goto` accepts it once it has been seen
    complaint: bool = False  # it is an error message, part of one, or a field marked as invalid
    posts: bool = False  # it submits a form by POST, so it probably changes data
    is_drop_zone: bool = False  # it accepts drops and is not itself draggable
    href: str = ""  # the URL of a link with a click handler, such as a router's; `goto` accepts it
    in_menu: bool = False  # it is in the page's navigation, header, footer or a toolbar
    is_primary: bool = False  # it is a button that the page draws to stand out


@dataclass(frozen=True, slots=True)
class Markup:
    """An abridged copy of an element's HTML. It says nothing about event listeners."""

    tag: str
    attributes: tuple[tuple[str, str], ...] = ()  # (name, value) pairs
    text: str = ""  # the element's text, without the text of its children
    children: tuple[str, ...] = ()  # the tags of its children
    parents: tuple[str, ...] = ()  # its ancestors, nearest first, each as its tag and classes
    cursor: str = ""  # the CSS cursor over it, if that differs from its parent's

    @property
    def html(self) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self.attributes)
        children = "".join(f"<{tag}>…</{tag}>" for tag in self.children)
        return f"<{self.tag}{attributes}>{escape(self.text, quote=False)}{children}</{self.tag}>"


@dataclass(frozen=True, slots=True, eq=False)
class Screen:
    """What the app shows at one moment."""

    url: str  # the page's URL without its origin
    widgets: tuple[Widget, ...]  # every visible widget, clickable or not
    # A driver lists only the actions that belong to no widget, such as `back`. The referee adds
    # those of the clickable widgets before a tool sees the screen.
    actions: tuple[Action, ...] = ()
    state: str = ""  # equal for screens that the referee counts as one state
    is_popup: bool = False  # another window opened it, so its URL may not work alone
    operation: str = ""  # the URL with data replaced, as in `/orders/*`; empty if unknown

    def find(self, locator: str) -> Widget | None:
        return next((widget for widget in self.widgets if widget.locator == locator), None)


@dataclass(frozen=True, slots=True)
class Fault:
    """A failure of the app. Two faults with the same `id` are equal."""

    id: str  # a hash that is stable across trials; see `fault_identity`
    kind: str = field(compare=False)  # such as `exception` or `server_error`
    message: str = field(compare=False)  # the error message, or a description of the failure
    stack: str = field(default="", compare=False)  # the stack trace, if there is one
    cause: str = field(default="", compare=False)  # the error and its source location, in one line
    output: str = field(default="", compare=False)  # what the server logged around the request
    # Its ids in known-fault files of formats 1 and 2. The first needs no traceback or source map.
    coarse_id: str = field(default="", compare=False)
    format_2_id: str = field(default="", compare=False)
    operation: str = field(default="", compare=False)  # the request or page that failed, if any
    symptom: str = field(default="", compare=False)  # hashed with `operation` to make the id
    has_code: bool = field(default=False, compare=False)  # the id is based on the code that threw
    effects: tuple[str, ...] = field(default=(), compare=False)  # JavaScript errors that it caused
    excuse: str = field(default="", compare=False)  # why the app is not to blame, if that is so

    @property
    def message_id(self) -> str:
        """The id of a JavaScript error that does not depend on its script's source; else ""."""
        return self.coarse_id if self.kind in ("exception", "rejection", "logged_error") else ""

    @property
    def is_request_fault(self) -> bool:
        return bool(self.operation) and not self.operation.startswith("/")


@dataclass(frozen=True, slots=True)
class Request:
    """A page load, `fetch` or XHR request that the app responded to."""

    method: str  # such as `GET`
    url: str  # the path and the query
    status: int  # the response's HTTP status
    operation: str = field(default="", compare=False)  # as in `POST /orders/*/cancel`


@dataclass(frozen=True, slots=True)
class Step:
    """The result of one action."""

    action: Action  # the action, with the input that was used
    screen: Screen  # what the app shows after the action
    reward: int = 0  # 1 for a new state, plus 100 for each new fault
    new_state: bool = False  # the screen's state is new in this trial
    faults: tuple[Fault, ...] = ()  # every fault that the action caused
    new_faults: tuple[Fault, ...] = ()  # those of `faults` that are new in this trial
    performed: bool = True  # false if the widget was missing, or the action was held back
    requests: tuple[Request, ...] = ()  # empty if the driver cannot see requests
