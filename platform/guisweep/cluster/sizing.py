"""How many actors a sweep gets, and about how long it will take on them."""

from collections import defaultdict
from collections.abc import Sequence

from guisweep.cluster.backlog import Backlog, lane_of
from guisweep.cluster.cores import default_workers
from guisweep.config.sweep import PlannedTrial, Sweep, Variant

# Rough figures, for the estimate alone.
_LAUNCH_SECONDS = 15.0
_SETUP_SECONDS = {True: 4.0, False: 0.5}  # of a trial, by whether it needs a browser
_STEP_SECONDS = {True: 0.1, False: 0.001}


def local_workers(sweep: Sweep) -> int:
    """How many shares this machine is cut into.

    The number of trials plays no part, so that those added later get the same share of the cores.
    """
    if sweep.cluster.workers:
        return sweep.cluster.workers
    if all(variant.facts.parallel_limit for variant in sweep.variants):
        return min(default_workers(), sum(Backlog(sweep.trials).limits.values()))
    return default_workers()


def estimate_seconds(trials: Sequence[PlannedTrial], workers: int) -> float:
    """Without the time for installing apps and for shrinking faults."""
    backlog = Backlog(trials)
    lanes: dict[str, float] = defaultdict(float)
    for planned in trials:
        lanes[lane_of(planned.variant)] += _trial_seconds(planned.variant)
    at_once = max(1, min(workers, backlog.width))
    bounds = [sum(lanes.values()) / at_once, *(lanes[k] / n for k, n in backlog.limits.items())]
    return _LAUNCH_SECONDS + max(bounds)


def _trial_seconds(variant: Variant) -> float:
    budget, in_browser = variant.base.budget, variant.facts.needs_browser
    by_steps = budget.steps and budget.steps * _STEP_SECONDS[in_browser]
    return _SETUP_SECONDS[in_browser] + min(s for s in (budget.seconds, by_steps) if s)
