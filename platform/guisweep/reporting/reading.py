"""Reads sweeps into the tables that a report, or a notebook, starts from."""

from collections.abc import Iterator, Sequence

from guisweep.reporting.artifacts import Artifacts
from guisweep.reporting.coverage import MergedCoverage
from guisweep.reporting.entries import Entry, entries_of
from guisweep.reporting.faults import read_faults
from guisweep.reporting.graphs import merge_graphs
from guisweep.reporting.histories import read_histories
from guisweep.reporting.trials import lost_of, trials_of, warnings_of
from guisweep.tracking.store import Store, StoredSweep
from guisweep_dashboards.page.pictures import Fetch
from guisweep_dashboards.results import Results, table_of
from guisweep_dashboards.wording import count, listing
from guisweep_workers.errors import InputError, unknown


def find_sweeps(store: Store, names: Sequence[str]) -> list[StoredSweep]:
    if not names:
        raise InputError("name a sweep. `guisweep status` lists them.")
    sweeps = [store.sweep(name) for name in dict.fromkeys(names)]
    if not any(sweep.runs for sweep in sweeps):
        raise InputError(
            f"no trial of {listing(map(repr, names))} has started, so there is nothing to report."
        )
    return sweeps


def read_results(
    store: Store, sweeps: Sequence[StoredSweep], baseline: str | None = None
) -> tuple[Results, Fetch]:
    """The tables, and a way to fetch the screenshots that they name."""
    entries = entries_of(sweeps)
    contender = _baseline(entries, baseline or sweeps[0].manifest.baseline)
    artifacts = Artifacts(store, sweeps)
    trials = trials_of(entries)
    curves, learning = read_histories(store, entries)
    coverage = MergedCoverage(artifacts, entries)
    rescaled = list(coverage.rescale(trials, curves))
    faults, findings = read_faults(artifacts, entries)
    states, visits, transitions = merge_graphs(artifacts, entries)
    launches = (
        (sweep.manifest.name, launch.time, launch.command, launch.guisweep)
        for sweep in sweeps
        for launch in sweep.manifest.launches
    )
    results = Results(
        names=tuple(sweep.manifest.name for sweep in sweeps),
        baseline=contender,
        trials=trials,
        lost=lost_of(entries),
        warnings=warnings_of(entries),
        curves=curves,
        learning=learning,
        faults=faults,
        findings=findings,
        exclusive=coverage.exclusive,
        states=states,
        visits=visits,
        transitions=transitions,
        launches=table_of("launches", launches),
        notes=(*_notes(sweeps, entries, artifacts), *rescaled),
    )
    return results, artifacts.picture


def _baseline(entries: Sequence[Entry], wanted: str) -> str:
    """A tool that was swept over its own keys stands for the first of its contenders."""
    tools = {entry.labels.contender: entry.variant.tool for entry in entries}
    if wanted in tools:
        return wanted
    for contender, tool in tools.items():
        if tool == wanted:
            return contender
    raise unknown("baseline", wanted, {*tools, *tools.values()})


def _notes(
    sweeps: Sequence[StoredSweep], entries: Sequence[Entry], artifacts: Artifacts
) -> Iterator[str]:
    if copies := sum(len(sweep.manifest.trials) for sweep in sweeps) - len(entries):
        yield (
            f"The sweeps overlap in {count(copies, 'trial')} of the same config and seed. Each "
            "counts once, from the first sweep in which it finished."
        )
    if damaged := sum(e.finished.id in artifacts.incomplete for e in entries if e.finished):
        yield (
            f"Artifacts of {count(damaged, 'finished trial')} are missing or damaged, so the lists "
            "of faults, code and states are incomplete."
        )
