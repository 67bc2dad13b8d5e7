"""The known ways between states, by action, by address and from the start."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from guisweep_workers.core.graph_search import ShortestPaths, cheapest_paths
from guisweep_workers.core.model import BACK, RESET, RESTART, Action, Kind, Screen
from guisweep_workers.referee.states import route_of

ANYWHERE = ""  # in place of the state that an action starts from
MAX_STATES = 3000  # the oldest are forgotten, so that a night's search stays quick


class Edge(NamedTuple):
    """An action, the state that it led to, and what it cost."""

    action: Action
    arrival: str
    cost: float


class NavigationGraph:
    """The known edges between states, for finding the cheapest path to a candidate."""

    def __init__(self) -> None:
        self.has_addresses = True  # until a `goto` is refused, as on Android
        self._from: defaultdict[str, dict[Action, Edge]] = defaultdict(dict)

    def record(self, before: Screen, edge: Edge) -> None:
        """Note an edge. An action is taken to lead where it led last."""
        action = edge.action
        if action == RESTART:
            return
        start = ANYWHERE if action == RESET or action.kind is Kind.GOTO else before.state
        # A form is filled in anew each time, as an app may refuse the same values twice.
        action = action.opened() if action.kind is Kind.SUBMIT else action
        if start == edge.arrival:
            self._from[start].pop(action, None)
        else:
            self._from[start][action.opened()] = edge._replace(action=action)
        if len(self._from) > MAX_STATES:
            del self._from[next(state for state in self._from if state != ANYWHERE)]

    def assume_address(self, screen: Screen, cost: float) -> None:
        """Take an address to show what it first showed, until it is tried."""
        goto, edges = Action(Kind.GOTO, screen.url), self._from[ANYWHERE]
        only_scrolls = route_of(screen.url) == route_of(screen.url.partition("#")[0])
        is_vain = screen.is_popup or ("#" in screen.url and only_scrolls)
        if self.has_addresses and goto not in edges and not is_vain:
            edges[goto] = Edge(goto, screen.state, cost)
            if len(edges) > MAX_STATES:
                del edges[next(action for action in edges if action != RESET)]

    def assume_back(self, before: Screen, edge: Edge) -> None:
        """Take `back` from a new page to undo the step to it, until it is tried."""
        self._from[edge.arrival].setdefault(BACK, Edge(BACK, before.state, edge.cost))

    def forget(self, state: str, action: Action) -> None:
        self._from[state].pop(action.opened(), None)

    def give_up_addresses(self) -> None:
        self.has_addresses = False
        self._from[ANYWHERE] = {a: edge for a, edge in self._from[ANYWHERE].items() if a == RESET}

    def paths_from(self, state: str) -> ShortestPaths[str, Edge]:
        return cheapest_paths((state, ANYWHERE), self._edges_of)

    def _edges_of(self, state: str) -> Iterator[tuple[str, Edge, float]]:
        return ((edge.arrival, edge, edge.cost) for edge in self._from.get(state, {}).values())
