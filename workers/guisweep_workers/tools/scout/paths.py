"""Finds the cheapest known path from the screen to a candidate."""

import heapq
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from guisweep_workers.tools.scout.frontier import Candidate, Frontier

MAX_LENGTH = 60
AFTER_A_MISS = 0.3  # of the chance of a way that has failed
_MAX_EXPANDED = 40  # so that a search costs the same all night


class Path(NamedTuple):
    """The candidates to take in turn, of which the target is the last."""

    steps: tuple[Candidate, ...]
    cost: float = 0.0  # of all but the last
    chance: float = 1.0

    def after(self, opener: Candidate, cost: float) -> "Path":
        chance = self.chance * self.steps[0].openers[opener].chance
        return Path((opener, *self.steps), self.cost + cost, chance)


def path_to(
    target: Candidate, frontier: Frontier, cost_of: Callable[[Candidate], float]
) -> Path | None:
    """Search backwards through the openers, until one is on the screen or has an address."""

    def can_start(path: Path) -> bool:
        return path.steps[0] in frontier.here or frontier.is_addressable(path.steps[0])

    order, expanded = count(1), set[Candidate]()
    queue = [(0.0, 0, Path((target,)))]
    while queue and len(expanded) < _MAX_EXPANDED:
        *_, path = heapq.heappop(queue)
        if can_start(path):
            return path
        if path.steps[0] not in expanded:
            expanded.add(path.steps[0])
            for opener in path.steps[0].openers:
                longer = path.after(opener, cost_of(opener))
                heapq.heappush(queue, (longer.cost / longer.chance, next(order), longer))
    path = Path((target,))  # the way by which it was first found
    while not can_start(path):
        if not path.steps[0].openers or len(path.steps) > MAX_LENGTH:
            return None
        opener = next(iter(path.steps[0].openers))
        path = path.after(opener, cost_of(opener))
    return path
