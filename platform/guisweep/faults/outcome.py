"""Makes a job's record for the report, in which a known fault's place shows if it seems fixed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import UTC, datetime

import yaml

from guisweep.faults.job import JobResult, keeps_occurring, why_unchecked
from guisweep.faults.known import KnownEntry, KnownFile
from guisweep.results.artifacts import Artifacts
from guisweep.results.faults import SweepFault
from guisweep.results.places import FaultPlace, ReachedPlaces, fault_places
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep_dashboards.job import Group, JobItem, JobOutcome
from guisweep_workers.core.findings import Verdict
from guisweep_workers.core.model import Kind
from guisweep_workers.core.operations import ANY
from guisweep_workers.core.secrets import mask_text
from guisweep_workers.scripts.format import parse_script


def job_outcome(
    store: Store, sweep: StoredSweep, known: KnownFile, trial_keys: set[str], result: JobResult
) -> JobOutcome:
    """`result` is what `judge` returned for these trials and this file."""
    artifacts = Artifacts(store, [sweep])
    places = _places_by_key(artifacts, result.faults)
    variants = (trial.variant for trial in sweep.manifest.trials if trial.key in trial_keys)
    apps = sorted({sweep.manifest.variants[variant].app for variant in variants})
    items = list(_fault_items(result, places))
    for error in result.distinct_errors:
        group: Group = "broken" if error.is_regression else "unchecked"
        names = "" if error.name in error.reason else error.name
        items.append(JobItem(group, error.app, error.reason, True, names))
    items += _absent_faults(artifacts, known, apps, result, places)
    notes = (*result.warnings, *result.ignored)
    return JobOutcome(datetime.now(UTC), tuple(sorted(trial_keys)), tuple(items), notes)


def _fault_items(result: JobResult, places: Mapping[str, FaultPlace]) -> Iterator[JobItem]:
    counted = (fault for fault in result.faults if fault.best.counts)
    for fault in sorted(counted, key=lambda fault: list(Verdict).index(fault.best.verdict)):
        group: Group = "known" if result.is_known(fault) else "new"
        fails = result.is_failure(fault) or result.is_unchecked(fault)
        note, place = _evidence(fault) if group == "new" else "", asdict(places[fault.key])
        yield JobItem(group, fault.app, fault.headline, fails, note, fault.id, **place)


def _evidence(fault: SweepFault) -> str:
    text = fault.best.verdict_text
    if fault.best.verdict is Verdict.UNCHECKED:
        return f"{text}: {why_unchecked(fault)}"
    return f"{text}, seen {fault.times} times" if keeps_occurring(fault) else text


def _places_by_key(artifacts: Artifacts, faults: Sequence[SweepFault]) -> dict[str, FaultPlace]:
    places = fault_places(artifacts, (fault.best for fault in faults))
    return {fault.key: places[fault.best.run_id, fault.id] for fault in faults}


def places_to_record(
    store: Store, sweep: StoredSweep, faults: Sequence[SweepFault]
) -> dict[str, dict[str, str]]:
    """Return the `place` of each fault for the known-faults file, by the fault's key."""
    artifacts = Artifacts(store, [sweep])
    places = _places_by_key(artifacts, faults)
    return {
        f.key: asdict(places[f.key]) | {"needs": _needs(artifacts, f, places[f.key])}
        for f in faults
    }


def _needs(artifacts: Artifacts, fault: SweepFault, place: FaultPlace) -> str:
    """Name what the fault needs besides its place. If nothing, a visit there repeats its script."""
    if fault.best.verdict is not Verdict.REPRODUCIBLE:
        return "steps that are not known"
    script = artifacts.read(fault.best.run_id, f"{fault.best.folder}/script.yaml") or b"[]"
    steps = parse_script(yaml.load(script, yaml.CSafeLoader), "script.yaml").steps
    if len(steps) > 2 or any(step.kind is not Kind.GOTO for step in steps[:-1]):
        return "earlier steps"
    # A form's input is not part of the place, and a script may even rely on an empty field.
    sends_input = place.request[:4] not in ("", "GET ") or ANY in place.page + place.request
    for step in steps:
        is_form = step.kind in (Kind.SUBMIT, Kind.ENTER)
        if sends_input or is_form or step != step.opened() or step.dismiss or "?" in step.target:
            return "particular input"
    return ""


def _absent_faults(
    artifacts: Artifacts,
    known: KnownFile,
    apps: Sequence[str],
    result: JobResult,
    places: Mapping[str, FaultPlace],
) -> Iterator[JobItem]:
    """Yield each known fault of these apps that did not occur, as "fixed" or "not reached"."""
    ids, reached = {}, {}
    for app in apps:
        reach = result.reach.get(app)
        ids[app] = known.ids_for(app, apps, reach.outcomes.operations if reach else None)
        runs = [run for trials in reach.trials.values() for _, run in trials] if reach else []
        reached[app] = ReachedPlaces(artifacts, runs, ids[app].operations)
    occurred = {
        (app, known_id)
        for fault in result.faults
        for finding in fault.findings
        for known_id in ids[fault.app].matching_ids(finding)
        for app in (fault.app, "")
    }
    new = [(fault.app, places[fault.key]) for fault in result.new]
    messages = {(fault.app, fault.headline) for fault in result.faults}
    for entry in known.entries:
        app = entry.app or apps[0]  # An entry without an app applies to all.
        if app not in apps or (entry.app, entry.id) in occurred:
            continue
        place, needs = _recorded_place(entry)
        message = str(entry.keys.get("message", entry.id))
        if (app, message) in messages:
            doubt = "a fault with the same message occurred, under another id"
        elif not (place.page or place.request):
            doubt = "the known-faults file does not say where it occurred"
        elif any(other == app and reached[app].are_same(place, at) for other, at in new):
            doubt = "a new fault occurs at the same place, and may hide it"
        elif place not in reached[app]:
            doubt = "no trial got to the place where it occurred"
        else:
            doubt = needs and f"a trial got to its place, but the fault may also need {needs}"
        group: Group = "not reached" if doubt else "fixed"
        yield JobItem(group, app, mask_text(message), False, doubt, entry.id, **asdict(place))


def _recorded_place(entry: KnownEntry) -> tuple[FaultPlace, str]:
    """Read an entry's place and `needs`. Its `place` omits what `operation` and `cause` say."""
    stored = entry.keys.get("place")
    parts = {"page" if entry.operation.startswith("/") else "request": entry.operation}
    parts |= {"code": entry.keys.get("cause", ""), **(stored if isinstance(stored, dict) else {})}
    place = FaultPlace(**{part.name: str(parts.get(part.name, "")) for part in fields(FaultPlace)})
    return place, str(parts.get("needs", ""))
