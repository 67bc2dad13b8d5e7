"""Reads the faults that a sweep's trials stored, and merges duplicates."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from guisweep.results.artifacts import Artifacts
from guisweep.tracking.client import TrackingError
from guisweep.tracking.reading.store import Run, Store
from guisweep_dashboards.wording import count
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import IGNORED, ROUTES_FORMAT
from guisweep_workers.core.fault_identity import with_learned_operations
from guisweep_workers.core.findings import FAULT_FORMAT, Finding, Verdict
from guisweep_workers.core.operations import Operations
from guisweep_workers.core.outcomes import Outcomes


@dataclass(frozen=True)
class SweepFault:
    """One fault of one app, with a finding for each trial that found it."""

    app: str
    findings: tuple[Finding, ...]

    @cached_property
    def best(self) -> Finding:
        """The finding with the strongest verdict, and then the shortest script."""
        return min(
            self.findings,
            key=lambda f: (
                list(Verdict).index(f.verdict),
                f.request_only,
                bool(f.replayed_as),
                not f.fault.has_code,
                f.script_length is None,
                f.script_length,
            ),
        )

    @property
    def id(self) -> str:
        return self.best.fault.id

    @property
    def key(self) -> str:
        """An identifier that is unique across apps."""
        return f"{self.id} {self.app}"

    @property
    def headline(self) -> str:
        return self.best.fault.message.partition("\n")[0]

    @property
    def times(self) -> int:
        """How often the fault occurred, in trials and in replays."""
        return sum(finding.times for finding in self.findings if finding.counts)

    @property
    def tools(self) -> list[str]:
        return sorted({finding.tool for finding in self.findings})


def gather(store: Store, runs: Iterable[Run]) -> list[SweepFault]:
    """Merge the runs' faults, sorted by app and then by how many trials found each."""
    artifacts = Artifacts(store)
    by_app: dict[str, list[tuple[Run, Finding]]] = defaultdict(list)
    for run in runs:
        by_app[run.params["app"]] += [(run, finding) for finding in read_findings(artifacts, run)]
        if run.id in artifacts.incomplete:
            raise TrackingError(
                f"run {run.id} has a fault whose fault.json or faults.zip is damaged."
            )
    found: dict[tuple[str, str], list[Finding]] = {}
    for app, app_findings in by_app.items():
        ids = shared_ids(artifacts, app_findings)
        for (_, finding), fault_id in zip(app_findings, ids, strict=True):
            found.setdefault((app, fault_id), []).append(finding)
    faults = [SweepFault(app, tuple(findings)) for (app, _), findings in found.items()]
    return sorted(faults, key=lambda fault: (fault.app, -len(fault.findings), fault.id))


def shared_ids(artifacts: Artifacts, found: Sequence[tuple[Run, Finding]]) -> list[str]:
    """Return an id for each finding of one app, so that findings of the same bug share one.

    Trials can give one bug different ids. One may have learned that part of a URL is data, or may
    have read the script that threw the error, while another has not.
    """
    by_operation = [(run, f.fault) for run, f in found if f.fault.symptom and not f.fault.has_code]
    ids = Counter(
        symptom for symptom, _ in {(fault.symptom, fault.id) for _, fault in by_operation}
    )
    learned = Operations()
    for run in {run.id: run for run, fault in by_operation if ids[fault.symptom] > 1}.values():
        if record := artifacts.record(run, "routes.json", ROUTES_FORMAT, is_optional=True):
            learned |= Outcomes.parse(record).operations
    general = {
        fault.id: with_learned_operations(fault, learned).id
        for _, fault in by_operation
        if ids[fault.symptom] > 1
    }
    read: dict[str, set[str]] = {}
    for _, finding in found:
        if finding.fault.has_code and finding.fault.message_id:
            read.setdefault(finding.fault.message_id, set()).add(finding.fault.id)
    for fault in (finding.fault for _, finding in found if not finding.fault.has_code):
        if len(candidates := read.get(fault.message_id, set())) == 1:
            (general[fault.id],) = candidates
    named = (finding.replayed_as or finding.fault.id for _, finding in found)
    return [general.get(fault_id, fault_id) for fault_id in named]


def ignored_counts(runs: Iterable[tuple[str, Run]]) -> Iterator[str]:
    """Say how many faults each entry of `ignore_faults` dropped. Each run comes with its app."""
    counts: dict[tuple[str, str], list[int]] = {}
    for app, run in runs:
        for entry, dropped in json.loads(run.tags.get(IGNORED) or "{}").items():
            counts.setdefault((app, entry), []).append(dropped)
    for (app, entry), by_trial in counts.items():
        trials = f" in {count(len(by_trial), 'trial')}" * (len(by_trial) > 1)
        yield f"{app}: ignore_faults '{entry}' dropped {count(sum(by_trial), 'fault')}{trials}."


def read_findings(artifacts: Artifacts, run: Run) -> Iterator[Finding]:
    """Read one run's findings. A damaged one is left out, and marks the run as incomplete."""
    for name in artifacts.names(run.id, "faults") if run.findings else ():
        # A trial that was cut short may have kept only the screenshot.
        record = artifacts.record(run, f"faults/{name}/fault.json", FAULT_FORMAT, is_optional=True)
        try:
            if record and not re.fullmatch(r"\w+", record["id"]):  # It becomes a file name.
                raise InputError(f"run {run.id} has a fault whose id is not a plain word.")
            if record:
                finding = Finding.parse(record, run.id, run.params["tool"])
                finding.trial = run_title(run)
                yield finding
        except (ValueError, KeyError, TypeError):
            artifacts.incomplete.add(run.id)


def run_title(run: Run) -> str:
    """Return an attempt's name, as the terminal shows it."""
    title = f"{run.params['tool']} {run.params['app']} seed={run.params['seed']}"
    return run.tags.get("mlflow.runName", title)
