"""Makes, writes and reads the file of `guisweep export`: a sweep's scores and curves."""

import gzip
import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

from guisweep.results.artifacts import Artifacts
from guisweep.results.curves import read_curves
from guisweep.results.entries import Entry, trial_entries
from guisweep.results.faults import read_findings
from guisweep.tracking.manifest import PACKAGES_FILE, PACKAGES_FORMAT, Manifest, Origin
from guisweep.tracking.reading.store import BROKEN_TAG, Run, Status, Store, StoredSweep, by_trial
from guisweep.tracking.writing.samples import SAMPLES_FILE
from guisweep_dashboards.measures import COVERAGE
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import COVERAGE_FORMAT

EXPORT_FORMAT = 1
SUFFIX = ".json.gz"
MAX_BYTES = 500 * 2**20  # unpacked
_TAGS = re.compile(
    r"(guisweep|browser|app)_version|hardware|cores|device|reason|coverage_feedback|seeded"
    r"|python_version|(project_)?commit|packages|machine|core_count|launch|broken_by_tool"
    r"|benchmark|stalled|variant|mlflow\.runName|warning/.*"
)
_LOCAL_FOLDER = re.compile(r"(?<![\w/:.])/(?:home|root|Users|tmp|var|private|work|mnt)/[^\s'\"]*/")
_MAX_TEXT = 300


class ExportedRun(BaseModel):
    """A trial's last attempt, or an attempt in which the tool failed."""

    id: str
    trial: str
    attempt: int
    status: Status
    params: dict[Literal["tool", "app", "seed"], str]
    tags: dict[str, str]
    metrics: dict[str, float]
    samples: dict[str, list[int | float | None]] = {}
    faults: dict[str, dict[str, Any]] = {}  # the records of `fault.json`, by id

    @model_validator(mode="after")
    def _is_complete(self) -> "ExportedRun":
        if len(self.params) < 3 or len(set(map(len, self.samples.values()))) > 1:
            raise ValueError("a param is missing, or the curves differ in length")
        return self


class ExportedSweep(BaseModel):
    """One sweep's manifest and runs."""

    manifest: Manifest
    runs: list[ExportedRun]
    # By app and measure, the size of each script that any trial loaded.
    sizes: dict[str, dict[str, dict[str, int]]] = {}
    packages: dict[str, dict[str, str]] = {}  # the installed versions, by the runs' tag `packages`

    @model_validator(mode="after")
    def _has_its_variants(self) -> "ExportedSweep":
        if any(trial.variant not in self.manifest.variants for trial in self.manifest.trials):
            raise ValueError("a trial has no config")
        return self

    def stored(self) -> StoredSweep:
        runs = [
            Run(r.id, r.trial, r.attempt, r.status, {**r.params}, r.tags, r.metrics)  # type: ignore[dict-item]
            for r in self.runs
        ]
        files = {run.id: self._run_files(run) for run in self.runs}
        return StoredSweep("", "", self.manifest, by_trial(runs), exported=files)

    def _run_files(self, run: ExportedRun) -> dict[str, Any]:
        files = {f"faults/{id}/fault.json": fault for id, fault in run.faults.items()}
        for measure, sizes in self.sizes.get(run.params["app"], {}).items():
            loaded = {file: {"total": size, "hit": {}} for file, size in sizes.items()}
            files[f"{measure}.json"] = {"files": loaded}
        if packages := self.packages.get(run.tags.get("packages", "")):
            files[PACKAGES_FILE] = {"packages": packages}
        return files | ({SAMPLES_FILE: {"samples": run.samples}} if run.samples else {})


class _Export(BaseModel):
    format: int = EXPORT_FORMAT
    sweeps: list[ExportedSweep]


def is_export(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def dump_export(sweeps: Sequence[ExportedSweep]) -> bytes:
    """Return the file's content. The same sweeps give the same bytes."""
    return gzip.compress(_Export(sweeps=list(sweeps)).model_dump_json().encode(), mtime=0)


def read_export(path: Path) -> list[StoredSweep]:
    try:
        with gzip.open(path.expanduser()) as file:
            data = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is not gzipped, or is truncated. Export it again.") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} unpacks to over {MAX_BYTES >> 20} MB, which is the limit.")
    try:
        content = json.loads(data)
        if content["format"] > EXPORT_FORMAT:
            raise InputError(f"{path} is in a newer format, {content['format']}. Upgrade guisweep.")
        return [sweep.stored() for sweep in _Export.model_validate(content).sweeps]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is damaged at {place}: {first['msg']}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} was not written by `guisweep export`.") from None


def exported(store: Store, sweep: StoredSweep) -> ExportedSweep:
    """Extract from a stored sweep what its verdict, curves and fault lists need."""
    artifacts, entries = Artifacts(store, [sweep]), trial_entries([sweep])
    curves = read_curves(store, artifacts, entries)[0].round(3)
    samples = {
        key: {
            name: [_compact(value) for value in column]
            for name, column in curve.drop(columns="trial").items()
            if column.notna().any()
        }
        for key, curve in curves.groupby("trial", observed=True)
    }
    runs = [
        _run(artifacts, run, samples.get(entry.key, {}) if run is entry.scored else {})
        for entry in entries
        for run in entry.attempts
        if run is entry.run or (run.is_broken and BROKEN_TAG in run.tags)
    ]
    sizes = _sizes(artifacts, (entry.scored for entry in entries if entry.scored))
    if artifacts.incomplete:
        raise InputError(f"run {min(artifacts.incomplete)} has files that are missing or damaged.")
    manifest, packages = _without_local_paths(sweep.manifest), _packages(artifacts, entries)
    return ExportedSweep(manifest=manifest, runs=runs, sizes=sizes, packages=packages)


def _packages(artifacts: Artifacts, entries: Iterable[Entry]) -> dict[str, dict[str, str]]:
    """Return each list of installed versions that a trial ran with, by its hash."""
    lists = {}
    for run in (entry.scored for entry in entries if entry.scored):
        if not (key := run.tags.get("packages")) or key in lists:
            continue
        if record := artifacts.record(run, PACKAGES_FILE, PACKAGES_FORMAT, is_optional=True):
            lists[key] = record["packages"]
    return lists


def _run(artifacts: Artifacts, run: Run, samples: Any) -> ExportedRun:
    faults = {}
    for finding in read_findings(artifacts, run):
        record = json.loads(finding.dump(has_script=False))
        record |= {name: _scrubbed(record[name]) for name in ("message", "cause", "reason")}
        record |= {"stack": "", "output": "", "actions": finding.script_length}
        faults[finding.fault.id] = record
    return ExportedRun(
        id=run.id,
        trial=run.trial,
        attempt=run.attempt,
        status=run.status,
        params={"tool": run.params["tool"], "app": run.params["app"], "seed": run.params["seed"]},
        tags={name: _scrubbed(text) for name, text in run.tags.items() if _TAGS.fullmatch(name)},
        metrics={name: value for name, value in run.metrics.items() if math.isfinite(value)},
        samples=samples,
        faults=faults,
    )


def _sizes(artifacts: Artifacts, runs: Iterable[Run]) -> dict[str, dict[str, dict[str, int]]]:
    """Merge the sizes of the scripts that the trials loaded. Each trial saw only some."""
    measure = f"{COVERAGE}javascript"
    sizes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for run in (run for run in runs if measure in run.metrics):
        app_sizes = sizes[run.params["app"]]
        record = artifacts.record(
            run, f"{measure}.json", COVERAGE_FORMAT, is_optional=run.is_broken
        )
        for file, content in record["files"].items() if record else ():
            app_sizes[file] = max(app_sizes.get(file, 0), content["total"])
    return {app: {measure: files} for app, files in sizes.items()}


def _without_local_paths(manifest: Manifest) -> Manifest:
    variants = {k: v.model_copy(update={"origin": Origin()}) for k, v in manifest.variants.items()}
    launches = [
        launch.model_copy(update={"cluster": {}, "command": _LOCAL_FOLDER.sub("", launch.command)})
        for launch in manifest.launches
    ]
    return manifest.model_copy(update={"variants": variants, "launches": launches, "files": {}})


def _scrubbed(text: str) -> str:
    return _LOCAL_FOLDER.sub("", text)[:_MAX_TEXT].encode(errors="replace").decode()


def _compact(value: float) -> float | None:
    if not math.isfinite(value):
        return None
    return int(value) if value % 1 == 0 else value
