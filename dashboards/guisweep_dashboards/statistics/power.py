"""How many trials a comparison needs. Nothing here imports NumPy, since `run` asks at launch."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import count, pairwise
from math import comb, log, prod, sqrt
from statistics import NormalDist, fmean

ALPHA = 0.05
POWER = 0.8  # the chance of a verdict that advice on trials aims at
MOST_TRIALS_ADVISED = 100
TABLE_FILE = "power.json"  # `benchmarks/power.py` writes it
TABLE_TRIALS = 5


def can_be_significant(trials: int, baseline_trials: int, comparisons: int) -> bool:
    """Whether a complete separation on one app would pass the first step of Holm's correction."""
    return can_be_decided([(trials, baseline_trials)], comparisons)


def can_be_decided(sizes: Iterable[tuple[int, int]], comparisons: int) -> bool:
    """Say whether any outcome over several apps could be significant.

    `sizes` has the two tools' numbers of trials on each.
    """
    return 2 / prod(comb(own + other, own) for own, other in sizes) * comparisons <= ALPHA


def trials_needed(comparisons: int, apps: int = 1) -> int:
    """The fewest trials on each app with which any outcome could be significant."""
    return next(n for n in count(1) if can_be_decided([(n, n)] * apps, comparisons))


def trials_to_decide(leads: Sequence[float], comparisons: int) -> int | None:
    """The trials on each app that would probably show these leads, each app's given as its A12.

    None if that is over `MOST_TRIALS_ADVISED`. It is a normal approximation, and so rough.
    """
    normal = NormalDist()
    # A rank sum varies less as one tool's trials come to lie above all of the other's.
    spread = sqrt(fmean(4 * lead * (1 - lead) for lead in leads))
    wanted = normal.inv_cdf(1 - ALPHA / 2 / comparisons) + normal.inv_cdf(POWER) * spread
    for trials in range(trials_needed(comparisons, len(leads)), MOST_TRIALS_ADVISED + 1):
        deviation = sqrt((2 * trials + 1) / (12 * trials**2 * len(leads)))
        if abs(fmean(leads) - 0.5) >= wanted * deviation:
            return trials
    return None


def chance_to_find(lead_percent: int, trials: int, comparisons: int) -> float:
    """The simulated chance that a lead of 25% or 50% is found. `trials` is one tool's, on all apps.

    Ten trials on one app are taken for five on each of two. Beyond the table, its edge holds.
    """
    by_comparisons = {
        comb(int(tools), 2): _between(
            {TABLE_TRIALS * int(apps): cell[str(lead_percent)] for apps, cell in row.items()},
            trials,
        )
        for tools, row in _table().items()
    }
    return _between(by_comparisons, comparisons)


@cache
def _table() -> Mapping[str, Mapping[str, Mapping[str, float]]]:
    """By the number of tools, the number of apps, and the lead in percent."""
    return dict(json.loads((files(__package__) / TABLE_FILE).read_bytes())["found"])


def _between(points: Mapping[int, float], x: int) -> float:
    """Interpolates over the logarithm of `x`."""
    for (left, low), (right, high) in pairwise(sorted(points.items())):
        if x <= right:
            return low + (high - low) * max(0, log(x / left)) / log(right / left)
    return points[max(points)]
