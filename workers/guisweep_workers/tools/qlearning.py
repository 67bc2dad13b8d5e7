"""Tabular Q-learning with the two usual ways to explore."""

import math
from collections.abc import Sequence
from random import Random
from typing import ClassVar, Literal

from pydantic import NonNegativeFloat

from guisweep_workers.core.settings import Probability
from guisweep_workers.tools.tabular import Entry, TabularLearner, best


class QLearning(TabularLearner):
    """Tabular Q-learning that chooses ε-greedily, or by an upper confidence bound."""

    REVISION: ClassVar[int] = 1

    policy: Literal["epsilon", "ucb"] = "epsilon"
    epsilon: Probability = 0.1
    confidence: NonNegativeFloat = 1.0
    initial_value: float = 1.0

    def new_entry(self) -> Entry:
        return Entry(self.initial_value)

    def choose(self, entries: Sequence[Entry], rng: Random) -> int:
        if self.policy == "epsilon":
            if rng.random() < self.epsilon:
                return rng.randrange(len(entries))
            return best(entries, lambda entry: entry.value, rng)
        log_visits = math.log(max(sum(entry.tries for entry in entries), 1))

        def bound(entry: Entry) -> float:
            if not entry.tries:
                return math.inf
            return entry.value + self.confidence * math.sqrt(log_visits / entry.tries)

        return best(entries, bound, rng)
