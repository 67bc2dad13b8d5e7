"""Records the steps that an outside tool takes, and has each one checked."""

import time
from collections.abc import Callable

from guisweep_workers.core.model import RESET, Action
from guisweep_workers.drivers.harness import SeenStep
from guisweep_workers.drivers.web.browsers.signals import Input
from guisweep_workers.drivers.web.oracles.detector import FaultDetector
from guisweep_workers.drivers.web.recording.program import OpenStep, ProgramsSteps
from guisweep_workers.drivers.web.stepping.app_window import AppWindow
from guisweep_workers.drivers.web.stepping.observer import Observer
from guisweep_workers.drivers.web.stepping.stepper import Stepper

# A page rests if it has not changed between two polls. Each poll takes some of the tool's time,
# so they are frequent only if there are properties to check.
_POLL_SECONDS, _PROPERTY_POLL_SECONDS = 0.25, 0.04
_OPEN_SECONDS = 1.0  # for a step's effects, unless the next step comes sooner


class Watcher:
    """Does for an outside tool's steps what `Stepper` does for ours, but never holds it up.

    `password` makes a text a secret, and returns its reference.
    """

    def __init__(
        self,
        window: AppWindow,
        observer: Observer,
        detector: FaultDetector,
        stepper: Stepper,
        password: Callable[[str], str],
    ) -> None:
        self._window, self._observer = window, observer
        self._detector, self._stepper = detector, stepper
        start_url = window.session.start_url
        self._steps = ProgramsSteps(
            window.scope, start_url, window.secrets, observer.read, password
        )
        self._steps.start_over(None, observer.observe(), window.session.scan.url)
        self._inputs = 0  # counted as they arrive, ahead of `_steps`
        self._last_action: Action | None = None  # None once its page has been checked
        self._rested_at = (0, 0)  # the `_progress` at which the page was last checked

    @property
    def action_count(self) -> int:
        return self._steps.action_count

    @property
    def page_settings(self) -> dict[str, object]:
        """What `record` in js/record.js needs to know."""
        spec = self._window.spec
        triggers = {at for rule in spec.properties.values() for at in (rule.after or {}).values()}
        return {"excluded": spec.exclude.selectors, "triggers": sorted(triggers)}

    def on_input(self, event: Input) -> None:
        """Queue input among the other signals, in order. The browser's thread calls this."""
        self._inputs += event.kind not in ("resting", "requested")
        self._window.session.page.profile.report(event)

    def check_steps(self) -> bool:
        """Find the faults that the tool has caused. False if the app is down."""
        session, detector, steps = self._window.session, self._detector, self._steps
        if detector.is_down:
            return False
        self._read_signals()
        unchecked = [step for step in steps.open if step.checked < len(step.signals)]
        unchecked = unchecked or [steps.current()]
        parts = [(step.url, step.signals[step.checked :]) for step in unchecked]
        found = detector.check_outside_steps(session, parts)
        for step, faults in zip(unchecked, found, strict=True):
            step.checked = len(step.signals)
            step.faults += faults
        self._observer.reach.note_requests([signal for _, part in parts for signal in part])
        return not detector.is_down

    def wait(self, seconds: float) -> None:
        """Let some time pass. Whenever the page rests after a step, read and check it."""
        session, end = self._window.session, time.monotonic() + seconds
        progress = self._progress
        pause = _PROPERTY_POLL_SECONDS if self._detector.checks_pages else _POLL_SECONDS
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            earlier, progress = progress, self._progress
            is_quiet = progress == earlier and not session.page.profile.traffic.awaited
            if is_quiet and progress != self._rested_at and session.query("restingScan"):
                self._rested_at = progress
                self._check_page(lambda: self._progress != self._rested_at)

    def reset(self, reopen: Callable[[], object]) -> None:
        """Record as one step that the driver goes back to the start page, and may log in."""
        self._read_signals()
        reopen()
        session = self._window.session
        session.page.profile.take_signals()
        self._steps.start_over(RESET, self._observer.observe(), session.scan.url)

    def take_steps(self, is_last: bool) -> list[SeenStep]:
        """Return the steps that are over. A fault ends its step, so that it scores in time."""
        steps, traffic = self._steps, self._window.session.page.profile.traffic
        last = steps.current()
        last.faults += self._detector.take_faults()
        has_ended = last.faults or time.monotonic() - last.changed_at > _OPEN_SECONDS
        is_over = is_last or self._detector.is_down or (has_ended and not traffic.awaited_page)
        return list(map(self._seen, steps.take(len(steps.open) - (not is_over))))

    @property
    def _progress(self) -> tuple[int, int]:
        return self._inputs, self._window.session.page.profile.traffic.arrivals

    def _read_signals(self) -> None:
        steps = self._steps
        for signal in self._window.session.page.profile.take_signals():
            latest = steps.latest
            steps.note(signal)
            if steps.latest is not latest and steps.latest.action:
                self._last_action = steps.latest.action

    def _check_page(self, has_moved_on: Callable[[], bool]) -> None:
        session, steps = self._window.session, self._steps
        # The signals come first, since a page that an error has left empty is no further fault.
        if not (self._detector.checks_pages and self.check_steps()) or has_moved_on():
            return
        step, action, self._last_action = steps.current(), self._last_action, None
        if steps.scan.url == step.url:
            session.scan = steps.scan
            kind = action.kind if action else None
            self._detector.check_outside_page(
                session, step.after, kind, step.triggers, has_moved_on
            )
            step.faults += self._detector.take_faults()

    def _seen(self, step: OpenStep) -> SeenStep:
        requests = tuple(self._stepper.app_requests(step.signals))
        return SeenStep(step.action, step.before, step.after, tuple(step.faults), requests)
