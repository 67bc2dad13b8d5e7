"""What brings which leads into view within a page: menus, dialogs and the panels of a tool.

An editor has too many states for a route through them to be known, while its buttons open the same
things in all of them.
"""

import heapq
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from guisweep_workers.tools.scout.lead import Lead
from guisweep_workers.tools.scout.ways import Way

_MAX_OPENERS = 2000


class _Opening(NamedTuple):
    ways: tuple[Way, ...]
    leads: tuple[Lead, ...]


class Approach(NamedTuple):
    cost: float
    ways: tuple[Way, ...]


class Openers:
    def __init__(self) -> None:
        self._by_opener: dict[Lead, _Opening] = {}

    def record(
        self, opener: Lead, ways: tuple[Way, ...], before: Collection[Lead], after: Collection[Lead]
    ) -> None:
        """`before` and `after` are what was on offer."""
        known = self._by_opener.pop(opener, None)
        earlier = set(known.leads) if known else set()
        if leads := tuple(lead for lead in after if lead in earlier or lead not in before):
            is_longer = known and len(known.ways) > len(ways)
            self._by_opener[opener] = known if known and is_longer else _Opening(ways, leads)
        if len(self._by_opener) > _MAX_OPENERS:
            del self._by_opener[next(iter(self._by_opener))]

    def approaches(self, offered: Collection[Lead]) -> dict[Lead, Approach]:
        """The cheapest way to each lead that can be opened from here."""
        found, order = dict.fromkeys(offered, Approach(0.0, ())), count()
        queue = [(0.0, next(order), lead) for lead in offered]
        while queue:
            cost, _, opener = heapq.heappop(queue)
            if cost > found[opener].cost or not (opening := self._by_opener.get(opener)):
                continue
            cost += sum(way.cost for way in opening.ways)
            for lead in opening.leads:
                if lead not in found or cost < found[lead].cost:
                    found[lead] = Approach(cost, found[opener].ways + opening.ways)
                    heapq.heappush(queue, (cost, next(order), lead))
        return found
