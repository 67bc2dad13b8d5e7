"""Reads every fault record of a sweep's trials once, for the fault tables and the bug score."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry
from guisweep.results.faults import read_findings, shared_ids
from guisweep.tracking.reading.store import Run
from guisweep_workers.core.findings import Finding


@dataclass(frozen=True, slots=True)
class Sighting:
    """One fault in one attempt at a trial."""

    entry: Entry
    run: Run
    finding: Finding
    fault_id: str  # the same in every trial of the app, which the finding's id may not be

    @property
    def known_name(self) -> str:
        """Its name in the app file, if it is a planted fault or a real bug."""
        return (self.finding.planted or self.finding.bug) * self.finding.counts

    @property
    def name(self) -> str:
        """Its name in the table `faults`. A known fault may occur under several ids."""
        return self.known_name or self.fault_id

    @property
    def is_scored(self) -> bool:
        return self.entry.scores(self.run, self.finding)


def read_sightings(artifacts: Artifacts, entries: Sequence[Entry]) -> dict[str, list[Sighting]]:
    """Return the sightings by subject. Those of one attempt are in the order of their steps."""
    found: dict[str, list[tuple[Entry, Run, Finding]]] = defaultdict(list)
    for entry in entries:
        for run in entry.attempts:
            findings = sorted(read_findings(artifacts, run), key=lambda finding: finding.step)
            if len(findings) < run.metrics.get("faults", 0):
                artifacts.incomplete.add(run.id)
            found[entry.labels.subject] += [(entry, run, finding) for finding in findings]
    sightings = {}
    for subject, rows in found.items():
        ids = shared_ids(artifacts, [(run, finding) for _, run, finding in rows])
        sightings[subject] = [Sighting(*row, id_) for row, id_ in zip(rows, ids, strict=True)]
    return sightings
