"""What the Q-learning tools share: episodes, the reward and the temporal-difference target."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from pydantic import PositiveInt

from guisweep_workers.core.model import FAULT_REWARD, STATE_REWARD, Action, Screen, Step
from guisweep_workers.core.settings import Probability, Settings
from guisweep_workers.referee.exploration import Exploration


@dataclass(slots=True)
class Entry:
    """What is known of one action in one state."""

    value: float = 0.0
    tries: int = 0
    new_states: int = 0


class TabularLearner(Settings):
    """The base of the Q-learning tools, which differ in how they choose an action."""

    learning_rate: Probability = 0.8
    discount: Probability = 0.5
    episode_steps: PositiveInt = 100
    crash_pays: Literal["always", "once"] = "always"

    @abstractmethod
    def new_entry(self) -> Entry: ...

    @abstractmethod
    def choose(self, entries: Sequence[Entry], rng: Random) -> int:
        """The position of the entry whose action to take."""

    def run(self, exploration: Exploration) -> None:
        table: defaultdict[tuple[str, Action], Entry] = defaultdict(self.new_entry)

        def entries_of(screen: Screen) -> list[Entry]:
            return [table[screen.state, action] for action in screen.actions]

        while exploration.has_budget:
            earned = 0.0
            entries = entries_of(exploration.screen)
            for _ in range(self.episode_steps):
                choice = self.choose(entries, exploration.rng)
                step = exploration.step(exploration.screen.actions[choice])
                entry, entries = entries[choice], entries_of(step.screen)
                self.learn(entry, step, entries)
                earned += self.reward(step)
            exploration.log("episode_reward", earned)
            exploration.reset()

    def learn(self, entry: Entry, step: Step, following: Sequence[Entry]) -> None:
        target = self.reward(step) + self.discount * max(after.value for after in following)
        entry.value += self.learning_rate * (target - entry.value)
        entry.tries += 1
        entry.new_states += step.new_state

    def reward(self, step: Step) -> float:
        crashed = step.faults if self.crash_pays == "always" else step.new_faults
        return FAULT_REWARD if crashed else STATE_REWARD * step.new_state


def best(entries: Sequence[Entry], score: Callable[[Entry], float], rng: Random) -> int:
    """The position of the highest score. Ties break at random."""
    scores = [score(entry) for entry in entries]
    top = max(scores)
    return rng.choice([position for position, value in enumerate(scores) if value == top])
