"""Scout's reward."""

import math

from guisweep_workers.core.model import Screen, Step
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.states import describe, route_of

_WIDGETS_IN_FULL, _UNITS_IN_FULL = 7, 63  # that earn the whole reward


class Novelty:
    """Rewards a step by the widgets, faults or code that it showed for the first time."""

    def __init__(self, exploration: Exploration, by_coverage: bool) -> None:
        self._exploration, self._by_coverage = exploration, by_coverage
        self._seen: set[str] = set()

    def count(self, screen: Screen) -> int:
        """Count a screen's route and widgets that were never seen before."""
        route, is_record = route_of(screen.url)
        fresh = {route, *(describe(widget, is_record) for widget in screen.widgets)} - self._seen
        self._seen |= fresh
        return len(fresh)

    def reward(self, step: Step, unseen: int) -> float:
        """Return a step's reward, from 0 to 1."""
        reward = 1.0 if step.new_faults else _share(unseen, _WIDGETS_IN_FULL)
        if self._by_coverage:
            return max(reward / 2, _share(self._exploration.new_coverage(), _UNITS_IN_FULL))
        return reward


def _share(count: int, full: int) -> float:
    return min(1.0, math.log1p(count) / math.log1p(full))
