"""Estimates with their intervals."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from guisweep_dashboards.statistics.significance import Floats

RESAMPLES = 2000
_BATCH = 100  # resamples held in memory at once


def interquartile_mean(strata: Sequence[Floats]) -> Floats:
    """The mean of the middle half, along the last axis. Every stratum weighs the same."""
    values = np.concatenate(strata, axis=-1)
    sizes = np.array([stratum.shape[-1] for stratum in strata])
    order = np.argsort(values, axis=-1)
    weights = np.repeat(1 / (sizes * len(strata)), sizes)[order]
    above = np.cumsum(weights, axis=-1)
    inside = np.clip(above, 0.25, 0.75) - np.clip(above - weights, 0.25, 0.75)
    return np.asarray(2 * (inside * np.take_along_axis(values, order, axis=-1)).sum(axis=-1))


def bootstrap_interval(strata: Sequence[Floats]) -> tuple[float, float] | None:
    """The 95% percentile interval of the interquartile mean, resampling within each stratum."""
    if min(map(len, strata)) < 2:
        return None
    rng = np.random.default_rng(0)  # so that the same trials give the same report
    means = [
        interquartile_mean([rng.choice(stratum, (_BATCH, len(stratum))) for stratum in strata])
        for _ in range(RESAMPLES // _BATCH)
    ]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def welch_margin(first: Floats, second: Floats) -> Floats:
    """Half the width of the 95% interval of a difference in means. Rows are trials."""
    parts = [sample.var(axis=0, ddof=1) / len(sample) for sample in (first, second)]
    variance = parts[0] + parts[1]
    spread = parts[0] ** 2 / (len(first) - 1) + parts[1] ** 2 / (len(second) - 1)
    freedom = np.divide(variance**2, spread, out=np.ones_like(variance), where=spread > 0)
    return np.asarray(stdtrit(freedom, 0.975) * np.sqrt(variance))


def area_under_curve(x: Floats, y: Floats, end: float) -> float:
    """The mean of `y` from 0 to `end`. Each sample holds until the next, and the last to `end`."""
    return float((y * np.diff(np.minimum(x, end), append=end)).sum() / end)


def survival_curve(times: Floats, happened: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return the Kaplan-Meier estimate from time 0. Where nothing happened, the time is the end."""
    from scipy import stats

    curve = stats.ecdf(stats.CensoredData.right_censored(times, ~happened)).sf
    return np.r_[0, curve.quantiles], np.r_[1, curve.probabilities]
