"""Reads the scored trials' samples and metric series, and computes the areas under the curves."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry
from guisweep.tracking.client import tracking_errors
from guisweep.tracking.mlflow_internals import read_points
from guisweep.tracking.reading.store import Run, Store
from guisweep.tracking.writing.samples import SAMPLES_FILE, SAMPLES_FORMAT
from guisweep_dashboards.measures import AUC, BUG_METRICS, GAIN
from guisweep_dashboards.results import COLUMNS, make_table
from guisweep_dashboards.statistics.estimates import area_under_curve
from guisweep_dashboards.wording import count
from guisweep_workers.core.model import FAULT_REWARD

_COARSE_STEPS = 100  # between two samples
_SCORES = ("states", "faults", "reward")
_LEARNED = "train/"
_BATCH = 100  # runs in one query


def read_curves(
    store: Store, artifacts: Artifacts, entries: Sequence[Entry]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Return the samples within each trial's budget, the learners' series, and notes.

    A truncated curve ends with the trial's scores, so pass entries from `at_budget`.
    """
    curves, learning, notes = read_samples(store, artifacts, entries)
    limits = {entry.key: entry.budget_seconds for entry in entries}
    is_late = curves["seconds"] > curves["trial"].map(limits).astype(float)
    if not (cut := set(curves.loc[is_late, "trial"])):
        return curves, learning, notes
    ends = pd.DataFrame(
        [{**e.scored.metrics, "trial": e.key} for e in entries if e.scored and e.key in cut]
    )
    ends = ends.reindex(columns=curves.columns).astype(curves.dtypes)
    return _in_order(pd.concat([curves[~is_late], ends])), learning, notes


def read_samples(
    store: Store, artifacts: Artifacts, entries: Sequence[Entry]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Return all samples, the learners' series, and notes.

    A run without `samples.json` is read from its MLflow metrics, which may be sparse.
    """
    runs = [entry.scored for entry in entries if entry.scored]
    parts = {}
    for run in runs:
        if record := artifacts.record(run, SAMPLES_FILE, SAMPLES_FORMAT, is_optional=True):
            columns = {name: np.array(values, float) for name, values in record["samples"].items()}
            parts[run.id] = pd.DataFrame({"trial": run.trial, **columns})
    stored = [entry.scored for entry in entries if entry.scored and not entry.is_exported]
    logged = _logged_samples(store, [run for run in stored if run.id not in parts])
    learning = _learning(store, stored)
    if not (tables := [table for table in (*parts.values(), logged) if len(table)]):
        return logged, learning, []
    curves = pd.concat(tables, ignore_index=True)
    curves = curves.reindex(columns=list(dict.fromkeys([*COLUMNS["curves"], *curves.columns])))
    gaps = curves.groupby("trial", observed=True)["steps"].diff()
    sparse = set(curves.loc[gaps > _COARSE_STEPS, "trial"])
    coarse = [run for run in runs if run.trial in sparse and run.id not in parts]
    if traced := [row for run in coarse for row in _scoring_steps(artifacts, run)]:
        curves = pd.concat([curves, pd.DataFrame(traced)], ignore_index=True)
    curves["trial"] = curves["trial"].astype(pd.CategoricalDtype([run.trial for run in runs]))
    note = (
        f"{count(len(coarse), 'trial')} had few samples. Their states, faults and reward are "
        "drawn from their traces, but their coverage curves are coarse."
    )
    return _in_order(curves), learning, [note] * bool(coarse)


def curve_areas(entries: Sequence[Entry], curves: pd.DataFrame) -> pd.DataFrame:
    """Return each entry's mean gain over its budget, or its mean states if it has no gain."""
    rows = curves.groupby("trial", observed=True).indices
    columns = {name: curves[name].to_numpy(float) for name in curves.columns if name != "trial"}
    areas = []
    for entry in entries:
        areas.append(trial_areas := dict[str, float]())
        if not entry.scored or (samples := rows.get(entry.key)) is None:
            continue
        budget = entry.variant.config["budget"]
        axis = "steps" if budget.get("steps") else "seconds"
        gains = [name for name in entry.scored.metrics if name.startswith(GAIN)]
        for name in columns.keys() & (gains or ["states"]):
            x, y = columns[axis][samples], columns[name][samples]
            known = ~np.isnan(x + y)
            # With half the budget between two samples, an area would be a guess.
            if known.any() and np.diff(x[known]).max(initial=0) < budget[axis] / 2:
                trial_areas[AUC + name] = area_under_curve(x[known], y[known], budget[axis])
    return pd.DataFrame(areas).sort_index(axis=1)


def _in_order(curves: pd.DataFrame) -> pd.DataFrame:
    return curves.sort_values(["trial", "steps", "seconds"], kind="stable", ignore_index=True)


def _scoring_steps(artifacts: Artifacts, run: Run) -> Iterator[dict[str, object]]:
    """Rebuild a sample for each rewarded step of a run's trace.

    This counts back from the final values, because the start page scores before any step.
    """
    states, faults, reward = (run.metrics.get(name, np.nan) for name in _SCORES)
    for line in reversed((artifacts.read(run.id, "trace.jsonl") or b"").splitlines()):
        if b',"reward":0,' not in line:
            step = json.loads(line)
            place = {"trial": run.trial, "steps": step["step"], "seconds": step["seconds"]}
            yield place | {"states": states, "faults": faults, "reward": reward}
            new_faults, new_states = divmod(step["reward"], FAULT_REWARD)
            states -= new_states
            faults -= new_faults
            reward -= step["reward"]


def _logged_samples(store: Store, runs: Sequence[Run]) -> pd.DataFrame:
    parts = []
    for points in _points(store, runs, _is_sampled):
        # The metrics of one sample share a timestamp.
        sampled = points.drop_duplicates(["trial", "timestamp", "metric"], keep="last")
        wide = sampled.set_index(["trial", "timestamp", "metric"])["value"].unstack()
        parts.append(wide.reset_index().drop(columns="timestamp").rename_axis(columns=None))
    if not parts:
        return make_table("curves")
    samples = pd.concat(parts, ignore_index=True)
    return samples.reindex(columns=list(dict.fromkeys([*COLUMNS["curves"], *samples.columns])))


def _is_sampled(name: str) -> bool:
    return not name.startswith(_LEARNED) and name not in BUG_METRICS


def _learning(store: Store, runs: Sequence[Run]) -> pd.DataFrame:
    if not (parts := list(_points(store, runs, lambda name: name.startswith(_LEARNED)))):
        return make_table("learning")
    points = pd.concat(parts).sort_values(["trial", "timestamp", "step"], ignore_index=True)
    return points[["trial", "metric", "step", "value"]].astype({"metric": "category"})


def _points(
    store: Store, runs: Sequence[Run], is_wanted: Callable[[str], bool]
) -> Iterator[pd.DataFrame]:
    runs = [run for run in runs if any(map(is_wanted, run.metrics))]
    trial_type = pd.CategoricalDtype([run.trial for run in runs])
    for start in range(0, len(runs), _BATCH):
        batch = runs[start : start + _BATCH]
        names = {name for run in batch for name in run.metrics if is_wanted(name)}
        rows = [point for name in sorted(names) for point in _series(store, batch, name)]
        points = pd.DataFrame(rows, columns=["run", "metric", "timestamp", "step", "value"])
        points["trial"] = points["run"].map({r.id: r.trial for r in batch}).astype(trial_type)
        yield points


def _series(store: Store, runs: Sequence[Run], name: str) -> list[tuple[Any, ...]]:
    """Read a metric's points: in bulk from a database, and one run at a time from a server."""
    run_ids = [run.id for run in runs if name in run.metrics]
    with tracking_errors(store.location):
        if not store.location.is_server:
            return read_points(store.location, run_ids, name)
        return [
            (run_id, name, point.timestamp, point.step, point.value)
            for run_id in run_ids
            for point in store.client.get_metric_history(run_id, name)
        ]
