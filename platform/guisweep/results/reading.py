"""Reads sweeps into the `Results` that a report or a notebook uses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from guisweep.results.artifacts import Artifacts
from guisweep.results.budget import at_budget
from guisweep.results.bugs import BugScores
from guisweep.results.builds import read_changes
from guisweep.results.coverage import MergedCoverage
from guisweep.results.curves import curve_areas, read_curves
from guisweep.results.entries import Entry, trial_entries
from guisweep.results.export_file import is_export, read_export
from guisweep.results.fault_tables import read_faults
from guisweep.results.graphs import merge_graphs
from guisweep.results.job_file import read_job
from guisweep.results.joining import origin
from guisweep.results.lineup import ContenderChoice, Lineup
from guisweep.results.set_aside import with_all_versions
from guisweep.results.traces import read_steps
from guisweep.results.trials import entries_table, lost_table, set_aside_table, warnings_table
from guisweep.results.unreached import read_unreached
from guisweep.tracking.location import Location
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep.tracking.search_record import SearchRecord, without_search_trials
from guisweep_dashboards.page.pictures import Fetch
from guisweep_dashboards.results import Results, make_table
from guisweep_dashboards.search import FIXED_COLUMNS, SearchResults
from guisweep_dashboards.wording import count, listing
from guisweep_workers.core.errors import InputError


def store_for(names: Sequence[str], tracking_uri: str | None) -> Store:
    """Return the store that holds the named sweeps. It need not exist if all are exports."""
    if names and all(map(is_export, names)):
        return Store(Location.resolve(tracking_uri))
    return Store.existing(tracking_uri)


def find_sweeps(
    store: Store, names: Sequence[str], all_versions: bool = False
) -> list[StoredSweep]:
    if not names:
        raise InputError("name a sweep. `guisweep status` lists them.")
    sweeps = []
    for name in dict.fromkeys(names):
        if is_export(name):
            sweeps += [at_budget(store, sweep) for sweep in read_export(Path(name))]
        else:
            sweeps.append(comparable_part(store, store.sweep(name), all_versions))
    if not any(sweep.runs for sweep in sweeps):
        raise InputError(
            f"no trial of {listing(map(repr, names))} has started, so there is nothing to report."
        )
    return sweeps


def comparable_part(store: Store, sweep: StoredSweep, all_versions: bool = False) -> StoredSweep:
    """Return the trials that a verdict may use, scored at the end of their budgets."""
    part = with_all_versions(store, sweep) if all_versions else without_search_trials(sweep)
    return at_budget(store, part)


def read_scores(store: Store, sweep: StoredSweep, bugs: BugScores | None = None) -> Results:
    """Read only what the verdict needs, which is fast. Pass the sweep's `bugs` if you have them."""
    lineup, artifacts = Lineup(trial_entries([sweep])), Artifacts(store, [sweep])
    bugs = bugs or BugScores(artifacts, lineup.entries)
    return _scores(store, [sweep], lineup, artifacts, bugs, None)


def read_results(
    store: Store,
    sweeps: Sequence[StoredSweep],
    baseline: str | None = None,
    trial: str = "",
    choice: ContenderChoice | None = None,
) -> tuple[Results, Fetch]:
    """Read all the tables, and return them with a function that fetches their screenshots.

    If `trial` is given, all steps are read for the trials whose names contain its words.
    """
    lineup, artifacts = Lineup(trial_entries(sweeps), choice), Artifacts(store, sweeps)
    entries = lineup.entries
    # A contender that the user leaves out still confirms bugs, so that no score depends on that.
    bugs = BugScores(artifacts, lineup.all_entries)
    scores = _scores(store, sweeps, lineup, artifacts, bugs, baseline)
    coverage = MergedCoverage(artifacts, entries)
    rescaled = list(coverage.rescale(scores.trials, scores.curves))
    faults, findings = read_faults(artifacts, entries, bugs.sightings)
    states, visits, transitions = merge_graphs(artifacts, entries)
    results = replace(
        scores,
        faults=faults,
        findings=findings,
        exclusive=coverage.exclusive,
        covered=coverage.covered,
        states=states,
        visits=visits,
        transitions=transitions,
        steps=read_steps(artifacts, entries, faults, trial),
        unreached=make_table("unreached", [*read_unreached(artifacts, entries), *coverage.unrun()]),
        changes=make_table("changes", read_changes(artifacts, sweeps)),
        job=read_job(artifacts, sweeps),
        notes=(*_notes(sweeps, lineup.all_entries, artifacts), *rescaled, *scores.notes),
    )
    return results, artifacts.picture


def _scores(
    store: Store,
    sweeps: Sequence[StoredSweep],
    lineup: Lineup,
    artifacts: Artifacts,
    bugs: BugScores,
    baseline: str | None,
) -> Results:
    entries, contender = lineup.entries, lineup.baseline(baseline, _stored_baseline(sweeps))
    curves, learning, notes = read_curves(store, artifacts, entries)
    launches = (
        (sweep.manifest.name, launch.time, launch.command, launch.guisweep)
        for sweep in sweeps
        for launch in sweep.manifest.launches
    )
    causes, bug_findings = bugs.tables([entry.key for entry in entries])
    scores = Results(
        names=tuple(dict.fromkeys(sweep.manifest.name for sweep in sweeps)),
        baseline=contender,
        trials=entries_table(entries, bugs, curve_areas(entries, curves)),
        lost=lost_table(entries),
        warnings=warnings_table(entries),
        curves=bugs.in_curves(curves),
        bugs=causes,
        bug_findings=bug_findings,
        learning=learning,
        launches=make_table("launches", launches),
        set_aside=set_aside_table(sweeps),
        store_option=store.location.option,
        search=_search(sweeps[0]) if len(sweeps) == 1 else None,
        question=lineup.question,
        swept_keys=lineup.swept_keys,
    )
    return replace(scores, notes=(*scores.set_aside_notes, *notes))


def _search(sweep: StoredSweep) -> SearchResults | None:
    if (record := SearchRecord.of(sweep)) is None:
        return None
    rows = [
        [c.number, c.state, c.score, c.seeds, c.reason, *map(c.values.get, record.space)]
        for c in record.candidates
    ]
    table = pd.DataFrame(rows, columns=[*FIXED_COLUMNS, *record.space]).astype({"score": float})
    check = record.check.model_dump() if record.check else None
    return SearchResults(
        record.tool, record.metric, record.space, record.planned, table, record.importance, check
    )


def _stored_baseline(sweeps: Sequence[StoredSweep]) -> str:
    """Choose a baseline. Prefer a sweep with several tools, then `random`, then the oldest."""

    def rank(sweep: StoredSweep) -> tuple[object, ...]:
        tools = {variant.tool for variant in sweep.manifest.variants.values()}
        baseline = sweep.manifest.baseline
        return len(tools) == 1, baseline != "random", origin(sweep), baseline

    return min(sweeps, key=rank).manifest.baseline


def _notes(
    sweeps: Sequence[StoredSweep], entries: Sequence[Entry], artifacts: Artifacts
) -> Iterator[str]:
    if copies := sum(len(sweep.manifest.trials) for sweep in sweeps) - len(entries):
        yield (
            f"The sweeps overlap in {count(copies, 'trial')}, as a sweep and its export do. Each "
            "is counted once."
        )
    if repeats := sum(entry.is_repeat for entry in entries):
        yield (
            f"{count(repeats, 'trial')} had the same config, random seed and results "
            "as another trial. Such repeats are listed, but left out of the statistics."
        )
    if exported := listing(sweep.manifest.name for sweep in sweeps if sweep.exported is not None):
        yield (
            f"The trials of {exported} come from an export, which has no traces, screenshots, "
            "tests or states."
        )
    if damaged := sum(e.finished.id in artifacts.incomplete for e in entries if e.finished):
        yield (
            f"Artifacts of {count(damaged, 'finished trial')} are missing or damaged, so the lists "
            "of faults, code and states are incomplete."
        )
