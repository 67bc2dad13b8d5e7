"""Takes one step, from the action to the checked page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from guisweep_workers.core.errors import AppError
from guisweep_workers.core.events import UNEXPLORED
from guisweep_workers.core.model import ONLY_ON_ANDROID, Action, Kind, Request
from guisweep_workers.core.moves import Move
from guisweep_workers.core.operations import Operations
from guisweep_workers.core.secrets import reveal
from guisweep_workers.drivers.web.browsers.signals import Response, Signal
from guisweep_workers.drivers.web.oracles.detector import FaultDetector
from guisweep_workers.drivers.web.stepping.app_window import AppWindow
from guisweep_workers.drivers.web.stepping.observer import Observer
from guisweep_workers.drivers.web.stepping.recovery import Recovery
from guisweep_workers.drivers.web.url_scope import url_path

_LEAVES_PAGE = {Kind.BACK, Kind.GOTO, Kind.RESET}
_LATE_TIMEOUT_FACTOR = 5  # times `wait_seconds`


class Stepper:
    """Performs an action, has its result checked, and leaves the window on a page of the app."""

    def __init__(self, window: AppWindow, observer: Observer, detector: FaultDetector) -> None:
        self.requests: list[Request] = []  # of the last action
        self.recovery = Recovery(window, observer, detector)
        self._window, self._observer, self._detector = window, observer, detector
        self._reach = observer.reach
        self._failure: AppError | None = None  # ends the trial at its next step

    def perform(self, action: Action) -> bool:
        if action.kind in ONLY_ON_ANDROID:
            return False
        if action.kind is Kind.RESTART:
            self._detector.outage_screenshot = self._failure = None
            self.recovery.restart()
            return True
        self.begin_step()
        with self.deferring_failure():
            return self._step(action)
        return True

    def begin_step(self) -> None:
        """Raise the failure that the last step deferred, or bring back an app that is down."""
        self._detector.outage_screenshot, failure, self._failure = None, self._failure, None
        if failure:
            raise failure
        if self._detector.is_down:
            self.recovery.after_outage()

    @contextmanager
    def deferring_failure(self) -> Iterator[None]:
        """Keep an error for the next step, if the referee must first record this one's faults."""
        try:
            yield
        except AppError as error:
            if not self._detector.faults:
                raise
            self._failure = error

    def await_late_responses(self) -> None:
        """Wait far longer than a step does, to tell a slow operation from one that hangs."""
        profile = self._window.session.page.profile
        profile.traffic.await_late_requests(_LATE_TIMEOUT_FACTOR * profile.timeout)
        self._reach.note_requests(profile.take_signals())

    def tags(self) -> dict[str, str]:
        reason = str(self._failure or "").partition("\n")[0] or self._reach.why_unexplored()
        warning = f"The app was not explored: {reason}{self._detector.blocking_advice()}"
        return {UNEXPLORED: warning} if reason else {}

    def _step(self, action: Action) -> bool:
        window, observer, detector = self._window, self._observer, self._detector
        session, secrets = window.session, window.secrets
        logins, performed = window.login.count, True
        before, screen = session.scan, observer.observe()
        revealed = action.rewritten(
            secrets.restore_name, lambda text: reveal(secrets.restore(text))
        )
        detector.before_action(session, revealed)
        try:
            performed = self._act(action, revealed)
            learn = partial(observer.learn, step=(screen, action))
            signals = detector.check_step(session, learn, is_leaving=action.kind in _LEAVES_PAGE)
            after, self.requests = session.scan, self.app_requests(signals)
            if not detector.is_down:
                window.stay_in_app(signals)
                later_signals = self._check_after_navigation()
        except AppError as error:
            self.recovery.after_lockout(error)
            return performed
        if detector.is_down:
            self.recovery.after_outage()
            return performed
        is_same_login = logins == window.login.count
        has_acted = performed and is_same_login and session.scan.url == after.url
        detector.check_page(session, observer.observe, has_acted=has_acted)
        if is_same_login:
            move = Move(screen.url, action, observer.observe().url)
            self._reach.note_step(move, signals, before, after)
            self._reach.note_timeouts(session.page.profile.traffic.take_timeouts())
            observer.clear_errors_if_saved(screen, action, self.requests)
        else:
            self._reach.note_logout(signals)
            self._reach.note_start([*signals, *later_signals], session.scan)
        return performed

    def _act(self, action: Action, revealed: Action) -> bool:
        """Perform an action. `revealed` is the same action with its secrets in plain text."""
        session, guard = self._window.session, self._window.guard
        if action.kind is Kind.RESET:
            self._window.login.go_home(session)
            return True
        performed = (
            guard.perform(session, action.target, revealed) if guard else session.perform(revealed)
        )
        if session.page.profile.dialogs.asked:
            self._observer.reader.note_dialog(action)
        return performed

    def _check_after_navigation(self) -> Sequence[Signal]:
        return self._detector.check_step(
            self._window.session, self._observer.learn, is_leaving=True
        )

    def app_requests(self, signals: Sequence[Signal]) -> list[Request]:
        return [
            Request(
                r.method, path, r.status, Operations().request_operation(r.method, path, r.name)
            )
            for r in signals
            if isinstance(r, Response) and (r.is_page or r.purpose == "call")
            if self._window.scope.belongs_to_app(r.url)
            for path in [self._window.secrets.hide(url_path(r.url))]
        ]
