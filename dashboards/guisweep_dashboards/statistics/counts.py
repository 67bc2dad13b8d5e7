"""Compares two tools by small counts, such as bugs, which are often zero or tied.

A median ratio of trials is then nearly always 0, 1 or infinite. These functions use each tool's
*total* instead: its mean count per trial, summed over the apps.
"""

from collections.abc import Sequence
from math import ceil, inf, nan
from statistics import NormalDist

import numpy as np
from scipy.special import betaincinv, ndtr, stdtrit

from guisweep_dashboards.statistics.blocked import Block, Ratio, permutation_test
from guisweep_dashboards.statistics.power import ALPHA, MAX_TRIALS_ADVISED, POWER, min_trials
from guisweep_dashboards.statistics.significance import Floats


def count_test(blocks: Sequence[Block]) -> float:
    """Return the two-sided p for the difference of the totals, by permuting trials within apps."""
    counts = [np.concatenate(block).astype(np.intp) for block in blocks]
    return permutation_test(counts, [len(first) for first, _ in blocks], step=1)


def total(samples: Sequence[Floats]) -> float:
    """Return the mean count per trial, summed over the apps."""
    return float(sum(sample.mean() for sample in samples))


def count_ratio(blocks: Sequence[Block]) -> Ratio:
    """Estimate the first tool's total divided by the second's.

    The interval is Jeffreys's for two Poisson rates, with each total counted in units of its
    observed dispersion (quasi-Poisson). Bugs that a tool finds every time vary far less than a
    Poisson count. Student's t widens the interval, because the dispersion is itself an estimate.
    """
    sides = [[block[side] for block in blocks] for side in (0, 1)]
    first, second = totals = [total(samples) for samples in sides]
    estimate = first / second if second else inf if first else nan
    if not (first or second) or min(len(sample) for block in blocks for sample in block) < 2:
        return Ratio(estimate, None)
    units = [_dispersion(samples) for samples in sides]
    shapes = [value / unit + 0.5 for value, unit in zip(totals, units, strict=True)]
    tail = ndtr(stdtrit(_degrees_of_freedom(sides), ALPHA / 2))
    # Each end comes from a lower tail, since an upper one would round to 1.
    below, above = betaincinv(*shapes, tail), betaincinv(*reversed(shapes), tail)
    scale = units[0] / units[1]
    low = scale * below / (1 - below) if first else 0
    high = scale * (1 - above) / above if second else inf
    return Ratio(estimate, (float(low), float(high)))


def smoothed_means(first: Floats, second: Floats) -> tuple[float, float]:
    """Return both means with half a find added to each, so that their ratio is finite."""
    half_a_find = 1 / (len(first) + len(second))
    return float(first.mean()) + half_a_find, float(second.mean()) + half_a_find


def count_trials_for_power(blocks: Sequence[Block], comparisons: int) -> int | None:
    """Return the trials per tool and app that give `POWER` for the observed difference of totals.

    This is a rough normal approximation. The result is None above `MAX_TRIALS_ADVISED`.
    """
    if abs(gap := sum(first.mean() - second.mean() for first, second in blocks)) < 1e-9:
        return None
    normal = NormalDist()
    wanted = normal.inv_cdf(1 - ALPHA / 2 / comparisons) + normal.inv_cdf(POWER)
    variance = sum(2 * np.concatenate(block).var(ddof=1) for block in blocks)
    trials = max(ceil(wanted**2 * variance / gap**2), min_trials(comparisons, len(blocks)))
    return trials if trials <= MAX_TRIALS_ADVISED else None


def _degrees_of_freedom(sides: Sequence[Sequence[Floats]]) -> float:
    """Return Satterthwaite's degrees of freedom for the variance of the log of the ratio."""
    most = sum(len(a) + len(b) - 2 for a, b in zip(*sides, strict=True) if a.any() or b.any())
    parts = squares = 0.0
    for samples in sides:
        find = 1 / min(map(len, samples))
        scale = (total(samples) + find) ** 2
        parts += find**2 / scale
        for sample in samples:
            part = float(sample.var(ddof=1)) / len(sample) / scale
            parts, squares = parts + part, squares + part**2 / (len(sample) - 1)
    return min(parts**2 / squares, most) if squares else most


def _dispersion(samples: Sequence[Floats]) -> float:
    """Return the variance of a total, divided by that total.

    One more find, in a single trial, is added to both. A few trials may agree by chance, and would
    otherwise give an interval of no width.
    """
    find = 1 / min(map(len, samples))
    variance = sum(float(sample.var(ddof=1)) / len(sample) for sample in samples)
    return (variance + find**2) / (total(samples) + find)
