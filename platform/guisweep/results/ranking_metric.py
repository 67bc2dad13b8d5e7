"""Applies `--rank-by`: a stored metric, or the user's function from a trial's steps to a number."""

import math
import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from guisweep.results.artifacts import Artifacts
from guisweep.results.traces import trace_lines
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep_dashboards.measures import BUG_METRICS, Measure, measures_among
from guisweep_dashboards.results import Results
from guisweep_dashboards.wording import listing
from guisweep_workers.core.errors import InputError, unknown

TraceMetric = Callable[[list[dict[str, Any]]], float | None]
CUSTOM = "custom/"
_COVERAGE_GAIN = "coverage"  # Each app has its own metric for this.
_DIRECTIONS = {"maximize": 1, "minimize": -1}
_NOT_METRICS = ("seed", "noise", "core_count", "budget_seconds", "budget_steps")


class RankingMetric:
    """A stored metric's name, `FILE.py:FUNCTION`, a function, or "coverage" for the gain.

    None leaves the default: bugs if enough were found, and otherwise the coverage gain.
    """

    def __init__(self, metric: str | TraceMetric | None, direction: str | None) -> None:
        if direction and direction not in _DIRECTIONS:
            raise unknown("direction", direction, _DIRECTIONS)
        if direction and not metric:
            raise InputError("a direction needs a metric to rank by.")
        if direction == "minimize" and metric == _COVERAGE_GAIN:
            raise InputError("to minimize coverage, name its metric, such as gained/lines.")
        is_file = isinstance(metric, str) and (".py:" in metric or metric.endswith(".py"))
        self._metric = load_metric(str(metric)) if is_file else metric
        self._direction = _DIRECTIONS.get(direction or "")

    def applied(self, results: Results, store: Store, sweeps: Sequence[StoredSweep]) -> Results:
        """Return the results, ranked by this metric."""
        if not (metric := self._metric):
            return results
        if results.search:
            raise InputError("a search is ranked by its search.metric, which cannot be changed.")
        if metric == _COVERAGE_GAIN:
            return replace(results, question=replace(results.question, by_coverage=True))
        trials = results.trials
        if isinstance(metric, str):
            measure = _stored_measure(metric, results)
        else:
            name = getattr(metric, "__name__", "").strip("<>").replace("lambda", "") or "metric"
            measure = Measure(CUSTOM + name, name.replace("_", " "), decimals=2, has_curve=False)
            values = list(metric_values(metric, name, trials, store, sweeps))
            trials = trials.assign(**{measure.name: values})
            if trials[measure.name].isna().all():
                raise InputError(f"{name} has no value for any trial. It needs trials with traces.")
        measure = replace(measure, direction=self._direction or measure.direction or 1)
        return replace(results, trials=trials, question=replace(results.question, measure=measure))


def _stored_measure(name: str, results: Results) -> Measure:
    numbers = results.trials.select_dtypes("number").dropna(axis="columns", how="all")
    metrics = set(numbers.columns).difference(_NOT_METRICS, results.swept_keys)
    if name in BUG_METRICS and name not in metrics:
        raise InputError(
            f"no trial has the metric '{name}', because no fault was replayed. Run the sweep with "
            "shrink.seconds above 0, or replay its faults with `guisweep triage`."
        )
    if name not in metrics:
        raise unknown("metric", name, {*metrics, _COVERAGE_GAIN})
    return next(iter(measures_among([name])), Measure(name, name, decimals=2, has_curve=False))


def load_metric(reference: str) -> TraceMetric:
    """Load `FILE.py:FUNCTION`. The file may import modules from its folder."""
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"name the function too, as in {reference.rstrip(':')}:FUNCTION.")
    if not (path := Path(file).expanduser()).is_file():
        raise InputError(f"the metric's file '{file}' does not exist.")
    # Last on the path, so that a user's random.py does not hide the standard library's.
    sys.path.append(str(path.resolve().parent))
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"cannot load {file}: {type(error).__name__}: {error}") from error
    functions = {key: value for key, value in names.items() if callable(value)}
    if name not in functions:
        raise InputError(f"{file}: {unknown('function', name, functions)}")
    metric: TraceMetric = functions[name]
    return metric


def metric_values(
    metric: TraceMetric,
    name: str,
    trials: pd.DataFrame,
    store: Store,
    sweeps: Sequence[StoredSweep],
) -> Iterator[float]:
    """Yield each trial's value, or NaN if it has no score or trace, or the metric returns None."""
    if exported := listing(trials.loc[trials["exported"], "sweep"]):
        raise InputError(f"{name} needs traces, and the export of {exported} has none.")
    artifacts = Artifacts(store, sweeps)
    for trial in trials.to_dict("records"):
        steps = []
        if trial["scored"]:
            run = artifacts.runs[trial["run_id"]]
            steps = list(trace_lines(artifacts, run, range(int(run.metrics.get("steps", 0)) + 1)))
        # Unseen steps leave no trace. A tool that failed before its first step has an empty one.
        if not steps and not (trial["broken"] and trial.get("steps") == 0):
            yield math.nan
            continue
        where = f"{trial['contender']} on {trial['subject']}, seed {trial['seed']}"
        limit = math.inf if pd.isna(trial["budget_seconds"]) else trial["budget_seconds"]
        try:
            value: object = metric([step for step in steps if step["seconds"] <= limit])
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise InputError(f"{name} failed for {where}: {problem}") from error
        if value is not None and (not isinstance(value, Real | np.bool_) or math.isinf(value)):
            raise InputError(f"{name} returned {value!r:.60} for {where}. Return a number or None.")
        yield math.nan if value is None else float(value)
