"""Lists the trials of one or more sweeps, each once, with the attempt that is scored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from guisweep.results.joining import joined
from guisweep.tracking.labels import Labels, label_variants
from guisweep.tracking.manifest import StoredVariant
from guisweep.tracking.reading.store import Run, Status, StoredSweep
from guisweep_dashboards.measures import BUG_METRICS
from guisweep_workers.core.findings import Finding

# These may differ with the machine, the cache and the sweep's other trials.
_NOT_RESULTS = ("seconds", "llm_", "train/", *BUG_METRICS)


@dataclass(frozen=True, slots=True)
class Entry:
    """One trial, with its labels and its attempts."""

    key: str  # unique among the entries
    seed: int
    sweep: str
    variant: StoredVariant
    labels: Labels
    status: Status
    run: Run | None  # the attempt that finished, else the last
    attempts: Sequence[Run]
    variant_key: str = ""
    is_exported: bool = False
    scored: Run | None = None  # the attempt that finished, or in which the tool failed
    is_repeat: bool = False  # an exact repeat of another entry, which no test may count twice

    @property
    def finished(self) -> Run | None:
        return self.run if self.status is Status.FINISHED else None

    @property
    def budget_seconds(self) -> float | None:
        seconds: float | None = self.variant.config["budget"].get("seconds")
        return seconds

    def scores(self, run: Run, finding: Finding) -> bool:
        """Say whether a finding from one of this trial's attempts counts towards its score."""
        is_late = self.budget_seconds is not None and finding.seconds > self.budget_seconds
        return run is self.scored and finding.counts and not is_late


def trial_entries(sweeps: Sequence[StoredSweep]) -> list[Entry]:
    """List the sweeps' trials, each once. The order of `sweeps` has no effect."""
    sweeps = joined(sweeps)
    variants = {key: v for sweep in sweeps for key, v in sweep.manifest.variants.items()}
    labels, order = label_variants(variants), {key: n for n, key in enumerate(variants)}
    entries = [
        Entry(
            trial.key,
            trial.seed,
            sweep.manifest.name,
            sweep.manifest.variants[trial.variant],
            labels[trial.variant],
            sweep.trial_status(trial.key),
            sweep.trial_run(trial.key),
            sweep.attempts.get(trial.key, ()),
            trial.variant,
            sweep.exported is not None,
            sweep.scored_run(trial.key),
        )
        for sweep in sweeps
        for trial in sweep.manifest.trials
    ]
    entries.sort(key=lambda entry: (order[entry.variant_key], entry.seed))
    return _with_repeats_marked(entries) if len(sweeps) > 1 else entries


def _with_repeats_marked(entries: Sequence[Entry]) -> list[Entry]:
    """Mark each trial that has the same config, random seed and results as an earlier one.

    With a step budget, a seed always gives the same actions on a deterministic app. Counting such
    trials twice would overstate the evidence.
    """
    seen = defaultdict[tuple[str, int], list[dict[str, float]]](list)
    marked = []
    for entry in entries:
        is_repeat = False
        if entry.scored and entry.budget_seconds is None:
            metrics, earlier = entry.scored.metrics, seen[entry.variant_key, entry.seed]
            results = {n: v for n, v in metrics.items() if not n.startswith(_NOT_RESULTS)}
            is_repeat = results in earlier
            earlier.append(results)
        marked.append(replace(entry, is_repeat=is_repeat))
    return marked
