"""Calls the page script, and waits until an action has had its effect."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from guisweep_workers.drivers.web.browsers.browser import (
    PageGoneError,
    PageStuckError,
    Profile,
    Window,
)
from guisweep_workers.drivers.web.browsers.fair_waiting import wait_fairly
from guisweep_workers.drivers.web.browsers.traffic import ANNOUNCEMENT_SECONDS
from guisweep_workers.drivers.web.reading.page_script import Scan, call_expression

log = logging.getLogger(__name__)

_PAGE_TIMEOUT_FACTOR = 2  # a whole page may take this many times as long as a request within one
_LOGGED_WAIT_SECONDS = 0.5
_MAX_ENDLESS = 50
_MAX_SHEETS = 100
_MAX_FAILED_SCANS = 5


class NoResponseError(Exception):
    """The request for a page timed out. The argument is its URL."""


class Page:
    """The page that a window shows."""

    def __init__(self, window: Window, profile: Profile) -> None:
        self.window = window
        self.profile = profile
        self.scan_error = ""  # why the page script failed on some page, if it did
        self._endless: list[str] = []  # timers that renew themselves for ever
        self._sheets: dict[str, object] = {}  # the menus that each style file reveals
        self._changes_when_read = 0
        self._begins_action = False
        self._excluded: Sequence[str] = ()

    def begin_action(self, *, dismiss: bool = False, answer: str | None = None) -> None:
        self.profile.traffic.begin_action()
        self.profile.dialogs.dismiss, self.profile.dialogs.asked = dismiss, False
        self.profile.dialogs.text = answer
        self._begins_action = True

    def call(self, name: str, *args: object, extra_seconds: float = 0) -> Any:
        expression = call_expression(name, *args, begins_action=self._begins_action)
        self._begins_action = False
        return self.window.evaluate(expression, extra_seconds, isolated=True)

    def ask(self, name: str, *args: object) -> Any:
        """Like `call`, but None if the page has gone or cannot read a locator."""
        try:
            return self.call(name, *args)
        except PageGoneError:
            return None

    def settle(self, excluded: Sequence[str] | None = None, frames: int = 0) -> Scan:
        """Read the page once no request, timer or DOM change is under way.

        `excluded` are the locators to leave out, by default those of the last call.
        `frames` is the number of animation frames to wait for first.
        """
        self._excluded = self._excluded if excluded is None else excluded
        return self._settle(frames, reads=True)

    def pause(self) -> None:
        """Wait as `settle` does and for one frame, but do not read the page."""
        self._settle(1, reads=False)

    def _settle(self, frames: int, *, reads: bool) -> Scan:
        traffic, timeout = self.profile.traffic, self.profile.timeout
        started = time.monotonic()
        deadline, page_deadline = started + timeout, started + _PAGE_TIMEOUT_FACTOR * timeout
        failures, latest = 0, float("inf")
        is_quiet = traffic.changes == self._changes_when_read or not reads
        while failures < _MAX_FAILED_SCANS:
            waited_for_page = traffic.awaited_page
            with _logged_wait(traffic.awaited):
                if not self._await_page(page_deadline):
                    raise NoResponseError(traffic.awaited_page or "")
            if waited_for_page:
                # The first page gets all of its time, even if a busy machine has made it late.
                deadline, latest = min(time.monotonic(), latest) + timeout, page_deadline
            with _logged_wait(traffic.awaited):
                traffic.await_requests(deadline)
            changes = traffic.changes
            try:
                # A scan is expensive, and would be stale while requests are under way.
                scan = self._scan(frames, deadline, reads=reads and is_quiet)
                if reads and is_quiet:
                    self.window.catch_up()
            except PageGoneError as error:
                failures += changes == traffic.changes or time.monotonic() > deadline
                self.scan_error = str(error) if failures == _MAX_FAILED_SCANS else self.scan_error
                time.sleep(0.01 * failures)
            except PageStuckError:
                # The browser holds back our calls while it waits for the next document.
                if self.window.crashed or not traffic.awaited_page:
                    raise
            else:
                has_read = is_quiet
                is_quiet = changes == traffic.changes or time.monotonic() > deadline
                if has_read and is_quiet:
                    self._changes_when_read = changes
                    return scan
                frames = 0
        return Scan()

    def _await_page(self, deadline: float) -> bool:
        traffic = self.profile.traffic
        # The first wait is not sliced, or it would give up on a page that is only announced.
        return traffic.await_page(
            min(deadline, time.monotonic() + ANNOUNCEMENT_SECONDS)
        ) or wait_fairly(
            lambda seconds: traffic.await_page(time.monotonic() + seconds),
            max(deadline - time.monotonic(), 0),
        )

    def _scan(self, frames: int, deadline: float, *, reads: bool) -> Scan:
        limit = round(1000 * max(deadline - time.monotonic(), 0))
        options = {"limit": limit, "frames": frames, "endless": self._endless}
        if reads:
            options |= {"excluded": self._excluded, "sheets": self._sheets}
            options |= {"origins": self.profile.scope.backends}
        with _logged_wait("the page's own scripts, timers or animations"):
            name = "observe" if reads else "settle"
            found = self.call(name, options, extra_seconds=1)
        if found is None:
            return Scan()
        self._endless = found.pop("endless")[-_MAX_ENDLESS:]
        self._sheets = dict([*self._sheets.items(), *found.pop("sheets")][-_MAX_SHEETS:])
        return Scan(**found)


@contextmanager
def _logged_wait(cause: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    if (seconds := time.monotonic() - began) >= _LOGGED_WAIT_SECONDS:
        log.info("Waited %.1f s for %s.", seconds, cause or "a request")
