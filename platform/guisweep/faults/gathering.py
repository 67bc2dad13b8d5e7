"""Merges the faults that a sweep's trials stored."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from guisweep.tracking.store import Run, Store
from guisweep_workers.errors import InputError
from guisweep_workers.faults.dossier import FAULT_FORMAT
from guisweep_workers.faults.triage import Verdict


@dataclass(frozen=True, slots=True)
class Sighting:
    """One trial's `faults/<id>/fault.json`."""

    run: Run
    id: str
    kind: str
    message: str
    stack: str
    step: int
    seconds: float
    planted: str
    verdict: Verdict
    actions: int | None  # None for an outside tool, which leaves no script
    minimal: bool

    @property
    def folder(self) -> str:
        return f"faults/{self.id}"


@dataclass(frozen=True)
class SweepFault:
    """One fault of one app, with every trial that found it."""

    app: str
    sightings: tuple[Sighting, ...]

    @cached_property
    def best(self) -> Sighting:
        """The sighting with the firmest verdict, and then the shortest script."""
        return min(
            self.sightings,
            key=lambda s: (list(Verdict).index(s.verdict), s.actions is None, s.actions),
        )

    @property
    def tools(self) -> list[str]:
        return sorted({sighting.run.params["tool"] for sighting in self.sightings})


def gather(store: Store, runs: Iterable[Run]) -> list[SweepFault]:
    """By app, with those that most trials found first."""
    found: dict[tuple[str, str], list[Sighting]] = {}
    for run in runs:
        for sighting in sightings_of(store, run):
            found.setdefault((run.params["app"], sighting.id), []).append(sighting)
    faults = [SweepFault(app, tuple(sightings)) for (app, _), sightings in found.items()]
    return sorted(faults, key=lambda fault: (fault.app, -len(fault.sightings), fault.best.id))


def sightings_of(store: Store, run: Run) -> list[Sighting]:
    if not run.metrics.get("faults"):
        return []
    records = (
        f"{folder}/fault.json"
        for folder in store.artifacts(run.id, "faults")
        # A trial that was cut short may have kept only the screenshot.
        if f"{folder}/fault.json" in store.artifacts(run.id, folder)
    )
    return [parse_sighting(run, store.read(run.id, path)) for path in records]


def parse_sighting(run: Run, data: bytes) -> Sighting:
    record = json.loads(data)
    if record.pop("format") != FAULT_FORMAT:
        raise InputError(f"run {run.id} stores its faults in a newer format. Upgrade guisweep.")
    # The id becomes a file name.
    if not re.fullmatch(r"\w+", record["id"]):
        raise InputError(f"run {run.id} has a fault whose id is not a plain word.")
    return Sighting(run, **record | {"verdict": Verdict(record["verdict"])})
