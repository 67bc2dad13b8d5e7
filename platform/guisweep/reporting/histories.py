"""Reads the runs' metric series in bulk. MLflow's client fetches them one series at a time."""

import json
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from typing import Any

import pandas as pd
import sqlalchemy

from guisweep.reporting.entries import Entry
from guisweep.reporting.server import ask
from guisweep.tracking.client import explained
from guisweep.tracking.store import Run, Store
from guisweep_dashboards.results import COLUMNS, table_of

_LEARNED = "train/"
_BATCH = 100  # runs; the most that a server takes in one request
_BULK = "/ajax-api/2.0/mlflow/metrics/get-history-bulk"
_BULK_LIMIT = 25_000  # points, at which a server cuts its answer short
_POINT = ("run_uuid", "key", "timestamp", "step", "value")
_METRICS = sqlalchemy.table("metrics", *map(sqlalchemy.column, _POINT))


def read_histories(
    store: Store, entries: Sequence[Entry], without_samples: Container[str] = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The referee's samples and the learners' own series, of the finished trials.

    The samples of the runs in `without_samples` are not read.
    """
    runs = [entry.finished for entry in entries if entry.finished]
    sampled = [run for run in runs if run.id not in without_samples]
    return _samples(store, sampled), _learning(store, runs)


def _samples(store: Store, runs: Sequence[Run]) -> pd.DataFrame:
    parts = []
    for points in _points(store, runs, lambda name: not name.startswith(_LEARNED)):
        # The metrics of one sample share a timestamp.
        sampled = points.drop_duplicates(["trial", "timestamp", "metric"], keep="last")
        wide = sampled.set_index(["trial", "timestamp", "metric"])["value"].unstack()
        parts.append(wide.reset_index().drop(columns="timestamp").rename_axis(columns=None))
    if not parts:
        return table_of("curves")
    samples = pd.concat(parts, ignore_index=True)
    return samples.reindex(columns=list(dict.fromkeys([*COLUMNS["curves"], *samples.columns])))


def _learning(store: Store, runs: Sequence[Run]) -> pd.DataFrame:
    if not (parts := list(_points(store, runs, lambda name: name.startswith(_LEARNED)))):
        return table_of("learning")
    points = pd.concat(parts).sort_values(["trial", "timestamp", "step"], ignore_index=True)
    return points[["trial", "metric", "step", "value"]].astype({"metric": "category"})


def _points(
    store: Store, runs: Sequence[Run], is_wanted: Callable[[str], bool]
) -> Iterator[pd.DataFrame]:
    runs = [run for run in runs if any(map(is_wanted, run.metrics))]
    trial_type = pd.CategoricalDtype([run.trial for run in runs])
    read = _from_server if store.location.is_server else _from_database
    for start in range(0, len(runs), _BATCH):
        batch = runs[start : start + _BATCH]
        names = {name for run in batch for name in run.metrics if is_wanted(name)}
        rows = [point for name in sorted(names) for point in read(store, batch, name)]
        points = pd.DataFrame(rows, columns=["run", "metric", "timestamp", "step", "value"])
        points["trial"] = points["run"].map({r.id: r.trial for r in batch}).astype(trial_type)
        yield points


def _from_database(store: Store, runs: Sequence[Run], name: str) -> list[tuple[Any, ...]]:
    query = _METRICS.select().where(_METRICS.c.run_uuid.in_([run.id for run in runs]))
    # A connection for each query, so that a running sweep's writers never wait long.
    with explained(store.location), _engine(store.location.uri).connect() as connection:
        return list(map(tuple, connection.execute(query.where(_METRICS.c.key == name)).all()))


@cache
def _engine(uri: str) -> sqlalchemy.Engine:
    return sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)


def _from_server(store: Store, runs: Sequence[Run], name: str) -> list[tuple[Any, ...]]:
    answer = ask(store.location, _BULK, run_id=[run.id for run in runs], metric_key=name)
    points = json.loads(answer)["metrics"] if answer else []
    if answer and len(points) < _BULK_LIMIT:
        return [(p["run_id"], name, p["timestamp"], p["step"], p["value"]) for p in points]
    if len(runs) > 1:
        half = len(runs) // 2
        return _from_server(store, runs[:half], name) + _from_server(store, runs[half:], name)
    with explained(store.location):
        history = store.client.get_metric_history(runs[0].id, name)
    return [(runs[0].id, name, point.timestamp, point.step, point.value) for point in history]
