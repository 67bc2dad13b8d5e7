"""Tests whether a lead generalises to other apps, by taking each app as one observation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from guisweep_dashboards.statistics.power import ALPHA
from guisweep_dashboards.statistics.significance import Floats


@dataclass(frozen=True, slots=True)
class AppsRatio:
    """The geometric mean of the apps' ratios, with Student's 95% interval and two-sided p."""

    estimate: Floats
    low: Floats
    high: Floats
    p: Floats


def ratio_across_apps(log_ratios: Floats) -> AppsRatio:
    """Run a one-sample t-test over the last axis, which must have at least two apps."""
    apps = log_ratios.shape[-1]
    mean = log_ratios.mean(axis=-1)
    error = log_ratios.std(axis=-1, ddof=1) / np.sqrt(apps)
    margin = stdtrit(apps - 1, 0.975) * error
    # Small counts can give the same ratio on every app. With no variance, use the sign test.
    has_spread = error > 1e-12
    by_student = 2 * stdtr(apps - 1, -np.abs(mean) / np.where(has_spread, error, 1))
    by_signs = np.where(np.abs(mean) > 1e-12, 2.0 ** (1 - apps), 1)
    # The sign test's interval is then that one ratio, or everything if the apps are too few.
    margin = np.where(has_spread | (2.0 ** (1 - apps) <= ALPHA), margin, np.inf)
    with np.errstate(over="ignore"):
        low, high = np.exp(mean - margin), np.exp(mean + margin)
    return AppsRatio(np.exp(mean), low, high, np.where(has_spread, by_student, by_signs))
