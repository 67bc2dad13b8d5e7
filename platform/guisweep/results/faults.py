"""Reads the faults that a sweep's trials stored, and merges those that are the same."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from guisweep.results.artifacts import Artifacts
from guisweep.tracking.client import TrackingError
from guisweep.tracking.reading.store import Run, Store
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.findings import FAULT_FORMAT, Finding, Verdict


@dataclass(frozen=True)
class SweepFault:
    """One fault of one app, with the finding of every trial that came upon it."""

    app: str
    findings: tuple[Finding, ...]

    @cached_property
    def best(self) -> Finding:
        """The finding with the firmest verdict, and then the shortest script."""
        return min(
            self.findings,
            key=lambda f: (
                list(Verdict).index(f.verdict),
                f.script_length is None,
                f.script_length,
            ),
        )

    @property
    def id(self) -> str:
        return self.best.fault.id

    @property
    def key(self) -> str:
        """What tells it from a fault with the same id in another app."""
        return f"{self.id} {self.app}"

    @property
    def headline(self) -> str:
        return self.best.fault.message.partition("\n")[0]

    @property
    def tools(self) -> list[str]:
        return sorted({finding.tool for finding in self.findings})


def gather(store: Store, runs: Iterable[Run]) -> list[SweepFault]:
    """Merge the runs' faults. They come by app, with those that most trials found first."""
    artifacts = Artifacts(store)
    found: dict[tuple[str, str], list[Finding]] = {}
    for run in runs:
        for finding in findings_of(artifacts, run):
            found.setdefault((run.params["app"], finding.fault.id), []).append(finding)
        if run.id in artifacts.incomplete:
            raise TrackingError(
                f"run {run.id} has a fault whose fault.json or faults.zip is damaged."
            )
    faults = [SweepFault(app, tuple(findings)) for (app, _), findings in found.items()]
    return sorted(faults, key=lambda fault: (fault.app, -len(fault.findings), fault.id))


def findings_of(artifacts: Artifacts, run: Run) -> Iterator[Finding]:
    """Read one run's findings. A damaged one is left out, and marks the run as incomplete."""
    for name in artifacts.names(run.id, "faults") if run.metrics.get("faults") else ():
        # A trial that was cut short may have kept only the screenshot.
        record = artifacts.record(run, f"faults/{name}/fault.json", FAULT_FORMAT, is_optional=True)
        try:
            if record and not re.fullmatch(r"\w+", record["id"]):  # It becomes a file name.
                raise InputError(f"run {run.id} has a fault whose id is not a plain word.")
            if record:
                finding = Finding.parse(record, run.id, run.params["tool"])
                finding.trial = title_of(run)
                yield finding
        except (ValueError, KeyError, TypeError):
            artifacts.incomplete.add(run.id)


def title_of(run: Run) -> str:
    """Name an attempt as the terminal does."""
    title = f"{run.params['tool']} {run.params['app']} seed={run.params['seed']}"
    return run.tags.get("mlflow.runName", title)
