"""What the web driver needs from a browser."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from guisweep_workers.core.normalizing import MARK
from guisweep_workers.coverage.meter import Meter
from guisweep_workers.drivers.web.traffic import Traffic
from guisweep_workers.drivers.web.url_scope import UrlScope

WIDTH, HEIGHT = 1280, 900
_MAX_SIGNALS = 200  # in one step; a page may throw in a loop


class PageGoneError(Exception):
    """The document was replaced while it was being asked."""


class PageStuckError(Exception):
    """The page does not answer: it spins, or its renderer has crashed."""


class Pointer(NamedTuple):
    """One event of the mouse."""

    verb: Literal["move", "down", "up"]
    x: float
    y: float
    button: Literal["none", "left", "right"] = "none"  # for a move, the one that is held
    clicks: int = 0


def split_last_key(text: str) -> tuple[str, str]:
    """Split text into what to paste and a last key to press, for pages that need keys."""
    ends_in_key = text[-1].isascii() and text[-1].isprintable()
    return (text[:-1], text[-1]) if ends_in_key else (text, "")


@dataclass(frozen=True, slots=True)
class Thrown:
    """An error that the page threw or logged."""

    kind: Literal["exception", "rejection", "logged_error", "console"]
    message: str
    stack: str = ""


@dataclass(frozen=True, slots=True)
class Answered:
    """An HTTP answer of 400 or above."""

    status: int
    method: str
    url: str
    is_page: bool


@dataclass(frozen=True, slots=True)
class Refused:
    """A request that we kept from leaving the browser."""

    url: str
    is_script: bool = False


@dataclass(frozen=True, slots=True)
class Loaded:
    """The tab shows a new document."""


Signal = Thrown | Answered | Refused | Loaded


@dataclass(slots=True)
class Dialogs:
    """How native dialogs are answered. They are answered at once, as they stop the page."""

    dismiss: bool = False
    asked: bool = False  # a confirm or a prompt has shown

    def answer(self, kind: str, default: str) -> tuple[bool, str]:
        """Return whether to accept a dialog, and the text for a prompt."""
        is_question = kind in ("confirm", "prompt")
        self.asked |= is_question
        return not (is_question and self.dismiss), default or MARK


@dataclass(slots=True)
class Profile:
    """The rules for a window, and the places where it reports."""

    scope: UrlScope
    patience: float  # seconds for which a page may keep us waiting
    verify_tls: bool = True
    headers: Mapping[str, str] = field(default_factory=dict)  # sent to the app's own origin only
    traffic: Traffic = field(default_factory=Traffic)
    dialogs: Dialogs = field(default_factory=Dialogs)
    signals: deque[Signal] = field(default_factory=deque)

    def report(self, signal: Signal) -> None:
        if len(self.signals) < _MAX_SIGNALS or not isinstance(signal, Thrown):
            self.signals.append(signal)


class Window(Protocol):
    """A clean profile and its tabs. The newest tab is the one that is driven.

    Whatever talks to the page may raise `PageGoneError` or `PageStuckError`.
    """

    @property
    def crashed(self) -> bool: ...

    def evaluate(self, expression: str, extra_seconds: float = 0) -> Any:
        """The plain data that the expression, or its promise, gives in the top frame."""

    def navigate(self, url: str) -> None:
        """Starts to load a page. `Profile.traffic` says when it is there."""

    def stop_loading(self) -> None: ...

    def back(self) -> bool:
        """Goes back, or closes a tab that has no history. False if there is no way back."""

    def forget_history(self) -> None: ...

    def close_extra_tabs(self) -> None: ...

    def replace_tabs(self) -> None:
        """Swaps all tabs, however stuck, for a blank one. Cookies and storage stay."""

    def point(self, events: Sequence[Pointer]) -> None: ...

    def wheel(self, x: float, y: float, distance: float) -> None: ...

    def press(self, key: str) -> None:
        """Press a key: one ASCII character, or Enter, Escape, Backspace, ArrowUp or ArrowDown."""

    def type(self, text: str) -> None: ...

    def set_file(self, element: str, file: Path) -> None:
        """Give a file to the input that the expression `element` finds."""

    def ensure_cookies(self, cookies: Mapping[str, str]) -> bool:
        """Sets those of the app's cookies that are absent. True if any was."""

    def screenshot(self) -> bytes | None: ...

    def close(self) -> None: ...


class Browser(Protocol):
    """A running browser, which opens windows with clean profiles."""

    name: str
    version: str

    def alive(self) -> bool: ...

    def open(self, profile: Profile, coverage: Meter | None) -> Window:
        """Open a window, one at a time. `coverage` is what `javascript_meter` gave."""

    def javascript_meter(self, scope: UrlScope, omit: Sequence[str]) -> Meter: ...

    def close(self) -> None: ...
