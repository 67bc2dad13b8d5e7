"""Warns before launch of a sweep that is too small to reach a verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, count

from guisweep.tracking.labels import label_variants
from guisweep.tracking.manifest import Manifest
from guisweep_dashboards import wording
from guisweep_dashboards.statistics.power import (
    ALPHA,
    POWER,
    can_be_decided,
    chance_to_find,
    trials_needed,
)

_LEAD_PERCENT = 50
_MOST_CONTENDERS = 100  # whose pairs are looked at; the correction covers all

Sizes = tuple[tuple[int, int], ...]  # two contenders' numbers of trials, on each app


def power_warning(manifest: Manifest) -> str | None:
    """Return a warning if the pair of contenders with the fewest trials has too few."""
    conditions = _trial_counts(manifest)
    if not (pairs := {sizes for own in conditions for sizes in _pairs(own)}):
        return None
    family = sum(len(own) * (len(own) - 1) // 2 for own in conditions)
    weakest = min(pairs, key=lambda sizes: (sum(map(min, sizes)), sizes))
    apps, trials = len(weakest), sum(map(min, weakest))
    size = f"{wording.trials_span(map(min, weakest))} on {wording.count(apps, 'app')}"
    comparisons = wording.count(family, "comparison")
    if not can_be_decided(weakest, family):
        return (
            f"at {size}, {comparisons} cannot reach p = {ALPHA}, however large the gap. "
            f"trials={trials_needed(family, apps)} is the least that can."
        )
    if (chance := chance_to_find(_LEAD_PERCENT, trials, family)) >= 0.5:
        return None
    enough = next(n for n in count(1) if chance_to_find(_LEAD_PERCENT, n * apps, family) >= POWER)
    return (
        f"at {size}, {comparisons} would miss a lead of {_LEAD_PERCENT}% about "
        f"{round(10 * (1 - chance))} times in 10. trials={enough} would usually find it."
    )


def _trial_counts(manifest: Manifest) -> list[dict[str, Counter[str]]]:
    """For each condition, each contender's trials by app."""
    labels = label_variants(manifest.variants)
    conditions: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for trial in manifest.trials:
        own = labels[trial.variant]
        conditions[own.condition][own.contender][own.subject] += 1
    return list(conditions.values())


def _pairs(contenders: dict[str, Counter[str]]) -> Iterator[Sizes]:
    for first, second in combinations(list(contenders.values())[:_MOST_CONTENDERS], 2):
        if sizes := tuple((first[app], second[app]) for app in first if app in second):
            yield sizes
