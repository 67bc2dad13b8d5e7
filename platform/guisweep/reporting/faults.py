"""The sweep's faults, and which trial found which, as tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from guisweep.faults.gathering import Sighting, SweepFault, parse_sighting
from guisweep.reporting.artifacts import Artifacts
from guisweep.reporting.entries import Entry
from guisweep.tracking.store import Run
from guisweep_dashboards.results import table_of

_PICTURE = "screenshot.jpg"


def read_faults(
    artifacts: Artifacts, entries: Sequence[Entry]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A fault from an attempt that did not finish is real too: it is listed, but not counted."""
    sightings: dict[tuple[str, str], list[Sighting]] = defaultdict(list)
    planted: dict[tuple[str, str], None] = {}
    findings = []
    for entry in entries:
        subject = entry.labels.subject
        planted |= {(subject, n): None for n in entry.variant.config["app"].get("planted") or ()}
        for run in entry.attempts:
            first: dict[str, Sighting] = {}
            for sighting in sorted(_sightings(artifacts, run), key=lambda s: s.step):
                # One planted fault may show under several ids.
                name = sighting.planted or sighting.id
                sightings[subject, name].append(sighting)
                first.setdefault(name, sighting)
            counted = run is entry.finished
            findings += [(entry.key, n, s.step, s.seconds, counted) for n, s in first.items()]
    faults = [
        (subject, name, *_dossier(artifacts, SweepFault(subject, tuple(own))))
        for (subject, name), own in sightings.items()
    ]
    unseen = ("", True, "", "", "", "", 0, False, "", "", "")
    faults += [(*key, *unseen) for key in planted if key not in sightings]
    return table_of("faults", faults), table_of("findings", findings)


def _sightings(artifacts: Artifacts, run: Run) -> Iterator[Sighting]:
    if expected := run.metrics.get("faults"):
        names = artifacts.names(run.id, "faults")
        for name in names:
            try:
                yield parse_sighting(
                    run, artifacts.read(run.id, f"faults/{name}/fault.json") or b""
                )
            except (ValueError, KeyError, TypeError):
                artifacts.incomplete.add(run.id)
        if len(names) < expected:
            artifacts.incomplete.add(run.id)


def _dossier(artifacts: Artifacts, fault: SweepFault) -> tuple[Any, ...]:
    best = fault.best
    pictures = (
        f"{own.run.id}/{own.folder}/{_PICTURE}"
        for own in (best, *fault.sightings)
        if _PICTURE in artifacts.names(own.run.id, own.folder)
    )
    return (
        *(best.id, bool(best.planted), best.kind, best.message, best.stack),
        *(best.verdict.value, best.actions or 0, best.minimal),
        artifacts.text(best.run, f"{best.folder}/script.yaml"),
        artifacts.text(best.run, f"{best.folder}/test_fault_{best.id}.py"),
        next(pictures, ""),
    )
