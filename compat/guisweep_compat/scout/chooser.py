"""Chooses the candidate that promises most for each unit of the budget."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from guisweep_compat.scout.action_classes import LINK
from guisweep_compat.scout.bandit import CostModel, ThompsonBandit
from guisweep_compat.scout.candidate import Candidate
from guisweep_compat.scout.candidate_pool import CandidatePool
from guisweep_compat.scout.navigation import Edge, NavigationGraph
from guisweep_compat.scout.reveal_graph import RevealGraph, RevealPath
from guisweep_compat.scout.try_history import FIRST
from guisweep_workers.core.graph_search import ShortestPaths
from guisweep_workers.core.model import Kind, Screen

_MAX_WEIGHED = 600  # candidates that are not on the screen, in one choice
_MAX_SHARERS = 9  # of one journey
_FLEETING = 2.0  # what few states offer is best tried now, or it will cost a journey
_FEW_STATES = 2
_AFTER_A_MISS = 0.4
_PAGES_THAT_HALVE = 3  # unvisited ones, that halve the worth of staying on this one


class Chooser:
    """Rates every candidate by its worth over the cost of reaching and trying it."""

    def __init__(self, candidates: CandidatePool, costs: CostModel, rng: Random) -> None:
        self.bandit = ThompsonBandit(rng)
        self.navigation, self.reveals = NavigationGraph(), RevealGraph()
        self._candidates, self._costs, self._rng = candidates, costs, rng

    def choose(self, screen: Screen) -> tuple[Candidate, Sequence[Edge]]:
        """Return the best candidate, and the path to it."""
        self.bandit.redraw()
        paths = self.navigation.paths_from(screen.state)
        _, candidate, place = max(self._rates(screen, paths), key=lambda rate: rate[0])
        return candidate, paths.to(place) if isinstance(place, str) else place.edges

    def is_addressable(self, candidate: Candidate) -> bool:
        is_link = candidate.action_class.verb == LINK
        return self.navigation.has_addresses and is_link and not candidate.needs_context

    def learn(self, candidate: Candidate, occasion: str, reward: float) -> None:
        self.bandit.learn((*_groups(candidate, occasion), candidate.action_class.twins), reward)

    def _rates(
        self, here: Screen, paths: ShortestPaths[str, Edge]
    ) -> Iterator[tuple[float, Candidate, str | RevealPath]]:
        """Yield each candidate's rate, with the state that offers it or a path to reveal it."""
        offers, candidates = self._candidates.offers, list(self._candidates.all.values())
        if len(candidates) > _MAX_WEIGHED:
            untried = [candidate for candidate in candidates if not candidate.tries][-_MAX_WEIGHED:]
            candidates = untried + self._rng.sample(candidates, _MAX_WEIGHED)
        reveal_paths = self.reveals.reveal_paths(offers)
        fresh = [c for c in candidates if not c.tries]
        waiting = Counter(c.birth for c in fresh if c.action_class.verb == Kind.CLICK)
        unvisited = {c.route for c in fresh if c.action_class.verb == LINK}
        staying = 1 / (1 + len(unvisited - self._candidates.history.routes) / _PAGES_THAT_HALVE)
        for candidate in (*offers, *(c for c in candidates if c not in offers)):
            travel = 0.0
            place: str | RevealPath = here.state
            if candidate not in offers and not self.is_addressable(candidate):
                if not (journey := _journey(candidate, paths, reveal_paths.get(candidate))):
                    continue
                travel, place = journey
                if not candidate.tries and candidate.action_class.verb == Kind.CLICK:
                    travel /= math.sqrt(min(waiting[candidate.birth], _MAX_SHARERS) or 1)
            worth = self._worth(candidate, here if candidate in offers else None)
            worth *= self._rng.uniform(0.9, 1) * (staying if candidate.action_class.stays else 1)
            yield worth / (travel + self._costs.of(candidate.action_class)), candidate, place

    def _worth(self, candidate: Candidate, screen: Screen | None) -> float:
        pool = self._candidates
        share, occasion = pool.history.freshness(candidate, screen, pool.offers)
        groups = _groups(candidate, occasion)
        chance = math.prod(map(self.bandit.chance, groups)) ** (1 / len(groups))
        worth: float = candidate.action_class.worth * share * chance
        if candidate.action_class.twins and not candidate.options:
            worth *= self.bandit.record_of(candidate.action_class.twins) ** 1.5
        if not screen:
            return worth * _AFTER_A_MISS**candidate.misses
        is_fleeting = candidate.action_class.verb != LINK and len(candidate.places) <= _FEW_STATES
        return worth * (_FLEETING if is_fleeting and occasion == FIRST else 1)


def _journey(
    candidate: Candidate, paths: ShortestPaths[str, Edge], reveal_path: RevealPath | None
) -> tuple[float, str | RevealPath] | None:
    known = [state for state in candidate.places if state in paths.last_edges]
    untried_in = [state for state in known if candidate.tries and state not in candidate.tried]
    state = min(untried_in or known, key=paths.costs.__getitem__, default=None)
    if reveal_path and (state is None or reveal_path.cost <= paths.costs[state]):
        return reveal_path.cost, reveal_path
    return None if state is None else (paths.costs[state], state)


def _groups(candidate: Candidate, occasion: str) -> tuple[str, ...]:
    name, groups = candidate.action_class.name, candidate.action_class.groups
    return groups if occasion == FIRST else (f"{occasion} {name}", f"{occasion} {groups[0]}")
