"""What groups of actions have paid, and what they have cost."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from guisweep_compat.scout.action_classes import LINK, ActionClass

_PRIOR_PAID, _PRIOR_UNPAID = 2.0, 1.5
_FIRST_SECONDS = 0.2
_FIRST_LOADING = 1.5
_LEAST_SECONDS = 0.03  # so that nothing seems free


@dataclass(slots=True)
class _Mean:
    total: float = 0.0
    count: int = 0


class ThompsonBandit:
    """Thompson sampling: a Beta distribution for each group, over rewards from 0 to 1."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._rewards: defaultdict[str, _Mean] = defaultdict(_Mean)
        self._drawn: dict[str, float] = {}

    def learn(self, groups: Iterable[str], reward: float) -> None:
        for group in groups:
            self._rewards[group].total += reward
            self._rewards[group].count += 1

    def record_of(self, group: str) -> float:
        """Return a group's mean reward, which is 1 until a try has not paid."""
        seen = self._rewards.get(group) or _Mean()
        return (1 + seen.total) / (1 + seen.count)

    def is_worth_trying(self, group: str, patience: int) -> bool:
        """Say whether a group has tries left: `patience`, and as many again for each that paid."""
        seen = self._rewards.get(group) or _Mean()
        return seen.count < patience * (1 + seen.total)

    def redraw(self) -> None:
        self._drawn.clear()

    def chance(self, group: str) -> float:
        """Sample a group's chance of paying.

        The same until `redraw`, or a large group would win by its number of draws.
        """
        if group not in self._drawn:
            seen = self._rewards.get(group) or _Mean()
            paid, unpaid = _PRIOR_PAID + seen.total, _PRIOR_UNPAID + seen.count - seen.total
            self._drawn[group] = self._rng.betavariate(paid, unpaid)
        return self._drawn[group]


class CostModel:
    """Estimates what each class of action costs: its mean seconds, or 1 for every step."""

    def __init__(self, in_seconds: bool) -> None:
        self._in_seconds = in_seconds
        self._spent: defaultdict[str, _Mean] = defaultdict(_Mean)

    def learn(self, action_class: ActionClass, seconds: float) -> None:
        for group in (action_class.name, *action_class.groups, action_class.verb):
            self._spent[group].total += seconds
            self._spent[group].count += 1

    def of(self, action_class: ActionClass) -> float:
        return self._first_mean(action_class.name, *action_class.groups, action_class.verb)

    def of_loading(self) -> float:
        return self._first_mean(LINK) if LINK in self._spent else self.of_seconds(_FIRST_LOADING)

    def of_seconds(self, seconds: float) -> float:
        return seconds + _LEAST_SECONDS if self._in_seconds else 1.0

    def _first_mean(self, *groups: str) -> float:
        for group in groups:
            if mean := self._spent.get(group):
                return self.of_seconds(mean.total / mean.count)
        return self.of_seconds(_FIRST_SECONDS)
