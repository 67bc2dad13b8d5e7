"""Runs an app's oracles after each step, and collects their faults."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from guisweep_workers.apps.properties import SHIPPED_PROPERTIES
from guisweep_workers.apps.running import RunningApp
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.events import FAULTS_DROPPED, Artifact
from guisweep_workers.core.ignoring import IgnoreList
from guisweep_workers.core.model import Action, Fault, Kind, Screen
from guisweep_workers.core.operations import Operations, fits_glob
from guisweep_workers.drivers.web.acting.session import Session
from guisweep_workers.drivers.web.browsers.browser import MAX_ERRORS
from guisweep_workers.drivers.web.browsers.signals import (
    BlockedRequest,
    FailedRequest,
    PageLoaded,
    Response,
    ResponseBody,
    Signal,
    SocketError,
)
from guisweep_workers.drivers.web.oracles.axe import AccessibilityOracle
from guisweep_workers.drivers.web.oracles.diagnosis.incidents import Incidents
from guisweep_workers.drivers.web.oracles.diagnosis.server_output import ServerOutput
from guisweep_workers.drivers.web.oracles.diagnosis.stacks import StackReader
from guisweep_workers.drivers.web.oracles.error_bodies import ErrorBodyOracle
from guisweep_workers.drivers.web.oracles.failed_requests import BROKEN_LINK, FailedRequestOracle
from guisweep_workers.drivers.web.oracles.logged_bugs import LoggedBugOracle, step_that_logged
from guisweep_workers.drivers.web.oracles.oracle import Evidence, Oracle
from guisweep_workers.drivers.web.oracles.outage import OutageOracle
from guisweep_workers.drivers.web.oracles.properties import PropertyOracle, UnlinkedPage
from guisweep_workers.drivers.web.oracles.script_errors import ScriptErrorOracle
from guisweep_workers.drivers.web.oracles.sockets import SocketOracle
from guisweep_workers.drivers.web.oracles.stalls import StallOracle
from guisweep_workers.drivers.web.url_scope import url_origin

_MAX_BLOCKED_ORIGINS = 20
# A bare request may name a record that does not exist, or a method that the server has no use for.
_REFUSALS = (*BROKEN_LINK, 501)
_TOO_MANY_ERRORS = (
    f"A step raised over {MAX_ERRORS} different errors, and those past that cap are lost."
)


class FaultDetector:
    """Runs the oracles that an app's file asks for. `app` must have been started."""

    def __init__(
        self,
        app: RunningApp,
        folder: Path,
        stacks: StackReader,
        operations: Operations,
        unlinked: Mapping[str, UnlinkedPage],
    ) -> None:
        self.faults: list[Fault] = []  # until the referee takes them
        self.is_down = False  # the app is down, and has not been restarted yet
        self.outage_screenshot: bytes | None = None
        spec = self._spec = app.spec
        self._hide, self._operations = app.secrets.hide, operations
        self._ignored, self._incidents = IgnoreList(spec.ignore_faults), Incidents()
        self._blocked_origins: set[str] = set()
        self._warnings: dict[str, str] = {}
        self._server = ServerOutput(app)
        self._outage = OutageOracle(app, self._server)
        self._oracles: list[Oracle] = [
            ScriptErrorOracle(stacks, self._ignored, counts_console="console" in spec.extra_faults),
            FailedRequestOracle(counts_broken_links="broken_link" in spec.extra_faults),
            ErrorBodyOracle(),
            SocketOracle(),
            LoggedBugOracle(spec.bugs, self._ignored),
            StallOracle(),
        ]
        self.checks_pages = bool(spec.properties or {*SHIPPED_PROPERTIES} & {*spec.extra_faults})
        self._properties = PropertyOracle(spec, folder, unlinked)
        if self.checks_pages:
            self._oracles.append(self._properties)
        if "accessibility" in spec.extra_faults:
            self._oracles.append(AccessibilityOracle())

    def take_faults(self) -> list[Fault]:
        faults, self.faults = self.faults, []
        return faults

    def on_new_window(self, session: Session) -> None:
        for oracle in self._oracles:
            oracle.on_new_window(session)

    def before_action(self, session: Session, action: Action) -> None:
        self._incidents.begin_action()
        for oracle in self._oracles:
            oracle.before_action(session, action)

    def check_step(
        self,
        session: Session,
        learn: Callable[[Sequence[Signal]], object],
        *,
        is_leaving: bool = False,
        is_suspect: bool = False,
    ) -> Sequence[Signal]:
        """Find the faults in what has happened since the last call, and return its signals.

        `learn` runs first unless the app is down, since fault ids depend on the learned operations.
        """
        signals = session.page.profile.take_signals()
        step = self._evidence(session, session.scan.url, signals)
        step.is_leaving, step.is_suspect = is_leaving, is_suspect
        if not self._has_gone_down(session, step):
            learn(signals)
            [faults] = self._check_steps(step, [step])
            self.faults += faults
        return signals

    def check_request(
        self, session: Session, signals: Sequence[Signal], may_be_down: bool, has_timed_out: bool
    ) -> None:
        """Find the faults of a bare request, which leaves the page as it is."""
        kept = [s for s in signals if not (isinstance(s, Response) and s.status in _REFUSALS)]
        step = self._evidence(session, session.scan.url, kept)
        step.is_suspect = has_timed_out
        if not (may_be_down and self._has_gone_down(session, step)):
            [faults] = self._check_steps(step, [step])
            self.faults += faults

    def needs_rendering(self, url: str, status: int) -> bool:
        """Say whether the app file asks for a check of this page that only a browser makes."""
        spec = self._spec
        if status in BROKEN_LINK:
            return "broken_link" in spec.extra_faults
        globs = (rule.page or "*" for rule in spec.properties.values() if not rule.after)
        has_extras = bool({*spec.extra_faults} - {"broken_link"})
        return has_extras or any(fits_glob(glob, url) for glob in globs)

    def check_outside_steps(
        self, session: Session, steps: Sequence[tuple[str, Sequence[Signal]]]
    ) -> list[list[Fault]]:
        """Return the faults of several past steps, each given as its last URL and its signals.

        They are checked together, because the server's output cannot be divided among them.
        """
        whole = self._evidence(session, steps[-1][0], [s for _, part in steps for s in part])
        whole.is_leaving = True  # The tool may leave a page at any time.
        if self._has_gone_down(session, whole):
            return [[] for _ in steps]
        self._incidents.begin_action()
        parts = [replace(whole, url=url, signals=signals) for url, signals in steps]
        return self._check_steps(whole, parts)

    def check_outside_page(
        self,
        session: Session,
        screen: Screen,
        kind: Kind | None,
        fitting: Collection[str],
        has_moved_on: Callable[[], bool],
    ) -> None:
        """Check a page that an outside tool may leave at any moment.

        `kind` is that of the action which led to it, and its element fits the `fitting` locators.
        """
        self._properties.note_action(kind, fitting.__contains__)
        self._properties.has_moved_on = has_moved_on
        try:
            self.check_page(session, lambda: screen, has_acted=True)
        finally:
            self._properties.has_moved_on = lambda: False

    def check_page(
        self, session: Session, observe: Callable[[], Screen], *, has_acted: bool = False
    ) -> None:
        has_incident = self._incidents.is_on_page
        # A page that an incident has left empty breaks every rule, but that is no further bug.
        if not self.checks_pages or (has_incident and not session.scan.rows):
            return
        if session.is_in_app and session.query("read", "is_html"):
            for oracle in self._oracles:
                found = oracle.check_page(session, observe, has_acted=has_acted)
                found = [f for f in found if not (has_incident and f.kind == "blank_page")]
                self.faults += self._reportable(oracle, found)

    def note_outage(self, session: Session, fault: Fault) -> None:
        if not self.is_down:
            self.outage_screenshot, self.is_down = session.page.window.screenshot(), True
            self.faults += self._reportable(self._outage, [fault])

    def blocking_advice(self) -> str:
        """Return sentences that name the blocked origins, to append to an error message."""
        blocked = ", ".join(sorted(self._blocked_origins))
        advice = "Use that as the url, or allow it under 'origins'."
        return f" Blocked on the way: {blocked}. {advice}" if blocked else ""

    def tags(self) -> dict[str, str]:
        tags = {"blocked_origins": " ".join(sorted(self._blocked_origins))}
        for oracle in self._oracles:
            tags |= oracle.tags()
        return tags | self._ignored.tags() | self._warnings

    def artifacts(self) -> list[Artifact]:
        return [artifact for oracle in self._oracles for artifact in oracle.artifacts()]

    def _evidence(self, session: Session, url: str, signals: Sequence[Signal]) -> Evidence:
        profile = session.page.profile
        if profile.dropped_kinds - ({"console"} - set(self._spec.extra_faults)):
            self._warnings[FAULTS_DROPPED] = _TOO_MANY_ERRORS
        stalls, throttled = session.take_stalls(), session.pacer.take_throttled()
        return Evidence(profile.scope, self._hide, url, signals, stalls, throttled)

    def _has_gone_down(self, session: Session, step: Evidence) -> bool:
        """Report an outage. Everything else that went wrong in its step follows from it."""
        outages = self._outage.check_step(step)
        for outage in outages:
            self.note_outage(session, outage)
        return bool(outages)

    def _check_signals(self, step: Evidence) -> list[Fault]:
        is_loaded = PageLoaded() in step.signals
        step.has_moved = self._incidents.begin_step(step.url, is_loaded=is_loaded)
        for signal in step.signals:
            self._check_signal(signal, step)
        return self._incidents.end_step()

    def _check_steps(self, whole: Evidence, steps: Sequence[Evidence]) -> list[list[Fault]]:
        """Return the faults of each of the steps that make up `whole`."""
        found = [self._check_signals(step) for step in steps]
        whole.faults, whole.server_output, whole.unexplained_tracebacks = self._server.explain(
            [*chain(*found)], has_used_socket=whole.has_used_socket, is_served=whole.is_served
        )
        remaining = iter(whole.faults)
        explained = [list(islice(remaining, len(faults))) for faults in found]
        for oracle in self._oracles:
            for fault in self._reportable(oracle, oracle.check_step(whole)):
                explained[step_that_logged(fault, steps)].append(fault)
        return explained

    def _check_signal(self, signal: Signal, step: Evidence) -> None:
        if signal in step.throttled:
            self._incidents.note_intervention()
            return
        step.loads_seen += isinstance(signal, PageLoaded)
        if isinstance(signal, BlockedRequest):
            if signal.is_write:
                self._incidents.note_intervention()
            if step.scope.blocks(signal.url) and len(self._blocked_origins) < _MAX_BLOCKED_ORIGINS:
                self._blocked_origins.add(self._hide(url_origin(signal.url)))
        for oracle in self._oracles:
            for fault in oracle.check_signal(signal, step):
                # Going back may show a cached error page, which is no new failure of the server.
                is_cached = isinstance(signal, Response) and signal.is_cached
                reported = [] if is_cached else self._reportable(oracle, [fault])
                if isinstance(signal, Response | FailedRequest | ResponseBody):
                    is_needed = isinstance(signal, ResponseBody) or signal.purpose != "other"
                    self._incidents.note_failure(reported, fault.operation if is_needed else "")
                elif isinstance(signal, SocketError):
                    self._incidents.note_failure(reported, fault.id)
                elif reported:
                    self._incidents.note_error(reported[0])

    def _reportable(self, oracle: Oracle, faults: Iterable[Fault]) -> list[Fault]:
        """Return the faults that are not ignored, each with the id of its learned operation."""
        if not oracle.obeys_ignore_list:
            return list(faults)
        return self._ignored.kept(
            identity.with_learned_operations(f, self._operations) for f in faults
        )
