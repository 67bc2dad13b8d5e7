"""The comparison that ends a sweep: the median and range of each measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from guisweep_dashboards.settings import is_scored


@dataclass(frozen=True, slots=True)
class Spread:
    """The median and the range of one measure over some trials."""

    median: float
    low: float
    high: float
    count: int  # the trials that have the measure


@dataclass(frozen=True, slots=True)
class Row:
    """The summary of the trials that differ only in their seed."""

    app: str
    tool: str
    noise: float
    factors: Mapping[str, str]
    planned: int
    finished: int
    measures: Mapping[str, Spread]  # a measure that no finished trial has is absent


def compare(trials: pd.DataFrame, factors: Sequence[str] = ()) -> list[Row]:
    """Summarises a table with one row for each trial, keeping its order.

    It needs the columns `app`, `tool`, `noise` and `status`. Trials that differ in these, in one
    of `factors` or in `variant` are never pooled. A trial that has no score is counted as planned,
    and its numbers are left out.
    """
    keys = ["app", "tool", "noise", *factors, *trials.columns.intersection(["variant"])]
    measures = [name for name in trials.columns if _is_measure(name)]
    rows = []
    for _, group in trials.groupby(keys, dropna=False, sort=False):
        first, finished = group.iloc[0], group[is_scored(group)]
        taken = {name: finished[name].dropna() for name in measures}
        rows.append(
            Row(
                app=first["app"],
                tool=first["tool"],
                noise=float(first["noise"]),
                factors={name: str(first[name]) for name in factors if pd.notna(first[name])},
                planned=len(group),
                finished=int((group["status"] == "finished").sum()),
                measures={name: _spread(values) for name, values in taken.items() if len(values)},
            )
        )
    return rows


def main_coverage(rows: Sequence[Row], named: str | None = None) -> str | None:
    """The coverage to show where only one fits: the one that the app names, or the server's."""
    names = {name for row in rows for name in row.measures if name.startswith("coverage/")}
    if (own := f"coverage/{named}") in names:
        return own
    return min(names, key=lambda name: ("javascript" in name, name), default=None)


def _is_measure(name: str) -> bool:
    counts = (
        "steps",
        "reward",
        "states",
        "faults",
        "planted_faults",
        "real_bugs",
        "plan_length",
        "llm_calls",
    )
    shares = ("train/mean_episode_reward", "clickability/agreement", "success", "optimal")
    return name in counts + shares or name.startswith(("coverage/", "gained/"))


def _spread(values: "pd.Series[float]") -> Spread:
    return Spread(float(values.median()), float(values.min()), float(values.max()), len(values))
