"""What a trial does for the nightly job, before and after it explores a web app."""

import contextlib
import json
import math
import time
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, cast

from guisweep_workers.core.events import Artifact, Listener, Phase
from guisweep_workers.core.model import RESTART, Fault
from guisweep_workers.core.outcomes import NO_RESPONSE, Outcomes, Tally
from guisweep_workers.core.trial import Trial
from guisweep_workers.core.writes import FlowRecord
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.entry.app_kinds import web_spec
from guisweep_workers.entry.replay_driver import ReplayDriver
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.write_log import SuccessfulWrite, WriteLog
from guisweep_workers.scripts.recording_files import read_recordings
from guisweep_workers.triage.flows import WriteWatcher, follow_required, record_flows, replay_flows
from guisweep_workers.triage.replayer import FaultReplayer, OutOfTimeError
from guisweep_workers.triage.verdicts import SideTask

if TYPE_CHECKING:
    from guisweep_workers.drivers.web.driver import WebDriver

_MAX_TRIES = 2  # by one actor, to record a flow for one write
_EXTRA_SECONDS = 60  # for the flows, beyond `shrink.seconds`
_NEVER = Fault("never", "", "")  # for replays that look for no fault


class Night:
    """Replays the flows that must work, and records new ones for the next night."""

    def __init__(self, trial: Trial, resources: ActorResources, listener: Listener) -> None:
        self._trial, self._resources, self._listener = trial, resources, listener
        self._spec = web_spec(trial.app)
        self._role = (self._spec and self._spec.role) or ""
        self._tries = resources.flow_tries[repr((trial.app, trial.browser))]
        self._record = FlowRecord()
        self._replayed = Outcomes()
        self._finder: WebDriver  # the driver that explored the app
        self._successes: list[SuccessfulWrite] = []
        self._suspects: list[str] = []  # operations that worked before, and now only fail

    @property
    def has_work(self) -> bool:
        return bool(self._successes or self._suspects)

    def replay_flows(self) -> None:
        """Replay the accepted flows and the team's own tests, if this trial was chosen to."""
        trial, spec = self._trial, self._spec
        if not spec or (trial.tool.name, trial.seed) not in trial.known.flow_trials:
            return
        flows = [flow for flow in trial.known.flows if flow.role == self._role]
        self._listener(Phase("shrinking"))  # This phase's timeout allows for replays.
        if flows:
            deadline = time.monotonic() + trial.shrink_seconds + _EXTRA_SECONDS
            with closing(ReplayDriver(trial, self._resources, None)) as driver:
                self._record.replayed = replay_flows(flows, self._watcher(driver), deadline)
                self._replayed.add(driver.outcomes)
        for file in spec.flow_files(trial.app.folder):
            for number, recording in enumerate(read_recordings(file), 1):
                with closing(ReplayDriver(trial, self._resources, None)) as driver:
                    driver.lift_guard()
                    name = file.name + f", test {number}" * (number > 1)
                    watcher = WriteWatcher(driver, keeps_data=False)
                    result = follow_required(name, recording, watcher, trial.known)
                    self._record.required.append(result)
        self._listener(Phase("starting"))
        self._save()

    def note_exploration(self, driver: Driver, writes: WriteLog) -> None:
        """Choose the writes to record as flows, and the failed operations to check again."""
        if not self._spec:
            return
        finder = self._finder = cast("WebDriver", driver)
        known = self._trial.known
        self._record.accepted = sorted(writes.accepted, key=repr)
        passed = {result.name for result in self._record.replayed if not result.problem}
        known_writes = (flow.write for flow in known.flows if flow.role == self._role)
        covered = [w for w in known_writes if w.name in passed or not self._record.replayed]
        self._successes = [
            success
            for name, success in writes.first.items()
            if self._trial.minimize
            and self._tries.get(name, 0) < _MAX_TRIES
            and not any(success.write.is_same_control(w, finder.operations) for w in covered)
        ]
        self._count(self._replayed)
        tallies = finder.reach.outcomes.merged(known.operations)
        self._suspects = [
            operation
            for operation in finder.reach.failed_at
            if (name := (finder.operations | known.operations).general(operation)) in known.working
            and name.startswith("GET ")
            and not tallies[name].succeeded
        ]
        self._save()

    def side_tasks(self, driver: ReplayDriver) -> tuple[SideTask, SideTask] | None:
        """Return the task to do before the faults' long replays, and the task to do after them.

        A nightly job needs its verdict first. Any other sweep needs its flows first, because the
        user may accept it as the baseline.
        """
        recheck, record = partial(self._recheck, driver), partial(self._make_flows, driver)
        if not self.has_work:
            return None
        return (recheck, record) if self._trial.known.flow_trials else (record, recheck)

    def _recheck(self, driver: ReplayDriver, deadline: float) -> bool:
        """Try each suspect on a fresh app, since the explorer may have deleted what it needs."""
        if not self._suspects or time.monotonic() > deadline:
            return False
        driver.perform(RESTART)
        replayer = FaultReplayer(driver)
        replayer.deadline, reach = deadline, self._finder.reach
        moves = {name: reach.failed_at[name] for name in self._suspects}
        tallies = reach.outcomes.tallies
        may_be_slow = {move for name, move in moves.items() if tallies[name].problem == NO_RESPONSE}
        with contextlib.suppress(OutOfTimeError):
            for move in dict.fromkeys(moves.values()):
                replayer.attempt([move], _NEVER, restarts=False)
                if move in may_be_slow:
                    driver.web.await_late_responses()
        self._count(driver.outcomes)
        return True

    def _make_flows(self, driver: ReplayDriver, deadline: float) -> bool:
        if not self._successes or time.monotonic() > deadline:
            return False
        for name, flow in record_flows(self._successes, self._watcher(driver), deadline):
            self._tries[name] = math.inf if flow else self._tries.get(name, 0) + 1
            self._record.recorded += [replace(flow, role=self._role)] if flow else []
        self._save()
        return True

    def _count(self, replayed: Outcomes) -> None:
        """Add what the replays prove to the trial's outcomes: a success, or again no response."""
        conclusive = {}
        for name, tally in replayed.tallies.items():
            if tally.problem == NO_RESPONSE:
                conclusive[name] = tally
            elif tally.succeeded:
                conclusive[name] = Tally(tally.succeeded)
        if conclusive:
            self._finder.reach.outcomes.add(Outcomes(tallies=conclusive))
            self._listener(self._finder.reach.artifact())

    def _watcher(self, driver: ReplayDriver) -> WriteWatcher:
        return WriteWatcher(driver, keeps_data=not (self._spec and self._spec.can_be_reset))

    def _save(self) -> None:
        if self._record != FlowRecord():
            self._listener(Artifact("flows.json", json.dumps(asdict(self._record)).encode()))
