"""The file of `guisweep export`: a sweep's scores, curves, covered code and faults."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

from guisweep.results.exported_coverage import ExportedCoverage
from guisweep.tracking.manifest import PACKAGES_FILE, Manifest
from guisweep.tracking.reading.store import Run, Status, StoredSweep, by_trial
from guisweep.tracking.writing.samples import SAMPLES_FILE
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import ROUTES_FORMAT
from guisweep_workers.core.findings import Verdict

EXPORT_FORMAT = 2
SUFFIX = ".json.gz"
MAX_BYTES = 500 * 2**20  # unpacked
SCRIPT_FILE, ROUTES_FILE = "script.yaml", "routes.json"


class ExportedRun(BaseModel):
    """A trial's last attempt, or an earlier one that found faults or in which the tool failed."""

    id: str
    trial: str
    attempt: int
    status: Status
    params: dict[Literal["tool", "app", "seed"], str]
    tags: dict[str, str]
    metrics: dict[str, float]
    samples: dict[str, list[int | float | None]] = {}
    faults: dict[str, dict[str, Any]] = {}  # the records of `fault.json`, by id
    learned: dict[str, list[Any]] = {}  # the `values` and `keys` of `routes.json`

    @model_validator(mode="after")
    def _is_complete(self) -> "ExportedRun":
        if len(self.params) < 3 or len(set(map(len, self.samples.values()))) > 1:
            raise ValueError("a param is missing, or the curves differ in length")
        return self


class ExportedSweep(BaseModel):
    """One sweep's manifest and runs."""

    manifest: Manifest
    runs: list[ExportedRun]
    coverage: dict[str, dict[str, ExportedCoverage]] = {}  # by app and measure
    scripts: dict[str, dict[str, str]] = {}  # of the confirmed faults, by app and id
    packages: dict[str, dict[str, str]] = {}  # the installed versions, by the runs' tag `packages`

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        """Read format 1, whose `sizes` has each script's size by app and measure."""
        if not isinstance(data, dict) or "sizes" not in data:
            return data
        coverage = {
            app: {
                measure: {"files": {file: {"total": size} for file, size in sizes.items()}}
                for measure, sizes in by_measure.items()
            }
            for app, by_measure in data["sizes"].items()
        }
        return data | {"coverage": coverage}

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

    def _run_files(self, run: ExportedRun) -> "_RunFiles":
        app, files = run.params["app"], dict[str, Any]()
        for fault_id, fault in run.faults.items():
            files[f"faults/{fault_id}/fault.json"] = fault
            script = self.scripts.get(app, {}).get(fault_id)
            if script and fault.get("verdict") == Verdict.REPRODUCIBLE:
                files[f"faults/{fault_id}/{SCRIPT_FILE}"] = script.encode()
        if run.learned:
            empty = {"format": ROUTES_FORMAT, "operations": {}, "values": [], "keys": []}
            files[ROUTES_FILE] = empty | run.learned
        if packages := self.packages.get(run.tags.get("packages", "")):
            files[PACKAGES_FILE] = {"packages": packages}
        if run.samples:
            files[SAMPLES_FILE] = {"samples": run.samples}
        measures = self.coverage.get(app, {}).items()
        return _RunFiles(files, {f"{name}.json": partial(c.record, run.id) for name, c in measures})


class _RunFiles(Mapping[str, Any]):
    """A run's files by path. The coverage files are large, so each is unpacked only when read."""

    def __init__(self, files: Mapping[str, Any], packed: Mapping[str, Callable[[], Any]]) -> None:
        self._files, self._packed = files, packed

    def __getitem__(self, path: str) -> Any:
        return self._packed[path]() if path in self._packed else self._files[path]

    def __iter__(self) -> Iterator[str]:
        return iter((*self._files, *self._packed))

    def __len__(self) -> int:
        return len(self._files) + len(self._packed)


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
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} was not written by `guisweep export`.") from None
