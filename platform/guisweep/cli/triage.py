"""`guisweep triage`."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import InProcess, Known, SweepName, TrackingUri, Verbose
from guisweep.cli.report import close_with_report
from guisweep.cli.terminal import Exit, print_problem, say, say_each
from guisweep.cluster.interrupts import Interrupts
from guisweep_dashboards.wording import count
from guisweep_workers.core.errors import InputError, as_input_error, unknown
from guisweep_workers.core.events import Artifact, Event, Tagged
from guisweep_workers.core.fault_identity import DOWN
from guisweep_workers.core.findings import Finding, Verdict

if TYPE_CHECKING:
    from guisweep.cluster.triaging import TriageJob
    from guisweep.faults.job import JobResult
    from guisweep.launch import Plan
    from guisweep.results.faults import SweepFault
    from guisweep.tracking.reading.store import Run, Store, StoredSweep


def triage(
    name: SweepName,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID]... [cluster.KEY=VALUE]...",
            help="Fault ids. Default: each new fault that is unchecked or not fully shrunk.",
        ),
    ] = None,
    seconds: Annotated[float, typer.Option(metavar="S", help="Time limit for each fault.")] = 600,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Only confirm the unchecked faults, and shrink none.")
    ] = False,
    known: Known = None,
    tracking_uri: TrackingUri = None,
    in_process: InProcess = False,
    _verbose: Verbose = False,
) -> None:
    """Replay a sweep's faults and shorten their scripts.

    Exit 1 if a fault stays unchecked, which means that no replay could confirm it or rule it out.

    \b
    guisweep triage nightly
    guisweep triage nightly 9bdf502b13 --seconds 3600
    """
    from guisweep.cli.job import list_faults, list_problems
    from guisweep.faults.job import judge, why_unchecked
    from guisweep.faults.known import KnownFile
    from guisweep.tracking.reading.store import Store

    if not 0 < seconds < float("inf"):
        raise InputError("--seconds should be a number above 0.")
    ids = [word.lower() for word in words or () if "=" not in word]
    overrides = [word for word in words or () if "=" in word]
    with as_input_error():
        known_file = KnownFile.read(known)
        store = Store.existing(tracking_uri)
        store.location.check(writing=True)
        stored = store.sweep(name)
        result = judge(store, stored, known_file)
        if not (chosen := _chosen(result, ids, confirm)):
            say(f"No fault of sweep {name} is left to replay or shrink.")
            return
        findings = list(_replayable(store, stored, result, chosen))
        plan, jobs = _plan(store, stored, findings, overrides, seconds, not confirm)
        plan = plan.run_in_process() if in_process else plan
    with Interrupts().handled() as interrupts:
        try:
            _run(plan, jobs, interrupts)
        except KeyboardInterrupt:
            interrupts.requested = True
    result = judge(store, stored, known_file)
    unchecked = [fault for fault in result.faults if fault.best.verdict is Verdict.UNCHECKED]
    open_runs = {finding.run_id for fault in unchecked for finding in fault.findings}
    for run_id in {job.finding.run_id for job in jobs} - open_runs:
        store.set_tag(run_id, "warning/replay", "")
    if jobs and not interrupts.requested:
        close_with_report(store.sweep(name), store.location)
    triaged = [fault for fault in result.faults if fault.key in {f.key for f in chosen}]
    say()
    list_faults(triaged, result)
    left = [fault for fault in triaged if fault.best.verdict is Verdict.UNCHECKED]
    list_problems("error", (f"fault {f.id} is still unchecked: {why_unchecked(f)}." for f in left))
    raise typer.Exit(Exit.INTERRUPTED if interrupts.requested else Exit.FAILED if left else Exit.OK)


def _chosen(result: "JobResult", ids: Sequence[str], confirm: bool) -> list["SweepFault"]:
    all_ids = {fault.id for fault in result.faults}
    for absent in sorted(set(ids) - all_ids):
        raise unknown("fault", absent, all_ids)
    if ids:
        return [fault for fault in result.faults if fault.id in ids]
    if confirm:
        return [fault for fault in result.new if fault.best.verdict is Verdict.UNCHECKED]
    return [f for f in result.new if f.best.verdict is not Verdict.FLAKY and not f.best.is_minimal]


def _replayable(
    store: "Store", stored: "StoredSweep", result: "JobResult", chosen: Sequence["SweepFault"]
) -> Iterator[tuple["Run", Finding]]:
    """Yield the best finding of each fault whose steps are known."""
    from guisweep.results.artifacts import Artifacts
    from guisweep.results.traces import with_history

    artifacts = Artifacts(store, [stored])
    down_ids = {fault.id for fault in result.faults if fault.best.fault.kind == DOWN}
    for fault in chosen:
        run = artifacts.runs[fault.best.run_id]
        if finding := with_history(artifacts, run, fault.best, down_ids):
            yield run, finding
        else:
            print_problem(
                "warning", f"fault {fault.id} cannot be replayed, as its steps are not known."
            )


def _plan(
    store: "Store",
    stored: "StoredSweep",
    findings: Sequence[tuple["Run", Finding]],
    overrides: Sequence[str],
    seconds: float,
    minimize: bool,
) -> tuple["Plan", list["TriageJob"]]:
    from guisweep.cluster.triaging import TriageJob
    from guisweep.launch import Plan
    from guisweep.preflight import check_world
    from guisweep.resumption.sweep import missing_part

    for word in (word for word in overrides if not word.lstrip("~+").startswith("cluster.")):
        raise InputError(f"triage takes only cluster.* keys, not '{word.partition('=')[0]}'.")
    sweep = missing_part(store, stored, overrides, {run.trial for run, _ in findings})
    trials = {(t.variant.replaces or t.variant.key, str(t.seed)): t for t in sweep.trials}
    jobs = [
        TriageJob(trials[run.tags["variant"], run.params["seed"]], finding, seconds, minimize)
        for run, finding in findings
    ]
    check_world(sweep, sweep.trials, None)
    return Plan(sweep, store.location, stored, tuple(job.planned for job in jobs)), jobs


def _run(plan: "Plan", jobs: Sequence["TriageJob"], interrupts: Interrupts) -> None:
    from guisweep.cli.progress import PlainProgress
    from guisweep.cluster.triaging import run_triage
    from guisweep.launch import start_pool
    from guisweep.tracking.locking.lock import locked
    from guisweep.tracking.reading.store import Store

    if not jobs:
        return
    say_each(plan.sweep.notes)
    say(f"Replaying {count(len(jobs), 'fault')}, for up to {jobs[0].seconds:g} s each.", "bold")
    store = Store(plan.location)
    with ExitStack() as stack:
        stack.enter_context(locked(store, plan.sweep.name, say))
        pool = start_pool(stack, plan, None, PlainProgress(len(jobs)), interrupts, say)
        ended = run_triage(pool, jobs, plan.sweep.cluster, lambda: interrupts.requested)
        for number, (job, events) in enumerate(ended, 1):
            _store(store, job.finding.run_id, events)
            say(f"[{number}/{len(jobs)}] {job.finding.fault.id}")
            for event in (event for event in events if isinstance(event, Tagged)):
                print_problem("warning", event.value)


def _store(store: "Store", run_id: str, events: Sequence[Event]) -> None:
    from guisweep.tracking.client import tracking_errors

    with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
        for artifact in (event for event in events if isinstance(event, Artifact)):
            Path(scratch, artifact.path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, artifact.path).write_bytes(artifact.data)
        with tracking_errors(store.location):
            store.client.log_artifacts(run_id, scratch)
