"""After the budget: replays each fault from a fresh app, shrinks it, and gives a verdict."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator, MutableMapping, Sequence

from guisweep_workers.core.findings import Finding, Move, Verdict
from guisweep_workers.core.known import KnownIds
from guisweep_workers.core.model import Action, Fault, Kind
from guisweep_workers.triage.replayer import FaultReplayer, OutOfTimeError, ReplayedSteps
from guisweep_workers.triage.shrinking import MAX_VISIT, Reproduction, guesses, shrink, walks

log = logging.getLogger(__name__)

CONFIRMATIONS = 3
_PASSES = 3  # what the easy faults leave of their time goes to the hard ones
_ACCEPTED_SHARE = 0.25  # of the time, at most, for the faults that the user knows
_CHEAP_MOVES = 10
_GLANCES = 14  # guesses that are tried for each fault before the app is restarted for any
OUT_OF_TIME = "the time for replays ran out"
_NOT_REACHED = "no replay got as far as its last step"
_NOT_FOLLOWED = "it showed in a replay, but its script could not be followed again"
_ONLY_BY_ADDRESS = (
    "it shows when its page is opened by its address, and not when a user clicks there"
)
_NO_CLICKS = (
    "it showed when its page was opened by its address, and no click was found to lead there"
)
# Other work on the app. It takes its deadline, and says whether it has done any.
Chore = Callable[[float], bool]


def triage(
    findings: Sequence[Finding],
    replayer: FaultReplayer,
    seconds: float,
    known: MutableMapping[str, Reproduction],
    accepted: KnownIds | None = None,
    chores: tuple[Chore, Chore] | None = None,
) -> Iterator[Finding]:
    """Replay and shrink each finding in place, and yield it whenever it has been worked on.

    Every new fault is confirmed once before any is shrunk. The `accepted` faults get only the time
    that the others leave. `known` holds the reproductions from earlier trials, by fault id, and
    gains the new ones. Of the `chores`, one comes after the quickest guesses and one at the end.
    """
    end = time.monotonic() + seconds
    jobs = [_TriageJob(own, replayer, known) for own in findings if not own.fault.excuse]
    last = [j for j in jobs if not j.finding.counts or (accepted and accepted.covers(j.finding))]
    new = [job for job in jobs if job not in last]
    if replayer.has_addresses and (chores or len(new) > 1):
        yield from _share_out(new, end, _TriageJob.glance, lambda job: job.is_open, passes=1)
    if chores and chores[0]((time.monotonic() + end) / 2):
        replayer.is_fresh = False
    yield from _share_out(new, end, _TriageJob.reproduce, lambda job: job.is_open)
    yield from _share_out(
        new, end, _TriageJob.work, lambda job: job.finding.counts and not job.is_done
    )
    last += [job for job in new if not job.finding.counts]
    end = min(end, time.monotonic() + _ACCEPTED_SHARE * seconds)
    yield from _share_out(last, end, _TriageJob.work, lambda job: not job.is_done)
    if chores:
        chores[1](end)


def _share_out(
    jobs: Sequence["_TriageJob"],
    end: float,
    task: Callable[["_TriageJob", float, float], None],
    needs_it: Callable[["_TriageJob"], bool],
    passes: int = _PASSES,
) -> Iterator[Finding]:
    for _ in range(passes):
        waiting = sorted(filter(needs_it, jobs), key=lambda job: job.rank)
        for done, job in enumerate(waiting):
            now, finding = time.monotonic(), job.finding
            share_end, before = now + (end - now) / (len(waiting) - done), job.status
            job.take_replayer(share_end)
            with contextlib.suppress(OutOfTimeError):
                task(job, share_end, end)
            if job.status != before:
                log.info("Fault %s is %s, at %d steps.", finding.fault.id, *job.status)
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
        self._has_reached = self._has_clicked = False
        self._tries_by_address = 2
        self._sibling: tuple[Fault, Sequence[Move]] | None = None
        if finding.verdict is Verdict.UNCHECKED:
            finding.reason = OUT_OF_TIME

    @property
    def rank(self) -> tuple[bool, int]:
        """Lower for a job that is likely to be quick."""
        return self._fault.id not in self._known, len(self.finding.steps)

    @property
    def status(self) -> tuple[Verdict, int]:
        return self.finding.verdict, len(self.finding.steps)

    @property
    def is_open(self) -> bool:
        """Whether it has no verdict yet."""
        return self.finding.verdict is Verdict.UNCHECKED and not self.is_done

    def take_replayer(self, deadline: float) -> None:
        self._replayer.deadline, self._replayer.paths = deadline, self.finding.paths

    def glance(self, share_end: float, end: float) -> None:
        """Try the shortest guesses with no restart, which may take far longer than they do.

        If one shows the fault, its script is all that has been done since the app was fresh.
        """
        if self._fault.id in self._known or self._has_own_script:
            return
        self._replayer.deadline = end
        for moves in [own for own in self._untried[:_GLANCES] if len(own) <= MAX_VISIT + 1]:
            if self._attempt(moves, restarts=False):
                whole = self._replayer.since_fresh
                self._untried.remove(moves)
                self._untried[:0] = [moves, tuple(whole.moves)]
                self._accept_once(whole.steps)
                return
            self._replayer.deadline = share_end

    def reproduce(self, share_end: float, end: float) -> None:
        """Show the fault once on a fresh app."""
        earlier = self._known.get(self._fault.id)
        script = earlier.replayed.steps if earlier and earlier.is_minimal else None
        if script is not None and (followed := self._replayer.follow(script, self._fault)):
            self._accept(followed, is_minimal=True)
            self.is_done = True
        elif reproduction := self._reproduce(earlier):
            self._reproduction = self._known[self._fault.id] = reproduction
            self._accept_once(reproduction.replayed.steps)
        else:
            self._miss(self._has_reached, _NOT_REACHED)
            self.is_done = True

    def work(self, share_end: float, end: float) -> None:
        """Shrink the fault's script, and check it."""
        replayer = self._replayer
        if self._reproduction is None:
            self.reproduce(share_end, end)
        if (reproduction := self._reproduction) is None:
            return
        if not reproduction.is_minimal:
            replayer.deadline = min(share_end, end - 2 * replayer.last_cost)
            with contextlib.suppress(OutOfTimeError):
                shrink(reproduction, self._fault, replayer)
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
            elif has_missed and needed:
                finding.times += 1
            else:
                self._accept(followed, reproduction.is_minimal)
            replayer.deadline = share_end
        self._known[self._fault.id] = reproduction
        return True

    def _accept_once(self, steps: Sequence[Action]) -> None:
        finding = self.finding
        finding.verdict, finding.reason, finding.shortcut = Verdict.REPRODUCIBLE, "", None
        finding.steps, finding.times = tuple(steps), finding.times + 1

    def _accept(self, followed: ReplayedSteps, is_minimal: bool) -> None:
        finding = self.finding
        self._accept_once(followed.steps)
        finding.is_minimal, finding.place = is_minimal, followed.place
        finding.screenshot, finding.described = followed.screenshot, tuple(followed.described)

    def _miss(self, was_checked: bool, reason: str) -> None:
        """Note a replay without the fault. It proves nothing unless it got to the fault's place."""
        if not self.finding.counts:
            return
        verdict = Verdict.FLAKY if was_checked else Verdict.UNCHECKED
        self.finding.described = ()
        self.finding.verdict, self.finding.reason = verdict, "" if was_checked else reason

    def _reproduce(self, earlier: Reproduction | None) -> Reproduction | None:
        replayer, finding = self._replayer, self.finding
        if earlier and (replayed := replayer.attempt(earlier.replayed.moves, self._fault)):
            return Reproduction(replayed)
        self._has_own_script &= not finding.shortcut
        if self._has_own_script and (replayed := replayer.follow(finding.steps, self._fault)):
            return Reproduction(replayed)
        if self._has_own_script:
            self._has_own_script, self._has_reached = False, replayer.reached_end
            self._untried = self._untried if finding.moves else []  # Its trace was not kept.
        counted = finding.counts
        while self._untried:
            moves = self._next_guess()
            if counted and not finding.counts and len(moves) > _CHEAP_MOVES:
                raise OutOfTimeError  # Its long guesses wait for the time that the others leave.
            if replayed := self._attempt(moves):
                return Reproduction(replayed)
            self._untried.remove(moves)
            self._has_reached |= replayer.reached_end
            if replayer.sibling and not self._sibling:
                self._sibling = replayer.sibling, moves
            elif len(moves) >= len(finding.moves) and self._has_reached and not self._sibling:
                self._miss(True, "")  # for now, as a shorter guess may yet show it
            if finding.shortcut:
                self._doubt_shortcut(moves)
        if self._sibling and not finding.replayed_as:
            # The same request fails, under another id: a traceback was missed, or was another's.
            self._fault, self._untried = self._sibling[0], [self._sibling[1]]
            finding.replayed_as = self._fault.id
            return self._reproduce(None)
        return None

    def _attempt(self, moves: Sequence[Move], *, restarts: bool = True) -> ReplayedSteps | None:
        """Try some moves. A fault that only a `goto` has shown so far must show by clicks."""
        replayer, finding = self._replayer, self.finding
        clicks_to = finding.shortcut or ""
        replayed = replayer.attempt(moves, self._fault, clicks_to=clicks_to, restarts=restarts)
        if not (clicks_to and replayer.took_shortcut):
            self._has_clicked |= replayer.reached_end
            return replayed
        # Where the page opened well and a user's action then failed, that action shows it.
        path = finding.paths[clicks_to]
        if (
            replayed
            and replayed.steps[-1:]
            and replayed.steps[-1].kind is not Kind.GOTO
            and not path.opens_popup
        ):
            return replayed
        if replayed and restarts:
            self._set_aside(_NO_CLICKS, replayed.steps)
        return None

    def _doubt_shortcut(self, moves: Sequence[Move]) -> None:
        """Set the fault aside for now, if the guesses so far suggest that only `goto` shows it.

        A longer guess may yet show it by clicks.
        """
        finding, replayer = self.finding, self._replayer
        if finding.counts and self._tries_by_address and not replayer.took_shortcut:
            self._tries_by_address, replayer.paths = self._tries_by_address - 1, {}
            tries = (replayer.attempt(moves, self._fault) for _ in range(2))
            if next(tries) and (replayed := next(tries)):
                self._set_aside(_ONLY_BY_ADDRESS, replayed.steps)
            replayer.paths = finding.paths
        if not (self._has_clicked or any(len(own) <= _CHEAP_MOVES for own in self._untried)):
            self._set_aside(_NO_CLICKS, finding.steps)
        if self._has_clicked and not finding.counts:
            self._untried = [own for own in self._untried if len(own) <= _CHEAP_MOVES]

    def _set_aside(self, reason: str, steps: Sequence[Action]) -> None:
        finding = self.finding
        if finding.counts or len(steps) < len(finding.steps):
            finding.reason = reason if finding.counts else finding.reason
            finding.verdict, finding.steps = Verdict.SET_ASIDE, tuple(steps)

    def _next_guess(self) -> Sequence[Move]:
        """Return the shortest guess, or the whole history if later there is no time for it."""
        finding, first, whole = self.finding, self._untried[0], self._untried[-1]
        if len(first) <= MAX_VISIT + 1 or len(whole) < len(finding.moves):
            return first
        moves_left = (
            (self._replayer.deadline - time.monotonic()) * finding.step / (finding.seconds or 1)
        )
        return whole if len(whole) < moves_left < 1.5 * len(whole) + len(first) else first
