"""The queue of trials that have not run yet."""

import heapq
import time
from collections import Counter, deque
from collections.abc import Container, Iterable, Mapping
from functools import cache
from itertools import count
from urllib.parse import urlsplit

from guisweep.cluster.blocks import Blocks, Waiting, stays_on_one_node
from guisweep.config.sweep import PlannedTrial, Variant
from guisweep_workers.core.secrets import reveal

_UNLIMITED = ""
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Backlog:
    """Hands out waiting trials, and keeps each app within its limit of parallel trials."""

    def __init__(self, trials: Iterable[PlannedTrial]) -> None:
        self._lanes: dict[str, Waiting] = {}
        self._blocks = Blocks()
        self._running: Counter[str] = Counter()
        self._delayed: list[tuple[float, int, PlannedTrial]] = []
        self._order = count()
        self.limits: dict[str, int] = {}
        self.most_agents = 1  # of one trial
        for planned in trials:
            self.add(planned)

    def __len__(self) -> int:
        return len(self._delayed) + self._blocks.size + sum(map(len, self._lanes.values()))

    @property
    def width(self) -> int:
        """The most actors that can be busy at once."""
        sizes = ((len(waiting), self.limits.get(lane)) for lane, waiting in self._lanes.items())
        in_lanes = sum(min(size, limit or size) for size, limit in sizes)
        return (in_lanes + self._blocks.size) * self.most_agents

    def add(self, planned: PlannedTrial) -> None:
        lane = lane_name(planned.variant)
        self.most_agents = max(self.most_agents, planned.variant.tool_facts.agents)
        if limit := planned.variant.facts.parallel_limit:
            self.limits[lane] = min(limit, self.limits.get(lane, limit))
        if stays_on_one_node(planned.variant):
            self._blocks.add(next(self._order), planned)
        else:
            self._lanes.setdefault(lane, deque()).append((next(self._order), planned))

    def retry(self, planned: PlannedTrial, delay_seconds: float) -> None:
        """Queue a trial again. After the delay it goes first, to run close to its round's time."""
        due = time.monotonic() + delay_seconds
        heapq.heappush(self._delayed, (due, next(self._order), planned))

    def take(
        self,
        excluded: Container[PlannedTrial] = (),
        node: str = "",
        actors: Mapping[str, int] | None = None,
    ) -> PlannedTrial | None:
        """Remove and return the earliest trial that an actor on `node` may run, if there is one.

        `actors` has the number of working actors on each node.
        """
        while self._delayed and self._delayed[0][0] <= time.monotonic():
            planned = heapq.heappop(self._delayed)[2]
            if stays_on_one_node(planned.variant):
                self._blocks.add_first(planned)
            else:
                self._lanes[lane_name(planned.variant)].appendleft((-1, planned))
        firsts = {
            lane: entry
            for lane, waiting in self._lanes.items()
            if lane == _UNLIMITED or self._running[lane] < self.limits[lane]
            if (entry := next((e for e in waiting if e[1] not in excluded), None))
        }
        offered = self._blocks.offer(node, actors or {})
        if offered and all(offered[0][0] <= place for place, _ in firsts.values()):
            return self._blocks.take(offered, node, actors or {})
        if not firsts:
            return None
        lane = min(firsts, key=lambda lane: firsts[lane][0])
        self._running[lane] += 1
        self._lanes[lane].remove(firsts[lane])
        return firsts[lane][1]

    def release(self, planned: PlannedTrial) -> None:
        self._running[lane_name(planned.variant)] -= 1


@cache
def lane_name(variant: Variant) -> str:
    """Name a variant's lane: a queue with one parallel limit. Apps on one host:port share it."""
    if variant.facts.parallel_limit is None:
        return _UNLIMITED
    app = variant.trial(0).app
    url = reveal(str(app.config.get("url", ""))).strip()
    if not url or "{port}" in url:
        return f"app {app.name}"
    parts = urlsplit(url)
    host = "localhost" if parts.hostname in _LOOPBACK else parts.hostname
    return f"{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"
