"""Keeps guisweep's part of an experiment's description, beside whatever a user wrote there."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlflow import MlflowClient

_DESCRIPTION = "mlflow.note.content"
_OWN_PART = "guisweep.description"
_MAX_LENGTH = 5000  # of an experiment's tag


def describe_experiment(client: "MlflowClient", experiment_id: str, text: str) -> None:
    tags = client.get_experiment(experiment_id).tags
    theirs = tags.get(_DESCRIPTION, "").replace(tags.get(_OWN_PART, ""), "", 1).strip()
    text = text[: max(0, _MAX_LENGTH - len(theirs) - 2)]
    client.set_experiment_tag(experiment_id, _DESCRIPTION, f"{text}\n\n{theirs}".strip())
    client.set_experiment_tag(experiment_id, _OWN_PART, text.strip())
