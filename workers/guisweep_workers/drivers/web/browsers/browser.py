"""What the web driver needs from a browser."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from guisweep_workers.apps.storage_state import Cookie
from guisweep_workers.core.normalizing import MARK, mask_ids
from guisweep_workers.core.secrets import Secrets
from guisweep_workers.coverage.meter import Meter
from guisweep_workers.drivers.web.browsers.signals import Response, ScriptError, SentRequest, Signal
from guisweep_workers.drivers.web.browsers.sources import AppSources
from guisweep_workers.drivers.web.browsers.traffic import Traffic
from guisweep_workers.drivers.web.url_scope import UrlScope

WIDTH, HEIGHT = 1280, 900
MAX_ERRORS = 200  # different ones in one step


class PageGoneError(Exception):
    """The document was replaced during a call."""


class PageStuckError(Exception):
    """The page does not respond: it is in an endless loop, or its renderer has crashed."""


class Pointer(NamedTuple):
    """One event of the mouse."""

    verb: Literal["move", "down", "up"]
    x: float
    y: float
    button: Literal["none", "left", "right"] = "none"  # for a move, the one that is held
    clicks: int = 0

    @property
    def is_drag(self) -> bool:
        return self.verb == "move" and self.button != "none"


class InlineScript(NamedTuple):
    """The text of a script in a page, and a place within that text, counted from 0."""

    source: str
    line: int
    column: int


@dataclass(slots=True)
class Dialogs:
    """How native dialogs are answered. They are answered at once, as they stop the page."""

    dismiss: bool = False
    text: str | None = None  # for a prompt, if the action gives one
    asked: bool = False  # a confirm or a prompt has shown

    def answer(self, kind: str, default: str) -> tuple[bool, str]:
        """Return whether to accept a dialog, and the text for a prompt."""
        is_question = kind in ("confirm", "prompt")
        self.asked |= is_question
        text = (default or MARK) if self.text is None else self.text
        return not (is_question and self.dismiss), text


@dataclass(slots=True)
class AppTraits:
    """What an app has been seen to do that its exported tests must allow for."""

    has_slow_timers: bool = False
    chosen_files: dict[str, str] = field(default_factory=dict)  # for choosers, by their `accept`


@dataclass(slots=True)
class Profile:
    """The settings of a window, and the queues to which it reports."""

    scope: UrlScope
    timeout: float  # in seconds, the app file's `wait_seconds`
    verify_tls: bool = True
    headers: Mapping[str, str] = field(default_factory=dict)  # sent to the app's own origin only
    secrets: Secrets = field(default_factory=Secrets)  # learns those that requests carry
    traits: AppTraits = field(default_factory=AppTraits)
    traffic: Traffic = field(default_factory=Traffic)
    dialogs: Dialogs = field(default_factory=Dialogs)
    signals: deque[Signal] = field(default_factory=deque)
    # Takes a request's method, URL and body, and says whether the request must be blocked.
    holds_back: Callable[[str, str, str], bool] | None = None
    responses: deque[Response] = field(default_factory=lambda: deque(maxlen=1000))  # for the pacer
    sent: deque[SentRequest] = field(default_factory=lambda: deque(maxlen=100))  # by Chromium only
    page_status: int = 0  # of the last page that the tab was given
    dropped_kinds: set[str] = field(default_factory=set)  # of the errors past MAX_ERRORS
    _errors: dict[str, set[tuple[str, str]]] = field(default_factory=dict)  # of this step, by kind

    def report(self, signal: Signal) -> None:
        if isinstance(signal, ScriptError):
            # A page may throw in a loop, and that must not crowd out its other errors.
            key = (mask_ids(signal.message[:500]), signal.stack)
            seen = self._errors.setdefault(signal.kind, set())
            if key in seen:
                return
            if len(seen) >= MAX_ERRORS:
                self.dropped_kinds.add(signal.kind)
                return
            seen.add(key)
        elif isinstance(signal, Response):
            self.responses.append(signal)
            self.page_status = signal.status if signal.purpose == "page" else self.page_status
        self.signals.append(signal)

    def take_sent(self) -> list[SentRequest]:
        return [self.sent.popleft() for _ in range(len(self.sent))]

    def take_signals(self) -> list[Signal]:
        self._errors = {}
        return [self.signals.popleft() for _ in range(len(self.signals))]


class Window(Protocol):
    """A clean profile and its tabs. The newest tab is the one that is driven.

    Whatever talks to the page may raise `PageGoneError` or `PageStuckError`.
    """

    @property
    def crashed(self) -> bool: ...

    @property
    def tab_count(self) -> int: ...

    def evaluate(self, expression: str, extra_seconds: float = 0, *, isolated: bool = False) -> Any:
        """Evaluate an expression in the top frame, await it, and return it as plain data.

        With `isolated` it runs in the page script's world, and otherwise in the page's world.
        """

    def catch_up(self) -> None:
        """Give the page's workers a moment to act, and let a meter note the page's scripts."""

    def navigate(self, url: str) -> None:
        """Start to load a page. `Profile.traffic` says when it has arrived."""

    def stop_loading(self) -> None: ...

    def back(self) -> None:
        """Go back, or close a tab that has no history."""

    def forget_history(self) -> None: ...

    def open_tab(self) -> None: ...

    def close_newest_tab(self) -> bool:
        """Close the newest tab. False if it is the only one."""

    def close_extra_tabs(self) -> None: ...

    def replace_tabs(self) -> None:
        """Replace all tabs, even frozen ones, with a blank one. Cookies and storage stay."""

    def point(self, events: Sequence[Pointer]) -> None: ...

    def wheel(self, x: float, y: float, distance: float) -> None: ...

    def press(self, *keys: str) -> None:
        """Press each key or chord in turn. `core.keys` has their names."""

    def type(self, text: str) -> None: ...

    def set_file(self, element: str, file: Path) -> None:
        """Give a file to the input that the expression `element` finds in the isolated world."""

    def fill_file_chooser(self, file_for: Callable[[str], Path]) -> bool:
        """Give a file to a chooser that has opened, unless its input is a widget. True if it did.

        `file_for` takes the input's `accept`.
        """

    def ensure_cookies(self, cookies: Mapping[str, str]) -> bool:
        """Set those of the given cookies that are missing. True if any was."""

    def set_cookies(self, cookies: Sequence[Cookie]) -> None: ...

    def preloading(self, script: str) -> AbstractContextManager[None]:
        """Run a script first in each page that this tab loads inside the `with` block."""

    def cookies(self) -> dict[str, str]:
        """Return the cookies of the app's host."""

    def inline_script(self, url: str, line: int, column: int) -> InlineScript | None:
        """Return the script at a place in a page that is open, if the browser can give it."""

    def screenshot(self) -> bytes | None: ...

    def close(self) -> None: ...


class Browser(Protocol):
    """A running browser, which opens windows with clean profiles."""

    name: str
    version: str

    def alive(self) -> bool: ...

    def open(self, profile: Profile, coverage: Meter | None) -> Window:
        """Open a window, one at a time. `coverage` is what `javascript_meter` gave."""

    def javascript_meter(
        self, scope: UrlScope, omit: Sequence[str], sources: AppSources
    ) -> Meter: ...

    def close(self) -> None: ...
