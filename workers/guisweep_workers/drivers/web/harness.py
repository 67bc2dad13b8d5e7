"""Lends a browser to an outside tool, under the same rules as the shipped tools."""

import contextlib
import logging
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from guisweep_workers.core.errors import DriverError
from guisweep_workers.core.model import RESET
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.words import LOG_OUT
from guisweep_workers.drivers.harness import DeviceCleanup, SeenStep
from guisweep_workers.drivers.web.browsers.chromium.browser import LentChromium
from guisweep_workers.drivers.web.browsers.chromium.window import ChromiumWindow
from guisweep_workers.drivers.web.programs import find_programs
from guisweep_workers.drivers.web.reading.page_script import call_expression
from guisweep_workers.drivers.web.stepping.app_window import AppWindow
from guisweep_workers.drivers.web.stepping.stepper import Stepper
from guisweep_workers.drivers.web.stepping.watcher import Watcher
from guisweep_workers.drivers.web.url_scope import url_path

log = logging.getLogger(__name__)

_CHECK_SECONDS = 2  # between checks of the page, which slow the tool down
_OUTSIDE_SECONDS = 3  # for a tool to return to the app by itself


class WebHarness:
    """Lends a browser to an outside tool, keeps it logged in and in the app, and records it."""

    def __init__(self, window: AppWindow, stepper: Stepper, watcher: Watcher) -> None:
        assert isinstance(window.browser, LentChromium)
        self._window, self._stepper, self._browser = window, stepper, window.browser
        self._watcher = watcher
        self._lent: ChromiumWindow | None = None
        self._checked_at = self._in_app_at = 0.0
        self._suspect_url = ""  # where the login last seemed lost
        self._false_alarms: set[str] = set()

    @property
    def action_count(self) -> int:
        return self._watcher.action_count

    @contextlib.contextmanager
    def lend(self, cleanup: DeviceCleanup, scratch: Path) -> Iterator[Mapping[str, str]]:
        yield {"TMPDIR": str(scratch)}

    def prepare(self) -> Mapping[str, str]:
        login, exclude = self._window.login, self._window.spec.exclude
        if not self._browser.alive():
            self._watcher.reset(self._stepper.recovery.reopen)
        elif self._lent:
            logins = login.count
            self._watcher.reset(lambda: self._stepper.perform(RESET))
            if login.count == logins:
                self._false_alarms.add(self._suspect_url)
        window = self._window.session.page.window
        assert isinstance(window, ChromiumWindow)
        if window is not self._lent:
            words = LOG_OUT.pattern if exclude.logout else None
            patterns = list(map(_glob_to_regex, self._window.scope.excluded))
            fence = call_expression("fence", exclude.selectors, words, patterns)
            watcher = self._watcher
            window.lend(fence, self._is_forbidden, watcher.on_input, watcher.page_settings)
            self._lent = window
        self._checked_at = self._in_app_at = time.monotonic()
        address, path = self._browser.devtools_endpoint()
        return {
            "url": self._window.session.start_url,
            "devtools": address,
            "websocket": f"ws://{address}{path}",
            "tab": f"ws://{address}/devtools/page/{window.tab_id}",
            "chromedriver": find_programs(LentChromium.name).driver,
        }

    def hide(self, text: str) -> str:
        return self._window.secrets.hide(text)

    def take_steps(self, is_last: bool) -> list[SeenStep]:
        return self._watcher.take_steps(is_last)

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(DriverError):  # `watch` comes next, and finds the cause.
            self._watcher.wait(seconds)

    def watch(self, output: str) -> bool:
        try:
            return self._watch()
        except DriverError:
            # A tool may close the browser as it ends.
            if self._browser.alive():
                raise
            return False

    def _watch(self) -> bool:
        assert self._lent
        login, session, now = self._window.login, self._window.session, time.monotonic()
        session.page.profile.traffic.begin_action()
        if not self._watcher.check_steps():
            return False
        if self._lent.crashed:
            session.look_again()
            return False
        url = self._lent.address()
        if session.page.profile.scope.explores(url):
            self._in_app_at = now
        if now - self._checked_at >= _CHECK_SECONDS:
            self._checked_at = now
            if mask_ids(url) not in self._false_alarms and login.looks_logged_out(session):
                log.info("The page offers the login, so the tool is restarted.")
                self._suspect_url = mask_ids(url)
                return False
        if now - self._in_app_at < _OUTSIDE_SECONDS:
            return True
        self._in_app_at = now
        return self._lent.close_newest_tab()

    def _is_forbidden(self, url: str, is_page: bool) -> bool:
        """Say whether to block a request: a logout, or a page of another origin."""
        if is_page and self._window.scope.blocks(url):
            return True
        is_wanted = self._window.spec.exclude.logout and urlsplit(url).scheme.startswith("http")
        return is_wanted and LOG_OUT.search(url_path(url)) is not None


def _glob_to_regex(glob: str) -> str:
    """Translate a glob for JavaScript, which cannot read what `fnmatch.translate` writes."""
    return re.escape(glob).replace(r"\*", ".*").replace(r"\?", ".")
