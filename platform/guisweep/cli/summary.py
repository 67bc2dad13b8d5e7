"""The summary that ends `run` and `status`: scores, failures, warnings and next steps."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence

from guisweep.cli.summary_table import print_app_tables
from guisweep.cli.terminal import say, say_each
from guisweep.config.overrides import with_name
from guisweep.results.bugs import BugScores
from guisweep.results.faults import ignored_counts
from guisweep.results.trials import trials_table
from guisweep.tracking.location import Location
from guisweep.tracking.manifest import Manifest, StoredVariant
from guisweep.tracking.reading.store import Run, Status, StoredSweep
from guisweep.tracking.server import runs_page
from guisweep_dashboards.caveats import early_stops
from guisweep_dashboards.settings import group_settings
from guisweep_dashboards.wording import count, shortened
from guisweep_workers.core.events import FAILURE_PICTURE

_MAX_REASON = 600  # characters
_MAX_REASONS = 10
_STACK = "stack"
_WARNING = "warning/"


def print_summary(sweep: StoredSweep, manifest: Manifest, bugs: BugScores) -> None:
    """Print each app's table, the failures and the warnings of `manifest`'s trials."""
    trials = trials_table(sweep, manifest, bugs)
    settings = group_settings(trials, list(trials["contender"].unique()))
    print_app_tables(trials, manifest, settings)
    runs = [
        (manifest.variants[trial.variant], run)
        for trial in manifest.trials
        if (run := sweep.trial_run(trial.key))
    ]
    say()
    counts = Counter(sweep.trial_status(trial.key) for trial in manifest.trials)
    finished = f"{counts[Status.FINISHED]:,} of {count(counts.total(), 'trial')} finished"
    others = [f"{counts[s]:,} {s}" for s in Status if counts[s] and s is not Status.FINISHED]
    say(f"{', '.join([finished, *others])}.", "bold")
    _print_failures(runs)
    if any(run.reason.startswith("the login failed") for _, run in runs):
        say(f"To see the page: guisweep fetch {shlex.quote(manifest.name)} {FAILURE_PICTURE}")
    _print_lost_attempts(sweep, manifest)
    if sweep.reason:
        say(f"stopped early: {shortened(sweep.reason, 500)}", "red")
    _print_warnings(runs)
    for sentence in early_stops(settings):
        say(f"warning: {sentence}", "yellow")
    _print_blocked_origins(runs)
    say_each(ignored_counts((variant.app, run) for variant, run in runs))


def print_next_steps(sweep: StoredSweep, manifest: Manifest, location: Location) -> None:
    name, option = shlex.quote(manifest.name), location.option
    if any(sweep.trial_status(trial.key) is not Status.FINISHED for trial in manifest.trials):
        print_rerun(sweep, manifest, location, "To run the rest")
    if others := len(sweep.manifest.trials) - len(manifest.trials):
        say(f"This sweep has {count(others, 'more trial')}: guisweep status {name}{option}")
    if location.is_databricks:
        say(f"The runs in your workspace: {location.experiment_prefix}{manifest.name}")
    elif location.is_server:
        say(f"The runs in MLflow: {runs_page(str(location), sweep.experiment_id)}")
    else:
        say(f"To open the runs in MLflow: guisweep ui{option}")


def print_rerun(sweep: StoredSweep, manifest: Manifest, location: Location, lead: str) -> None:
    """Print how to run the unfinished trials.

    `resume` uses the user's files as they were at launch, so after a fix `run` is needed.
    """
    name, option = shlex.quote(manifest.name), location.option
    runs = (sweep.trial_run(trial.key) for trial in manifest.trials)
    failed = [run for run in runs if run and run.status is Status.FAILED]
    is_users_bug = any(_STACK in run.tags for run in failed)
    if is_users_bug:
        say(f"For the whole traceback: guisweep fetch {name} traceback.txt{option}")
    else:
        say(f"{lead}: guisweep resume {name}{option}")
    commands = [launch.command for launch in sweep.manifest.launches if launch.verb == "run"]
    if commands and (is_users_bug or (failed and sweep.manifest.files)):
        words = ["guisweep", "run", *with_name(shlex.split(commands[-1])[2:], manifest.name)]
        say(f"After a fix to your files: {shlex.join(words)}{option}")
    if is_users_bug:
        say("Add --in-process to that command to use print and breakpoint().")


def _print_failures(runs: Sequence[tuple[StoredVariant, Run]]) -> None:
    failures = Counter(
        (f"{variant.tool} on {variant.app}", shortened(run.reason, _MAX_REASON))
        for variant, run in runs
        if run.status is Status.FAILED
    )
    stacks = {
        shortened(run.reason, _MAX_REASON): run.tags[_STACK]
        for _, run in runs
        if _STACK in run.tags
    }
    for (pair, reason), times in failures.most_common(_MAX_REASONS):
        say(f"failed: {count(times, 'trial')} of {pair}: {reason}", "red")
        if stack := stacks.pop(reason, ""):
            say(stack)
    if (rest := len(failures) - _MAX_REASONS) > 0:
        say(f"For {count(rest, 'more reason')}, see `guisweep status NAME --json`.")


def _print_lost_attempts(sweep: StoredSweep, manifest: Manifest) -> None:
    """Print the failed attempts of finished trials, which the scores do not reflect."""
    lost = Counter(
        (f"{variant.tool} on {variant.app}", shortened(run.reason.partition("\n")[0], 200))
        for trial in manifest.trials
        if sweep.trial_status(trial.key) is Status.FINISHED
        for variant in [manifest.variants[trial.variant]]
        for run in sweep.attempts[trial.key]
        if run.status is Status.FAILED
    )
    for (pair, reason), times in lost.most_common(_MAX_REASONS):
        say(f"retried: {count(times, 'attempt')} of {pair}: {reason}", "yellow")


def _print_warnings(runs: Sequence[tuple[StoredVariant, Run]]) -> None:
    pairs: dict[str, dict[str, None]] = defaultdict(dict)
    for variant, run in runs:
        for name, sentence in run.tags.items():
            if name.startswith(_WARNING) and sentence:
                pairs[sentence][f"{variant.tool} on {variant.app}"] = None
    for sentence, where in pairs.items():
        say(f"warning: {shortened(', '.join(where), 60)}: {shortened(sentence, 500)}", "yellow")


def _print_blocked_origins(runs: Sequence[tuple[StoredVariant, Run]]) -> None:
    blocked: dict[str, set[str]] = defaultdict(set)
    allowed: dict[str, set[str]] = defaultdict(set)
    for variant, run in runs:
        blocked[variant.app].update(run.tags.get("blocked_origins", "").split())
        allowed[variant.app].update(
            (variant.config["app"].get("origins") or {}).get("request") or ()
        )
    for app, origins in blocked.items():
        if origins:
            # An override replaces the whole list, so repeat the origins that are already allowed.
            quoted = [f'"{origin}"' for origin in sorted(origins | allowed[app])]
            override = shlex.quote(f"app.origins.request=[{','.join(quoted)}]")
            say(f"{app}: blocked requests to {', '.join(sorted(origins))}", "yellow")
            say(f"  To allow them, in the app's file: origins: {{request: [{', '.join(quoted)}]}}")
            say(f"  or on the command line: {override}")
