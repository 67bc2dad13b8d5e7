"""Replays and shrinks findings on a fresh copy of their app, after a trial or later."""

from collections.abc import Sequence
from contextlib import closing

from guisweep_workers.core.errors import GuisweepError
from guisweep_workers.core.events import Listener, Tagged
from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.trial import Trial
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.entry.night import Night
from guisweep_workers.entry.replay_driver import ReplayDriver
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.triage.artifacts import FaultArtifacts
from guisweep_workers.triage.replayer import FaultReplayer
from guisweep_workers.triage.verdicts import OUT_OF_TIME, triage

_UNCHECKED = "Some faults were not replayed in time, and are unchecked. `guisweep triage` goes on."


def triage_findings(
    trial: Trial,
    findings: Sequence[Finding],
    resources: ActorResources,
    listener: Listener,
    finder: Driver | None = None,
    night: Night | None = None,
) -> None:
    """Triage the findings within the trial's `shrink_seconds`, and emit each one's files.

    `night` gets a share of that time. If the app fails, the findings stay unchecked.
    """
    reproductions = resources.reproductions[repr((trial.app, trial.browser))]
    files = FaultArtifacts(trial.app.name, finder.exporter()) if finder else None
    try:
        with closing(ReplayDriver(trial, resources, finder)) as driver:
            replayer = FaultReplayer(driver)
            seconds, tasks = trial.shrink_seconds, night.side_tasks(driver) if night else None
            worked_on = triage(
                findings, replayer, seconds, reproductions, trial.known, tasks, trial.minimize
            )
            for finding in worked_on:
                files = FaultArtifacts(trial.app.name, (finder or driver).exporter())
                for artifact in files.artifacts(finding):
                    listener(artifact)
    except GuisweepError as error:
        listener(Tagged("warning/replay", f"Faults could not be replayed: {error}"))
        cause = str(error).partition("\n")[0].rstrip(".")
        for finding in (f for f in findings if f.verdict is Verdict.UNCHECKED):
            finding.reason = f"it could not be replayed: {cause}"
            for artifact in files.artifacts(finding) if files else ():
                listener(artifact)
    else:
        if any(f.reason == OUT_OF_TIME and not trial.known.covers(f) for f in findings):
            listener(Tagged("warning/replay", _UNCHECKED))
