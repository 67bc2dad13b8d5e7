"""Tests each contender against the baseline on each app: the table `comparisons`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.power import ALPHA
from guisweep_dashboards.statistics.significance import (
    Floats,
    a12,
    fisher,
    holm,
    is_exact,
    mann_whitney,
)
from guisweep_dashboards.wording import trials_span

FOUND = "found/"  # prefix of the measures that say whether a trial found a given fault
BETTER, WORSE, INCONCLUSIVE = "better", "worse", "inconclusive"
RELATIONS = {
    BETTER: "is better than",
    WORSE: "is worse than",
    INCONCLUSIVE: "does not differ significantly from",
}
COLUMNS = [
    *("app", "tool", "subject", "condition", "contender", "baseline", "measure", "test"),
    *("n", "baseline_n", "mean", "baseline_mean", "median", "baseline_median"),
    *("a12", "p", "p_holm", "family", "verdict"),
]


def contrast_all(
    settings: Sequence[Setting], baseline: str, findings: pd.DataFrame
) -> pd.DataFrame:
    counted = findings[findings["counted"].astype(bool)]
    found = {str(trial): set(faults) for trial, faults in counted.groupby("trial")["fault"]}
    rows: list[tuple[Any, ...]] = []
    for setting in settings:
        for measure in setting.measures:
            if measure.direction:
                samples = setting.samples(measure)
                rows += _corrected_rows(setting, measure.name, samples, baseline, measure.direction)
        for fault, samples in _outcomes(setting, found):
            rows += _corrected_rows(setting, FOUND + fault, samples, baseline, 1)
    return pd.DataFrame(rows, columns=COLUMNS)


def _outcomes(
    setting: Setting, found: Mapping[str, set[str]]
) -> Iterator[tuple[str, dict[str, Floats]]]:
    """Yield each fault with its samples: 1 for a trial that found it, and otherwise 0."""
    cells = {
        name: cell.finished
        for name, cell in setting.cells.items()
        if cell.finished and not cell.failure
    }
    faults = {fault for keys in cells.values() for key in keys for fault in found.get(key, ())}
    for fault in sorted(faults):
        hits = {name: [fault in found.get(key, ()) for key in keys] for name, keys in cells.items()}
        yield fault, {name: np.array(outcomes, dtype=float) for name, outcomes in hits.items()}


def _corrected_rows(
    setting: Setting, measure: str, samples: Mapping[str, Floats], baseline: str, direction: int
) -> Iterator[tuple[Any, ...]]:
    if baseline not in samples:
        return
    base = samples[baseline]
    others = {name: sample for name, sample in samples.items() if name != baseline}
    tests = [_test(measure, sample, base) for sample in others.values()]
    adjusted = holm([p for _, p in tests])
    for (name, sample), (test, p), p_holm in zip(others.items(), tests, adjusted, strict=True):
        effect = a12(sample, base)
        verdict = BETTER if (effect - 0.5) * direction > 0 else WORSE
        if p_holm > ALPHA:
            verdict = f"inconclusive at {trials_span((len(sample), len(base)))}"
        yield (
            *(setting.app, setting.cells[name].tool, setting.subject, setting.condition),
            *(name, baseline, measure, test, len(sample), len(base)),
            *(sample.mean(), base.mean(), np.median(sample), np.median(base)),
            *(effect, p, p_holm, len(others), verdict),
        )


def _test(measure: str, sample: Floats, base: Floats) -> tuple[str, float]:
    if measure.startswith(FOUND):
        return "fisher", fisher(int(sample.sum()), len(sample), int(base.sum()), len(base))
    method = "exact" if is_exact(sample, base) else "asymptotic"
    return f"mann-whitney {method}", mann_whitney(sample, base)
