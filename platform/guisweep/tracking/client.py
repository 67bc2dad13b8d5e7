"""Connects to MLflow. It is first imported here, after it is told to stay off the internet."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from guisweep.config.masking import mask_text
from guisweep.tracking.location import Location
from guisweep_workers.errors import GuisweepError

if TYPE_CHECKING:
    from mlflow import MlflowClient

OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}
_DEFAULTS = {
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",  # the default blocks for four minutes
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}
_MAX_NAME = 250
_MAX_VALUE = 6000


class TrackingError(GuisweepError):
    """The MLflow store refused a request, or did not answer."""


def import_mlflow() -> "type[MlflowClient]":
    os.environ.update({name: os.environ.get(name, value) for name, value in _DEFAULTS.items()})
    os.environ.update(OFFLINE)
    from mlflow import MlflowClient

    for name in ("mlflow", "alembic"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return MlflowClient


def connect(location: Location) -> "MlflowClient":
    client_class = import_mlflow()
    with explained(location):
        return client_class(location.uri)


@contextmanager
def explained(location: Location) -> Iterator[None]:
    """Turns the failures of MLflow and of its database into one line without the password."""
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (MlflowException, SQLAlchemyError, OSError, ImportError) as error:
        reason = mask_text(str(error).strip().partition("\n")[0])[:400]
        raise TrackingError(f"the tracking store {location} failed: {reason}") from None


def safe_name(name: str) -> str:
    """`name` as MLflow accepts it for a metric, param or tag: few signs, and a plain path."""
    parts = re.sub(r"[^\w./ -]", "_", name)[:_MAX_NAME].split("/")
    return "/".join(re.sub(r"^\.+|^$", "_", part) for part in parts)[:_MAX_NAME]


def safe_value(value: str) -> str:
    # Databases refuse NUL, and half of a surrogate pair.
    return value.replace("\0", "").encode(errors="replace").decode()[:_MAX_VALUE]
