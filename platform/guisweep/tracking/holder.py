"""Finds or creates a sweep's experiment, and the run that holds its manifest and its lock."""

import random
import time
from importlib.metadata import version
from typing import TYPE_CHECKING

from guisweep.tracking.client import TrackingError, explained
from guisweep.tracking.manifest import FORMAT
from guisweep.tracking.store import SWEEP_TAG, Store

if TYPE_CHECKING:
    from mlflow.entities import RunInfo

_TRIES = 8


def common_tags() -> dict[str, str]:
    return {"format": str(FORMAT), "guisweep_version": version("guisweep")}


def holder_of(store: Store, name: str) -> "RunInfo":
    """Launchers that call this at the same moment get the same run."""
    with explained(store.location):
        experiment_id = _experiment(store, name)
        for _ in range(_TRIES):
            if holder := store.holder(experiment_id):
                return holder.info
            tags = common_tags() | {"kind": "sweep"}
            own = store.client.create_run(experiment_id, tags=tags, run_name="sweep")
            # Nothing makes a run unique, so whoever sees a rival steps back.
            if len(list(store.search(experiment_id, "sweep"))) == 1:
                return own.info
            store.client.set_terminated(own.info.run_id, "KILLED")
            store.client.delete_run(own.info.run_id)
            time.sleep(random.uniform(0.1, 1))
    raise TrackingError(f"other launchers keep starting sweep '{name}'. Choose another name.")


def _experiment(store: Store, name: str) -> str:
    client, folder = store.client, store.location.artifact_folder
    from mlflow.exceptions import MlflowException

    # Without its kind, MLflow's UI opens the experiment on its page for GenAI traces.
    tags = {SWEEP_TAG: str(FORMAT), "mlflow.experimentKind": "custom_model_development"}
    if (experiment := client.get_experiment_by_name(name)) is None:
        try:
            return client.create_experiment(name, folder.as_uri() if folder else None, tags)
        except MlflowException:
            if (experiment := client.get_experiment_by_name(name)) is None:
                raise
    for key in tags.keys() - experiment.tags.keys():
        client.set_experiment_tag(experiment.experiment_id, key, tags[key])
    return str(experiment.experiment_id)
