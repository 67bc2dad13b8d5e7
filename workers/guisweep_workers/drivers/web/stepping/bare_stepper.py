"""Takes a step that is a bare request: sends it, has it checked, and keeps the login."""

import logging
from collections import Counter, deque
from contextlib import suppress
from dataclasses import replace

from guisweep_workers.core.errors import AppError
from guisweep_workers.core.model import Action
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.requests import (
    Call,
    Document,
    RequestAccess,
    link_request,
    method_and_url,
)
from guisweep_workers.core.words import LOG_OUT
from guisweep_workers.drivers.web.bare.calls import repeatable
from guisweep_workers.drivers.web.bare.client import BareClient, Exchange
from guisweep_workers.drivers.web.bare.cookies import CookieJar
from guisweep_workers.drivers.web.bare.documents import DocumentReader
from guisweep_workers.drivers.web.bare.tokens import Tokens
from guisweep_workers.drivers.web.browsers.browser import PageGoneError, PageStuckError
from guisweep_workers.drivers.web.browsers.signals import FailedRequest, Response
from guisweep_workers.drivers.web.login.form_login import REFUSALS
from guisweep_workers.drivers.web.oracles.detector import FaultDetector
from guisweep_workers.drivers.web.stepping.app_window import AppWindow
from guisweep_workers.drivers.web.stepping.observer import Observer
from guisweep_workers.drivers.web.stepping.stepper import Stepper
from guisweep_workers.drivers.web.url_scope import url_path

log = logging.getLogger(__name__)

_UNAUTHORIZED = 401
_STREAK = 5  # After each such number of failures in a row, the whole app may be the cause.
_MAX_CALLS, _MAX_PATHS = 100, 2000


class BareStepper:
    """Sends bare requests while the browser waits. `hand_back` must come before its next action."""

    def __init__(
        self, window: AppWindow, observer: Observer, detector: FaultDetector, stepper: Stepper
    ) -> None:
        self.access = RequestAccess.READS if window.spec.keeps_data else RequestAccess.ALL
        self._window, self._observer = window, observer
        self._detector, self._stepper = detector, stepper
        self._tokens, exclude = Tokens(window.secrets), window.spec.exclude
        self._reader = DocumentReader(
            *(window.scope, window.secrets, self._tokens, exclude.selectors),
            avoids_logout=exclude.logout,
            offers=window.guard is None,
        )
        self._client: BareClient | None = None
        self._calls: deque[Call] = deque(maxlen=_MAX_CALLS)
        self._user_agent, self._logins = "", 0
        self._usual_start: tuple[str, int, bool] | None = None  # while logged in
        self._failed_paths = Recent[str, None](_MAX_PATHS)
        self._login_alarms = Recent[str, int](_MAX_PATHS)  # by path
        self._streaks: Counter[str] = Counter()

    def take_calls(self) -> list[Call]:
        """Return the requests that the browser has sent to the app since the last call."""
        self._read_calls()
        calls, self._calls = list(self._calls), deque(maxlen=_MAX_CALLS)
        return calls

    def send(self, request: Action, page: str) -> Document | None:
        """Return the response, or None if the app file or the guard does not allow the request."""
        window, stepper = self._window, self._stepper
        stepper.begin_step()
        if not self._is_allowed(request):
            return None
        client = self._client or self._take_over()
        window.pacer.wait()
        exchange = client.send(request, page)
        responses = [signal for signal in exchange.signals if isinstance(signal, Response)]
        window.pacer.page_to_reload(deque(responses))
        stepper.requests = stepper.app_requests(responses)
        signals, document = exchange.signals, exchange.document
        may_be_down = self._may_be_down(request, exchange)
        self._detector.check_request(window.session, signals, may_be_down, exchange.has_timed_out)
        with stepper.deferring_failure():
            if self._detector.is_down:
                self._client = None
                stepper.recovery.after_outage()
            elif window.has_login and self._has_lost_login(client, document):
                self._log_in()
        is_checked = self._detector.needs_rendering(document.url, document.status)
        return replace(document, needs_rendering=True) if is_checked else document

    def hand_back(self) -> None:
        """Give the browser the cookies that bare requests have got."""
        client, self._client = self._client, None
        if client and client.jar.window is self._window.session.page.window:
            client.jar.write_back()

    def _take_over(self) -> BareClient:
        window, page = self._window, self._window.session.page
        self._read_calls()
        with suppress(PageGoneError, PageStuckError):
            self._user_agent = self._user_agent or page.window.evaluate("navigator.userAgent")
        client = self._client = BareClient(
            *(page.profile, CookieJar(page.window), self._user_agent),
            *(self._tokens, self._reader, self._may_open),
        )
        if window.has_login and self._usual_start is None:
            self._usual_start = self._start_page(client)
        return client

    def _read_calls(self) -> None:
        window, profile = self._window, self._window.session.page.profile
        if self._logins != window.login.count:
            self._logins = window.login.count
            self._tokens.spend_all()
        login_headers = {name.lower() for name in profile.headers}
        for sent in profile.take_sent():
            if self._may_open(sent.url):
                self._calls.append(repeatable(sent, window.secrets, self._tokens, login_headers))

    def _may_open(self, url: str) -> bool:
        is_logout = self._window.spec.exclude.logout and LOG_OUT.search(url_path(url))
        return self._window.scope.explores(url) and not is_logout

    def _is_allowed(self, request: Action) -> bool:
        window, (method, path) = self._window, method_and_url(request)
        url = window.scope.home + window.secrets.restore_name(path)
        if not (path.startswith("/") and self._may_open(url)):
            return False
        commands = (value for _, value in request.fields if len(value) < 30)
        if window.spec.exclude.logout and any(map(LOG_OUT.search, commands)):
            return False
        body = request.value or "&".join(map("=".join, request.fields))
        return not window.guard or window.guard.permits_bare_request(method, url, path, body)

    def _may_be_down(self, request: Action, exchange: Exchange) -> bool:
        """Say whether to probe the app. A probe after each known failure would double its cost."""
        if exchange.has_timed_out or any(isinstance(s, FailedRequest) for s in exchange.signals):
            return True
        has_failed, path = exchange.document.status >= 500, request.target.partition("?")[0]
        is_new = has_failed and path not in self._failed_paths
        if has_failed:
            self._failed_paths[path] = None
        return self._is_streak("failures", has_failed) or is_new

    def _is_streak(self, name: str, goes_on: bool) -> bool:
        self._streaks[name] = self._streaks[name] + 1 if goes_on else 0
        return goes_on and not self._streaks[name] % _STREAK

    def _has_lost_login(self, client: BareClient, document: Document) -> bool:
        """After a sign of it, compare the start page with what it was while logged in."""
        # A single-page app has the same start page for everyone.
        if self._is_streak("refusals", document.status == _UNAUTHORIZED):
            return self._streaks["refusals"] == _STREAK
        if not (document.has_password_field or document.status in REFUSALS):
            return False
        path = document.url.partition("?")[0]
        alarms = self._login_alarms[path] = self._login_alarms.get(path, 0) + 1
        if (alarms > 2 and alarms % 8) or self._start_page(client) == self._usual_start:
            return False
        del self._login_alarms[path]
        return True

    def _start_page(self, client: BareClient) -> tuple[str, int, bool]:
        path = url_path(self._window.session.start_url).partition("#")[0]
        document = client.send(link_request(path), path).document
        return document.url.partition("?")[0], document.status, document.has_password_field

    def _log_in(self) -> None:
        log.info("The login looks lost after a bare request, so the start page is opened.")
        self.hand_back()
        self._usual_start, session = None, self._window.session
        try:
            self._window.login.go_home(session)
            self._detector.check_step(session, self._observer.learn, is_leaving=True)
        except AppError as error:
            self._stepper.recovery.after_lockout(error)
