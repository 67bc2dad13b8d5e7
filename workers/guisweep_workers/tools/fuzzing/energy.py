"""The power schedule: energy for what is rare, as in AFLFast."""

from collections.abc import Iterable

from guisweep_workers.tools.learning.action_keys import ActionKeys
from guisweep_workers.tools.learning.choices import Choice
from guisweep_workers.tools.learning.experience import Experience

_RARITY = 0.25  # the exponent of a group's runs
_ONWARD = 0.7  # the share of an action's energy that goes to the action that reveals it
_FOLLOWERS = 6


class Energy:
    """Gives an action energy if its like has seldom run, and has scored when it did."""

    def __init__(self, experience: Experience) -> None:
        self._experience = experience

    def rate_of(self, choice: Choice) -> float:
        """Return a choice's energy for each second, or that of the best that it reveals."""
        onward = self.best_of(self._experience.revealed_by(choice.keys.name)[:_FOLLOWERS])
        seconds = self._experience.times.cost_of(choice)
        by_onward = _ONWARD * onward / (seconds + self._experience.times.usual)
        return max(self._own(choice.keys) / seconds, by_onward)

    def best_of(self, names: Iterable[str], route: str | None = None) -> float:
        return max((self._own(self._experience.known[name], route) for name in names), default=0.0)

    def _own(self, keys: ActionKeys, route: str | None = None) -> float:
        stage = self._experience.stage_of(keys.name, route)
        score = self._experience.mean_of(stage, keys) * self._experience.fading_of(keys.name, stage)
        return float(score / (1 + self._experience.tries[keys.group]) ** _RARITY)
