"""Prints a sweep's faults, and ends a nightly job by storing and printing its result."""

import shlex
from collections.abc import Iterable

from guisweep.cli.terminal import Exit, print_problem, say
from guisweep.faults.job import JobResult, keeps_occurring, why_unchecked
from guisweep.faults.known import KnownFile
from guisweep.faults.outcome import job_outcome
from guisweep.results.faults import SweepFault
from guisweep.results.job_file import store_job
from guisweep.tracking.client import TrackingError
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep_dashboards.wording import count, shortened
from guisweep_workers.core.findings import Verdict

MAX_LISTED = 20  # in each list
_MAX_EFFECTS = 3
_INDENT = " " * 12
_SEE_ALL = "The report lists them all, and so does the junit.xml of `guisweep faults`."


def list_faults(faults: Iterable[SweepFault], result: JobResult) -> None:
    """List the most important of these faults: those that fail the job, then other new ones."""
    ranked = sorted(
        faults, key=lambda f: (not f.best.counts, result.is_known(f), not result.is_failure(f))
    )
    for fault in ranked[:MAX_LISTED]:
        best = fault.best
        message = shortened(best.fault.message, 200)
        say(f"{fault.id}  {fault.app}  {message}", "bold" if best.counts else "dim")
        length = "no script" if best.script_length is None else count(best.script_length, "action")
        notes = [best.verdict_text, length]
        notes += [f"seen {fault.times} times"] if keeps_occurring(fault) else []
        notes += [f"planted as {best.planted}"] if best.planted else []
        notes += [f"the real bug {best.bug}"] if best.bug else []
        notes += ["known"] if result.is_known(fault) else []
        finders = f"found in {count(len(fault.findings), 'trial')} by {', '.join(fault.tools)}"
        say(f"{_INDENT}{', '.join(notes)}; {finders}")
        if best.fault.cause:
            say(f"{_INDENT}{shortened(best.fault.cause, 200)}")
        for effect in best.fault.effects[:_MAX_EFFECTS]:
            say(f"{_INDENT}then, in the page: {shortened(effect, 200)}")
        if not best.counts:
            say(f"{_INDENT}It does not count, since {best.reason}.")
        say(f"{_INDENT}seen at step {best.step} of the trial {best.trial}", "dim")
    if len(ranked) > MAX_LISTED:
        say(f"And {count(len(ranked) - MAX_LISTED, 'more fault')}. {_SEE_ALL}")


def list_problems(level: str, messages: Iterable[str]) -> None:
    """Print the first few distinct errors or warnings, and how many more there are."""
    distinct = list(dict.fromkeys(messages))
    for message in distinct[:MAX_LISTED]:
        print_problem(level, message)
    if len(distinct) > MAX_LISTED:
        print_problem(level, f"and {len(distinct) - MAX_LISTED:,} more. {_SEE_ALL}")


def save_job(
    store: Store, sweep: StoredSweep, known: KnownFile, trial_keys: set[str], result: JobResult
) -> StoredSweep:
    """Store a job's result for the report. A failure to store it does not fail the job."""
    try:
        return store_job(store, sweep, job_outcome(store, sweep, known, trial_keys, result))
    except TrackingError as error:
        print_problem("warning", f"the job's result will be missing from the report: {error}")
        return sweep


def conclude(result: JobResult, name: str, store_option: str) -> Exit:
    """Print why the job passes or fails, and return its exit status."""
    sweep = f"{shlex.quote(name)}{store_option}"
    list_problems("warning", result.warnings)
    list_problems("error", (f"{error.app}: {error.message}" for error in result.distinct_errors))
    unchecked = result.unchecked
    list_problems(
        "error", (f"new fault {f.id} is unchecked: {why_unchecked(f)}." for f in unchecked)
    )
    if any(fault.best.script_length is not None for fault in unchecked):
        say(f"To replay the unchecked faults with more time: guisweep triage {sweep}")
    if failures := result.failures:
        are_reproducible = all(fault.best.verdict is Verdict.REPRODUCIBLE for fault in failures)
        faults = count(len(failures), "new reproducible fault" if are_reproducible else "new fault")
        print_problem("error", f"the job fails, since it found {faults}.")
        return Exit.FAULT
    if any(error.is_regression for error in result.errors):
        print_problem("error", "the job fails, since something no longer works.")
        say(f"If you meant the change, accept it: guisweep faults {sweep} --write-known FILE")
        return Exit.FAILED
    if result.errors or unchecked:
        print_problem("error", "the job fails, since it could not check everything.")
        return Exit.FAILED
    by_request = sum(fault.best.request_only for fault in result.new)
    if flaky := len(result.new) - by_request:
        found = count(flaky, "new flaky fault")
        print_problem(
            "warning", f"the job passes, but found {found}. --fail-on-flaky would fail it."
        )
    if by_request:
        found = f"{count(by_request, 'new fault')} that only a hand-made request reaches"
        advice = "" if result.strictness.request_only else " --fail-on-request would fail it."
        print_problem("warning", f"the job passes, but found {found}.{advice}")
    if not result.new:
        say("No new fault.")
    return Exit.OK
