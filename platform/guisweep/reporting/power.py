"""Warns before launch of a sweep that is too small to show a significant difference."""

from collections import Counter, defaultdict

from guisweep.reporting.labels import label_variants
from guisweep.tracking.manifest import Manifest
from guisweep_dashboards.statistics.power import ALPHA, can_be_significant, trials_needed
from guisweep_dashboards.wording import count


def power_warning(manifest: Manifest) -> str | None:
    labels = label_variants(manifest.variants)
    baseline = next(
        (labels[k].contender for k, v in manifest.variants.items() if v.tool == manifest.baseline),
        None,
    )
    settings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for trial in manifest.trials:
        own = labels[trial.variant]
        settings[own.subject, own.condition][own.contender] += 1
    too_small = [
        (len(sizes) - 1, min(size, sizes[baseline]))
        for sizes in settings.values()
        if baseline and baseline in sizes
        for contender, size in sizes.items()
        if contender != baseline and not can_be_significant(size, sizes[baseline], len(sizes) - 1)
    ]
    if not too_small:
        return None
    comparisons, trials = max(too_small)
    return (
        f"at {count(trials, 'trial')}, {count(comparisons, 'comparison')} with {baseline} cannot "
        f"reach p = {ALPHA}, however large the gap. trials={trials_needed(comparisons)} is the "
        "least that can."
    )
