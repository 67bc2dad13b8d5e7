"""Faults and a nightly job's result, as the terminal shows them."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Sequence

from guisweep.cli.exits import Exit
from guisweep.cli.terminal import complain, say
from guisweep.faults.job import JobResult, is_known, keeps_occurring, why_unchecked
from guisweep.results.faults import SweepFault
from guisweep_dashboards.wording import count, listing, shortened
from guisweep_workers.core.findings import Verdict

_INDENT = " " * 12


def list_faults(faults: Sequence[SweepFault], known: Collection[str]) -> None:
    """List the faults that count, and after them those that were set aside."""
    for fault in sorted(faults, key=lambda own: not own.best.counts):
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
        for effect in best.fault.effects:
            say(f"{_INDENT}then, in the page: {shortened(effect, 200)}")
        if not best.counts:
            say(f"{_INDENT}It does not count, since {best.reason}.")
        say(f"{_INDENT}from step {best.step} of {best.trial}", "dim")


def conclude(result: JobResult, name: str, store_option: str) -> Exit:
    """Print why the job passes or fails, and return its exit status."""
    for note in result.notes:
        complain("warning", note)
    names = defaultdict(list)
    for gap in result.gaps:
        names[gap.app, gap.reason].append(gap.name)
    for (app, reason), own in names.items():
        complain("error", f"{app}, {listing(own, 3)}: {reason}")
    for fault in result.unchecked:
        complain("error", f"new fault {fault.id} is unchecked: {why_unchecked(fault)}.")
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
