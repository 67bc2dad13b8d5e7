"""Chooses the candidate that promises most for each unit of the budget."""

import heapq
from collections.abc import Iterator
from itertools import count
from math import exp, log1p

from guisweep_workers.core.model import Kind
from guisweep_workers.tools.scout.features import features_of
from guisweep_workers.tools.scout.frontier import MAX_CANDIDATES, Candidate, Showing
from guisweep_workers.tools.scout.memory import Memory
from guisweep_workers.tools.scout.paths import AFTER_A_MISS, path_to
from guisweep_workers.tools.scout.priors import Priors
from guisweep_workers.tools.scout.search_history import History, starts_of

# At most so many are rated in one choice, beside the new ones, so that its cost stays flat.
_ON_SCREEN, _ELSEWHERE, _DRAWN = 60, 60, 10
_WITHIN = 0.7  # of the best rate, since a worth may have risen a little
_FEW_SCREENS = 8  # What more have offered will probably be on offer again.
_DESTROYING, _PUT_OFF = frozenset(("delete", "disable")), 0.4  # so that a record is used first
_OF_A_MOVE = 0.1  # Back and a reset get the credit for the pages that they return to.


class Chooser:
    """Rates candidates in the order of their last rates, until the rest cannot be the best.

    Most rates only fall, so this seldom misses it.
    """

    def __init__(self, history: History, priors: Priors, memory: Memory | None) -> None:
        self._history, self._priors, self._memory = history, priors, memory
        self._frontier, self._rng = history.frontier, history.exploration.rng
        self._queue: list[tuple[float, int, Candidate]] = []  # by their rates from afar
        self._entries: dict[Candidate, int] = {}  # each one's newest in the queue
        self._unrated: dict[Candidate, None] = {}
        self._numbers = count()
        self._best = 0.0  # in this choice, so far

    def add(self, candidates: list[Candidate]) -> None:
        self._unrated |= dict.fromkeys(candidates)

    def choose(self) -> Candidate:
        rates: dict[Candidate, tuple[float, float]] = {}
        self._best = 0.0
        for candidate in self._to_rate():
            if candidate not in rates:
                rates[candidate] = self._rates_of(candidate)
                self._best = max(self._best, rates[candidate][0])
        for candidate, (_, from_afar) in rates.items():
            self._entries[candidate] = number = next(self._numbers)
            heapq.heappush(self._queue, (-from_afar, number, candidate))
        if len(self._queue) > 2 * len(self._entries) + _ON_SCREEN:
            self._compact()
        spread = self._history.settings.temperature
        return max(rates, key=lambda own: rates[own][0] * exp(self._rng.gauss(0, spread)))

    def _to_rate(self) -> Iterator[Candidate]:
        unrated, self._unrated = self._unrated, {}
        yield from unrated
        here = {own: own.rate * self._urgency_of(own) for own in self._frontier.here}
        for candidate in heapq.nlargest(_ON_SCREEN, here, key=here.__getitem__):
            if here[candidate] >= _WITHIN * self._best:
                yield candidate
        # A worth can rise much, too, as after a write.
        yield from self._rng.sample(list(here), min(_DRAWN, len(here)))
        yield from (own for *_, own in self._rng.sample(self._queue, min(_DRAWN, len(self._queue))))
        wanted = _ELSEWHERE
        while wanted and self._queue and -self._queue[0][0] >= _WITHIN * self._best:
            _, number, candidate = heapq.heappop(self._queue)
            if self._entries.get(candidate) == number:
                wanted -= 1
                yield candidate

    def _rates_of(self, candidate: Candidate) -> tuple[float, float]:
        """Return a candidate's worth for its cost, from this screen and from another."""
        history, travel = self._history, self._history.settings.travel
        worth, cost = self._worth_of(candidate), history.cost_of(candidate)
        candidate.rate = worth / cost
        if candidate in self._frontier.here:
            is_near = not self._frontier.is_addressable(candidate)
            from_afar = candidate.rate / (1 + travel * is_near)
            return candidate.rate * self._urgency_of(candidate), from_afar
        if not (path := path_to(candidate, self._frontier, history.cost_of)):
            return 0.0, 0.0
        worth *= AFTER_A_MISS ** min(candidate.misses, 20) * path.chance**0.5
        # Its part of the app may have been renamed or deleted.
        worth /= (1 + max(history.failures[start] for start in starts_of(candidate.route))) ** 2
        rate = worth / (cost + travel * path.cost)
        return rate, rate

    def _worth_of(self, candidate: Candidate) -> float:
        worth = self._priors.worth_of(*features_of(candidate, self._history))
        if candidate.meanings & _DESTROYING:
            worth *= _PUT_OFF
        if candidate.choice.kind in (Kind.BACK, Kind.RESET):
            worth *= _OF_A_MOVE
        return worth * (self._memory.factor_of(candidate) if self._memory else 1)

    def _urgency_of(self, candidate: Candidate) -> float:
        """Return how much sooner to try what shows now, since a later try may cost a journey."""
        batch, history = candidate.batch, self._history
        is_next = candidate.cause and batch.step == history.exploration.steps
        if self._frontier.is_addressable(candidate) and not is_next:
            return 1.0
        if "cancel" in candidate.meanings:  # after the rest of its dialog
            return 1 / (1 + log1p(max(batch.size - batch.rewards.tries - 1, 0)) / 2)
        if batch.showing is not Showing.PAGE and not is_next:  # One step brings it up again.
            return 1.0
        offers = history.experience.offers[candidate.name]
        return 1 + history.settings.urgency / (1 + offers / _FEW_SCREENS)

    def _compact(self) -> None:
        current = (entry for entry in self._queue if self._entries.get(entry[2]) == entry[1])
        self._queue = sorted(current)[:MAX_CANDIDATES]
        self._entries = {candidate: number for _, number, candidate in self._queue}
