"""How many trials a comparison needs before any outcome could be significant."""

from itertools import count
from math import comb

ALPHA = 0.05


def can_be_significant(trials: int, baseline_trials: int, comparisons: int) -> bool:
    """Whether a complete separation would pass the first step of Holm's correction."""
    smallest_p = 2 / comb(trials + baseline_trials, trials)
    return smallest_p * comparisons <= ALPHA


def trials_needed(comparisons: int) -> int:
    return next(trials for trials in count(1) if can_be_significant(trials, trials, comparisons))
