"""Keeps the trials that are compared with each other on one node of a cluster."""

from collections import deque
from collections.abc import Mapping

from guisweep.config.sweep import PlannedTrial, Variant

Waiting = deque[tuple[int, PlannedTrial]]  # trials, each with its place in the launch's order
_Block = tuple[str, int]  # an app and a random seed


def stays_on_one_node(variant: Variant) -> bool:
    """Say whether a trial has a time budget, and runs entirely on its actor's node."""
    is_elsewhere = variant.facts.parallel_limit or variant.facts.needs_device
    return bool(variant.base.budget.seconds) and not is_elsewhere and variant.tool_facts.agents == 1


class Blocks:
    """Waiting trials in blocks, one for each app and random seed. A node claims a whole block.

    If no block is left to claim, a node takes a trial from another only if that node would
    otherwise more than double the launch's duration.
    """

    def __init__(self) -> None:
        self._unclaimed: dict[_Block, Waiting] = {}
        self._claimed: dict[str, Waiting] = {}  # by node
        self._nodes: dict[_Block, str] = {}
        self._added = 0
        self.size = 0

    def add(self, place: int, planned: PlannedTrial) -> None:
        self._added += 1
        self.size += 1
        self._queue(planned).append((place, planned))

    def add_first(self, planned: PlannedTrial) -> None:
        self.size += 1
        self._queue(planned).appendleft((-1, planned))

    def offer(self, node: str, actors: Mapping[str, int]) -> Waiting | None:
        """Return the queue whose first trial `node` should run. `actors` counts each node's."""
        if claimed := self._claimed.get(node):
            return claimed
        others = {name: waiting for name, waiting in self._claimed.items() if waiting}
        if abandoned := [waiting for name, waiting in others.items() if not actors.get(name)]:
            return abandoned[0]
        if self._unclaimed:
            return next(iter(self._unclaimed.values()))
        turns = {name: len(waiting) / actors[name] for name, waiting in others.items()}
        slowest = max(turns, key=turns.__getitem__, default=None)
        if slowest is None or turns[slowest] <= max(1, self._added / sum(actors.values())):
            return None
        return others[slowest]

    def take(self, waiting: Waiting, node: str, actors: Mapping[str, int]) -> PlannedTrial:
        """Remove the first trial of an offered queue, and claim its block if no node runs it."""
        self.size -= 1
        planned = waiting.popleft()[1]
        block = _block(planned)
        holder = self._nodes.get(block)
        if holder is None or (holder != node and not actors.get(holder)):
            self._nodes[block] = node
            self._unclaimed.pop(block, None)
            entries = list(waiting)
            waiting.clear()
            for entry in entries:
                self._queue(entry[1]).append(entry)
        return planned

    def _queue(self, planned: PlannedTrial) -> Waiting:
        if (node := self._nodes.get(block := _block(planned))) is None:
            return self._unclaimed.setdefault(block, deque())
        return self._claimed.setdefault(node, deque())


def _block(planned: PlannedTrial) -> _Block:
    return planned.variant.base.app.name, planned.seed
