"""Compares two tools over several apps. Each app is a block: trials are ranked only within it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from math import gcd, nan, sqrt
from operator import mul
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from guisweep_dashboards.statistics.significance import (
    MAX_EXACT,
    Floats,
    doubled_ranks,
    rank_sum_counts,
)

Block = tuple[Floats, Floats]  # the two tools' trials on one app
_Design = tuple[tuple[tuple[int, ...], int], ...]  # each app's ranks, and the first tool's trials

MAX_EXACT_ON_AN_APP = 40  # trials of the two tools together
_MAX_WEIGHT = 12  # Weights are small integers, so that the null distribution can be enumerated.
_TAIL = 0.025


@dataclass(frozen=True, slots=True)
class Ratio:
    """One tool's score divided by another's, with its confidence interval."""

    estimate: float  # NaN if some score is negative
    interval: tuple[float, float] | None  # 95%; None if the trials are too few for one


def van_elteren(blocks: Sequence[Block]) -> float:
    """Return the two-sided p of van Elteren's test. On one app it equals Mann-Whitney's."""
    ranks = [doubled_ranks(np.concatenate(block)) for block in blocks]
    return permutation_test(ranks, [len(first) for first, _ in blocks], step=2)


def permutation_test(scores: Sequence[NDArray[np.intp]], sizes: Sequence[int], step: int) -> float:
    """Return the two-sided p of the first tool's weighted sum, permuting trials within each app.

    Each app's `scores` are natural numbers, `step` apart. Its first `size` are the first tool's.
    """
    design = tuple((tuple(sorted(s.tolist())), n) for s, n in zip(scores, sizes, strict=True))
    sums = (int(s[:n].sum()) for s, n in zip(scores, sizes, strict=True))
    observed = sum(map(mul, _weights(design), sums))
    if _is_exact(design):
        probabilities = _null_distribution(design)
        tail = min(probabilities[: observed + 1].sum(), probabilities[observed:].sum())
        return min(1.0, 2 * float(tail))
    mean, deviation = _moments(design)
    gap = abs(observed - mean) - step / 2  # continuity correction
    return 2 * NormalDist().cdf(-gap / deviation) if gap > 0 else 1.0


def pooled_ratio(blocks: Sequence[Block]) -> Ratio:
    """Estimate the first tool's score divided by the second's (Hodges-Lehmann).

    The estimate is the median ratio over all pairs of trials on the same app. The interval holds
    the ratios that `van_elteren` would not reject. A bootstrap is too narrow at five trials.
    """
    if any(sample.min() < 0 for block in blocks for sample in block):
        return Ratio(nan, None)
    sizes = [(len(first), len(first) + len(second)) for first, second in blocks]
    design = tuple((tuple(range(2, 2 * total + 1, 2)), size) for size, total in sizes)
    logs = [_log_ratios(*block) for block in blocks]
    weights = np.repeat(_weights(design), [len(ratios) for ratios in logs])
    order = np.argsort(pooled := np.concatenate(logs))
    ordered, passed = pooled[order], np.cumsum(weights[order])
    lower, upper = (ordered[passed.searchsorted(passed[-1] / 2, s)] for s in ("left", "right"))
    estimate = 1.0 if lower == -upper else float(np.exp((lower + upper) / 2))
    if (left_out := _weight_in_tail(design)) < 0:
        return Ratio(estimate, None)
    low = ordered[passed.searchsorted(left_out, "right")]
    high = ordered[passed.searchsorted(passed[-1] - left_out, "left")]
    return Ratio(estimate, (float(np.exp(low)), float(np.exp(high))))


def blocked_a12(blocks: Sequence[Block]) -> float:
    """Return the weighted A12 over the apps: above 0.5 if the first tool tends to score higher."""
    wins = total = 0.0
    sizes = [len(first) + len(second) for first, second in blocks]
    for (first, second), weight in zip(blocks, _weights_for(sizes), strict=True):
        wins += weight * np.sign(first[:, None] - second).sum()
        total += weight * len(first) * len(second)
    return float(0.5 + wins / total / 2)


def _log_ratios(first: Floats, second: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(first)[:, None] - np.log(second)
    return np.where(np.isnan(logs), 0.0, logs).ravel()  # Two zeros are a tie.


def _weight_in_tail(design: _Design) -> int:
    """Return the total weight of ratios allowed beyond each end of the interval, or -1."""
    least = sum(w * n * (n + 1) for w, (_, n) in zip(_weights(design), design, strict=True))
    if _is_exact(design):
        cut = int(np.cumsum(_null_distribution(design)).searchsorted(_TAIL, "right")) - 1
    else:
        mean, deviation = _moments(design)
        cut = int(mean - 1 + NormalDist().inv_cdf(_TAIL) * deviation)
    return (cut - least) // 2


def _weights(design: _Design) -> list[int]:
    return _weights_for([len(ranks) for ranks, _ in design])


def _weights_for(sizes: Sequence[int]) -> list[int]:
    """Van Elteren's 1 / (trials + 1) for each app, rounded. The test is exact with any weights."""
    weights = [max(1, round(_MAX_WEIGHT * (min(sizes) + 1) / (size + 1))) for size in sizes]
    return [weight // gcd(*weights) for weight in weights]


def _is_exact(design: _Design) -> bool:
    sizes = [len(ranks) for ranks, _ in design]
    return sum(sizes) <= MAX_EXACT or max(sizes) <= MAX_EXACT_ON_AN_APP


@lru_cache(maxsize=1024)
def _null_distribution(design: _Design) -> Floats:
    """Return the probability of each weighted rank sum if the tools do not differ."""
    parts = []
    for (ranks, size), weight in zip(design, _weights(design), strict=True):
        counts = rank_sum_counts(ranks, size)
        parts.append(spread := np.zeros((len(counts) - 1) * weight + 1))
        spread[::weight] = counts / counts.sum()
    return reduce(np.convolve, parts)


def _moments(design: _Design) -> tuple[float, float]:
    """The mean and the standard deviation of `_null_distribution`."""
    mean = variance = 0.0
    for (ranks, size), weight in zip(design, _weights(design), strict=True):
        total = len(ranks)
        mean += weight * size * float(np.mean(ranks))
        variance += weight**2 * size * (total - size) / (total - 1) * float(np.var(ranks))
    return mean, sqrt(variance)
