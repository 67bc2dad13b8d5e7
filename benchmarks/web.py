"""Prints the tables of docs/results/web-benchmark.md from stored sweeps or exports.

python benchmarks/web.py benchmarks/scores/standard.json.gz
"""

import argparse
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd

import guisweep
from guisweep_dashboards.statistics.significance import a12, mann_whitney

OUTSIDE = ("bombadil", "gremlins", "crawljax", "fraggen", "katana")
OTHER_SCORES = ["gained/javascript", "faults", "planted_faults", "real_bugs"]


def gain_of(trials: pd.DataFrame) -> str:
    """The measure of the report's ranking: the one that the app names, or else the server's."""
    names = [*trials["ranked_by"], "gained/lines", "gained/instructions", "gained/javascript"]
    return str(next(name for name in names if name in trials and trials[name].notna().all()))


def spread(values: "pd.Series[float]") -> str:
    return f"{values.median():,.0f} ({values.min():,.0f}–{values.max():,.0f})"  # noqa: RUF001


def against(own: "pd.Series[float]", rivals: pd.DataFrame, measure: str) -> str:
    """The ratio of medians to the best of the rivals, with A12 and an uncorrected p."""
    best = rivals.groupby("contender")[measure].median().idxmax()
    theirs = rivals.loc[rivals["contender"] == best, measure]
    samples = np.asarray(own, np.float64), np.asarray(theirs, np.float64)
    ratio = own.median() / max(theirs.median(), 1)
    return f"{ratio:.2f} ({best}; A12 {a12(*samples):.2f}, p {mann_whitney(*samples):.3f})"


def seconds_to(curves: pd.DataFrame, own: pd.DataFrame, measure: str, level: float) -> float:
    """The median over the trials. One that never gets there counts as endless."""
    reached = curves[curves[measure] >= level].groupby("trial", observed=True)["seconds"].min()
    return float(pd.Series([reached.get(key, float("inf")) for key in own["trial"]]).median())


def margins(trials: pd.DataFrame, curves: pd.DataFrame, scout: str) -> dict[str, str]:
    measure, own = gain_of(trials), trials[trials["contender"] == scout]
    outside = trials[trials["tool"].isin(OUTSIDE)]
    ours = trials[~trials["tool"].isin([*OUTSIDE, "scout"])]
    row = {}
    if len(outside):
        level = outside.groupby("contender")[measure].median().max()
        row["times the best outside tool"] = against(own[measure], outside, measure)
        row["seconds to its final gain"] = f"{seconds_to(curves, own, measure, level):.0f}"
    if len(ours):
        row["times our best other tool"] = against(own[measure], ours, measure)
    return row


def show(title: str, columns: dict[str, dict[str, str]]) -> None:
    table = pd.DataFrame(columns).fillna("")
    print(f"\n| {title} | {' | '.join(table.columns)} |\n|{'---|' * (len(table.columns) + 1)}")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(row)} |")


def write_scores(trials: pd.DataFrame, path: Path) -> None:
    """One row for each trial, so that the statistics can be checked without the store."""
    scores = trials.columns.intersection(["gained/lines", *OTHER_SCORES])
    rows = trials.set_index(["app", "contender", "seed"])[scores].sort_index()
    rows.to_csv(path, float_format="%.0f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweeps", nargs="+")
    parser.add_argument("--scores", type=Path, help="a CSV file for each trial's scores")
    arguments = parser.parse_args()
    results = guisweep.load(*arguments.sweeps)
    finished = results.trials[results.trials["scored"]]
    print(f"{len(finished)} of {len(results.trials)} trials have scores.")
    if arguments.scores:
        write_scores(finished, arguments.scores)
    apps = {str(app): trials for app, trials in finished.groupby("app", sort=False)}

    def cells(trials: pd.DataFrame, measure: str) -> dict[str, str]:
        groups = trials.dropna(subset=measure).groupby("contender", sort=False)[measure]
        return {str(name): spread(values) for name, values in groups}

    show("gain", {app: cells(trials, gain_of(trials)) for app, trials in apps.items()})
    medians = pd.DataFrame(
        {app: trials.groupby("contender")[gain_of(trials)].median() for app, trials in apps.items()}
    )
    if "random" in medians.index:
        ratios = medians.clip(lower=1) / medians.loc["random"]
        means = {str(tool): f"{geometric_mean(r.dropna()):.2f}" for tool, r in ratios.iterrows()}
        show("times random's median", {"geometric mean": means})
    for measure in finished.columns.intersection(OTHER_SCORES):
        show(measure, {app: own for app, trials in apps.items() if (own := cells(trials, measure))})
    is_blind_scout = (finished["tool"] == "scout") & ~finished["coverage_feedback"]
    if is_blind_scout.any():
        scout = finished.loc[is_blind_scout, "contender"].iloc[0]
        show(scout, {app: margins(trials, results.curves, scout) for app, trials in apps.items()})


if __name__ == "__main__":
    main()
