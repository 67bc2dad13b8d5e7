"""ATS: Q-learning that explores by Thompson sampling (Zhao, Leng, Han and Yu, 2025)."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import ClassVar, Literal

from pydantic import PositiveFloat, field_validator

from guisweep_workers.core.loading import find_path
from guisweep_workers.core.model import RESET, Step
from guisweep_workers.core.settings import Probability
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.learning.choices import Choice
from guisweep_workers.tools.learning.experience import Experience
from guisweep_workers.tools.learning.model_file import StoredModel
from guisweep_workers.tools.learning.shared_arms import SharedArms
from guisweep_workers.tools.tabular import Entry, TabularLearner


class Ats(TabularLearner):
    """Q-learning that explores by Thompson sampling.

    Keeps Q, and a Beta distribution over "leads to something new", for each state and action.
    With `shared`, like actions in all states have them in common. The defaults are the paper's.
    """

    REVISION: ClassVar[int] = 1

    combine: Literal["average", "product"] = "average"
    q_weight: Probability = 0.5
    greedy_chance: Literal["mean", "sample"] = "mean"
    update: Literal["q", "m"] = "q"
    otherwise: Literal["random", "sampled"] = "random"
    shared: bool = False
    # These apply with `shared`.
    prior_tries: PositiveFloat = 2.0
    novelty: Literal["states", "widgets"] = "states"
    addresses: bool = False
    forms: bool = False
    traffic: bool = False
    per_second: bool = False
    model: Path | None = None

    @field_validator("model", mode="before")
    @classmethod
    def _readable(cls, name: object) -> Path | None:
        if name is None:
            return None
        StoredModel.read(path := find_path(str(name)))
        return path

    def run(self, exploration: Exploration) -> None:
        if not self.shared:
            super().run(exploration)
            return
        experience = Experience(
            exploration, addresses=self.addresses, forms=self.forms, traffic=self.traffic
        )
        if self.model:
            StoredModel.read(self.model).restore(experience)
        try:
            self._run_shared(exploration, experience)
        finally:
            exploration.save("model.json", StoredModel.of(experience).dump())

    def new_entry(self) -> Entry:
        return Entry(self._combined(0.0, _mean(Entry()))) if self.update == "m" else Entry()

    def choose(self, entries: Sequence[Entry], rng: Random) -> int:
        samples = [rng.betavariate(1 + e.new_states, 1 + e.tries - e.new_states) for e in entries]
        sampled = samples.index(max(samples))
        # With `update: m`, the learned value is M itself.
        merits = [
            e.value if self.update == "m" else self._combined(e.value, _mean(e)) for e in entries
        ]
        chance = _mean(entries[sampled]) if self.greedy_chance == "mean" else samples[sampled]
        return self._decide(sampled, merits, chance, rng)

    def _decide(self, sampled: int, merits: Sequence[float], chance: float, rng: Random) -> int:
        """The paper's rule: the best M if the best sample agrees, or else with this chance."""
        top = max(merits)
        greedy = rng.choice([position for position, merit in enumerate(merits) if merit == top])
        if sampled == greedy or rng.random() < chance:
            return greedy
        if self.otherwise == "sampled":
            return sampled
        return rng.choice([position for position in range(len(merits)) if position != greedy])

    def _combined(self, value: float, mean: float) -> float:
        """The paper's M, of Q and A."""
        if self.combine == "product":
            return value * mean
        return self.q_weight * value + (1 - self.q_weight) * mean

    def _run_shared(self, exploration: Exploration, experience: Experience) -> None:
        backed_up = self._combined if self.update == "m" else lambda value, _: value
        arms = SharedArms(
            experience,
            exploration.rng,
            self.prior_tries,
            self.learning_rate,
            self.discount,
            backed_up,
        )
        while exploration.has_budget:
            earned = 0.0
            for number in range(self.episode_steps + 1):
                state = exploration.screen.state
                if number < self.episode_steps:
                    choice = self._choose_shared(arms, experience, state, exploration.rng)
                else:
                    exploration.log("episode_reward", earned)
                    choice = experience.choice_of(RESET)
                step, stage, novelty, *_ = experience.take(choice)
                earned += (reward := self._shared_reward(step, novelty))
                arms.learn(state, choice, stage, reward, step.screen.state)

    def _choose_shared(
        self, arms: SharedArms, experience: Experience, state: str, rng: Random
    ) -> Choice:
        choices = experience.choices()
        estimates = arms.estimate(state, choices)
        costs = [experience.times.cost_of(choice) if self.per_second else 1 for choice in choices]
        samples, merits = [], []
        for (mean, sample, onward), cost in zip(estimates, costs, strict=True):
            samples.append(self._combined(sample + onward, sample) / cost)
            merits.append(self._combined(mean + onward, mean) / cost)
        top = max(samples)
        sampled = rng.choice([position for position, own in enumerate(samples) if own == top])
        best = estimates[sampled]
        chance = best.mean if self.greedy_chance == "mean" else best.sample
        return choices[self._decide(sampled, merits, chance, rng)]

    def _shared_reward(self, step: Step, novelty: float) -> float:
        """A Beta takes rewards from 0 to 1, so a crash pays 1."""
        if step.faults if self.crash_pays == "always" else step.new_faults:
            return 1.0
        return novelty if self.novelty == "widgets" else float(step.new_state)


def _mean(entry: Entry) -> float:
    """The paper's A: the mean of the Beta distribution, which starts as Beta(1, 1)."""
    return (1 + entry.new_states) / (2 + entry.tries)
