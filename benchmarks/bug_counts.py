"""Simulates sweeps to measure the error rates and the power of the verdict on bugs.

python benchmarks/bug_counts.py --write

Each simulated app has some bugs, and each bug has a chance that a trial finds it. The leading tool
has the whole of that chance, and the other tools have it divided by the lead.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from guisweep_dashboards.contests import make_contests
from guisweep_dashboards.measures import BUGS
from guisweep_dashboards.settings import Cell, Setting
from guisweep_dashboards.statistics.significance import Floats

FIGURES = Path(__file__).with_name("scores") / "bug_counts.csv"
LEADS = (1, 2, 3)
_CLEAN_APPS = 0.25  # the share of apps that have no bug within reach
_CLUSTER = 3  # bugs that a trial finds all together or not at all


@dataclass(frozen=True, slots=True)
class Design:
    """A kind of sweep. `bugs` is the mean number in an app that has any."""

    tools: int
    apps: int
    trials: int
    bugs: int
    is_clustered: bool = False

    def __str__(self) -> str:
        bugs = f"{self.bugs}{', in threes' * self.is_clustered}"
        return f"{self.tools} | {self.apps} | {self.trials} | {bugs}"


DESIGNS = (
    Design(2, 1, 5, 6),
    Design(2, 2, 3, 6),
    Design(2, 6, 3, 2),
    Design(2, 6, 3, 6),
    Design(2, 6, 3, 6, is_clustered=True),
    Design(2, 6, 5, 2),
    Design(2, 6, 5, 6),
    Design(2, 6, 5, 6, is_clustered=True),
    Design(7, 6, 3, 6),
    Design(7, 6, 5, 6),
)


def draw_app(rng: np.random.Generator, design: Design, lead: int) -> Floats:
    """Return one app's counts, by tool and trial. The first tool has the lead."""
    size = _CLUSTER if design.is_clustered else 1
    has_bugs = design.apps == 1 or rng.random() >= _CLEAN_APPS
    # Apps differ widely in their bugs. Most bugs are rarely found, and some nearly always.
    chances = rng.beta(0.5, 1, rng.geometric(size / design.bugs) * has_bugs)
    skills = np.array([1, *[1 / lead] * (design.tools - 1)])[:, None, None]
    found = rng.random((design.tools, design.trials, len(chances))) < skills * chances
    return np.asarray(size * found.sum(axis=-1), dtype=float)


def outcomes(rng: np.random.Generator, design: Design, lead: int) -> dict[str, float]:
    """Run the report's tests on one simulated sweep. A figure that it lacks is NaN."""
    settings = []
    for app in map(str, range(design.apps)):
        counts = enumerate(draw_app(rng, design, lead))
        cells = {str(n): Cell(str(n), design.trials, (), {BUGS: sample}) for n, sample in counts}
        settings.append(Setting(app, app, "", cells, chosen=BUGS))
    (contest,) = make_contests(settings, baseline="1")
    pair = contest.pair("0", "1")
    assert pair
    interval, apps = pair.ratio.interval, pair.across_apps
    return {
        "significant": "1" in contest.beaten["0"] if lead > 1 else any(contest.beaten.values()),
        "covered": interval[0] <= lead <= interval[1] if interval else np.nan,
        "apps_covered": bool(apps.low <= lead <= apps.high) if apps else np.nan,
    }


def simulate(design: Design, sweeps: int, seed: int = 0) -> Iterator[dict[str, object]]:
    """Yield a row for each lead, with the share of sweeps that had each outcome."""
    rng = np.random.default_rng(seed)
    for lead in LEADS:
        shares = pd.DataFrame([outcomes(rng, design, lead) for _ in range(sweeps)], dtype=float)
        figures = {str(name): share for name, share in shares.mean().round(4).items()}
        yield {"design": str(design), "lead": lead, "sweeps": sweeps, **figures}


def table_rows(figures: pd.DataFrame) -> Iterator[str]:
    """Yield the rows of the table in docs/methods/bugs.md."""
    for design, rows in figures.groupby("design", sort=False):
        false_positives, *powers = rows["significant"]
        entries = [f"{false_positives:.1%}", *(f"{power:.0%}" for power in powers)]
        for shares in (rows["covered"], rows["apps_covered"]):
            entries.append("-" if shares.isna().all() else " / ".join(f"{s:.0%}" for s in shares))
        yield f"| {design} | {' | '.join(entries)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"also write scores/{FIGURES.name}")
    parser.add_argument("--sweeps", type=int, default=2000, help="for each design and lead")
    options = parser.parse_args()
    figures = pd.DataFrame(row for design in DESIGNS for row in simulate(design, options.sweeps))
    print(*table_rows(figures), sep="\n")
    if options.write:
        figures.to_csv(FIGURES, index=False)


if __name__ == "__main__":
    main()
