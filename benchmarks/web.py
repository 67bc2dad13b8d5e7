"""Prints the tables of docs/results/web-benchmark.md from stored sweeps or exports.

python benchmarks/web.py benchmarks/scores/standard.json.gz
"""

import argparse
from statistics import geometric_mean

import pandas as pd

import guisweep
from guisweep_dashboards.text_table import NOT_WORKING

OUTSIDE = ("bombadil", "gremlins", "crawljax", "fraggen", "katana")
OTHER_SCORES = [
    "gained/javascript",
    "bugs",
    "request_bugs",
    "faults",
    "planted_faults",
    "real_bugs",
]


def gain_metric(trials: pd.DataFrame) -> str:
    """Return the metric that the report ranks an app by."""
    names = [*trials["ranked_by"], "gained/lines", "gained/instructions", "gained/javascript"]
    return str(next(name for name in names if name in trials and trials[name].notna().all()))


def spread(values: "pd.Series[float]") -> str:
    return f"{values.median():,.0f} ({values.min():,.0f}–{values.max():,.0f})"  # noqa: RUF001


def seconds_to(curves: pd.DataFrame, trials: pd.DataFrame, measure: str, level: float) -> float:
    """Return the trials' median time to reach a level. A trial that never does is infinite."""
    reached = curves[curves[measure] >= level].groupby("trial", observed=True)["seconds"].min()
    return float(pd.Series([reached.get(key, float("inf")) for key in trials["trial"]]).median())


def show(title: str, columns: dict[str, dict[str, str]]) -> None:
    table = pd.DataFrame(columns).fillna("")
    print(f"\n| {title} | {' | '.join(table.columns)} |\n|{'---|' * (len(table.columns) + 1)}")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweeps", nargs="+")
    arguments = parser.parse_args()
    results = guisweep.load(*arguments.sweeps)
    finished = results.trials[results.trials["scored"]]
    print(f"{len(finished)} of {len(results.trials)} trials have scores.")
    failing = {(s.app, name) for s in results.settings for name in s.failures}
    works = [key not in failing for key in zip(finished["app"], finished["contender"], strict=True)]
    finished = finished[works]
    apps = {str(app): trials for app, trials in finished.groupby("app", sort=False)}

    def cells(trials: pd.DataFrame, measure: str) -> dict[str, str]:
        groups = trials.dropna(subset=measure).groupby("contender", sort=False)[measure]
        return {str(name): spread(values) for name, values in groups}

    gains = {app: cells(trials, gain_metric(trials)) for app, trials in apps.items()}
    for app, name in sorted(failing):
        gains.setdefault(app, {})[name] = NOT_WORKING
    show("gain", gains)
    medians = pd.DataFrame(
        {
            app: trials.groupby("contender")[gain_metric(trials)].median()
            for app, trials in apps.items()
        }
    )
    if "random" in medians.index:
        ratios = medians.clip(lower=1) / medians.loc["random"]
        means = {str(tool): f"{geometric_mean(r.dropna()):.2f}" for tool, r in ratios.iterrows()}
        show("times random's median", {"geometric mean": means})
    for measure in finished.columns.intersection(OTHER_SCORES):
        show(
            measure,
            {app: column for app, trials in apps.items() if (column := cells(trials, measure))},
        )


if __name__ == "__main__":
    main()
