"""The launcher's writes to MLflow: it creates every run, and sets its final status."""

import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from guisweep.config.sweep import PlannedTrial, Sweep, Variant, component_names, trial_config
from guisweep.config.trees import flatten
from guisweep.tracking.client import safe_name, safe_value, tracking_errors
from guisweep.tracking.commits import git_commit
from guisweep.tracking.labels import label_variants
from guisweep.tracking.locking.sweep_run import common_tags, ensure_sweep_run
from guisweep.tracking.manifest import FILE_NAME, SPARE_NAME, Manifest, as_text
from guisweep.tracking.reading.store import REPEATED_TAG, Status, Store, StoredSweep, manifest_after
from guisweep.tracking.writing.user_files import user_files
from guisweep_dashboards.palette import contender_styles
from guisweep_workers.core.secrets import mask

_NO_VERDICT_YET = "The verdict appears here when the sweep ends. Until then, use `guisweep status`."
if TYPE_CHECKING:
    from mlflow import MlflowClient

_DESCRIPTION = "mlflow.note.content"
_GUISWEEP_PART = "guisweep.description"
_MAX_LENGTH = 5000  # of an experiment's tag


class RunWriter:
    """Creates the runs of one launch, and sets their params and their final status."""

    def __init__(
        self, store: Store, sweep: Sweep, earlier: StoredSweep | None, launch: int = 0
    ) -> None:
        """Store the sweep's manifest, merged with that of `earlier`."""
        self.location = store.location
        self._client = store.client
        self._params: dict[Variant, dict[str, str]] = {}
        self._tags = common_tags() | {"kind": "trial", "launch": str(launch)}
        if commit := git_commit(sweep.working_directory):
            self._tags["project_commit"] = commit
        self._attempts: Counter[str] = Counter()
        sweep_run = ensure_sweep_run(store, sweep.name)
        self.experiment_id, self._run_id = str(sweep_run.experiment_id), str(sweep_run.run_id)
        manifest = manifest_after(sweep, earlier)
        if earlier:
            self._attempts.update({key: runs[-1].attempt for key, runs in earlier.attempts.items()})
        with tracking_errors(self.location):
            self._client.update_run(self._run_id, status="RUNNING")
            self._store_manifest(manifest, sweep)
            if earlier:
                repeated = json.dumps(_repeated(sweep, earlier))
                self._client.set_tag(self._run_id, REPEATED_TAG, repeated)
            describe_experiment(self._client, self.experiment_id, _NO_VERDICT_YET)
        self._titles = manifest.titles()
        self._variants = manifest.variants
        self._colours = _report_colours(manifest)

    def title(self, planned: PlannedTrial) -> str:
        return f"{self._titles[planned.variant.key]} seed={planned.seed}"

    def next_attempt(self, planned: PlannedTrial) -> int:
        self._attempts[planned.key] += 1
        return self._attempts[planned.key]

    def open_run(self, planned: PlannedTrial) -> str:
        run_id = self.create_run(planned, self.next_attempt(planned), time.time())
        self.log_params(run_id, planned)
        return run_id

    def create_run(self, planned: PlannedTrial, attempt: int, began: float) -> str:
        stored = self._variants[planned.variant.key]
        values = {
            "trial": planned.key,
            "variant": planned.variant.key,
            "attempt": str(attempt),
            "grid": planned.variant.label,
            "app_version": planned.variant.app_version or "",
            "tool_content": stored.tool_content,
            "tool_revision": str(stored.tool_revision),
            "app_revision": str(stored.app_revision),
            "benchmark": str(stored.benchmark or ""),
            "app_content": stored.app_content,
            "classifier_content": stored.classifier_content,
            "environment": json.dumps(stored.environment) if stored.environment else "",
            "mlflow.runColor": self._colours[planned.variant.key],
        }
        tags = self._tags | {key: safe_value(value) for key, value in values.items() if value}
        name = safe_value(self.title(planned) + (f" attempt={attempt}" if attempt > 1 else ""))
        with tracking_errors(self.location):
            run = self._client.create_run(self.experiment_id, int(began * 1000), tags, name[:250])
        return str(run.info.run_id)

    def log_params(self, run_id: str, planned: PlannedTrial) -> None:
        from mlflow.entities import Param

        if planned.variant.interpolated or not (params := self._params.get(planned.variant)):
            trial = planned.trial
            config = flatten(mask(trial_config(trial))) | component_names(trial)
            params = {safe_name(key): safe_value(as_text(value)) for key, value in config.items()}
            self._params[planned.variant] = params
        with tracking_errors(self.location):
            pairs = (params | {"seed": str(planned.seed)}).items()
            self._client.log_batch(run_id, params=[Param(*pair) for pair in pairs])

    def close_run(
        self, run_id: str, status: Status, reason: str = "", ended: float | None = None
    ) -> None:
        with tracking_errors(self.location):
            if reason:
                self._client.set_tag(run_id, "reason", safe_value(reason))
            self._client.set_terminated(run_id, status.upper(), int((ended or time.time()) * 1000))

    def close(self, status: Status, reason: str = "") -> None:
        self.close_run(self._run_id, status, reason)

    def _store_manifest(self, manifest: Manifest, sweep: Sweep) -> None:
        with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
            folder = Path(scratch)
            for original, stored, content in () if sweep.is_resumed else user_files(sweep):
                if stored.copy_path and manifest.files.get(original) != stored:
                    (folder / stored.copy_path).parent.mkdir(parents=True, exist_ok=True)
                    (folder / stored.copy_path).write_bytes(content)
                manifest.files[original] = stored
            self._client.log_artifacts(self._run_id, scratch)
            # MLflow may overwrite a file in place, and a kill or a full disk would truncate it.
            for path in (folder / SPARE_NAME, folder / FILE_NAME):
                path.write_text(manifest.model_dump_json(indent=1), "utf-8")
                self._client.log_artifact(self._run_id, str(path))
        tags = {
            "baseline": manifest.baseline,
            "command": sweep.command,
            "reason": "",
            "verdict": "",
            "trials": str(len(manifest.trials)),
        }
        for key, value in tags.items():
            self._client.set_tag(self._run_id, key, safe_value(value))


def _repeated(sweep: Sweep, earlier: StoredSweep) -> list[str]:
    """Return the apps that have no new trials, and no version to show that they are unchanged."""
    finished = earlier.finished
    tested = {trial.variant.base.app.name for trial in sweep.trials if trial.key not in finished}
    unpinned = (
        v.base.app.name
        for v in sweep.variants
        if v.app_version is None
        and (v.facts.kind == "web" or (v.facts.kind == "android" and not v.facts.packed))
    )
    return sorted(set(unpinned) - tested)


def _report_colours(manifest: Manifest) -> dict[str, str]:
    """Return the colour that each variant's contender has in the report."""
    contenders = {key: label.contender for key, label in label_variants(manifest.variants).items()}
    baseline = [contenders[k] for k, v in manifest.variants.items() if v.tool == manifest.baseline]
    styles = contender_styles(list(dict.fromkeys([*baseline[:1], *contenders.values()])))
    return {key: styles[name].colour for key, name in contenders.items()}


def describe_experiment(client: "MlflowClient", experiment_id: str, text: str) -> None:
    """Update guisweep's part of an experiment's description, and keep the user's part."""
    tags = client.get_experiment(experiment_id).tags
    user_part = tags.get(_DESCRIPTION, "").replace(tags.get(_GUISWEEP_PART, ""), "", 1).strip()
    text = text[: max(0, _MAX_LENGTH - len(user_part) - 2)]
    client.set_experiment_tag(experiment_id, _DESCRIPTION, f"{text}\n\n{user_part}".strip())
    client.set_experiment_tag(experiment_id, _GUISWEEP_PART, text.strip())
