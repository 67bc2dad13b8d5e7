"""How long each kind of action takes."""

import math
from collections import defaultdict

from guisweep_workers.core.model import Kind
from guisweep_workers.tools.learning.arm import Arm
from guisweep_workers.tools.learning.choices import Choice

USUAL_SECONDS = 0.2  # of a step, until some have been timed
OVERHEAD_SECONDS = 0.25  # added to a cost, since a quick step seldom runs much
_LEAST_SECONDS = 0.01
_SURE_TRIES = 3


class StepTimes:
    """Geometric means, so that one slow form does not put a learner off all the others."""

    def __init__(self) -> None:
        self.arms: defaultdict[str, Arm] = defaultdict(Arm)  # by any key

    @property
    def usual(self) -> float:
        return _LEAST_SECONDS * math.exp(self.arms[""].mean(_logarithm(USUAL_SECONDS), 1))

    def note(self, choice: Choice, seconds: float) -> None:
        for key in _keys_of(choice):
            self.arms[key].add(_logarithm(seconds))

    def assume(self, choice: Choice, seconds: float) -> None:
        self.arms.setdefault(choice.keys.name, Arm(_SURE_TRIES, _SURE_TRIES * _logarithm(seconds)))

    def of(self, choice: Choice) -> float:
        mean, prior_tries = _logarithm(USUAL_SECONDS), 1 if choice.kind is Kind.GOTO else 2
        for key in _keys_of(choice):
            if arm := self.arms.get(key):
                mean = arm.mean(mean, prior_tries)
        return _LEAST_SECONDS * math.exp(mean)

    def cost_of(self, choice: Choice) -> float:
        return self.of(choice) + OVERHEAD_SECONDS


def _logarithm(seconds: float) -> float:
    return math.log(max(seconds / _LEAST_SECONDS, 1))


def _keys_of(choice: Choice) -> tuple[str, ...]:
    # In a single-page app, an address costs a whole load where its link does not.
    if choice.kind is Kind.GOTO:
        return ("", *(f"goto {key}" for key in choice.keys))
    return ("", *choice.keys)
