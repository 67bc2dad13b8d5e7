"""Replays and shrinks findings on a fresh copy of their app: after a trial, or on a later day."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any, cast

from guisweep_workers.core.errors import GuisweepError
from guisweep_workers.core.events import Listener, Tagged
from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.model import RESTART, Action
from guisweep_workers.core.trial import Trial
from guisweep_workers.drivers.driver import TrialDriver
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.triage.artifacts import FaultArtifacts
from guisweep_workers.triage.replayer import FaultReplayer
from guisweep_workers.triage.verdicts import OUT_OF_TIME, triage

_UNCHECKED = "Some faults were not replayed in time, and are unchecked. `guisweep triage` goes on."


class _ReplayDriver:
    """A driver of the unmeasured app. A restart takes the copy that was started ahead, if any."""

    def __init__(self, trial: Trial, resources: ActorResources, finder: TrialDriver | None) -> None:
        self._trial, self._resources, self._finder = trial, resources, finder
        self._open()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._driver, name)

    def perform(self, action: Action) -> bool:
        if action != RESTART or not self._resources.has_spare_for(self._trial.app):
            return self._driver.perform(action)
        self._driver.close()
        self._open()
        return True

    def _open(self) -> None:
        self._driver = self._resources.open(self._trial.app, self._trial.browser, measure=False)
        if self._finder:
            self._driver.learn_from(self._finder)


def triage_findings(
    trial: Trial,
    findings: Sequence[Finding],
    resources: ActorResources,
    listener: Listener,
    finder: TrialDriver | None = None,
) -> None:
    """Work on the findings for the trial's `shrink_seconds`, and send each one's files.

    A failure costs their verdicts, and is not raised.
    """
    known = resources.reproductions[repr((trial.app, trial.browser))]
    files = FaultArtifacts(trial.app.name, finder.exporter()) if finder else None
    try:
        with closing(cast(TrialDriver, _ReplayDriver(trial, resources, finder))) as driver:
            replayer = FaultReplayer(driver, driver.has_addresses)
            for finding in triage(findings, replayer, trial.shrink_seconds, known, trial.known):
                files = FaultArtifacts(trial.app.name, (finder or driver).exporter())
                for artifact in files.artifacts(finding):
                    listener(artifact)
    except GuisweepError as error:
        listener(Tagged("warning/replay", f"Faults could not be replayed: {error}"))
        cause = str(error).partition("\n")[0].rstrip(".")
        for finding in (own for own in findings if own.verdict is Verdict.UNCHECKED):
            finding.reason = f"it could not be replayed: {cause}"
            for artifact in files.artifacts(finding) if files else ():
                listener(artifact)
    else:
        if any(f.reason == OUT_OF_TIME and not trial.known.covers(f) for f in findings):
            listener(Tagged("warning/replay", _UNCHECKED))
