"""An exploration as a Gymnasium environment, after Sakai, Tahara, Ohsuga and Sei."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from guisweep_workers.exploration import Exploration
from guisweep_workers.model import BACK, Action, Kind, Screen

Observation = NDArray[np.int8]
_NOTHING = Action(Kind.CLICK, ":not(*)")  # for a slot that no widget has taken yet


class ExplorationEnv(gymnasium.Env[Observation, np.int64]):
    """An action is a slot in a dictionary of all widget actions seen, clickable or not.

    The observation has two bits for each slot: on screen now, and clickable. The n-th distinct
    state of an episode pays `rewards[n]`, and later ones pay the last of them.
    """

    def __init__(
        self,
        exploration: Exploration,
        capacity: int = 512,
        episode_steps: int = 64,
        rewards: Sequence[float] = (0.1, 0.2, 1.0),
    ) -> None:
        self.action_space = gymnasium.spaces.Discrete(capacity)
        self.observation_space = gymnasium.spaces.MultiBinary(2 * capacity)
        self.dictionary = [BACK]
        self.overflowed = False
        self._slots = {BACK: 0}
        self._exploration = exploration
        self._capacity = capacity
        self._episode_steps = episode_steps
        self._rewards = rewards
        self._seen: set[str] = set()
        self._steps = 0
        self._earned = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._seen.clear()
        self._steps, self._earned = 0, 0.0
        return self._encode(self._exploration.reset()), {}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        chosen = self.dictionary[action] if action < len(self.dictionary) else _NOTHING
        screen = self._exploration.step(chosen).screen
        reward = 0.0
        if screen.state not in self._seen:
            reward = self._rewards[min(len(self._seen), len(self._rewards) - 1)]
            self._seen.add(screen.state)
        self._steps += 1
        self._earned += reward
        # The episode's length is part of the task, so it terminates and is not truncated.
        ended = self._steps >= self._episode_steps
        if ended:
            self._exploration.log("episode_reward", self._earned)
        return self._encode(screen), reward, ended, False, {}

    def _encode(self, screen: Screen) -> Observation:
        bits = np.zeros((2, self._capacity), dtype=np.int8)
        on_screen = [action for widget in screen.widgets for action in widget.actions]
        bits[0, self._slots_of([*on_screen, *screen.actions])] = 1
        bits[1, self._slots_of(screen.actions)] = 1
        return bits.ravel()

    def _slots_of(self, actions: Sequence[Action]) -> list[int]:
        slots = []
        for action in actions:
            slot = self._slots.get(action)
            if slot is None and len(self.dictionary) < self._capacity:
                slot = self._slots[action] = len(self.dictionary)
                self.dictionary.append(action)
            if slot is None:
                self.overflowed = True
            else:
                slots.append(slot)
        return slots
