"""The summary that `run` prints before it starts the trials."""

from dataclasses import asdict

import typer

from guisweep.cli.terminal import duration, plain, print_problem, say, say_each
from guisweep.cluster.backlog import Backlog
from guisweep.cluster.sizing import estimate_seconds
from guisweep.launch import Plan
from guisweep.preflight import cautions
from guisweep.results.power import power_warning
from guisweep.results.set_aside import reason_for, set_aside_runs
from guisweep.tracking.labels import budget_text
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.reading.store import manifest_after
from guisweep.tracking.relaunch import revised_since
from guisweep_dashboards.wording import count, set_aside_notes


def describe(plan: Plan) -> None:
    sweep = plan.sweep
    say_each(sweep.notes)
    budgets = {variant.base.budget for variant in sweep.variants}
    each = f" of {budget_text(asdict(budgets.pop()))}" if len(budgets) == 1 else ""
    say(f"Sweep {sweep.name}: {count(len(sweep.trials), 'trial')}{each}.", "bold")
    manifest = manifest_after(sweep, plan.earlier)
    say_revisions(plan)
    if plan.earlier:
        listed = {trial.key for trial in plan.earlier.manifest.trials}
        dropped = (run for run in set_aside_runs(plan.earlier, manifest) if run.trial in listed)
        reasons = (reason_for(run, manifest) for run in dropped)
        say_each(set_aside_notes(reasons, [sweep.name], plan.location.option), "yellow")
    if not plan.remaining:
        say("All have finished under this name, so none runs. To run them again, use a new name.")
        return
    if plan.earlier:
        done = len(sweep.trials) - len(plan.remaining)
        say(
            f"This sweep has run before: {done:,} finished already, {len(plan.remaining):,} to run."
        )
    if sweep.cluster.address and not sweep.cluster.workers:
        time = duration(estimate_seconds(plan.remaining, 1))
        say(f"About {time}, divided by the number of actors.")
    else:
        workers = min(plan.local_workers, Backlog(plan.remaining).width)
        time = duration(estimate_seconds(plan.remaining, workers))
        shrink = max(variant.base.shrink_seconds for variant in sweep.variants)
        more = f", plus up to {duration(shrink)} per trial to replay faults" if shrink else ""
        say(f"About {time} on {count(workers, 'actor')}{more}.")
    for caution in cautions(sweep):
        print_problem("warning", caution)
    if warning := power_warning(manifest):
        print_problem("warning", warning)


def say_revisions(plan: Plan) -> None:
    """Name the shipped tools and apps whose behaviour has changed since the sweep last ran."""
    revised = revised_since(Manifest.of(plan.sweep), plan.earlier.manifest) if plan.earlier else {}
    for change in dict.fromkeys(revised.values()):
        say(f"The {change}. Its finished trials are kept, and are reported separately.", "yellow")


def list_trials(plan: Plan) -> None:
    """Print one line for each trial, in the order in which they would start."""
    titles = Manifest.of(plan.sweep).titles()
    to_run = set(plan.remaining)
    lines = (
        f"  {titles[t.variant.key]} seed={t.seed}{'' if t in to_run else '  (finished)'}"
        for t in plan.sweep.trials
    )
    typer.echo(plain("\n".join(lines)).plain)  # Rich takes seconds over 100,000 lines
    say("This was a dry run: nothing was started.")
