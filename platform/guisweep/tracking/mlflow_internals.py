"""The only module that goes past MLflow's public client: to its SQL tables and its UI's routes.

The client cannot change where a run's files are, or reach them by their address alone. The other
uses are here because it is too slow for them:
- importing the client takes seconds, and `status` or a new sweep can do without it on SQLite;
- it fetches metric histories one series at a time, and a report needs thousands;
- it takes several requests and a temporary file for each small artifact;
- it takes milliseconds of CPU for a request, and a launcher of 1,000 actors sends 150 a second.

tests/platform/test_report.py holds each to the client's own answer.
"""

import json
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit
from urllib.request import getproxies

if TYPE_CHECKING:
    import sqlalchemy

    from guisweep.tracking.location import Location

_EXPERIMENT = """
    SELECT experiment_id, artifact_location FROM experiments
    WHERE name = ? AND lifecycle_stage = 'active'"""
_RUNS = """
    SELECT run_uuid, status FROM runs
    WHERE experiment_id = ? AND lifecycle_stage = 'active' ORDER BY start_time DESC, run_uuid"""
_PAIRS = "SELECT run_uuid, key, value FROM {} JOIN runs USING (run_uuid) WHERE experiment_id = ?"
_TABLES = {"params": "params", "tags": "tags", "metrics": "latest_metrics"}
_POINT = ("run_uuid", "key", "timestamp", "step", "value")
_PROXIED_ARTIFACTS = "/api/2.0/mlflow-artifacts/artifacts"
_SWEEP_RUNS = """
    SELECT experiment_id, name, artifact_location, run_uuid FROM experiments
    JOIN (SELECT experiment_id, run_uuid FROM runs JOIN tags USING (run_uuid)
        WHERE tags.key = 'kind' AND tags.value = 'sweep') AS sweeps USING (experiment_id)"""
_MOVES = (
    "UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id",
    "UPDATE runs SET artifact_uri = REPLACE(artifact_uri, :old, :new) WHERE experiment_id = :id",
)
_BULK_HISTORY = "/ajax-api/2.0/mlflow/metrics/get-history-bulk"
_MAX_PARAMS = 100  # in one request
_BULK_LIMIT = 25_000  # points, at which a server cuts its answer short


@dataclass(frozen=True, slots=True)
class RunRow:
    """One run, with its params, tags and latest metrics."""

    id: str
    status: str
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ExperimentRows:
    """One experiment, with its runs."""

    id: str
    artifact_root: str
    runs: list[RunRow]  # newest first, as MLflow gives them


def read_experiment(file: Path, name: str) -> ExperimentRows | None:
    """The experiment and its runs, or None if it is absent, deleted or cannot be read."""
    try:
        with _read_only(file) as database:
            database.execute("BEGIN")  # so that all the queries see one moment
            if not (experiment := database.execute(_EXPERIMENT, (name,)).fetchone()):
                return None
            own = experiment[:1]
            runs = {row[0]: RunRow(*row) for row in database.execute(_RUNS, own)}
            for part, table in _TABLES.items():
                for run_id, key, value in database.execute(_PAIRS.format(table), own):
                    if run_id in runs:
                        getattr(runs[run_id], part)[key] = value
    except sqlite3.Error:
        return None
    return ExperimentRows(str(experiment[0]), experiment[1], list(runs.values()))


def may_have_experiment(file: Path, name: str) -> bool:
    """Say whether a SQLite store has the name, deleted or not. True if that cannot be told."""
    try:
        with _read_only(file) as database:
            return bool(
                database.execute("SELECT 1 FROM experiments WHERE name = ?", (name,)).fetchone()
            )
    except sqlite3.Error:
        return True


def read_points(
    location: "Location", runs: Sequence[str], name: str
) -> list[tuple[Any, ...]] | None:
    """Return a metric's points in many runs, as run, name, timestamp, step and value.

    Returns None if a server cannot give them all in one answer.
    """
    if location.is_databricks:  # whose API lacks the routes of MLflow's own UI
        return None
    if location.is_server:
        answer = ask(location, _BULK_HISTORY, run_id=list(runs), metric_key=name)
        if not answer or len(points := json.loads(answer)["metrics"]) >= _BULK_LIMIT:
            return None
        return [(p["run_id"], name, p["timestamp"], p["step"], p["value"]) for p in points]
    from sqlalchemy import column, table

    metrics = table("metrics", *map(column, _POINT))
    query = metrics.select().where(metrics.c.run_uuid.in_(runs), metrics.c.key == name)
    # A connection for each query, so that a running sweep's writers never wait long.
    with _engine(location.uri).connect() as connection:
        return list(map(tuple, connection.execute(query).all()))


def follow_artifacts(location: "Location", name: str | None = None) -> None:
    """Tell the store where a sweep's files are, or every sweep's, if their folder has moved.

    MLflow keeps absolute paths, and would write to the old place.
    """
    from sqlalchemy import text

    if (folder := location.artifact_folder) is None:
        return
    with _engine(location.uri).begin() as connection:
        for number, sweep, old, run_id in connection.execute(text(_SWEEP_RUNS)).all():
            if name in (None, sweep) and old != folder.as_uri() and (folder / run_id).is_dir():
                for move in _MOVES:
                    values = {"id": number, "old": old, "new": folder.as_uri()}
                    connection.execute(text(move), values)


def artifact_repository(location: "Location", address: str) -> Any:
    """Return what the client lists, downloads and uploads a run's files with."""
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    return get_artifact_repository(address, tracking_uri=location.uri)


def is_seen_by_server(location: "Location", run_id: str, path: str) -> bool:
    """Say whether the server itself finds a run's file. The client would look on its own disk."""
    listing = ask(location, "/api/2.0/mlflow/artifacts/list", run_id=run_id) or b"{}"
    return any(file["path"] == path for file in json.loads(listing).get("files", ()))


def list_proxied_artifacts(location: "Location", folder: str) -> list[str]:
    """List the names in a folder of a server that serves artifacts. An absent one is empty."""
    listing = ask(location, _PROXIED_ARTIFACTS, path=folder.strip("/")) or b"{}"
    return [file["path"] for file in json.loads(listing).get("files", ())]


def read_proxied_artifact(location: "Location", path: str) -> bytes | None:
    """Fetch a file that the server lists. For a missing file on S3, its response is a 500."""
    return ask(location, _PROXIED_ARTIFACTS + quote(path))


def ask(location: "Location", endpoint: str, **parameters: Any) -> bytes | None:
    """Send a GET with the client's own credentials. None if there is no such thing."""
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    credentials = get_default_host_creds(location.uri)  # type: ignore[no-untyped-call]
    response = http_request(credentials, endpoint, "GET", params=parameters)  # type: ignore[no-untyped-call]
    if response.status_code == 404:
        return None
    response.raise_for_status()
    return bytes(response.content)


class RunsByHttp:
    """Opens and closes runs on a server, as the client would, with its credentials and retries."""

    def __init__(self, location: "Location") -> None:
        from mlflow.utils.credentials import get_default_host_creds

        self._credentials = get_default_host_creds(location.uri)  # type: ignore[no-untyped-call]
        # Otherwise each request searches the environment for proxies, and the disk for a module.
        self._proxies = {} if getproxies() else {"no_proxy": urlsplit(location.uri).hostname}
        if "dbruntime" not in sys.modules and not find_spec("dbruntime"):
            sys.modules["dbruntime"] = None  # type: ignore[assignment]

    def create(self, experiment_id: str, began: int, tags: Mapping[str, str], name: str) -> str:
        own = {"experiment_id": experiment_id, "start_time": began, "run_name": name}
        answer = self._post("create", **own, user_id="unknown", tags=_pairs(tags))
        return str(answer["run"]["info"]["run_id"])

    def log_params(self, run_id: str, params: Mapping[str, str]) -> None:
        pairs = _pairs(params)
        for start in range(0, len(pairs), _MAX_PARAMS):
            self._post("log-batch", run_id=run_id, params=pairs[start : start + _MAX_PARAMS])

    def end(self, run_id: str, status: str, ended: int) -> None:
        self._post("update", run_id=run_id, status=status, end_time=ended)

    def _post(self, verb: str, **body: Any) -> Any:
        from mlflow.utils import rest_utils

        rest: Any = rest_utils
        route, options = (
            f"/api/2.0/mlflow/runs/{verb}",
            {"json": body, "proxies": {**self._proxies}},
        )
        response = rest.http_request(self._credentials, route, "POST", **options)
        return rest.verify_rest_response(response, route).json()


def _pairs(values: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"key": key, "value": value} for key, value in values.items()]


def _read_only(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True))


@cache
def _engine(uri: str) -> "sqlalchemy.Engine":
    import sqlalchemy

    return sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)
