"""The launcher's side of MLflow: it opens every run, and sets its final status."""

import tempfile
from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from guisweep.config.masking import mask
from guisweep.config.sweep import PlannedTrial, Sweep, config_of
from guisweep.config.trees import flatten
from guisweep.tracking.client import explained, safe_name, safe_value
from guisweep.tracking.manifest import FILE_NAME, FORMAT, Manifest, as_text
from guisweep.tracking.store import SWEEP_TAG, Status, Store, StoredSweep
from guisweep.tracking.user_files import user_files


class Ledger:
    def __init__(self, store: Store, sweep: Sweep, earlier: StoredSweep | None) -> None:
        """Creates the sweep's experiment and its own run, or adds to those of `earlier`."""
        self._store = store
        self._client = store.client
        self._tags = {"format": str(FORMAT), "guisweep_version": version("guisweep")}
        self._attempts: Counter[str] = Counter()
        manifest = Manifest.of(sweep)
        with explained(store.location):
            if earlier:
                manifest = manifest.after(earlier.manifest)
                self._attempts.update({k: runs[-1].attempt for k, runs in earlier.attempts.items()})
                self.experiment_id, self._run_id = earlier.experiment_id, earlier.run_id
                self._client.update_run(self._run_id, status="RUNNING")
            else:
                self.experiment_id = self._experiment(sweep.name)
                self._run_id = self._create_run("sweep", {"kind": "sweep"})
            self._store_manifest(manifest, sweep)
        self._titles = manifest.titles()

    def title(self, planned: PlannedTrial) -> str:
        return f"{self._titles[planned.variant.key]} seed={planned.seed}"

    def open_run(self, planned: PlannedTrial) -> str:
        from mlflow.entities import Param

        self._attempts[planned.key] += 1
        attempt = self._attempts[planned.key]
        trial, variant = planned.trial, planned.variant
        tags = {
            "kind": "trial",
            "trial": planned.key,
            "variant": variant.key,
            "attempt": str(attempt),
            "grid": variant.label,
            "app_version": variant.app_version or "",
        }
        config = flatten(mask(config_of(trial))) | {"tool": trial.tool.name, "app": trial.app.name}
        params = {safe_name(key): safe_value(as_text(value)) for key, value in config.items()}
        name = self.title(planned) + (f" attempt={attempt}" if attempt > 1 else "")
        with explained(self._store.location):
            run_id = self._create_run(name, tags)
            self._client.log_batch(run_id, params=[Param(*item) for item in params.items()])
        return run_id

    def close_run(self, run_id: str, status: Status, reason: str = "") -> None:
        with explained(self._store.location):
            if reason:
                self._client.set_tag(run_id, "reason", safe_value(reason))
            self._client.set_terminated(run_id, status.upper())

    def close(self, status: Status) -> None:
        self.close_run(self._run_id, status)

    def _experiment(self, name: str) -> str:
        if existing := self._client.get_experiment_by_name(name):
            experiment_id = str(existing.experiment_id)
        else:
            folder = self._store.location.artifact_folder
            experiment_id = self._client.create_experiment(
                name, folder.as_uri() if folder else None
            )
        self._client.set_experiment_tag(experiment_id, SWEEP_TAG, FORMAT)
        # Without this, MLflow's UI opens the experiment on its page for GenAI traces.
        kind = "custom_model_development"
        self._client.set_experiment_tag(experiment_id, "mlflow.experimentKind", kind)
        return experiment_id

    def _create_run(self, name: str, tags: Mapping[str, str]) -> str:
        given = {key: safe_value(value) for key, value in tags.items() if value}
        run = self._client.create_run(
            self.experiment_id, tags=self._tags | given, run_name=safe_value(name)[:250]
        )
        return str(run.info.run_id)

    def _store_manifest(self, manifest: Manifest, sweep: Sweep) -> None:
        files = {FILE_NAME: manifest.model_dump_json(indent=1).encode(), **dict(user_files(sweep))}
        with tempfile.TemporaryDirectory(prefix="guisweep-") as folder:
            for name, content in files.items():
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            self._client.log_artifacts(self._run_id, folder)
        tags = {
            "baseline": manifest.baseline,
            "command": sweep.command,
            "trials": str(len(manifest.trials)),
        }
        for key, value in tags.items():
            self._client.set_tag(self._run_id, key, safe_value(value))
