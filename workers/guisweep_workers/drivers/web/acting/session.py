"""Performs actions in one window, and recovers it when it is stuck or has left the app."""

import contextlib
import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from guisweep_workers.core.errors import AppError
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.drivers.web.acting.bare_requests import send_request
from guisweep_workers.drivers.web.acting.gestures import Gestures
from guisweep_workers.drivers.web.acting.pacing import Pacer
from guisweep_workers.drivers.web.acting.page import NoResponseError, Page
from guisweep_workers.drivers.web.browsers.browser import PageGoneError, PageStuckError
from guisweep_workers.drivers.web.reading.page_script import Scan
from guisweep_workers.drivers.web.url_scope import page_name, url_origin

log = logging.getLogger(__name__)

_MAX_STEPS_BACK = 5
# Hover events, and the observers that follow them, come with the next frame.
_FRAMES = {Kind.HOVER: 1, Kind.DRAG: 1}

PAGE_TIMED_OUT = "The server did not answer"


class Stall(NamedTuple):
    """A hang or a crash that the session recovered from. Its message is part of a fault's id."""

    kind: str
    message: str
    url: str


class Session:
    """One window. `scan` is its page as it was after the last action."""

    def __init__(self, page: Page, start_url: str, excluded: Sequence[str], pacer: Pacer) -> None:
        self.page, self.pacer = page, pacer
        self.gestures = Gestures(page)
        self.scan = Scan()
        self.stalls: list[Stall] = []
        self.start_url = start_url
        self._window = page.window
        self._scope = page.profile.scope
        self._excluded = excluded

    @property
    def is_in_app(self) -> bool:
        return self._scope.explores(self.scan.url)

    @property
    def is_error_page(self) -> bool:
        return self.page.profile.page_status >= 400

    def perform(self, action: Action) -> bool:
        """Perform an action that has its secrets in plain text. It may end outside the app."""
        self.pacer.wait()
        self.page.begin_action(dismiss=action.dismiss, answer=action.answer)
        performed = self._with_recovery(lambda: self._act(action), action.kind)
        self._reload_while_throttled()
        return performed

    def look_again(self) -> None:
        self._with_recovery(lambda: None)

    def go_home(self) -> None:
        # Otherwise a URL that differs only in its fragment would not reload the page.
        if "#" in self.start_url and self.scan.url:
            self.perform(Action(Kind.GOTO, "about:blank"))
        self.perform(Action(Kind.GOTO, self.start_url))
        self._window.forget_history()

    def check_start_page(self, check: Callable[[], bool]) -> bool:
        """Run a check on the start page in a new tab, so that the current page stays as it is."""
        status = self.page.profile.page_status
        self._window.open_tab()
        self.pacer.wait()
        self._load(self.start_url)
        self._reload_while_throttled()
        result = check()
        self._window.close_newest_tab()
        self.page.profile.page_status = status
        self.page.begin_action()
        self.look_again()
        return result

    def return_to_app(self) -> bool:
        """Go back until a page of the app shows. False if none does."""
        for _ in range(_MAX_STEPS_BACK):
            if self.is_in_app:
                return True
            before = self.scan
            name = page_name(before.url) or "the page"
            log.info("Going back, since %s is outside the app.", name)
            self.perform(Action(Kind.BACK))
            if self.scan is before or not self.scan.url:
                break
        return self.is_in_app

    def shows(self, locator: str) -> bool:
        return bool(self.query("exists", locator))

    def query(self, name: str, *args: object) -> Any:
        """Call the page script. None if the page is gone or stuck; the next action recovers it."""
        try:
            return self.page.call(name, *args)
        except (PageGoneError, PageStuckError):
            return None

    def check_locators(self, locators: Sequence[str]) -> None:
        if locators and (invalid := self.page.call("firstInvalid", locators)):
            raise AppError(f"'{invalid}' in the app's file is not a valid selector.")

    def take_stalls(self) -> list[Stall]:
        stalls, self.stalls = self.stalls, []
        return stalls

    def _load(self, url: str) -> None:
        self.page.begin_action()
        self._with_recovery(lambda: self._window.navigate(url))

    def _reload_while_throttled(self) -> None:
        is_reload = False
        while url := self.pacer.page_to_reload(self.page.profile.responses, is_reload=is_reload):
            self.pacer.wait()
            self._load(url)
            is_reload = True

    def _act(self, action: Action) -> bool:
        if action.kind is Kind.BACK:
            self._window.back()
        elif action.kind is Kind.GOTO:
            self._window.close_extra_tabs()
            is_path = action.target.startswith("/")
            self._window.navigate(self._scope.home * is_path + action.target)
        elif action.kind is Kind.REQUEST:
            return send_request(self.page, action)
        else:
            return self.gestures.perform(action)
        return True

    def _with_recovery(self, act: Callable[[], bool | None], kind: Kind | None = None) -> bool:
        performed = True
        try:
            try:
                performed = act() is not False
            except PageGoneError:
                pass  # the action itself took the page away
            except PageStuckError:
                if self._window.crashed or not self.page.profile.traffic.awaited_page:
                    raise
            self.scan = self._settle(kind)
        except NoResponseError as error:
            self._give_up_loading(str(error))
        except PageStuckError:
            self._recover()
        return performed

    def _settle(self, kind: Kind | None) -> Scan:
        scan = self.page.settle(self._excluded, _FRAMES.get(kind, 0) if kind else 0)
        with contextlib.suppress(PageGoneError):
            if self.gestures.fill_file_chooser():
                scan = self.page.settle()
        return self.gestures.slow_timers.wait(self.scan, scan, kind) if kind else scan

    def _give_up_loading(self, url: str) -> None:
        log.info("Giving up on %s, since its server does not respond.", page_name(url))
        if self._scope.belongs_to_app(url):
            self.stalls.append(Stall("hang", PAGE_TIMED_OUT, url))
        self._window.stop_loading()
        self.scan = Scan()
        with contextlib.suppress(NoResponseError, PageStuckError):
            self.scan = self.page.settle(self._excluded)

    def _recover(self) -> None:
        crashed = self._window.crashed
        where = self.page.profile.traffic.last_page or self.scan.url
        log.info(
            "Replacing the tab, as %s %s.", page_name(where), "crashed" if crashed else "froze"
        )
        # This raises if the whole browser has failed, which is no fault of the app.
        self._window.replace_tabs()
        if url_origin(where) == self._scope.home:
            stall = ("crash", "The renderer crashed") if crashed else ("hang", "The page froze")
            self.stalls.append(Stall(*stall, where))
        self.scan = Scan()
