"""Reads sweeps, their runs and their artifacts."""

import contextlib
import re
import tempfile
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

from guisweep.config.sweep import Sweep
from guisweep.tracking import manifest as manifests
from guisweep.tracking.client import TrackingError, connect, import_mlflow, tracking_errors
from guisweep.tracking.launchers import Launcher
from guisweep.tracking.location import Location
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.mlflow_internals import (
    ExperimentRows,
    RunRow,
    artifact_repository,
    read_artifact,
    read_experiment,
)
from guisweep.tracking.packs import FOLDERS, Pack, containing_pack
from guisweep.tracking.relaunch import relaunched
from guisweep_workers.core.errors import InputError, unknown

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment
    from mlflow.entities import Run as MlflowRun

SWEEP_TAG = "guisweep.format"  # marks the experiments that are sweeps
REPEATED_TAG = "repeated"  # lists the apps that may have changed, and that the last launch skipped
BROKEN_TAG = "broken_by_tool"  # "true" or "false", on an attempt that failed
# A stored run without that tag is judged by its reason: an exception, or an outside tool's exit.
_TOOLS_REASON = re.compile(r"\w+: .*\(\S+\.py, line \d+\)$|the tool keeps ending at once", re.S)


class Status(StrEnum):
    """The state of a trial, or of one attempt at it."""

    FINISHED = "finished"
    FAILED = "failed"
    KILLED = "killed"  # by an interrupt
    RUNNING = "running"
    WAITING = "waiting"  # a trial that has no run


@dataclass(frozen=True, slots=True)
class Run:
    """One attempt at one trial."""

    id: str
    trial: str
    attempt: int
    status: Status
    params: Mapping[str, str]
    tags: Mapping[str, str]
    metrics: Mapping[str, float]  # the latest of each

    @property
    def reason(self) -> str:
        """Why the attempt did not finish."""
        return self.tags.get("reason", "")

    @property
    def is_broken(self) -> bool:
        """Whether the tool raised, hung or kept exiting after the budget had started."""
        if self.status is not Status.FAILED or "seconds" not in self.metrics:
            return False
        if BROKEN_TAG in self.tags:
            return self.tags[BROKEN_TAG] == "true"
        return bool(_TOOLS_REASON.match(self.reason))

    @property
    def findings(self) -> int:
        """The number of faults that the attempt saw, including those that do not score."""
        kinds = ("faults", "faults_set_aside", "faults_late")
        return int(sum(self.metrics.get(kind, 0) for kind in kinds))


@dataclass(frozen=True, slots=True)
class StoredSweep:
    """A sweep as the store holds it: its manifest and all attempts at its trials."""

    experiment_id: str
    run_id: str  # of the run that holds the manifest
    manifest: Manifest
    attempts: Mapping[str, list[Run]]  # by trial key, oldest first; outdated trials too
    launcher: Launcher | None = None  # the most recent
    reason: str = ""  # why the last launch stopped early
    artifact_root: str = ""  # the URI of the folder that has a subfolder for each run
    tags: Mapping[str, str] = field(default_factory=dict)  # of the sweep's run
    # For a sweep that was read from an export: the files in the export, by run and path.
    exported: Mapping[str, Mapping[str, Any]] | None = None

    def with_manifest(self, **changes: object) -> Self:
        return replace(self, manifest=self.manifest.model_copy(update=changes))

    def trial_run(self, key: str) -> Run | None:
        """Return the attempt that gives a trial its status: the finished one, else the last."""
        attempts = self.attempts.get(key, [])
        finished = [run for run in attempts if run.status is Status.FINISHED]
        return (finished or attempts)[-1] if attempts else None

    def scored_run(self, key: str) -> Run | None:
        """Return the attempt that gives a trial its scores, if any.

        An attempt that the tool broke scores what it had reached, so that failing never helps a
        tool. For the same reason a retry does not replace that attempt. A later launch does.
        """
        if (last := self.trial_run(key)) is None:
            return None
        for run in self.attempts[key]:
            is_same_launch = run.tags.get("launch") == last.tags.get("launch")
            if is_same_launch and BROKEN_TAG in run.tags and run.is_broken:
                return run
        return last if last.status is Status.FINISHED or last.is_broken else None

    def trial_status(self, key: str) -> Status:
        run = self.trial_run(key)
        return run.status if run else Status.WAITING

    @property
    def finished(self) -> set[str]:
        """The keys of the trials that have finished."""
        return {key for key in self.attempts if self.trial_status(key) is Status.FINISHED}

    @property
    def runs(self) -> list[Run]:
        """The attempt that gives each trial of the manifest its status, if it has one."""
        return [run for trial in self.manifest.trials if (run := self.trial_run(trial.key))]


class Store:
    """Reads sweeps and artifacts from one MLflow store."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self._packs = lru_cache(maxsize=8)(self._fetch_pack)
        self._artifact_uris: dict[str, str] = {}  # by run
        if not location.file:  # A sweep in SQLite can be read without MLflow's client.
            self.client = connect(location)

    @cached_property
    def client(self) -> "MlflowClient":
        return connect(self.location)

    @classmethod
    def existing(cls, uri: str | None) -> "Store":
        """Return the store that `--tracking-uri` names, without creating one."""
        location = Location.resolve(uri)
        if location.is_new:
            raise InputError(
                f"there is no store at {location}. Run a sweep first, or go to the folder where "
                "you ran it, or give --tracking-uri."
            )
        location.check()
        return cls(location)

    def experiments(self) -> list["Experiment"]:
        """Return the experiments that are sweeps, oldest first."""
        with tracking_errors(self.location):
            tagged = [e for e in _all_pages(self.client.search_experiments) if SWEEP_TAG in e.tags]
        sweeps = (e for e in tagged if e.name.startswith(self.location.experiment_prefix))
        return sorted(sweeps, key=lambda experiment: experiment.creation_time or 0)

    def names(self) -> list[str]:
        """Return the names of the sweeps, oldest first."""
        return [e.name.removeprefix(self.location.experiment_prefix) for e in self.experiments()]

    def sweep(self, name: str) -> StoredSweep:
        if (sweep := self.find(name)) is None:
            raise unknown("sweep", name, self.names())
        return sweep

    def find(self, name: str) -> StoredSweep | None:
        self._packs.cache_clear()  # A running trial replaces its packs.
        with tracking_errors(self.location):
            if not (rows := self._experiment(name)):
                return None
        if rows.lifecycle_stage != "active":
            raise InputError(
                f"sweep '{name}' was deleted in MLflow, which keeps its name. Choose another, "
                f"or: mlflow experiments restore --experiment-id {rows.id}"
            )
        self._artifact_uris |= {run.id: run.artifact_uri for run in rows.runs}
        sweep_runs = (run for run in rows.runs if run.tags.get("kind") == "sweep")
        sweep_run = max(sweep_runs, key=lambda run: len(run.params), default=None)
        # The tag is set only after the manifest has been stored.
        if sweep_run is None or "trials" not in sweep_run.tags:
            return None
        attempts = by_trial(_as_run(run) for run in rows.runs if run.tags.get("kind") == "trial")
        root = self._local_root(sweep_run.id) or rows.artifact_root
        return StoredSweep(
            rows.id,
            sweep_run.id,
            self._manifest(sweep_run.id, name, root),
            attempts,
            Launcher.last(sweep_run.params, sweep_run.tags),
            sweep_run.tags.get("reason", ""),
            root,
            sweep_run.tags,
        )

    def set_tag(self, run_id: str, key: str, value: str) -> None:
        with tracking_errors(self.location):
            self.client.set_tag(run_id, key, value)

    def sweep_run(self, experiment_id: str) -> "MlflowRun | None":
        """Return the sweep's run. If racing launchers created two, return the locked one."""
        sweep_runs = self.search(experiment_id, "sweep")
        return max(sweep_runs, key=lambda run: len(run.data.params), default=None)

    def artifacts(self, run_id: str, folder: str | None = None) -> list[str]:
        """List the paths of the files and folders directly in `folder`, packed or not."""
        paths = set(self.list_unpacked(run_id, folder))
        if folder:
            return sorted(paths | self.pack(run_id, folder).listing(folder))
        return sorted(paths | {name for name in FOLDERS if containing_pack(name) in paths})

    def download(self, run_id: str, path: str, destination: Path) -> Path:
        """Copy a file or a folder to `destination / path`."""
        pack, parent = self.pack(run_id, path), str(PurePosixPath(path).parent).removeprefix(".")
        with tracking_errors(self.location):
            destination.mkdir(parents=True, exist_ok=True)
            for name in (packed := pack.below(path)):
                (destination / name).parent.mkdir(parents=True, exist_ok=True)
                (destination / name).write_bytes(pack.files[name])
            # Files that `triage` added later are not packed, and override the packed ones.
            if packed and path not in self.list_unpacked(run_id, parent or None):
                return destination / path
            return Path(self._repository(run_id).download_artifacts(path, str(destination)))

    def read(self, run_id: str, path: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="guisweep-") as folder:
            return self.download(run_id, path, Path(folder)).read_bytes()

    def pack(self, run_id: str, path: str) -> Pack:
        """Return the pack that may hold a run's file or folder, or an empty pack."""
        return self._packs(run_id, name) if (name := containing_pack(path)) else Pack()

    def search(self, experiment_id: str, kind: str, *conditions: str) -> Iterator["MlflowRun"]:
        query = " and ".join([f"tags.kind = '{kind}'", *conditions])
        return _all_pages(self.client.search_runs, [experiment_id], query)

    def list_unpacked(self, run_id: str, folder: str | None) -> list[str]:
        """List the paths directly in `folder` as MLflow stores them, without opening packs."""
        with tracking_errors(self.location):
            return [entry.path for entry in self._repository(run_id).list_artifacts(folder)]

    def read_unpacked(self, run_id: str, path: str) -> bytes:
        """Read a file that `list_unpacked` has listed, with a single request."""
        with tracking_errors(self.location):
            return read_artifact(self._repository(run_id), path)

    def _local_root(self, run_id: str) -> str | None:
        """Return the URI of the artifact folder beside the store, if it holds the run's files.

        It overrides the stored URI, which is out of date once the folder is moved or copied.
        """
        folder = self.location.artifact_folder
        return folder.as_uri() if folder and (folder / run_id).is_dir() else None

    def _repository(self, run_id: str) -> Any:
        import_mlflow()
        if root := self._local_root(run_id):
            return artifact_repository(self.location, f"{root}/{run_id}/artifacts")
        if run_id not in self._artifact_uris:
            self._artifact_uris[run_id] = self.client.get_run(run_id).info.artifact_uri
        return artifact_repository(self.location, self._artifact_uris[run_id])

    def _fetch_pack(self, run_id: str, name: str) -> Pack:
        exists = name in self.list_unpacked(run_id, None)
        return Pack(self.read_unpacked(run_id, name) if exists else b"")

    def _experiment(self, name: str) -> ExperimentRows | None:
        if self.location.file:
            return read_experiment(self.location, name)
        found = self.client.get_experiment_by_name(self.location.experiment_prefix + name)
        if found is None:
            return None
        number = found.experiment_id
        runs = [_as_row(run) for kind in ("sweep", "trial") for run in self.search(number, kind)]
        return ExperimentRows(number, found.artifact_location, found.lifecycle_stage, runs)

    def _manifest(self, run_id: str, name: str, artifact_root: str) -> Manifest:
        if folder := local_folder(f"{artifact_root}/{run_id}/artifacts"):
            with contextlib.suppress(OSError, TrackingError):
                return Manifest.parse((folder / manifests.FILE_NAME).read_bytes(), name)
        try:
            return Manifest.parse(self.read(run_id, manifests.FILE_NAME), name)
        except TrackingError:
            if manifests.SPARE_NAME not in self.artifacts(run_id):
                raise
            return Manifest.parse(self.read(run_id, manifests.SPARE_NAME), name)


def by_trial(runs: Iterable[Run]) -> dict[str, list[Run]]:
    """Group attempts by their trial's key, oldest first."""
    attempts: dict[str, list[Run]] = {}
    for run in runs:
        insort(attempts.setdefault(run.trial, []), run, key=lambda run: run.attempt)
    return attempts


def manifest_after(sweep: Sweep, earlier: StoredSweep | None) -> Manifest:
    """Return the manifest that will be stored once `sweep` is launched."""
    if earlier is None:
        return Manifest.of(sweep)
    return relaunched(sweep, earlier.manifest, earlier.finished)


def local_folder(address: str) -> Path | None:
    """Return the folder that an artifact URI names, if it is on this machine."""
    parts = urlsplit(address)
    return Path(url2pathname(parts.path)) if parts.scheme in ("", "file") else None


def _all_pages(search: Callable[..., Any], *arguments: object) -> Iterator[Any]:
    yield from (page := search(*arguments))
    while page.token:
        yield from (page := search(*arguments, page_token=page.token))


def _as_run(row: RunRow) -> Run:
    status = row.status.lower()
    return Run(
        id=row.id,
        trial=row.tags.get("trial", ""),
        attempt=int(row.tags.get("attempt", 1)),
        status=Status(status) if status in list(Status) else Status.RUNNING,
        params=row.params,
        tags=row.tags,
        metrics=row.metrics,
    )


def find_sweep(location: Location, name: str) -> StoredSweep | None:
    """Return the stored sweep of this name, if there is one, without creating a store."""
    return None if location.is_new else Store(location).find(name)


def _as_row(run: "MlflowRun") -> RunRow:
    info, data = run.info, run.data
    return RunRow(info.run_id, info.status, info.artifact_uri, data.params, data.tags, data.metrics)
