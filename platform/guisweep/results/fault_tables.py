"""Builds the tables `faults` and `findings`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry
from guisweep.results.faults import SweepFault
from guisweep.results.places import FaultPlace, fault_places
from guisweep.results.sightings import Sighting
from guisweep_dashboards.results import make_table
from guisweep_workers.core.findings import CASE_FILE, Finding, Verdict

_PICTURE = "screenshot.jpg"


def read_faults(
    artifacts: Artifacts, entries: Sequence[Entry], sightings: Mapping[str, Sequence[Sighting]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tables `faults` and `findings`.

    A fault from an attempt that did not finish is listed, but is not counted.
    """
    merged: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    known: dict[tuple[str, str], str] = {}  # the app file's key that lists each: planted or bugs
    for entry in entries:
        subject = entry.labels.subject
        for key in ("planted", "bugs"):
            known |= {(subject, name): key for name in entry.variant.config["app"].get(key) or ()}
    keys = {entry.key for entry in entries}
    rows: dict[tuple[str, str], tuple[Any, ...]] = {}  # by run and fault
    for subject, found in sightings.items():
        for sighting in (sighting for sighting in found if sighting.entry.key in keys):
            finding, name = sighting.finding, sighting.name
            merged[subject, name].append(finding)
            row = (sighting.entry.key, name, finding.step, finding.seconds, sighting.is_scored)
            rows.setdefault((sighting.run.id, name), row)
    shown = {key: SweepFault(key[0], tuple(findings)) for key, findings in merged.items()}
    places = fault_places(artifacts, (fault.best for fault in shown.values()))
    faults = [
        (*key, *_columns(artifacts, fault, places[fault.best.run_id, fault.id]))
        for key, fault in shown.items()
    ]
    unseen = ("", "", "", "", 0, False, "", "", "", "", "")
    faults += [
        (*identity, "", key == "planted", *unseen, key == "bugs", "", 0, "")
        for identity, key in known.items()
        if identity not in merged
    ]
    return make_table("faults", faults), make_table("findings", list(rows.values()))


def _columns(artifacts: Artifacts, fault: SweepFault, place: FaultPlace) -> tuple[Any, ...]:
    best, found = fault.best, fault.best.fault
    pictures = (
        f"{finding.run_id}/{finding.folder}/{_PICTURE}"
        for finding in (best, *fault.findings)
        if _PICTURE in artifacts.names(finding.run_id, finding.folder)
    )
    names = ("script.yaml", f"test_fault_{found.id}.py")
    files = (artifacts.read(best.run_id, f"{best.folder}/{name}") or b"" for name in names)
    is_reproducible = best.verdict is Verdict.REPRODUCIBLE
    case = artifacts.read(best.run_id, f"{best.folder}/{CASE_FILE}") if is_reproducible else None
    return (
        *(found.id, bool(best.planted and best.counts), found.kind, found.message),
        *(found.stack or found.output, best.verdict.value, best.script_length or 0),
        *(best.is_minimal, *(file.decode(errors="replace") for file in files), next(pictures, "")),
        *(found.cause if best.counts else best.reason, f"{best.trial}, at step {best.step}"),
        *(bool(best.bug and best.counts and not best.planted), best.run_id, best.step),
        _playwright_test(case),
        *(place.page, place.action, place.request, place.code, "\n".join(found.effects)),
        " ".join(sorted({finding.fault.id for finding in fault.findings})),
    )


def _playwright_test(case: bytes | None) -> str:
    if case is None:
        return ""
    from guisweep_workers.entry.suites import playwright_test  # slow: imports the driver

    return playwright_test(case)
