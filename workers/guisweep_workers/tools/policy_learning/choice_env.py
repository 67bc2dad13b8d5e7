"""An exploration as a Gymnasium environment whose observation describes each choice."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from guisweep_workers.core.model import RESET
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.app_model.choices import Choice
from guisweep_workers.tools.app_model.costs import DEFAULT_SECONDS, OVERHEAD_SECONDS
from guisweep_workers.tools.app_model.model import AppModel
from guisweep_workers.tools.gym_env import EpisodeLog
from guisweep_workers.tools.policy_learning import features
from guisweep_workers.tools.requests.explorer import request_explorer

Observation = NDArray[np.float32]
_MAX_PER_GROUP = 6  # choices, because the rest of a group have nearly the same features
_UNCLICKABLE = 6
_UNITS_FOR_ONE, _MAX_CODE_REWARD = 150, 2.0  # the new code that earns 1, and the most it can earn


@dataclass(eq=False)
class ChoiceEnv(gymnasium.Env[Observation, np.int64]):
    """An observation has a row of features for each choice, and an action is a row's index.

    A step's reward is its novelty, divided by its duration. `Ppo` explains the fields.
    """

    exploration: Exploration
    capacity: int = 96
    episode_steps: int = 256
    addresses: bool = True
    forms: bool = True
    requests: bool = True
    bit: bool = True
    masked: bool = False
    coverage: bool = False
    restart: bool = False
    dropout: float = 0.0

    def __post_init__(self) -> None:
        self.action_space = gymnasium.spaces.Discrete(self.capacity)
        self._shape = (self.capacity, features.NUMBERS + features.WORDS)
        limit = features.VOCABULARY
        self.observation_space = gymnasium.spaces.Box(-limit, limit, self._shape)
        self._episode = EpisodeLog(self.exploration, self.episode_steps)
        self._choices: list[Choice] = []
        self._hides_actions = False
        self._new_model()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if self._episode.steps and self.restart:
            self.exploration.restart()
            self._new_model()
        elif self._episode.steps:
            self._model.take(self._model.choice_for(RESET))
        self._episode.begin()
        self._hides_actions = self.exploration.rng.random() < self.dropout
        return self._observe(), {}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        choice = self._choices[int(action) % len(self._choices)]
        _, stage, _, reward, seconds, *_ = self._model.take(choice)
        # Coverage stays out of the features, so that a policy also works on unmeasured apps.
        self._model.learn(choice, stage, reward)
        if self.coverage:
            units = self.exploration.new_coverage(main=True)
            reward = min(math.sqrt(units / _UNITS_FOR_ONE), _MAX_CODE_REWARD) + reward / 4
        # Subtracting the cost instead would teach the policy to idle on fast, useless steps.
        reward *= (DEFAULT_SECONDS + OVERHEAD_SECONDS) / (seconds + OVERHEAD_SECONDS)
        has_ended = self._episode.add(reward)
        if self.exploration.has_budget and (after := self._model.send_requests().next_action):
            self._model.take(self._model.choice_for(after))
        if self.coverage and self.requests:
            self.exploration.new_coverage(main=True)  # Bare requests have run that code.
        return self._observe(), reward, False, has_ended, {}

    def action_masks(self) -> NDArray[np.bool_]:
        return np.arange(self.capacity) < len(self._choices)

    def _new_model(self) -> None:
        keys: dict[str, Any] = {"addresses": self.addresses, "forms": self.forms, "bit": self.bit}
        count = 0 if self.masked else _UNCLICKABLE
        keys["requests"] = request_explorer(self.exploration, requests=self.requests)
        self._model = AppModel(self.exploration, unclickable=count, **keys)
        if self.coverage:
            self.exploration.new_coverage(main=True)  # The app's start-up earns no reward.

    def _observe(self) -> Observation:
        model, choices = self._model, self._model.choices()
        self.exploration.rng.shuffle(choices)
        choices.sort(
            key=lambda c: model.tries[c.keys.name] > 0 and not model.revealed_by(c.keys.name)
        )
        sizes: Counter[str] = Counter()
        ranked = []
        for choice in choices:
            sizes[choice.keys.group] += 1
            if sizes[choice.keys.group] <= _MAX_PER_GROUP:
                ranked.append((sizes[choice.keys.group], choice))
        # If there are too few rows, every group gets one before any group gets two.
        ranked.sort(key=lambda pair: pair[0])
        self._choices = [choice for _, choice in ranked[: self.capacity]]
        observation = np.zeros(self._shape, dtype=np.float32)
        observation[: len(self._choices)] = features.rows(self._choices, sizes, model, bit=self.bit)
        if self._hides_actions:
            observation[:, features.ACTION_COLUMNS] = 0
        return observation
