"""Reads sweeps, their runs and their artifacts."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guisweep.tracking import manifest as manifests
from guisweep.tracking.client import TrackingError, connect, explained
from guisweep.tracking.launchers import Launcher
from guisweep.tracking.location import Location
from guisweep.tracking.manifest import Manifest
from guisweep_workers.errors import InputError, unknown

if TYPE_CHECKING:
    from mlflow.entities import Experiment
    from mlflow.entities import Run as MlflowRun

SWEEP_TAG = "guisweep.format"  # marks the experiments that are sweeps


class Status(StrEnum):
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
        """Why it did not finish."""
        return self.tags.get("reason", "")


@dataclass(frozen=True, slots=True)
class StoredSweep:
    experiment_id: str
    run_id: str  # of the run that holds the manifest
    manifest: Manifest
    attempts: Mapping[str, list[Run]]  # by trial key, oldest first; outdated trials too
    launcher: Launcher | None = None  # the last
    reason: str = ""  # why the last launch stopped early

    def run_of(self, key: str) -> Run | None:
        """The attempt that counts: the one that finished, else the last."""
        attempts = self.attempts.get(key, [])
        finished = [run for run in attempts if run.status is Status.FINISHED]
        return (finished or attempts)[-1] if attempts else None

    def status_of(self, key: str) -> Status:
        run = self.run_of(key)
        return run.status if run else Status.WAITING

    @property
    def runs(self) -> list[Run]:
        """The attempt that counts for each trial of the manifest that has one."""
        return [run for trial in self.manifest.trials if (run := self.run_of(trial.key))]


class Store:
    def __init__(self, location: Location) -> None:
        self.location = location
        self.client = connect(location)

    @classmethod
    def existing(cls, uri: str | None) -> "Store":
        """The store that `--tracking-uri` names. Reading never creates one."""
        location = Location.resolve(uri)
        if location.is_new:
            raise no_store(location)
        location.check()
        return cls(location)

    def experiments(self) -> list["Experiment"]:
        """The experiments that are sweeps, oldest first."""
        found: list[Experiment] = []
        token = None
        with explained(self.location):
            while True:
                page = self.client.search_experiments(page_token=token)
                found += [experiment for experiment in page if SWEEP_TAG in experiment.tags]
                if not (token := page.token):
                    return sorted(found, key=lambda experiment: experiment.creation_time or 0)

    def sweep(self, name: str) -> StoredSweep:
        if (sweep := self.find(name)) is None:
            raise unknown("sweep", name, [experiment.name for experiment in self.experiments()])
        return sweep

    def find(self, name: str) -> StoredSweep | None:
        with explained(self.location):
            experiment = self.client.get_experiment_by_name(name)
            if experiment is None:
                return None
            if experiment.lifecycle_stage != "active":
                raise InputError(
                    f"sweep '{name}' was deleted in MLflow, which keeps its name. Choose another, "
                    f"or: mlflow experiments restore --experiment-id {experiment.experiment_id}"
                )
            holder = self.holder(experiment.experiment_id)
            # The tag is set once the manifest is whole.
            if holder is None or "trials" not in holder.data.tags:
                return None
            attempts: dict[str, list[Run]] = {}
            for run in map(_as_run, self.search(experiment.experiment_id, "trial")):
                attempts.setdefault(run.trial, []).append(run)
        manifest = self._manifest(holder.info.run_id, name)
        for runs in attempts.values():
            runs.sort(key=lambda run: run.attempt)
        tags = holder.data.tags
        launcher, reason = Launcher.last(holder.data.params, tags), tags.get("reason", "")
        return StoredSweep(
            experiment.experiment_id, holder.info.run_id, manifest, attempts, launcher, reason
        )

    def holder(self, experiment_id: str) -> "MlflowRun | None":
        """The sweep's own run. Of two that racing launchers made, it is the one that was locked."""
        holders = self.search(experiment_id, "sweep")
        return max(holders, key=lambda run: len(run.data.params), default=None)

    def artifacts(self, run_id: str, folder: str | None = None) -> list[str]:
        """The paths of the files and folders directly in `folder`; none if it is absent."""
        with explained(self.location):
            return [entry.path for entry in self.client.list_artifacts(run_id, folder)]

    def download(self, run_id: str, path: str, destination: Path) -> Path:
        """Copies a file or a folder to `destination / path`."""
        with explained(self.location):
            destination.mkdir(parents=True, exist_ok=True)
            return Path(self.client.download_artifacts(run_id, path, str(destination)))

    def read(self, run_id: str, path: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="guisweep-") as folder:
            return self.download(run_id, path, Path(folder)).read_bytes()

    def search(self, experiment_id: str, kind: str, *conditions: str) -> Iterator["MlflowRun"]:
        query, token = " and ".join([f"tags.kind = '{kind}'", *conditions]), None
        while True:
            page = self.client.search_runs([experiment_id], query, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _manifest(self, run_id: str, name: str) -> Manifest:
        try:
            return Manifest.parse(self.read(run_id, manifests.FILE_NAME), name)
        except TrackingError:
            if manifests.SPARE_NAME not in self.artifacts(run_id):
                raise
            return Manifest.parse(self.read(run_id, manifests.SPARE_NAME), name)


def no_store(location: Location) -> InputError:
    return InputError(
        f"there is no store at {location}. Run a sweep first, or go to the folder where you ran "
        "it, or give --tracking-uri."
    )


def _as_run(run: Any) -> Run:
    status = run.info.status.lower()
    return Run(
        id=run.info.run_id,
        trial=run.data.tags.get("trial", ""),
        attempt=int(run.data.tags.get("attempt", 1)),
        status=Status(status) if status in list(Status) else Status.RUNNING,
        params=run.data.params,
        tags=run.data.tags,
        metrics=run.data.metrics,
    )
