"""The trials of one or more sweeps, each once, with the attempt that counts."""

from collections.abc import Sequence
from dataclasses import dataclass

from guisweep.tracking.labels import Labels, label_variants
from guisweep.tracking.manifest import StoredVariant
from guisweep.tracking.reading.store import Run, Status, StoredSweep


@dataclass(frozen=True, slots=True)
class Entry:
    """One trial, with its labels, its attempts and the attempt that counts."""

    key: str
    seed: int
    sweep: str
    variant: StoredVariant
    labels: Labels
    status: Status
    run: Run | None
    attempts: Sequence[Run]
    variant_key: str = ""
    is_exported: bool = False

    @property
    def finished(self) -> Run | None:
        return self.run if self.status is Status.FINISHED else None


def entries_of(sweeps: Sequence[StoredSweep]) -> list[Entry]:
    """List the sweeps' trials, each once.

    A trial that several sweeps hold comes from the first in which it finished.

    Its copies share a seed, so to count them all would claim more evidence than there is.
    """
    variants: dict[str, StoredVariant] = {}
    for sweep in sweeps:
        variants |= sweep.manifest.variants
    labels, order = label_variants(variants), {key: n for n, key in enumerate(variants)}
    entries: dict[str, Entry] = {}
    places: dict[str, tuple[int, int]] = {}
    for sweep in sweeps:
        for trial in sweep.manifest.trials:
            entry = Entry(
                trial.key,
                trial.seed,
                sweep.manifest.name,
                sweep.manifest.variants[trial.variant],
                labels[trial.variant],
                sweep.status_of(trial.key),
                sweep.run_of(trial.key),
                sweep.attempts.get(trial.key, ()),
                trial.variant,
                sweep.exported is not None,
            )
            if trial.key not in entries or (entry.finished and not entries[trial.key].finished):
                entries[trial.key] = entry
            places[trial.key] = order[trial.variant], trial.seed
    return sorted(entries.values(), key=lambda entry: places[entry.key])
