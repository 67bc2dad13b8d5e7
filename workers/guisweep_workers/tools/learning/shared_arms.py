"""Beta arms and values that like actions have in common, whatever their state."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from guisweep_workers.core.model import Kind
from guisweep_workers.tools.learning.action_keys import ActionKeys
from guisweep_workers.tools.learning.arm import Arm
from guisweep_workers.tools.learning.choices import Choice
from guisweep_workers.tools.learning.experience import PRIORS, Experience, Stage

_LEAST = 0.01  # of a Beta's parameters
_FOLLOWERS = 6  # of the actions that one reveals, those that its value looks at


class Estimate(NamedTuple):
    """What an action may pay now, and what may follow from it."""

    mean: float
    sample: float
    onward: float  # the discounted value of what it reveals, or of the state that it leads to


class SharedArms:
    """A Beta arm for each kind, role, group and name, and for each name in each state.

    Each arm's prior is the one above it, and weighs as much as `prior_tries` tries.
    """

    def __init__(
        self,
        experience: Experience,
        rng: Random,
        prior_tries: float,
        learning_rate: float,
        discount: float,
        backed_up: Callable[[float, float], float],
    ) -> None:
        """`backed_up` gives, from an action's Q and its Beta's mean, what passes to its opener."""
        self._experience, self._rng, self._prior_tries = experience, rng, prior_tries
        self._learning_rate, self._discount, self._backed_up = learning_rate, discount, backed_up
        self._in_state: defaultdict[tuple[str, str], Arm] = defaultdict(Arm)
        self._onward: dict[str, float] = {}  # by name
        self._leads_to: dict[tuple[str, str], str] = {}  # by state and name
        self._values: dict[str, float] = {}  # by state, as it was left
        self._here: dict[str, float] = {}  # the values of the last estimate, by name
        self._drawn: dict[tuple[Stage, str], tuple[float, float]] = {}

    def learn(self, state: str, choice: Choice, stage: Stage, reward: float, end: str) -> None:
        """Learn from a step from `state` to `end`."""
        self._experience.learn(choice, stage, reward)
        self._here.pop(choice.keys.name, None)
        self._values[state] = max(self._here.values(), default=0.0)
        self._leads_to[state, choice.keys.name] = end
        if stage is not Stage.UNTRIED:
            self._in_state[state, choice.keys.name].add(reward)

    def estimate(self, state: str, choices: Sequence[Choice]) -> list[Estimate]:
        # One draw for each arm, or a large group would win by its number of draws.
        self._drawn.clear()
        estimates, self._here = [], {}
        for choice in choices:
            mean, sample = self._shared(choice.keys)
            if own := self._in_state.get((state, choice.keys.name)):
                mean, sample = self._below(own, mean, sample)
            onward = self._back_up(choice.keys.name)
            if (end := self._leads_to.get((state, choice.keys.name), state)) != state:
                onward = max(onward, self._discount * self._values.get(end, 0.0))
            estimates.append(Estimate(mean, sample, onward))
            # What can be had from any state is no reason to come to this one.
            if not (self._experience.links and choice.is_link) and choice.kind is not Kind.RESET:
                self._here[choice.keys.name] = self._backed_up(mean + onward, mean)
        return estimates

    def _shared(self, keys: ActionKeys) -> tuple[float, float]:
        stage = self._experience.stage_of(keys.name)
        mean = sample = PRIORS[stage]
        for key in ("", *keys):
            if (stage, key) not in self._drawn:
                arm = self._experience.rewards.get((stage, key))
                if arm is None and key == keys.name:
                    break
                own = self._below(arm or Arm(), mean, sample)
                # The arm of all actions is every choice's alike, so a draw would only add noise.
                self._drawn[stage, key] = own if key else (own[0], own[0])
            mean, sample = self._drawn[stage, key]
        fading = self._experience.fading_of(keys.name, stage)
        return fading * mean, fading * sample

    def _below(self, arm: Arm, mean: float, sample: float) -> tuple[float, float]:
        """Return an arm's mean and a sample, given those of the arm above it."""
        own = arm.mean(mean, self._prior_tries)
        paid = self._prior_tries * sample + arm.total
        unpaid = self._prior_tries + arm.tries - paid
        return own, self._rng.betavariate(max(paid, _LEAST), max(unpaid, _LEAST))

    def _back_up(self, name: str) -> float:
        """Move an action's value towards that of what it reveals, without taking it again."""
        if not (revealed := self._experience.revealed_by(name)):
            self._onward.pop(name, None)
            return 0.0
        means = {n: self._shared(self._experience.known[n])[0] for n in revealed[:_FOLLOWERS]}
        best = max(self._backed_up(own + self._onward.get(n, 0), own) for n, own in means.items())
        target = self._discount * best
        value = self._onward.get(name, target)
        self._onward[name] = value + self._learning_rate * (target - value)
        return self._onward[name]
