"""Chooses the candidate with the highest rate: its expected gain, divided by its cost."""

import heapq
from collections.abc import Iterator
from itertools import count
from math import exp, log1p

from guisweep_workers.core.model import Kind
from guisweep_workers.tools.scout.features import candidate_features
from guisweep_workers.tools.scout.frontier import MAX_CANDIDATES, Appearance, Candidate
from guisweep_workers.tools.scout.history import History
from guisweep_workers.tools.scout.main_task import MainTask
from guisweep_workers.tools.scout.memory import Memory
from guisweep_workers.tools.scout.paths import MISS_FACTOR, path_to
from guisweep_workers.tools.scout.priors import Priors

# One choice rates at most this many, besides the new ones, so that its time does not grow.
_ON_SCREEN, _ELSEWHERE, _DRAWN = 60, 60, 10
_MARGIN = 0.7  # A candidate is rated again if its last rate is at least this share of the best.
_URGENCY, _FEW_SCREENS = 1.5, 8  # A control that more screens offered will probably show again.
_DESTRUCTIVE, _DESTRUCTIVE_FACTOR = frozenset(("delete", "disable")), 0.4  # Use a record first.
_RETURN_FACTOR = 0.1  # The priors overrate Back and reset, for the pages that they return to.


class Chooser:
    """Rates candidates in the order of their last rates, until the rest cannot be the best.

    Most rates only fall, so this seldom misses the best candidate.
    """

    def __init__(self, history: History, priors: Priors, memory: Memory | None) -> None:
        self._history, self._priors, self._memory = history, priors, memory
        self._frontier, self._rng = history.frontier, history.exploration.rng
        self.main_task = MainTask(history)
        self._queue: list[tuple[float, int, Candidate]] = []  # a heap of rates from other screens
        self._entries: dict[Candidate, int] = {}  # the number of each one's newest entry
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
                rates[candidate] = self._rates(candidate)
                self._best = max(self._best, rates[candidate][0])
        for candidate, (_, remote_rate) in rates.items():
            self._entries[candidate] = number = next(self._numbers)
            heapq.heappush(self._queue, (-remote_rate, number, candidate))
        if len(self._queue) > 2 * len(self._entries) + _ON_SCREEN:
            self._compact()
        spread = self._history.settings.temperature
        return max(rates, key=lambda c: rates[c][0] * exp(self._rng.gauss(0, spread)))

    def _to_rate(self) -> Iterator[Candidate]:
        unrated, self._unrated = self._unrated, {}
        yield from unrated
        here = {c: c.rate * self._urgency(c) for c in self._frontier.here}
        for candidate in heapq.nlargest(_ON_SCREEN, here, key=here.__getitem__):
            if here[candidate] >= _MARGIN * self._best:
                yield candidate
        # A rate can also jump, for example after a write.
        yield from self._rng.sample(list(here), min(_DRAWN, len(here)))
        yield from (c for *_, c in self._rng.sample(self._queue, min(_DRAWN, len(self._queue))))
        wanted = _ELSEWHERE
        while wanted and self._queue and -self._queue[0][0] >= _MARGIN * self._best:
            _, number, candidate = heapq.heappop(self._queue)
            if self._entries.get(candidate) == number:
                wanted -= 1
                yield candidate

    def _rates(self, candidate: Candidate) -> tuple[float, float]:
        """Return a candidate's rate from this screen, and from other screens."""
        history, travel = self._history, self._history.settings.travel
        gain, cost = self._expected_gain(candidate), history.cost(candidate)
        candidate.rate = gain / cost
        if candidate in self._frontier.here:
            needs_path = not self._frontier.is_addressable(candidate)
            remote_rate = candidate.rate / (1 + travel * needs_path)
            return candidate.rate * self._urgency(candidate), remote_rate
        if not (path := path_to(candidate, self._frontier, history.cost)):
            return 0.0, 0.0
        gain *= MISS_FACTOR ** min(candidate.misses, 20) * path.chance**0.5
        # Its part of the app may have been renamed or deleted.
        gain /= (1 + history.model.links.failures(candidate.route)) ** 2
        rate = gain / (cost + travel * path.cost)
        return rate, rate

    def _expected_gain(self, candidate: Candidate) -> float:
        gain = self._priors.expected_gain(*candidate_features(candidate, self._history))
        gain *= self.main_task.factor(candidate)
        if candidate.meanings & _DESTRUCTIVE:
            gain *= _DESTRUCTIVE_FACTOR
        if candidate.choice.kind in (Kind.BACK, Kind.RESET):
            gain *= _RETURN_FACTOR
        return gain * (self._memory.priority(candidate) if self._memory else 1)

    def _urgency(self, candidate: Candidate) -> float:
        """Return a factor that favours a candidate on this screen, as returning may need a path."""
        batch, history = candidate.batch, self._history
        is_unlocked = candidate.cause and batch.step == history.exploration.rendered_steps
        if self._frontier.is_addressable(candidate) and not is_unlocked:
            return 1.0
        if "cancel" in candidate.meanings:  # It waits for the rest of its dialog.
            return 1 / (1 + log1p(max(batch.size - batch.rewards.count - 1, 0)) / 2)
        if batch.appearance is not Appearance.PAGE and not is_unlocked:
            return 1.0  # One step reveals it again.
        offers = history.model.offers[candidate.name]
        return 1 + _URGENCY / (1 + offers / _FEW_SCREENS)

    def _compact(self) -> None:
        current = (entry for entry in self._queue if self._entries.get(entry[2]) == entry[1])
        self._queue = sorted(current)[:MAX_CANDIDATES]
        self._entries = {candidate: number for _, number, candidate in self._queue}
