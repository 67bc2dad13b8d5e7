"""The core types that drivers, the referee and tools share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from html import escape

STATE_REWARD = 1
FAULT_REWARD = 100
# In a field's value: type what is before it, and choose a suggestion, or else type what is after.
CHOOSE = "<choose>"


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


WITHOUT_TARGET = frozenset(map(Kind, ("back", "escape", "menu", "rotate", "reset", "restart")))
NOT_ON_A_WIDGET = WITHOUT_TARGET | {Kind.GOTO, Kind.KEY}
ONLY_ON_ANDROID = frozenset(
    map(Kind, ("long_click", "scroll_up", "swipe_left", "swipe_right", "menu", "rotate"))
)
ON_ANDROID = ONLY_ON_ANDROID.union(
    map(Kind, ("click", "type", "submit", "enter", "scroll", "back", "reset", "restart"))
)


@dataclass(frozen=True, slots=True)
class Action:
    """One thing that a user can do.

    An action on offer is *open*: it has no `value` or `fields`, and the referee draws them when it
    is taken. The action of a `Step` is complete, and repeats the same input when taken again.
    """

    kind: Kind
    target: str = ""  # a widget's locator, the address of a `goto`, or the shortcut of a `key`
    value: str | None = None
    fields: tuple[tuple[str, str], ...] = ()  # what a `submit` fills in first: locator and value
    dismiss: bool = False  # cancel the confirm or prompt dialog that the action opens
    answer: str | None = None  # what to type into the prompt dialog that it opens

    def opened(self) -> Action:
        """The action as it is offered, without its input."""
        if self.value is None and not self.fields and self.answer is None:
            return self
        return replace(self, value=None, fields=(), answer=None)

    def rewritten(self, locator: Callable[[str], str], text: Callable[[str], str]) -> Action:
        """The action with `locator` applied to what it names, and `text` to what it types."""
        value = self.value and (locator if self.kind is Kind.DRAG else text)(self.value)
        fields = tuple((locator(name), text(typed)) for name, typed in self.fields)
        answer = self.answer and text(self.answer)
        return Action(self.kind, locator(self.target), value, fields, self.dismiss, answer)

    def __str__(self) -> str:
        return f"{self.kind} {self.target}".strip()


BACK = Action(Kind.BACK)
RESET = Action(Kind.RESET)
RESTART = Action(Kind.RESTART)


@dataclass(frozen=True, slots=True)
class Field:
    """What an input widget accepts. The names follow HTML's attributes."""

    type: str = "text"
    name: str = ""
    label: str = ""
    required: bool = False
    min: str = ""
    max: str = ""
    step: str = ""
    min_length: int = 0
    max_length: int | None = None
    pattern: str = ""
    accept: str = ""
    options: tuple[str, ...] = ()
    filled: bool = False  # it holds a value already
    value: str = field(default="", compare=False)  # unless that is a password, or very long
    suggests: bool = False  # it may offer values that fit what is typed


@dataclass(frozen=True, slots=True, eq=False)
class Widget:
    """One visible thing on a screen, clickable or not."""

    locator: str  # names the widget again after a restart
    tag: str
    text: str = ""
    clickable: bool = False
    actions: tuple[Action, ...] = ()  # on offer while the widget counts as clickable
    input: Field | None = None
    form: str = ""  # shared by the fields of a form and the buttons that submit it
    takes_drops: bool = False
    shape: str = ""  # its place in the layout; the same for every row of a list
    repeated: bool = False  # it is in a list, so its text is data
    salient: bool = False  # its text tells screens apart even so: a message, the chosen tab
    link: str = ""  # the address that it links to, which `goto` takes from then on
    complaint: bool = False  # it is, or is in, a message that is marked as an error
    posts: bool = False  # it sends a form by POST, and so is meant to change something
    is_drop_zone: bool = False  # it takes drops, and is not just one more thing to drag
    href: str = ""  # the address of a link with a handler, as a router's are. `goto` takes it too.
    in_menu: bool = False  # it is in the page's navigation, header, footer or a toolbar


@dataclass(frozen=True, slots=True)
class Markup:
    """What any browser can read of an element, abridged. Its listeners are no part of it."""

    tag: str
    attributes: tuple[tuple[str, str], ...] = ()
    text: str = ""  # its own, without that of its children
    children: tuple[str, ...] = ()  # their tags
    parents: tuple[str, ...] = ()  # the nearest first, each as its tag and its classes
    cursor: str = ""  # the pointer's shape over it, where that differs from its parent's

    @property
    def html(self) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self.attributes)
        children = "".join(f"<{tag}>…</{tag}>" for tag in self.children)
        return f"<{self.tag}{attributes}>{escape(self.text, quote=False)}{children}</{self.tag}>"


@dataclass(frozen=True, slots=True, eq=False)
class Screen:
    """What the app shows. A driver lists only the actions that belong to no widget."""

    url: str
    widgets: tuple[Widget, ...]
    actions: tuple[Action, ...] = ()
    state: str = ""  # equal for screens that the referee counts as one state
    is_popup: bool = False  # another window opened it, and it may not work without that one
    operation: str = ""  # its address without the data, as in `/orders/*`, if the driver knows it

    def find(self, locator: str) -> Widget | None:
        return next((widget for widget in self.widgets if widget.locator == locator), None)


@dataclass(frozen=True, slots=True)
class Fault:
    """Something that went wrong in the app. Two faults with one `id` are the same fault."""

    id: str
    kind: str = field(compare=False)
    message: str = field(compare=False)
    stack: str = field(default="", compare=False)
    cause: str = field(default="", compare=False)  # one line, from a traceback or a source map
    output: str = field(default="", compare=False)  # what the server printed around the request
    # Its ids in known-fault files of format 1 and 2. The first needs no traceback or source map.
    coarse_id: str = field(default="", compare=False)
    format_2_id: str = field(default="", compare=False)
    operation: str = field(default="", compare=False)  # the request or the page, if it has one
    symptom: str = field(default="", compare=False)  # with the operation, this makes its id
    has_code: bool = field(default=False, compare=False)  # unless the code that threw is known
    effects: tuple[str, ...] = field(default=(), compare=False)  # the page's errors that followed
    excuse: str = field(default="", compare=False)  # why it is not the app's fault, if it is not

    @property
    def message_id(self) -> str:
        """What a client's error has in common with itself when its script cannot be read."""
        return self.coarse_id if self.kind in ("exception", "rejection", "logged_error") else ""

    @property
    def is_of_request(self) -> bool:
        return bool(self.operation) and not self.operation.startswith("/")


@dataclass(frozen=True, slots=True)
class Request:
    """A page or a script's call that the app answered."""

    method: str
    url: str  # its path and query
    status: int
    operation: str = field(default="", compare=False)  # as in `POST /orders/*/cancel`


@dataclass(frozen=True, slots=True)
class Step:
    """What came of one action."""

    action: Action
    screen: Screen
    reward: int = 0  # the referee's: 1 for a new state, 100 for each new fault
    new_state: bool = False
    faults: tuple[Fault, ...] = ()  # all that showed, new or not
    new_faults: tuple[Fault, ...] = ()
    performed: bool = True  # false if the action's widget was not there
    requests: tuple[Request, ...] = ()  # none, if the driver cannot see them
