"""`guisweep run`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import (
    ConfigDir,
    ConfigName,
    FailOnFault,
    FailOnFlaky,
    FailOnRequest,
    Headed,
    InProcess,
    Known,
    TrackingUri,
    Url,
    Verbose,
)
from guisweep.cli.report import close_with_report
from guisweep.cli.terminal import Exit, print_problem, say
from guisweep.cluster.interrupts import Interrupts
from guisweep_workers.core.errors import InputError, as_input_error

if TYPE_CHECKING:
    from guisweep.config.catalog import Catalog
    from guisweep.faults.known import KnownFile
    from guisweep.launch import Plan


def run(
    overrides: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[OVERRIDE]...",
            help="KEY=VALUE, as in Hydra. KEY=a,b runs trials with each value.",
        ),
    ] = None,
    url: Url = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the trials and estimate the time. Run nothing.")
    ] = False,
    fail_on_fault: FailOnFault = False,
    known: Known = None,
    tracking_uri: TrackingUri = None,
    _multirun: Annotated[bool, typer.Option("-m", "--multirun", hidden=True)] = False,
    in_process: InProcess = False,
    config_dir: ConfigDir = None,
    config_name: ConfigName = None,
    cfg: Annotated[
        str | None,
        typer.Option("--cfg", "-c", metavar="job", help="Print the final config. Run nothing."),
    ] = None,
    resolve: Annotated[
        bool, typer.Option("--resolve", help="With --cfg: fill in the interpolations.")
    ] = False,
    package: Annotated[
        str | None,
        typer.Option("--package", "-p", metavar="KEY", help="With --cfg: only this key."),
    ] = None,
    _verbose: Verbose = False,
    fail_on_flaky: FailOnFlaky = False,
    fail_on_request: FailOnRequest = False,
    headed: Headed = False,
) -> None:
    """Run a sweep: each tool explores each app. Print the scores and the faults.

    \b
    guisweep run tool=random,ats app=shop noise=0,0.2 budget.seconds=20
    guisweep run --url http://localhost:8000/ seed=0 budget.steps=500
    guisweep run experiment=demo

    \b
    Keys (see docs/reference/configuration.md):
    name, experiment, tool, tool.KEY, app, app.KEY, trials, seed, baseline,
    noise, clickability, classifier, llm, llm.KEY, browser, screenshots,
    budget.steps, budget.seconds, shrink.seconds, cluster.address, cluster.KEY,
    tracking.uri. `guisweep list` names the tools and the apps.
    """
    from guisweep.cli.preview import describe, list_trials
    from guisweep.config.catalog import Catalog

    catalog = Catalog(None, config_dir, config_name)
    if cfg or resolve or package:
        from guisweep.cli.show_config import show_config
        from guisweep.config.expansion import CommandLine

        if cfg != "job":
            raise InputError("write --cfg job to print the config. --cfg takes no other value.")
        show_config(CommandLine(overrides or [], url, catalog), resolve, package)
        return
    with launching() as interrupts:
        plan = _checked_plan(overrides or [], url, tracking_uri, dry_run, catalog)
        plan = plan.run_in_process() if in_process or headed else plan
        known_file = _known_file(plan, fail_on_fault or fail_on_flaky or fail_on_request, known)
        plan = _with_known(plan, known_file) if known_file else plan
        describe(plan)
        if not dry_run:
            raise typer.Exit(run_plan(plan, interrupts, known_file, fail_on_flaky, fail_on_request))
        list_trials(plan)


@contextmanager
def launching() -> Iterator[Interrupts]:
    """Handle signals for a sweep, and exit if one arrives before the trials start."""
    with Interrupts().handled() as interrupts:
        try:
            yield interrupts
        except KeyboardInterrupt:
            print_problem("error", "interrupted before the first trial.")
            raise typer.Exit(Exit.INTERRUPTED) from None


def _checked_plan(
    overrides: list[str],
    url: str | None,
    tracking_uri: str | None,
    dry_run: bool,
    catalog: "Catalog",
) -> "Plan":
    from guisweep.config.expansion import expand
    from guisweep.launch import Plan
    from guisweep.preflight import check_world
    from guisweep.tracking.location import Location

    with as_input_error():
        sweep = expand(overrides, url, catalog)
        location = Location.resolve(tracking_uri or sweep.tracking_uri)
        location.check(writing=not dry_run)
        plan = Plan.of(sweep, location)
    try:
        if plan.remaining:
            check_world(sweep, plan.remaining, None if dry_run else say)
    except InputError as error:
        if not dry_run:
            raise
        print_problem("warning", str(error))
    return plan


def _known_file(plan: "Plan", fail_on_fault: bool, known: Path | None) -> "KnownFile | None":
    """Return the known faults if the sweep is a nightly job, and otherwise None."""
    if not fail_on_fault:
        if known:
            raise InputError("--known has no effect without --fail-on-fault.")
        return None
    from guisweep.faults.known import KnownFile

    if not all(variant.base.shrink_seconds for variant in plan.sweep.variants):
        raise InputError("--fail-on-fault needs time to replay faults, but shrink.seconds is 0.")
    return KnownFile.read(known)


def _with_known(plan: "Plan", known: "KnownFile") -> "Plan":
    apps = {variant.base.app.name for variant in plan.sweep.variants}
    known.check_apps(apps)
    # The first tool and seed of each app replay its flows, once in each role.
    first = {planned.variant.base.app.name: planned.trial for planned in reversed(plan.remaining)}
    replayers = {app: frozenset([(trial.tool.name, trial.seed)]) for app, trial in first.items()}
    ids = {app: replace(known.ids_for(app, apps), flow_trials=replayers[app]) for app in first}
    return replace(plan, known=ids)


def run_plan(
    plan: "Plan",
    interrupts: Interrupts,
    known: "KnownFile | None" = None,
    fails_on_flaky: bool = False,
    fails_on_request: bool = False,
) -> Exit:
    """Run a sweep and print its result. With `known`, it is judged as a nightly job."""
    from guisweep.cli.progress import watching
    from guisweep.launch import launch
    from guisweep.tracking.manifest import Manifest
    from guisweep.tracking.reading.store import Status, Store

    with watching(len(plan.remaining), is_live=not plan.in_process) as observer:
        stored = launch(plan, observer, interrupts, say)

    from guisweep.cli.job import conclude, list_faults, save_job
    from guisweep.cli.summary import print_next_steps, print_summary
    from guisweep.faults.job import Strictness, judge
    from guisweep.results.budget import at_budget
    from guisweep.results.bugs import BugScores

    # Summarise only this command's trials, even if the sweep has others.
    manifest = stored.manifest if plan.sweep.is_resumed else Manifest.of(plan.sweep)
    scored = at_budget(Store(plan.location), stored)
    print_summary(scored, manifest, BugScores.read(Store(plan.location), scored))
    status = Exit.INTERRUPTED if interrupts.requested else Exit.FAILED
    if all(stored.trial_status(trial.key) is Status.FINISHED for trial in manifest.trials):
        status = Exit.OK
    result = None
    if known and status is not Exit.INTERRUPTED:
        store, keys = Store(plan.location), {trial.key for trial in plan.sweep.trials}
        stored = store.sweep(plan.sweep.name)
        result = judge(store, stored, known, keys, Strictness(fails_on_flaky, fails_on_request))
        stored = save_job(store, stored, known, keys, result)
    page = None if interrupts.requested else close_with_report(stored, plan.location)
    say()
    print_next_steps(stored, manifest, plan.location)
    if page:
        say(f"The report: {page}", "bold")
    if result is None:
        return status

    say()
    list_faults([fault for fault in result.faults if not result.is_known(fault)], result)
    return conclude(result, plan.sweep.name, plan.location.option) or status
