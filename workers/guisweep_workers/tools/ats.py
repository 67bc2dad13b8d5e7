"""ATS: Q-learning that explores by Thompson sampling (Zhao, Leng, Han and Yu, 2025)."""

from collections.abc import Sequence
from random import Random
from typing import ClassVar, Literal

from guisweep_workers.core.settings import Probability
from guisweep_workers.tools.tabular import Entry, TabularLearner, best


class Ats(TabularLearner):
    """Q-learning that explores by Thompson sampling.

    Keeps Q, and a Beta distribution over "leads to a new state", for each state and action.
    """

    REVISION: ClassVar[int] = 1

    combine: Literal["average", "product"] = "average"
    q_weight: Probability = 0.5
    greedy_chance: Literal["mean", "sample"] = "mean"
    update: Literal["q", "m"] = "q"

    def new_entry(self) -> Entry:
        entry = Entry()
        return Entry(self._combined(entry)) if self.update == "m" else entry

    def choose(self, entries: Sequence[Entry], rng: Random) -> int:
        samples = [rng.betavariate(1 + e.new_states, 1 + e.tries - e.new_states) for e in entries]
        sampled = samples.index(max(samples))
        greedy = best(entries, self._merit, rng)
        if sampled == greedy:
            return greedy
        chance = _mean(entries[sampled]) if self.greedy_chance == "mean" else samples[sampled]
        if rng.random() < chance:
            return greedy
        return rng.choice([position for position in range(len(entries)) if position != greedy])

    def _merit(self, entry: Entry) -> float:
        """The paper's M. With `update: m`, the learned value is M itself."""
        return entry.value if self.update == "m" else self._combined(entry)

    def _combined(self, entry: Entry) -> float:
        if self.combine == "product":
            return entry.value * _mean(entry)
        return self.q_weight * entry.value + (1 - self.q_weight) * _mean(entry)


def _mean(entry: Entry) -> float:
    """The paper's A: the mean of the Beta distribution, which starts as Beta(1, 1)."""
    return (1 + entry.new_states) / (2 + entry.tries)
