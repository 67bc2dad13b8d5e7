"""Chooses the candidate that promises most for each unit of the budget."""

import heapq
from collections.abc import Iterator
from itertools import count
from math import exp

from guisweep_workers.tools.scout.features import features_of
from guisweep_workers.tools.scout.frontier import MAX_CANDIDATES, Candidate
from guisweep_workers.tools.scout.memory import Memory
from guisweep_workers.tools.scout.paths import path_to
from guisweep_workers.tools.scout.priors import Priors
from guisweep_workers.tools.scout.search_history import History, starts_of

# So many are rated in one choice, beside the new ones, so that its cost stays flat.
_ON_SCREEN, _BEST, _DRAWN = 100, 30, 10
_AFTER_A_MISS = 0.3


class Chooser:
    """Rates the screen's candidates, and those elsewhere that were best when last rated."""

    def __init__(self, history: History, priors: Priors, memory: Memory | None) -> None:
        self._history, self._priors, self._memory = history, priors, memory
        self._frontier, self._rng = history.frontier, history.exploration.rng
        self._queue: list[tuple[float, int, Candidate]] = []
        self._entries: dict[Candidate, int] = {}  # each one's newest in the queue
        self._unrated: dict[Candidate, None] = {}
        self._numbers = count()

    def add(self, candidates: list[Candidate]) -> None:
        self._unrated |= dict.fromkeys(candidates)

    def choose(self) -> Candidate:
        rates, temperature = {}, self._history.settings.temperature
        for candidate in dict.fromkeys(self._to_rate()):
            rate, from_afar = self._rates_of(candidate)
            rates[candidate] = rate * exp(self._rng.gauss(0, temperature))
            self._entries[candidate] = number = next(self._numbers)
            heapq.heappush(self._queue, (-from_afar, number, candidate))
        if len(self._queue) > 2 * len(self._entries) + _ON_SCREEN:
            self._compact()
        return max(rates, key=rates.__getitem__)

    def _to_rate(self) -> Iterator[Candidate]:
        unrated, self._unrated = self._unrated, {}
        yield from unrated
        here = self._rng.sample(list(self._frontier.here), len(self._frontier.here))
        yield from sorted(here, key=lambda own: (bool(own.address), bool(own.tries)))[:_ON_SCREEN]
        # A worth can rise too, as after a write.
        yield from (own for *_, own in self._rng.sample(self._queue, min(_DRAWN, len(self._queue))))
        wanted = _BEST
        while wanted and self._queue:
            _, number, candidate = heapq.heappop(self._queue)
            if self._entries.get(candidate) == number:
                wanted -= candidate.address != "" or candidate not in self._frontier.here
                yield candidate

    def _rates_of(self, candidate: Candidate) -> tuple[float, float]:
        """Return a candidate's worth for its cost, from this screen and from another."""
        history = self._history
        worth = self._priors.worth_of(*features_of(candidate, history))
        worth *= _AFTER_A_MISS ** min(candidate.misses, 20)
        if self._memory:
            worth *= self._memory.factor_of(candidate)
        if candidate not in self._frontier.here:  # Its part of the app may be renamed or deleted.
            worth /= (1 + max(history.failures[start] for start in starts_of(candidate.route))) ** 2
        if not (path := path_to(candidate, self._frontier, history.cost_of)):
            return 0.0, 0.0
        cost = history.cost_of(candidate)
        rate = worth * path.chance**0.5 / (cost + history.settings.travel * path.cost)
        is_near = candidate in self._frontier.here and not self._frontier.is_addressable(candidate)
        return rate, rate / (1 + history.settings.travel * is_near)

    def _compact(self) -> None:
        current = (entry for entry in self._queue if self._entries.get(entry[2]) == entry[1])
        self._queue = sorted(current)[:MAX_CANDIDATES]
        self._entries = {candidate: number for _, number, candidate in self._queue}
