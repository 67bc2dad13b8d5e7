"""After the budget: replays each fault from a fresh app, shrinks it, and gives a verdict."""

import contextlib
import time
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from guisweep_workers.faults.finding import Finding, Move
from guisweep_workers.faults.rehearsal import OutOfTimeError, Rehearsal
from guisweep_workers.faults.shrinking import Reproduction, guesses, shrink, walks
from guisweep_workers.model import Action

CONFIRMATIONS = 3
_PASSES = 3  # what the easy faults leave of their time goes to the hard ones


class Verdict(StrEnum):
    REPRODUCIBLE = "reproducible"  # the script showed the fault in every replay
    FLAKY = "flaky"  # a replay did not show it
    UNCHECKED = "unchecked"  # the time ran out before either was known


@dataclass(slots=True)
class Case:
    finding: Finding
    steps: tuple[Action, ...]
    verdict: Verdict = Verdict.UNCHECKED
    is_minimal: bool = False
    is_closed: bool = False
    reproduction: Reproduction | None = None
    untried: list[Sequence[Move]] = field(default_factory=list)


def open_case(finding: Finding, has_addresses: bool = True) -> Case:
    steps = tuple(move.action for move in finding.moves)
    return Case(finding, steps, untried=list((guesses if has_addresses else walks)(finding.moves)))


def triage(
    cases: Sequence[Case],
    rehearsal: Rehearsal,
    seconds: float,
    known: MutableMapping[str, Reproduction],
) -> Iterator[Case]:
    """Gives each case whenever it has been worked on. `known` holds earlier trials' scripts."""
    end = time.monotonic() + seconds
    for _ in range(_PASSES):
        waiting = [case for case in cases if not case.is_closed]
        waiting.sort(key=lambda case: (case.finding.fault.id not in known, len(case.steps)))
        for done, case in enumerate(waiting):
            now = time.monotonic()
            with contextlib.suppress(OutOfTimeError):
                _work_on(case, rehearsal, now + (end - now) / (len(waiting) - done), end, known)
            yield case


def _work_on(
    case: Case,
    rehearsal: Rehearsal,
    share_end: float,
    end: float,
    known: MutableMapping[str, Reproduction],
) -> None:
    fault = case.finding.fault
    rehearsal.deadline = share_end
    earlier = None if case.reproduction else known.get(fault.id)
    if earlier and earlier.is_minimal and rehearsal.confirm(earlier.take.steps, fault):
        case.steps, case.verdict = tuple(earlier.take.steps), Verdict.REPRODUCIBLE
        case.is_minimal = case.is_closed = True
        return
    reproduction = case.reproduction or _reproduce(case, rehearsal, earlier)
    if reproduction is None:
        case.verdict, case.is_closed = Verdict.FLAKY, True
        return
    case.reproduction = known[fault.id] = reproduction
    if not reproduction.is_minimal:
        rehearsal.deadline = min(share_end, end - 2 * rehearsal.last_cost)
        with contextlib.suppress(OutOfTimeError):
            shrink(reproduction, fault, rehearsal)
    steps = tuple(reproduction.take.steps)
    if case.verdict is Verdict.UNCHECKED:
        case.steps = steps
    # One confirmation may run over this fault's share, since without it there is no verdict.
    rehearsal.deadline = end
    for _ in range(CONFIRMATIONS if reproduction.is_minimal else 1):
        holds = rehearsal.confirm(steps, fault)
        case.steps, case.is_minimal = steps, reproduction.is_minimal
        case.verdict = Verdict.REPRODUCIBLE if holds else Verdict.FLAKY
        if not holds:
            del known[fault.id]
            break
        rehearsal.deadline = share_end
    case.is_closed = reproduction.is_minimal or case.verdict is Verdict.FLAKY


def _reproduce(
    case: Case, rehearsal: Rehearsal, earlier: Reproduction | None
) -> Reproduction | None:
    fault = case.finding.fault
    if earlier and (take := rehearsal.attempt(earlier.take.moves, fault)):
        return Reproduction(take)
    while case.untried:
        if take := rehearsal.attempt(case.untried[0], fault):
            return Reproduction(take)
        del case.untried[0]
    return None
