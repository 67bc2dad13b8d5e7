"""The test of one contender against another over several apps, with its effect sizes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from statistics import fmean

import numpy as np

from guisweep_dashboards.contrasts import BETTER, INCONCLUSIVE, WORSE
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.across_apps import AppsRatio, ratio_across_apps
from guisweep_dashboards.statistics.blocked import (
    Block,
    Ratio,
    blocked_a12,
    pooled_ratio,
    van_elteren,
)
from guisweep_dashboards.statistics.counts import (
    count_ratio,
    count_test,
    count_trials_for_power,
    smoothed_means,
    total,
)
from guisweep_dashboards.statistics.power import ALPHA, trials_for_power
from guisweep_dashboards.statistics.significance import Floats, a12


@dataclass(frozen=True)
class Pair:
    """A contender against a rival, over the apps on which both work and have results."""

    contender: str
    rival: str
    blocks: Sequence[Block]  # for each app, the contender's scores and the rival's
    settings: Sequence[Setting]  # one for each block
    direction: int  # 1 if more is better, -1 if less is
    counts_bugs: bool = False  # if so, the statistics for small counts are used
    p: float = 1.0
    p_holm: float = 1.0  # after Holm's correction, or Hochberg's if there is a focus
    apps_p_holm: float = 1.0  # the corrected p-value of `across_apps`
    family: int = 1  # the number of tests that the correction covers

    def swapped(self) -> "Pair":
        blocks = [(second, first) for first, second in self.blocks]
        return replace(self, contender=self.rival, rival=self.contender, blocks=blocks)

    @cached_property
    def ratio(self) -> Ratio:
        return count_ratio(self.blocks) if self.counts_bugs else pooled_ratio(self.blocks)

    @property
    def totals(self) -> tuple[float, float]:
        """The contender's mean per trial, summed over the apps, and the rival's."""
        return total([first for first, _ in self.blocks]), total([b for _, b in self.blocks])

    @cached_property
    def lead(self) -> int:
        """1 if the contender tends to do better, -1 if the rival does, and otherwise 0."""
        return self._lead(self.blocks)

    def tested(self, failed: Mapping[str, Sequence[Block]]) -> "Pair":
        """Return the pair with its p-value.

        `failed` has, for each of the two tools, the apps on which only that tool does not work.
        They are left out, so they cannot help the other tool. But the leader must also lead with
        its own such apps included, so that failing on its worst apps cannot help it either.
        """
        test = count_test if self.counts_bugs else van_elteren
        p = test(self.blocks)
        if self.lead and (more := failed.get(self.contender if self.lead > 0 else self.rival)):
            blocks = [*self.blocks, *more]
            p = max(p, test(blocks)) if self._lead(blocks) == self.lead else 1.0
        return replace(self, p=p)

    @cached_property
    def across_apps(self) -> AppsRatio | None:
        """The ratio of the means, taking each app as one observation.

        Configurations of one app are averaged. None if there is only one app, or if a mean is not
        positive. With counts of bugs, an app on which neither tool found any is left out.
        """
        logs: dict[str, list[float]] = {}
        for setting, (first, second) in zip(self.settings, self.blocks, strict=True):
            mean, other = float(first.mean()), float(second.mean())
            if self.counts_bugs:
                if not (mean or other):
                    continue
                mean, other = smoothed_means(first, second)
            if min(mean, other) <= 0:
                return None
            logs.setdefault(setting.app, []).append(log(mean) - log(other))
        by_app = np.array([fmean(values) for values in logs.values()])
        return ratio_across_apps(by_app) if len(by_app) > 1 else None

    @property
    def carries_over(self) -> bool:
        """Whether the verdict is likely to hold on other apps: both tests pass, and agree."""
        if not (self.is_significant and self.across_apps and self.apps_p_holm <= ALPHA):
            return False
        return bool((self.across_apps.estimate > 1) == (self.lead == self.direction))

    @cached_property
    def a12(self) -> float:
        return blocked_a12(self.blocks)

    @property
    def is_significant(self) -> bool:
        return self.p_holm <= ALPHA

    @property
    def verdict(self) -> str:
        if not self.is_significant:
            return INCONCLUSIVE
        return BETTER if self.lead > 0 else WORSE

    @property
    def apps_ahead(self) -> int:
        return sum(self._lead([block]) > 0 for block in self.blocks)

    @property
    def sizes(self) -> list[int]:
        return [len(sample) for block in self.blocks for sample in block]

    @cached_property
    def trials_needed(self) -> int | None:
        """The trials per tool and app that give 80% power, or None if too many are needed."""
        if self.counts_bugs:
            needed = count_trials_for_power(self.blocks, self.family)
        else:
            needed = trials_for_power([_shrunk_a12(*block) for block in self.blocks], self.family)
        return needed and max(needed, min(self.sizes) + 1)

    def _lead(self, blocks: Sequence[Block]) -> int:
        if self.counts_bugs:
            gap = sum(first.mean() - second.mean() for first, second in blocks)
        else:
            gap = blocked_a12(blocks) - 0.5
        return int(np.sign(round(gap, 9))) * self.direction


def _shrunk_a12(first: Floats, second: Floats) -> float:
    """Add one tie, because a complete separation of a few trials overstates the effect."""
    compared = len(first) * len(second)
    return (a12(first, second) * compared + 0.5) / (compared + 1)
