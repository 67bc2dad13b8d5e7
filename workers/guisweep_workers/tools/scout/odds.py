"""What groups of actions have paid, and what they have cost."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

_PRIOR_PAID, _PRIOR_UNPAID = 2.0, 1.5
_FIRST_COST = 0.2


@dataclass(slots=True)
class _Mean:
    total: float = 0.0
    count: int = 0


class Odds:
    """Thompson sampling: a Beta distribution for each group, over rewards from 0 to 1."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._rewards: defaultdict[str, _Mean] = defaultdict(_Mean)
        self._drawn: dict[str, float] = {}

    def learn(self, groups: Iterable[str], reward: float) -> None:
        for group in groups:
            self._rewards[group].total += reward
            self._rewards[group].count += 1

    def redraw(self) -> None:
        self._drawn.clear()

    def chance(self, group: str) -> float:
        """The same until `redraw`, or a large group would win by its number of draws."""
        if group not in self._drawn:
            seen = self._rewards.get(group) or _Mean()
            paid, unpaid = _PRIOR_PAID + seen.total, _PRIOR_UNPAID + seen.count - seen.total
            self._drawn[group] = self._rng.betavariate(paid, unpaid)
        return self._drawn[group]


class Costs:
    def __init__(self) -> None:
        self._spent: defaultdict[str, _Mean] = defaultdict(_Mean)

    def learn(self, groups: Iterable[str], cost: float) -> None:
        for group in groups:
            self._spent[group].total += cost
            self._spent[group].count += 1

    def of(self, *groups: str) -> float:
        """The mean of the first of these groups that has one."""
        for group in groups:
            if mean := self._spent.get(group):
                return mean.total / mean.count
        return _FIRST_COST
