"""Faults and a nightly job's result, as the terminal shows them."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from guisweep.cli.exits import Exit
from guisweep.cli.terminal import complain, say
from guisweep.faults.job import JobResult, fails_run, is_known, keeps_occurring, why_unchecked
from guisweep.faults.known import KnownFile
from guisweep.faults.outcome import job_outcome
from guisweep.results.faults import SweepFault
from guisweep.results.job_file import store_job
from guisweep.tracking.client import TrackingError
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep_dashboards.wording import count, listing, shortened
from guisweep_workers.core.findings import Verdict

MAX_LISTED = 20  # in each list
_MAX_EFFECTS = 3
_INDENT = " " * 12
_ELSEWHERE = "The report and the junit.xml of `guisweep faults` have them all."


def list_faults(faults: Sequence[SweepFault], known: Collection[str]) -> None:
    """List the faults that matter most: those that fail a job, then other new ones."""

    def rank(fault: SweepFault) -> tuple[bool, ...]:
        return not fault.best.counts, is_known(fault, known), not fails_run(fault, known)

    for fault in sorted(faults, key=rank)[:MAX_LISTED]:
        best = fault.best
        say(
            f"{fault.id}  {fault.app}  {shortened(best.fault.message, 200)}",
            "bold" if best.counts else "dim",
        )
        length = "no script" if best.script_length is None else count(best.script_length, "action")
        notes = [best.verdict.value, length]
        notes += [f"shown {fault.times} times"] if keeps_occurring(fault) else []
        notes += [f"planted as {best.planted}"] if best.planted else []
        notes += [f"the real bug {best.bug}"] if best.bug else []
        notes += ["known"] if is_known(fault, known) else []
        finders = f"found in {count(len(fault.findings), 'trial')} by {', '.join(fault.tools)}"
        say(f"{_INDENT}{', '.join(notes)}; {finders}")
        if best.fault.cause:
            say(f"{_INDENT}{shortened(best.fault.cause, 200)}")
        for effect in best.fault.effects[:_MAX_EFFECTS]:
            say(f"{_INDENT}then, in the page: {shortened(effect, 200)}")
        if not best.counts:
            say(f"{_INDENT}It does not count, since {best.reason}.")
        say(f"{_INDENT}from step {best.step} of {best.trial}", "dim")
    if len(faults) > MAX_LISTED:
        say(f"And {count(len(faults) - MAX_LISTED, 'more fault')}. {_ELSEWHERE}")


def complain_of(level: str, messages: Iterable[str]) -> None:
    """Print the first of many errors or warnings, and how many are left."""
    listed = list(dict.fromkeys(messages))
    for message in listed[:MAX_LISTED]:
        complain(level, message)
    if len(listed) > MAX_LISTED:
        complain(level, f"and {len(listed) - MAX_LISTED:,} more. {_ELSEWHERE}")


def keep_job(
    store: Store, sweep: StoredSweep, known: KnownFile, trial_keys: set[str], result: JobResult
) -> StoredSweep:
    """Store a job's result for the report. Whatever the store does, the job's result stands."""
    try:
        return store_job(store, sweep, job_outcome(store, sweep, known, trial_keys, result))
    except TrackingError as error:
        complain("warning", f"the report will lack the job's result: {error}")
        return sweep


def conclude(result: JobResult, name: str, store_option: str) -> Exit:
    """Print why the job passes or fails, and return its exit status."""
    for note in result.notes:
        complain("warning", note)
    names = defaultdict(list)
    for gap in result.gaps:
        names[gap.app, gap.reason].append(gap.name)
    complain_of(
        "error", (f"{app}, {listing(own, 3)}: {reason}" for (app, reason), own in names.items())
    )
    complain_of(
        "error", (f"new fault {f.id} is unchecked: {why_unchecked(f)}." for f in result.unchecked)
    )
    if any(fault.best.script_length is not None for fault in result.unchecked):
        say(f"To replay them for longer: guisweep triage {shlex.quote(name)}{store_option}")
    if failures := result.failures:
        are_firm = all(fault.best.verdict is Verdict.REPRODUCIBLE for fault in failures)
        complain(
            "error",
            f"{count(len(failures), 'new reproducible fault' if are_firm else 'new fault')}.",
        )
        return Exit.FAULT
    if any(gap.is_breakage for gap in result.gaps):
        complain("error", "the job fails, since something no longer works.")
        say(
            "If you meant the change, accept it: guisweep faults "
            f"{shlex.quote(name)}{store_option} --write-known FILE"
        )
        return Exit.FAILED
    if result.gaps or result.unchecked:
        complain("error", "the job fails, since it could not check everything.")
        return Exit.FAILED
    if result.new:
        flaky = count(len(result.new), "new flaky fault")
        complain("warning", f"{flaky}, which only --fail-on-flaky fails on.")
    else:
        say("No new fault.")
    return Exit.OK
