"""An exploration as a Gymnasium environment whose observation describes each choice."""

import math
from collections import Counter, deque
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from guisweep_workers.core.model import RESET
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.learning.choices import Choice
from guisweep_workers.tools.learning.experience import Experience
from guisweep_workers.tools.learning.features import (
    ACTION_COLUMNS,
    NUMBERS,
    VOCABULARY,
    WORDS,
    features_of,
)
from guisweep_workers.tools.learning.step_times import OVERHEAD_SECONDS, USUAL_SECONDS

Observation = NDArray[np.float32]
MAX_CHOICES = 96
RECENT_EPISODES = 50
_OF_A_GROUP = 6  # choices, since its others have nearly the same features
_DOUBTED = 6
_UNITS_IN_FULL, _MOST = 150, 2.0  # the code that pays 1, and the most that code pays


class ChoiceEnv(gymnasium.Env[Observation, np.int64]):
    """The observation has a row of features for each choice, and an action is a row's number.

    A step pays for what it shows first, divided by its time.
    """

    def __init__(
        self,
        exploration: Exploration,
        capacity: int = MAX_CHOICES,
        episode_steps: int = 256,
        *,
        addresses: bool = True,
        forms: bool = False,
        traffic: bool = False,
        bit: bool = True,
        masked: bool = False,
        coverage: bool = False,
        restart: bool = False,
        dropout: float = 0.0,
    ) -> None:
        """`coverage` pays for new code too. With `restart`, each episode is a trial of its own.

        In a share `dropout` of episodes only the actions' records show, and not what they are.
        """
        self._rows = min(capacity, MAX_CHOICES)
        self.action_space = gymnasium.spaces.Discrete(self._rows)
        shape = (self._rows, NUMBERS + WORDS)
        self.observation_space = gymnasium.spaces.Box(-VOCABULARY, VOCABULARY, shape)
        self._exploration, self._episode_steps = exploration, episode_steps
        self._parts: dict[str, Any] = {
            "addresses": addresses,
            "forms": forms,
            "traffic": traffic,
            "bit": bit,
        }
        self._bit, self._doubted = bit, 0 if masked else _DOUBTED
        self._coverage, self._restart = coverage, restart
        self._dropout, self._is_dropped = dropout, False
        self._choices: list[Choice] = []
        self._recent: deque[float] = deque(maxlen=RECENT_EPISODES)
        self._steps, self._earned = 0, 0.0
        self._begin()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if self._steps and self._restart:
            self._exploration.restart()
            self._begin()
        elif self._steps:
            self._experience.take(self._experience.choice_of(RESET))
        self._steps, self._earned = 0, 0.0
        self._is_dropped = self._exploration.rng.random() < self._dropout
        return self._observe(), {}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        choice = self._choices[int(action) % len(self._choices)]
        step, stage, novelty, seconds, _ = self._experience.take(choice)
        reward = 1.0 if step.new_faults else novelty
        # The features never hold coverage, so that a policy also works where there is none.
        self._experience.learn(choice, stage, reward)
        if self._coverage:
            units = self._exploration.new_coverage(main=True)
            by_code = min(math.sqrt(units / _UNITS_IN_FULL), _MOST)
            reward = by_code + reward / 4
        # A cost that was taken off the reward would teach it to idle on quick, useless steps.
        reward *= (USUAL_SECONDS + OVERHEAD_SECONDS) / (seconds + OVERHEAD_SECONDS)
        self._steps += 1
        self._earned += reward
        if ended := self._steps >= self._episode_steps:
            self._recent.append(self._earned)
            self._exploration.log("episode_reward", self._earned)
            self._exploration.log("mean_episode_reward", fmean(self._recent))
        return self._observe(), reward, False, ended, {}

    def action_masks(self) -> NDArray[np.bool_]:
        return np.arange(self._rows) < len(self._choices)

    def _begin(self) -> None:
        self._experience = Experience(self._exploration, doubted=self._doubted, **self._parts)
        if self._coverage:
            self._exploration.new_coverage(main=True)  # What the start covered is nobody's find.

    def _observe(self) -> Observation:
        experience, choices = self._experience, self._experience.choices()
        self._exploration.rng.shuffle(choices)
        choices.sort(
            key=lambda c: (
                bool(experience.tries[c.keys.name]) and not experience.revealed_by(c.keys.name)
            )
        )
        sizes: Counter[str] = Counter()
        ranked = []
        for choice in choices:
            sizes[choice.keys.group] += 1
            if sizes[choice.keys.group] <= _OF_A_GROUP:
                ranked.append((sizes[choice.keys.group], choice))
        # If the rows are too few, every group has its first before any has its second.
        ranked.sort(key=lambda own: own[0])
        self._choices = [choice for _, choice in ranked[: self._rows]]
        observation = np.zeros((self._rows, NUMBERS + WORDS), dtype=np.float32)
        observation[: len(self._choices)] = features_of(
            self._choices, sizes, experience, bit=self._bit
        )
        if self._is_dropped:
            observation[:, ACTION_COLUMNS] = 0
        return observation
