"""Chooses what an export keeps of a stored sweep, and removes what must not be shared."""

import json
import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from guisweep.results.artifacts import Artifacts
from guisweep.results.coverage import coverage_records
from guisweep.results.curves import read_curves
from guisweep.results.entries import Entry, trial_entries
from guisweep.results.export_file import ROUTES_FILE, SCRIPT_FILE, ExportedRun, ExportedSweep
from guisweep.results.exported_coverage import CoveragePacker, ExportedCoverage
from guisweep.results.faults import SweepFault, read_findings
from guisweep.results.local_paths import LocalPaths
from guisweep.tracking.manifest import PACKAGES_FILE, PACKAGES_FORMAT, Manifest, Origin
from guisweep.tracking.reading.store import BROKEN_TAG, Run, Store, StoredSweep
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import ROUTES_FORMAT, STALLED
from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.outcomes import Outcomes

_TAGS = re.compile(
    r"(guisweep|browser|app)_version|hardware|cores|device|reason|coverage_feedback|seeded"
    r"|python_version|(project_)?commit|packages|machine|core_count|launch|broken_by_tool"
    rf"|benchmark|{STALLED}|variant|mlflow\.runName|warning/.*"
)
# Overrides that say where the store and the cluster are. They do not affect any result.
_ADDRESS = re.compile(r"[+~]*(tracking[.=]|cluster(\.address)?=)", re.IGNORECASE)
_HOLD_URLS = ("coverage", "scripts", "learned", "operation")  # whose paths are the app's
_MAX_TEXT = 300


def exported(store: Store, sweep: StoredSweep) -> ExportedSweep:
    """Extract a sweep's scores, curves, covered code and faults."""
    artifacts, entries = Artifacts(store, [sweep]), trial_entries([sweep])
    paths, samples = LocalPaths(sweep.manifest), _samples(store, artifacts, entries)
    runs, confirmed = [], defaultdict[tuple[str, str], list[Finding]](list)
    for entry in entries:
        for run in entry.attempts:
            # A lost attempt's replays may confirm a fault that other trials only met.
            if run is entry.run or run.findings or (run.is_broken and BROKEN_TAG in run.tags):
                findings = list(read_findings(artifacts, run))
                curves = samples.get(entry.key, {}) if run is entry.scored else {}
                runs.append(_run(artifacts, run, findings, curves, paths))
                for finding in (f for f in findings if f.verdict is Verdict.REPRODUCIBLE):
                    confirmed[run.params["app"], finding.fault.id].append(finding)
    scripts = defaultdict[str, dict[str, str]](dict)
    for (app, fault_id), findings in sorted(confirmed.items()):
        if script := _script(artifacts, SweepFault(app, tuple(findings)).best, paths):
            scripts[app][fault_id] = script
    scored = [entry.scored for entry in entries if entry.scored]
    whole = ExportedSweep(
        manifest=_without_addresses(sweep.manifest),
        runs=runs,
        coverage=_coverage(artifacts, scored),
        scripts=scripts,
        packages=_packages(artifacts, scored),
    )
    if artifacts.incomplete:
        raise InputError(f"run {min(artifacts.incomplete)} has files that are missing or damaged.")
    # One pass over everything, so that no field, present or future, can be overlooked.
    return ExportedSweep.model_validate(paths.hide_in(whole.model_dump(), _HOLD_URLS))


def _samples(store: Store, artifacts: Artifacts, entries: Sequence[Entry]) -> dict[Any, Any]:
    curves = read_curves(store, artifacts, entries)[0].round(3)
    return {
        key: {
            name: [_compact(value) for value in column]
            for name, column in curve.drop(columns="trial").items()
            if column.notna().any()
        }
        for key, curve in curves.groupby("trial", observed=True)
    }


def _run(
    artifacts: Artifacts, run: Run, findings: Sequence[Finding], samples: Any, paths: LocalPaths
) -> ExportedRun:
    def shortened(text: str) -> str:
        return paths.hide(text)[:_MAX_TEXT]

    faults = {}
    for finding in findings:
        record = json.loads(finding.dump(has_script=False))
        record |= {name: shortened(record[name]) for name in ("message", "cause", "reason")}
        record |= {"stack": "", "output": "", "paths": {}, "actions": finding.script_length}
        faults[finding.fault.id] = record
    has_routes = any(finding.fault.symptom and not finding.fault.has_code for finding in findings)
    return ExportedRun(
        id=run.id,
        trial=run.trial,
        attempt=run.attempt,
        status=run.status,
        params={"tool": run.params["tool"], "app": run.params["app"], "seed": run.params["seed"]},
        tags={name: shortened(text) for name, text in run.tags.items() if _TAGS.fullmatch(name)},
        metrics={name: value for name, value in run.metrics.items() if math.isfinite(value)},
        samples=samples,
        faults=faults,
        learned=_learned(artifacts, run) if has_routes else {},
    )


def _learned(artifacts: Artifacts, run: Run) -> dict[str, Any]:
    """Return which parts of URLs a run found to be data, which decides what faults are the same."""
    record = artifacts.record(run, ROUTES_FILE, ROUTES_FORMAT, is_optional=True)
    routes = Outcomes(Outcomes.parse(record).operations).dump() if record else {}
    return {name: routes[name] for name in ("values", "keys") if routes}


def _script(artifacts: Artifacts, finding: Finding, paths: LocalPaths) -> str:
    text = artifacts.text(artifacts.runs[finding.run_id], f"{finding.folder}/{SCRIPT_FILE}")
    head, heading, steps = text.partition("\nsteps:")
    return paths.hide(head) + heading + steps  # The head quotes the fault's message.


def _coverage(artifacts: Artifacts, runs: Iterable[Run]) -> dict[str, dict[str, ExportedCoverage]]:
    packers = defaultdict[str, dict[str, CoveragePacker]](dict)
    for run in runs:
        for measure, record in coverage_records(artifacts, run):
            packers[run.params["app"]].setdefault(measure, CoveragePacker()).add(run.id, record)
    return {
        app: {measure: packer.packed() for measure, packer in by_measure.items()}
        for app, by_measure in packers.items()
    }


def _packages(artifacts: Artifacts, runs: Iterable[Run]) -> dict[str, dict[str, str]]:
    """Return each list of installed versions that a trial ran with, by its hash."""
    lists = {}
    for run in runs:
        if not (key := run.tags.get("packages")) or key in lists:
            continue
        if record := artifacts.record(run, PACKAGES_FILE, PACKAGES_FORMAT, is_optional=True):
            lists[key] = record["packages"]
    return lists


def _without_addresses(manifest: Manifest) -> Manifest:
    """Leave out where the user's files, the store and the cluster were."""
    variants = {k: v.model_copy(update={"origin": Origin()}) for k, v in manifest.variants.items()}
    launches = [
        launch.model_copy(update={"cluster": {}, "command": _shared_command(launch.command)})
        for launch in manifest.launches
    ]
    return manifest.model_copy(update={"variants": variants, "launches": launches, "files": {}})


def _shared_command(command: str) -> str:
    try:
        words = shlex.split(command)
    except ValueError:  # Masking a secret removed a quote.
        words = command.replace("'", " ").split()
    return shlex.join(word for word in words if not _ADDRESS.match(word))


def _compact(value: float) -> float | None:
    if not math.isfinite(value):
        return None
    return int(value) if value % 1 == 0 else value
