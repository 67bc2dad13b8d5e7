"""The known ways between states, by action, by address and from the start."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from guisweep_workers.model import BACK, RESET, RESTART, Action, Kind, Screen
from guisweep_workers.states import route_of

ANYWHERE = ""  # in place of the state that an action starts from
MAX_STATES = 3000  # the oldest are forgotten, so that a night's search stays quick


class Way(NamedTuple):
    action: Action
    arrival: str
    cost: float


@dataclass(frozen=True, slots=True)
class Routes:
    """The cheapest route from one state to every other."""

    costs: dict[str, float]
    last_ways: dict[str, tuple[str, Way]]

    def to(self, state: str) -> list[Way]:
        route = []
        while state in self.last_ways:
            state, way = self.last_ways[state]
            route.append(way)
        return route[::-1]


class Ways:
    def __init__(self) -> None:
        self.has_addresses = True  # until a `goto` is refused, as on Android
        self._from: defaultdict[str, dict[Action, Way]] = defaultdict(dict)

    def record(self, before: Screen, way: Way) -> None:
        """An action leads where it led last."""
        action = way.action
        if action == RESTART:
            return
        start = ANYWHERE if action == RESET or action.kind is Kind.GOTO else before.state
        # A form is filled in anew each time, as an app may refuse the same values twice.
        action = action.opened() if action.kind is Kind.SUBMIT else action
        if start == way.arrival:
            self._from[start].pop(action, None)
        else:
            self._from[start][action.opened()] = way._replace(action=action)
        if len(self._from) > MAX_STATES:
            del self._from[next(state for state in self._from if state != ANYWHERE)]

    def assume_address(self, screen: Screen, cost: float) -> None:
        """Until it is tried, an address is taken to show what it first showed."""
        goto, ways = Action(Kind.GOTO, screen.url), self._from[ANYWHERE]
        only_scrolls = route_of(screen.url) == route_of(screen.url.partition("#")[0])
        is_vain = screen.is_popup or ("#" in screen.url and only_scrolls)
        if self.has_addresses and goto not in ways and not is_vain:
            ways[goto] = Way(goto, screen.state, cost)
            if len(ways) > MAX_STATES:
                del ways[next(action for action in ways if action != RESET)]

    def assume_back(self, before: Screen, way: Way) -> None:
        """Until it is tried, going back from a new page is taken to undo the way to it."""
        self._from[way.arrival].setdefault(BACK, Way(BACK, before.state, way.cost))

    def forget(self, state: str, action: Action) -> None:
        self._from[state].pop(action.opened(), None)

    def give_up_addresses(self) -> None:
        self.has_addresses = False
        self._from[ANYWHERE] = {a: way for a, way in self._from[ANYWHERE].items() if a == RESET}

    def routes_from(self, state: str) -> Routes:
        routes, order = Routes({state: 0.0}, {}), count()
        queue = [(0.0, next(order), state), (0.0, next(order), ANYWHERE)]
        while queue:
            cost, _, here = heapq.heappop(queue)
            if cost > routes.costs.get(here, 0.0):
                continue
            for way in self._from.get(here, {}).values():
                if cost + way.cost < routes.costs.get(way.arrival, float("inf")):
                    routes.costs[way.arrival] = cost + way.cost
                    routes.last_ways[way.arrival] = (here, way)
                    heapq.heappush(queue, (cost + way.cost, next(order), way.arrival))
        return routes
