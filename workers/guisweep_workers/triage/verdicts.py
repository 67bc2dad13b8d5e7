"""After the budget: replays each fault from a fresh app, shrinks it, and gives a verdict."""

import contextlib
import logging
import time
from collections.abc import Iterator, MutableMapping, Sequence

from guisweep_workers.core.findings import Finding, KnownIds, Move, Verdict
from guisweep_workers.core.model import Fault
from guisweep_workers.triage.replayer import FaultReplayer, OutOfTimeError, ReplayedSteps
from guisweep_workers.triage.shrinking import Reproduction, guesses, shrink, walks

log = logging.getLogger(__name__)

CONFIRMATIONS = 3
_PASSES = 3  # what the easy faults leave of their time goes to the hard ones
_ACCEPTED_SHARE = 0.25  # of the time, at most, for the faults that the user knows
_CHEAP_MOVES = 10
OUT_OF_TIME = "the time for replays ran out"
_NOT_REACHED = "no replay got as far as its last step"
_NOT_FOLLOWED = "it showed in a replay, but its script could not be followed again"


def triage(
    findings: Sequence[Finding],
    replayer: FaultReplayer,
    seconds: float,
    known: MutableMapping[str, Reproduction],
    accepted: KnownIds | None = None,
) -> Iterator[Finding]:
    """Replay and shrink each finding in place, and yield it whenever it has been worked on.

    `known` holds the reproductions from earlier trials, by fault id, and gains the new ones.
    The `accepted` faults get only the time that the others leave.
    """
    end = time.monotonic() + seconds
    jobs = [_TriageJob(finding, replayer, known) for finding in findings]
    last = [job for job in jobs if accepted and accepted.covers(job.finding)]
    yield from _share_out([job for job in jobs if job not in last], end)
    yield from _share_out(last, min(end, time.monotonic() + _ACCEPTED_SHARE * seconds))


def _share_out(jobs: Sequence["_TriageJob"], end: float) -> Iterator[Finding]:
    for _ in range(_PASSES):
        waiting = sorted((job for job in jobs if not job.is_done), key=lambda job: job.rank)
        for done, job in enumerate(waiting):
            now, finding = time.monotonic(), job.finding
            with contextlib.suppress(OutOfTimeError):
                job.work(now + (end - now) / (len(waiting) - done), end)
            steps = len(finding.steps)
            log.info("Fault %s is %s, at %d steps.", finding.fault.id, finding.verdict, steps)
            yield finding


class _TriageJob:
    """The work on one finding, which may be spread over several passes."""

    def __init__(
        self, finding: Finding, replayer: FaultReplayer, known: MutableMapping[str, Reproduction]
    ) -> None:
        self.finding, self._replayer, self._known = finding, replayer, known
        self.is_done = False
        self._fault = finding.fault
        self._reproduction: Reproduction | None = None
        self._untried = list((guesses if replayer.has_addresses else walks)(finding.moves))
        self._has_own_script = finding.steps != tuple(move.action for move in finding.moves)
        self._has_reached = False
        self._sibling: tuple[Fault, Sequence[Move]] | None = None
        if finding.verdict is Verdict.UNCHECKED:
            finding.reason = OUT_OF_TIME

    @property
    def rank(self) -> tuple[bool, int]:
        """Lower for a job that is likely to be quick."""
        return self._fault.id not in self._known, len(self.finding.steps)

    def work(self, share_end: float, end: float) -> None:
        finding, replayer = self.finding, self._replayer
        replayer.deadline = share_end
        earlier = None if self._reproduction else self._known.get(self._fault.id)
        script = earlier.replayed.steps if earlier and earlier.is_minimal else None
        if script is not None and (followed := replayer.follow(script, self._fault)):
            self._accept(followed, is_minimal=True)
            self.is_done = True
            return
        reproduction = self._reproduction or self._reproduce(earlier)
        if reproduction is None:
            self._miss(self._has_reached, _NOT_REACHED)
            self.is_done = True
            return
        self._reproduction = self._known[self._fault.id] = reproduction
        if not reproduction.is_minimal:
            replayer.deadline = min(share_end, end - 2 * replayer.last_cost)
            with contextlib.suppress(OutOfTimeError):
                shrink(reproduction, self._fault, replayer)
        steps = tuple(reproduction.replayed.steps)
        if finding.verdict is not Verdict.REPRODUCIBLE:
            finding.steps = steps
            self._miss(False, OUT_OF_TIME)
        self.is_done = not self._confirm(reproduction, share_end, end) or reproduction.is_minimal

    def _confirm(self, reproduction: Reproduction, share_end: float, end: float) -> bool:
        """Say whether the script holds. One miss is forgiven if three in a row then show it.

        A click may go astray on a busy machine, and a flaky fault fails no job.
        """
        finding, replayer, steps = self.finding, self._replayer, tuple(reproduction.replayed.steps)
        needed, has_missed = CONFIRMATIONS if reproduction.is_minimal else 1, False
        # One replay may run over this fault's share, since without it there is no verdict.
        replayer.deadline = end
        while needed:
            needed -= 1
            if (followed := replayer.follow(steps, self._fault)) is None:
                finding.steps, finding.is_minimal = steps, reproduction.is_minimal
                self._miss(replayer.reached_end, _NOT_FOLLOWED)
                self._known.pop(self._fault.id, None)
                if has_missed:
                    return False
                needed, has_missed, self.is_done = CONFIRMATIONS, True, True
            elif not (has_missed and needed):
                self._accept(followed, reproduction.is_minimal)
            replayer.deadline = share_end
        self._known[self._fault.id] = reproduction
        return True

    def _accept(self, followed: ReplayedSteps, is_minimal: bool) -> None:
        finding = self.finding
        finding.verdict, finding.reason, finding.is_minimal = Verdict.REPRODUCIBLE, "", is_minimal
        finding.steps, finding.place = tuple(followed.steps), followed.place
        finding.screenshot, finding.described = followed.screenshot, tuple(followed.described)

    def _miss(self, was_checked: bool, reason: str) -> None:
        """Note a replay without the fault. It proves nothing unless it got to the fault's place."""
        verdict = Verdict.FLAKY if was_checked else Verdict.UNCHECKED
        self.finding.described = ()
        self.finding.verdict, self.finding.reason = verdict, "" if was_checked else reason

    def _reproduce(self, earlier: Reproduction | None) -> Reproduction | None:
        replayer, finding = self._replayer, self.finding
        if earlier and (replayed := replayer.attempt(earlier.replayed.moves, self._fault)):
            return Reproduction(replayed)
        if self._has_own_script and (replayed := replayer.follow(finding.steps, self._fault)):
            return Reproduction(replayed)
        if self._has_own_script:
            self._has_own_script, self._has_reached = False, replayer.reached_end
            self._untried = self._untried if finding.moves else []  # Its trace was not kept.
        while self._untried:
            moves = self._next_guess()
            if replayed := replayer.attempt(moves, self._fault):
                return Reproduction(replayed)
            self._untried.remove(moves)
            self._has_reached |= replayer.reached_end
            if replayer.sibling and not self._sibling:
                self._sibling = replayer.sibling, moves
            elif len(moves) >= len(finding.moves) and self._has_reached and not self._sibling:
                self._miss(True, "")  # for now, as a shorter guess may yet show it
        if self._sibling and not finding.replayed_as:
            # The same request fails, under another id: a traceback was missed, or was another's.
            self._fault, self._untried = self._sibling[0], [self._sibling[1]]
            finding.replayed_as = self._fault.id
            return self._reproduce(None)
        return None

    def _next_guess(self) -> Sequence[Move]:
        """Return the shortest guess, or the whole history if later there is no time for it."""
        finding, first, whole = self.finding, self._untried[0], self._untried[-1]
        if len(first) <= _CHEAP_MOVES or len(whole) < len(finding.moves):
            return first
        moves_left = (
            (self._replayer.deadline - time.monotonic()) * finding.step / (finding.seconds or 1)
        )
        return whole if len(whole) < moves_left < 1.5 * len(whole) + len(first) else first
