"""Reads the runs' metric series in bulk. MLflow's client fetches them one series at a time."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import sqlalchemy

from guisweep.reporting.entries import Entry
from guisweep.reporting.server import ask
from guisweep.tracking.client import explained
from guisweep.tracking.store import Run, Store
from guisweep_dashboards.results import table_of

_BATCH = 100  # runs; the most that a server takes in one request
_BULK = "/ajax-api/2.0/mlflow/metrics/get-history-bulk"
_BULK_LIMIT = 25_000  # points, at which a server cuts its answer short
_POINT = ("run_uuid", "key", "timestamp", "step", "value")
_METRICS = sqlalchemy.table("metrics", *map(sqlalchemy.column, _POINT))


def read_histories(store: Store, entries: Sequence[Entry]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The referee's samples and the learners' own series, of the finished trials."""
    runs = [entry.finished for entry in entries if entry.finished]
    trial_type = pd.CategoricalDtype([run.trial for run in runs])
    learned = {name for run in runs for name in run.metrics if name.startswith("train/")}
    metric_type = pd.CategoricalDtype(sorted(learned))
    curves, learning = [], []
    for batch, rows in _batches(store, runs):
        points = pd.DataFrame(rows, columns=["run", "metric", "timestamp", "step", "value"])
        points["trial"] = points["run"].map({r.id: r.trial for r in batch}).astype(trial_type)
        is_learned = points["metric"].isin(learned)
        own = points[is_learned].sort_values(["trial", "timestamp", "step"])
        learning.append(own[["trial", "metric", "step", "value"]].astype({"metric": metric_type}))
        # The metrics of one sample share a timestamp.
        sampled = points[~is_learned].drop_duplicates(["trial", "timestamp", "metric"], keep="last")
        wide = sampled.set_index(["trial", "timestamp", "metric"])["value"].unstack()
        curves.append(wide.reset_index().drop(columns="timestamp").rename_axis(columns=None))
    if not curves:
        return table_of("curves"), table_of("learning")
    samples = pd.concat(curves, ignore_index=True)
    columns = list(dict.fromkeys([*table_of("curves").columns, *samples.columns]))
    return samples.reindex(columns=columns), pd.concat(learning, ignore_index=True)


def _batches(store: Store, runs: Sequence[Run]) -> Iterator[tuple[Sequence[Run], list[Any]]]:
    batches = [runs[start : start + _BATCH] for start in range(0, len(runs), _BATCH)]
    if store.location.is_server:
        for batch in batches:
            names = {name for run in batch for name in run.metrics}
            yield batch, [point for name in names for point in _from_server(store, batch, name)]
        return
    engine = sqlalchemy.create_engine(store.location.uri, poolclass=sqlalchemy.NullPool)
    for batch in batches:
        query = _METRICS.select().where(_METRICS.c.run_uuid.in_([run.id for run in batch]))
        # A connection for each batch, so that a running sweep's writers never wait long.
        with explained(store.location), engine.connect() as connection:
            rows = list(map(tuple, connection.execute(query).all()))
        yield batch, rows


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
