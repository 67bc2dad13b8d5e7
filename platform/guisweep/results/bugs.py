"""Scores each trial by its confirmed distinct bugs. docs/methods/bugs.md has the rules.

The score is computed from the fault records whenever results are read. It therefore follows a later
`guisweep triage`, and a bug that one trial confirmed counts for every trial that met it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from guisweep.results.artifacts import Artifacts
from guisweep.results.causes import cause_names
from guisweep.results.entries import Entry, trial_entries
from guisweep.results.sightings import Sighting, read_sightings
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep_dashboards.measures import BUG_METRICS, BugStatus
from guisweep_dashboards.results import make_table
from guisweep_workers.core.findings import Finding, Verdict

_CURVES = ("bugs", "all_bugs")


@dataclass(frozen=True, slots=True)
class _Cause:
    subject: str
    name: str
    sightings: Sequence[Sighting]
    best: Sighting  # the one that replays say most about
    status: BugStatus


class BugScores:
    """The causes of the trials' faults, and each trial's number of them."""

    def __init__(self, artifacts: Artifacts, entries: Sequence[Entry]) -> None:
        self.sightings = read_sightings(artifacts, entries)
        self._causes = [c for item in self.sightings.items() for c in _causes(*item)]
        self._finds = {key: list[tuple[_Cause, Finding]]() for key in self._measured(entries)}
        for cause in self._causes:
            scored = (s for s in cause.sightings if s.is_scored and s.entry.key in self._finds)
            latest_first = sorted(scored, key=lambda s: s.finding.seconds, reverse=True)
            for key, finding in {s.entry.key: s.finding for s in latest_first}.items():
                self._finds[key].append((cause, finding))

    @classmethod
    def read(cls, store: Store, sweep: StoredSweep) -> "BugScores":
        return cls(Artifacts(store, [sweep]), trial_entries([sweep]))

    def in_metrics(self, key: str, logged: Mapping[str, float]) -> dict[str, float]:
        """Return a trial's metrics, with these counts in place of those that it logged itself."""
        metrics = {name: value for name, value in logged.items() if name not in BUG_METRICS}
        if key not in self._finds:
            return metrics
        found = Counter(cause.status for cause, _ in self._finds[key])
        return metrics | {name: sum(found[s] for s in kinds) for name, kinds in BUG_METRICS.items()}

    def in_curves(self, curves: pd.DataFrame) -> pd.DataFrame:
        """Return the samples, with the number of bugs that each trial had met by each."""
        curves = curves.drop(columns=list(BUG_METRICS), errors="ignore")
        if not self._finds or curves.empty:
            return curves
        columns = {name: np.full(len(curves), np.nan) for name in _CURVES}
        seconds = curves["seconds"].to_numpy(float)
        for key, rows in curves.groupby("trial", observed=True).indices.items():
            if (finds := self._finds.get(str(key))) is None:
                continue
            for name, column in columns.items():
                times = sorted(f.seconds for cause, f in finds if cause.status in BUG_METRICS[name])
                # An export rounds its samples' times to milliseconds.
                column[rows] = np.searchsorted(times, seconds[rows] + 0.001, "right")
                column[rows[-1]] = len(times)
        return curves.assign(**columns)

    def tables(self, keys: Collection[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the tables `bugs` and `bug_findings`, for these trials."""
        finds = [(key, *find) for key in keys for find in self._finds.get(key, ())]
        met = {(cause.subject, cause.name) for _, cause, _ in finds}
        bugs = (
            (
                *(cause.subject, cause.name, cause.status.value),
                any(sighting.known_name for sighting in cause.sightings),
                *(cause.best.finding.fault.kind, cause.best.finding.fault.message, cause.best.name),
                " ".join(sorted({sighting.finding.fault.id for sighting in cause.sightings})),
            )
            for cause in self._causes
            if (cause.subject, cause.name) in met
        )
        rows = ((key, cause.name, finding.step, finding.seconds) for key, cause, finding in finds)
        return make_table("bugs", bugs), make_table("bug_findings", rows)

    def _measured(self, entries: Sequence[Entry]) -> list[str]:
        """Return the trials that have the score: their faults are all stored, and were replayed."""
        sightings = [sighting for rows in self.sightings.values() for sighting in rows]
        stored = Counter(sighting.run.id for sighting in sightings)
        replayed = (Verdict.REPRODUCIBLE, Verdict.FLAKY)
        triaged = {s.entry.sweep for s in sightings if s.finding.verdict in replayed}
        return [
            entry.key
            for entry in entries
            if (run := entry.scored) and "faults" in run.metrics
            if entry.variant.config["shrink"]["seconds"] or entry.sweep in triaged
            # A tool that hung may have stored no faults. It must not escape its score that way.
            if run.is_broken or stored[run.id] >= run.metrics["faults"]
        ]


def _causes(subject: str, sightings: Sequence[Sighting]) -> list[_Cause]:
    sightings = [sighting for sighting in sightings if sighting.finding.counts]
    groups = defaultdict(list)
    for sighting, name in zip(sightings, cause_names(sightings), strict=True):
        groups[name].append(sighting)
    causes = []
    for name, group in sorted(groups.items()):
        best = min(group, key=_evidence)
        causes.append(_Cause(subject, name, group, best, _status(best.finding)))
    return causes


def _evidence(sighting: Sighting) -> tuple[int, bool, str]:
    """Lower for a sighting that shows its cause better."""
    finding = sighting.finding
    return list(BugStatus).index(_status(finding)), not finding.fault.has_code, finding.fault.id


def _status(finding: Finding) -> BugStatus:
    if finding.verdict is Verdict.REPRODUCIBLE:
        return BugStatus.REQUEST_ONLY if finding.request_only else BugStatus.CONFIRMED
    return BugStatus.FLAKY if finding.verdict is Verdict.FLAKY else BugStatus.UNCHECKED
