"""What brings which candidates into view within a page: menus, dialogs and a tool's panels.

An editor has too many states for a path through them to be known, while its buttons open the same
things in all of them.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from guisweep_compat.scout.candidate import Candidate
from guisweep_compat.scout.navigation import Edge
from guisweep_workers.core.graph_search import cheapest_paths

_MAX_OPENERS = 2000


class _Revealed(NamedTuple):
    edges: tuple[Edge, ...]
    candidates: tuple[Candidate, ...]


class RevealPath(NamedTuple):
    """The steps that bring a candidate into view, and their cost."""

    cost: float
    edges: tuple[Edge, ...]


class RevealGraph:
    """Which candidates each control brings into view."""

    def __init__(self) -> None:
        self._by_opener: dict[Candidate, _Revealed] = {}

    def record(
        self,
        opener: Candidate,
        edges: tuple[Edge, ...],
        before: Collection[Candidate],
        after: Collection[Candidate],
    ) -> None:
        """Note what a control revealed. `before` and `after` are what was on offer."""
        known = self._by_opener.pop(opener, None)
        earlier = set(known.candidates) if known else set()
        if candidates := tuple(c for c in after if c in earlier or c not in before):
            is_longer = known and len(known.edges) > len(edges)
            self._by_opener[opener] = known if known and is_longer else _Revealed(edges, candidates)
        if len(self._by_opener) > _MAX_OPENERS:
            del self._by_opener[next(iter(self._by_opener))]

    def reveal_paths(self, offered: Collection[Candidate]) -> dict[Candidate, RevealPath]:
        """Return the cheapest path to each candidate that can be revealed from here."""
        paths = cheapest_paths(offered, self._edges_of)
        return {end: RevealPath(cost, sum(paths.to(end), ())) for end, cost in paths.costs.items()}

    def _edges_of(self, opener: Candidate) -> Iterator[tuple[Candidate, tuple[Edge, ...], float]]:
        if revealed := self._by_opener.get(opener):
            cost = sum(edge.cost for edge in revealed.edges)
            yield from ((end, revealed.edges, cost) for end in revealed.candidates)
