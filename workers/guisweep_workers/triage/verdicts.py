"""After the budget: replays each fault from a fresh app, shrinks it, and gives a verdict."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from itertools import islice

from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.known import KnownIds
from guisweep_workers.core.model import Action, Fault, Kind
from guisweep_workers.core.moves import Move, as_script
from guisweep_workers.triage.replayer import FaultReplayer, OutOfTimeError, ReplayedSteps
from guisweep_workers.triage.shrinking import (
    MAX_VISIT,
    Reproduction,
    guesses,
    guesses_without_urls,
    may_change_data,
    shrink,
)

log = logging.getLogger(__name__)

CONFIRMATIONS = 3
_PASSES = 3  # Each pass gives the hard faults the time that the easy ones left over.
_ACCEPTED_SHARE = 0.25  # of the time, at most, for the faults that the user knows
_CHEAP_MOVES = 10
_QUICK_GUESSES = 14  # tried for each fault before the first restart
_FEW_GUESSES = 3
_MAX_OTHER_CHANGES = 4  # in the script of a fault that was confirmed without a restart
OUT_OF_TIME = "the time for replays ran out"
_NOT_REACHED = "no replay got as far as its last step"
_NOT_FOLLOWED = "it showed in a replay, but its script could not be followed again"
_ONLY_BY_ADDRESS = (
    "it shows when its page is opened by its address, and not when a user clicks there"
)
_NO_CLICKS = (
    "it showed when its page was opened by its address, and no click was found to lead there"
)
# Other work on the app. It takes a deadline, and returns whether it used the app.
SideTask = Callable[[float], bool]


def triage(
    findings: Sequence[Finding],
    replayer: FaultReplayer,
    seconds: float,
    reproductions: MutableMapping[str, Reproduction],
    accepted: KnownIds | None = None,
    side_tasks: tuple[SideTask, SideTask] | None = None,
    minimize: bool = True,
) -> Iterator[Finding]:
    """Replay and shrink each finding in place, and yield it whenever it has been worked on.

    Every new fault is confirmed once before any is shrunk. The `accepted` faults get only the time
    that is left over. `reproductions` holds those of earlier trials, by fault id, and gains the new
    ones. The first of the `side_tasks` runs after the quick guesses, and the second at the end.
    Without `minimize`, a fault gets no more replays once one has shown it, in any trial.
    """
    end = time.monotonic() + seconds
    jobs = [
        _TriageJob(f, replayer, reproductions, minimize) for f in findings if not f.fault.excuse
    ]
    last = [j for j in jobs if not j.finding.counts or (accepted and accepted.covers(j.finding))]
    new = [job for job in jobs if job not in last]
    if replayer.has_addresses and (side_tasks or len(new) > 1):
        yield from _share_time(new, end, _TriageJob.try_quickly, lambda job: job.is_open, passes=1)
        # Requests come last, and reads before writes, so that they are in no other fault's script.
        send = _TriageJob.send_quickly
        yield from _share_time(new, end, send, lambda job: job.is_open and job.is_read, passes=1)
        yield from _share_time(new, end, send, lambda job: job.is_open and not job.is_read, 1)
    if side_tasks and side_tasks[0]((time.monotonic() + end) / 2):
        replayer.is_fresh = False
    yield from _share_time(new, end, _TriageJob.reproduce, lambda job: job.is_open)
    if minimize:
        shrink = _TriageJob.shrink_and_confirm
        yield from _share_time(new, end, shrink, lambda job: job.finding.counts and not job.is_done)
        last += [job for job in new if not job.finding.counts]
        end = min(end, time.monotonic() + _ACCEPTED_SHARE * seconds)
        yield from _share_time(last, end, shrink, lambda job: not job.is_done)
    else:
        yield from _share_time(last, end, _TriageJob.reproduce, lambda job: job.is_open)
    if side_tasks:
        side_tasks[1](end)


def _share_time(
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
    """The triage of one finding, which may be spread over several passes."""

    def __init__(
        self,
        finding: Finding,
        replayer: FaultReplayer,
        reproductions: MutableMapping[str, Reproduction],
        minimize: bool,
    ) -> None:
        self.finding, self._replayer, self._reproductions = finding, replayer, reproductions
        self._minimize = minimize
        self.is_done = False
        self._fault = finding.fault
        self._reproduction: Reproduction | None = None
        guess = guesses if replayer.has_addresses else guesses_without_urls
        self._untried = list(guess(finding.moves))
        self._has_script = finding.steps != as_script(finding.moves)
        self._untried_sightings = [moves[-1:] for moves in finding.user_sightings]
        self._has_reached = self._has_clicked = False
        self._tries_by_address = 2
        self._sibling: tuple[Fault, Sequence[Move]] | None = None
        if finding.verdict is Verdict.UNCHECKED:
            finding.reason = OUT_OF_TIME

    @property
    def rank(self) -> tuple[bool, int]:
        """Lower for a job that is likely to be quick."""
        return self._earlier is None, len(self.finding.steps)

    @property
    def _earlier(self) -> Reproduction | None:
        """An earlier reproduction, unless it needs requests and a user's action found this one."""
        earlier, finding = self._reproductions.get(self._fault.id), self.finding
        by_request = any(move.is_request and not move.is_offered for move in finding.moves[-1:])
        is_better = finding.user_sightings or not by_request
        return None if earlier and earlier.needs_requests and is_better else earlier

    @property
    def is_read(self) -> bool:
        return not any(map(may_change_data, self.finding.moves[-1:]))

    @property
    def _user_guesses(self) -> list[Sequence[Move]]:
        """The shortest guesses of each time that the fault showed without a hand-made request."""
        sightings = self.finding.user_sightings
        return [guess for moves in sightings for guess in islice(guesses(moves), _FEW_GUESSES)]

    @property
    def status(self) -> tuple[Verdict, int]:
        return self.finding.verdict, len(self.finding.steps)

    @property
    def is_open(self) -> bool:
        """Whether it has no verdict yet."""
        return self.finding.verdict is Verdict.UNCHECKED and not self.is_done

    def take_replayer(self, deadline: float) -> None:
        self._replayer.deadline, self._replayer.paths = deadline, self.finding.paths

    def try_quickly(self, share_end: float, end: float) -> None:
        """Try the shortest guesses without restarting the app, as a restart may be far slower.

        If one shows the fault, its script is every step since the last restart.
        """
        if self._earlier or self._has_script:
            return
        self._replayer.deadline = end
        short = [guess for guess in self._untried[:_QUICK_GUESSES] if len(guess) <= MAX_VISIT + 1]
        if any(move.is_offered for move in self.finding.moves[-1:]):
            short = short[:_FEW_GUESSES]  # A user takes a second for each of its requests.
        for moves in self._user_guesses if self._was_hand_made else short:
            if self._attempt(moves, restarts=False):
                self._accept_quickly(moves, self._replayer.since_fresh)
                return
            self._replayer.deadline = share_end

    def send_quickly(self, share_end: float, end: float) -> None:
        """Send the hand-made request that found the fault, to an app that no read has changed."""
        if self._earlier or self._has_script or not self._was_hand_made:
            return
        replayer, moves = self._replayer, self.finding.moves[-1:]
        replayer.deadline = end
        changes = sum(map(may_change_data, replayer.since_fresh.moves))
        restarts = changes > (0 if self.is_read else _MAX_OTHER_CHANGES)
        if replayed := replayer.attempt(moves, self._fault, restarts=restarts):
            self._accept_quickly(moves, replayer.since_fresh if changes else replayed)

    @property
    def _was_hand_made(self) -> bool:
        return any(move.is_hand_made for move in self.finding.moves[-1:])

    def _accept_quickly(self, guess: Sequence[Move], done: ReplayedSteps) -> None:
        others = (moves for moves in self._untried if tuple(moves) != tuple(guess))
        self._untried = [guess, tuple(done.moves), *others]
        self._accept_once(done.steps)
        if not self._minimize:
            steps = ReplayedSteps([*done.moves], [*done.steps])
            self._reproductions[self._fault.id] = Reproduction(steps)

    def reproduce(self, share_end: float, end: float) -> None:
        """Show the fault once on a fresh app."""
        earlier = self._earlier
        script = earlier.replayed.steps if earlier and earlier.is_minimal else None
        if earlier and not self._minimize:
            self._accept_once(earlier.replayed.steps)
        elif script is not None and (followed := self._replayer.follow(script, self._fault)):
            self._accept(followed, is_minimal=True)
            self.is_done = True
        elif reproduction := self._reproduce(earlier):
            reproduction = self._by_user(reproduction, end)
            self._reproduction = self._reproductions[self._fault.id] = reproduction
            self._accept_once(reproduction.replayed.steps)
        else:
            self._note_miss(self._has_reached, _NOT_REACHED)
            self.is_done = True

    def shrink_and_confirm(self, share_end: float, end: float) -> None:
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
                # A request that no user can send may have been among those that are now gone.
                reproduction = self._reproduction = self._by_user(reproduction, end)
        self.is_done = not self._confirm(reproduction, share_end, end) or reproduction.is_minimal

    def _by_user(self, reproduction: Reproduction, deadline: float) -> Reproduction:
        """Replace a reproduction's bare requests by a user's actions, if those show the fault."""
        if not reproduction.needs_requests:
            return reproduction
        replayer, moves = self._replayer, reproduction.replayed.moves
        replayer.deadline = deadline
        if not moves[-1].is_hand_made and (
            done := replayer.attempt(moves, self._fault, as_user=True)
        ):
            return Reproduction(done, reproduction.is_minimal)
        others, self._untried_sightings = self._untried_sightings, []
        attempts = (replayer.attempt(guess, self._fault, as_user=True) for guess in others)
        return next((Reproduction(done) for done in attempts if done), reproduction)

    def _confirm(self, reproduction: Reproduction, share_end: float, end: float) -> bool:
        """Say whether the script shows the fault. One miss is forgiven after three hits in a row.

        A click may miss on a busy machine, and a fault that is called flaky fails no job.
        """
        finding, replayer, steps = self.finding, self._replayer, tuple(reproduction.replayed.steps)
        needed, has_missed = CONFIRMATIONS if reproduction.is_minimal else 1, False
        # One replay may run over this fault's share, since without it there is no verdict.
        replayer.deadline = end
        while needed:
            needed -= 1
            if (followed := replayer.follow(steps, self._fault)) is None:
                finding.steps, finding.is_minimal = steps, reproduction.is_minimal
                self._note_miss(replayer.reached_end, _NOT_FOLLOWED)
                self._reproductions.pop(self._fault.id, None)
                if has_missed:
                    return False
                needed, has_missed, self.is_done = CONFIRMATIONS, True, True
            elif has_missed and needed:
                finding.times += 1
            else:
                self._accept(followed, reproduction.is_minimal)
            replayer.deadline = share_end
        self._reproductions[self._fault.id] = reproduction
        return True

    def _accept_once(self, steps: Sequence[Action]) -> None:
        finding = self.finding
        finding.verdict, finding.reason, finding.shortcut = Verdict.REPRODUCIBLE, "", None
        finding.steps, finding.times = tuple(steps), finding.times + 1
        finding.request_only = any(step.kind is Kind.REQUEST for step in steps)

    def _accept(self, followed: ReplayedSteps, is_minimal: bool) -> None:
        finding = self.finding
        self._accept_once(followed.steps)
        finding.is_minimal, finding.last_url = is_minimal, followed.last_url
        finding.screenshot, finding.described = followed.screenshot, tuple(followed.described)

    def _note_miss(self, was_checked: bool, reason: str) -> None:
        """Note a replay without the fault. It proves nothing unless it got to the fault's place."""
        if not self.finding.counts:
            return
        verdict = Verdict.FLAKY if was_checked else Verdict.UNCHECKED
        self.finding.described, self.finding.request_only = (), self.finding.is_hand_made
        self.finding.verdict, self.finding.reason = verdict, "" if was_checked else reason

    def _reproduce(self, earlier: Reproduction | None) -> Reproduction | None:
        replayer, finding = self._replayer, self.finding
        if earlier and (replayed := replayer.attempt(earlier.replayed.moves, self._fault)):
            return Reproduction(replayed)
        self._has_script &= not finding.shortcut
        if self._has_script and (replayed := replayer.follow(finding.steps, self._fault)):
            return Reproduction(replayed)
        if self._has_script:
            self._has_script, self._has_reached = False, replayer.reached_end
            self._untried = self._untried if finding.moves else []  # No trace was stored.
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
                self._note_miss(True, "")  # for now, as a shorter guess may yet show it
            if finding.shortcut:
                self._doubt_shortcut(moves)
        if self._sibling and not finding.replayed_as:
            # The same request fails, under another id: a traceback was missed, or was mismatched.
            self._fault, self._untried = self._sibling[0], [self._sibling[1]]
            finding.replayed_as = self._fault.id
            return self._reproduce(None)
        return None

    def _attempt(self, moves: Sequence[Move], *, restarts: bool = True) -> ReplayedSteps | None:
        """Try some moves. A fault that only a `goto` has shown so far must show by clicks."""
        replayer, finding = self._replayer, self.finding
        clicks_to = finding.shortcut or ""
        # Without a restart the script is every step so far, so a request would label other faults.
        replayed = replayer.attempt(
            moves, self._fault, clicks_to=clicks_to, restarts=restarts, as_user=not restarts
        )
        if not (clicks_to and replayer.took_shortcut):
            self._has_clicked |= replayer.reached_end
            return replayed
        # If the page opened well and an action on it then failed, the fault is real.
        steps = replayed.steps if replayed else []
        if steps and steps[-1].kind is not Kind.GOTO and not finding.paths[clicks_to].opens_popup:
            return replayed
        if replayed and restarts:
            self._set_aside(_NO_CLICKS, replayed.steps)
        return None

    def _doubt_shortcut(self, moves: Sequence[Move]) -> None:
        """Set the fault aside if only `goto` has shown it. A longer guess may still undo that."""
        finding, replayer = self.finding, self._replayer
        if finding.counts and self._tries_by_address and not replayer.took_shortcut:
            self._tries_by_address, replayer.paths = self._tries_by_address - 1, {}
            tries = (replayer.attempt(moves, self._fault) for _ in range(2))
            if next(tries) and (replayed := next(tries)):
                self._set_aside(_ONLY_BY_ADDRESS, replayed.steps)
            replayer.paths = finding.paths
        if not (self._has_clicked or any(len(guess) <= _CHEAP_MOVES for guess in self._untried)):
            self._set_aside(_NO_CLICKS, finding.steps)
        if self._has_clicked and not finding.counts:
            self._untried = [guess for guess in self._untried if len(guess) <= _CHEAP_MOVES]

    def _set_aside(self, reason: str, steps: Sequence[Action]) -> None:
        finding = self.finding
        if finding.counts or len(steps) < len(finding.steps):
            finding.reason = reason if finding.counts else finding.reason
            finding.verdict, finding.steps = Verdict.SET_ASIDE, tuple(steps)

    def _next_guess(self) -> Sequence[Move]:
        """Return the shortest guess, or the whole history if this is the last chance to try it."""
        finding, first, whole = self.finding, self._untried[0], self._untried[-1]
        if len(first) <= MAX_VISIT + 1 or len(whole) < len(finding.moves):
            return first
        seconds_left = self._replayer.deadline - time.monotonic()
        moves_left = seconds_left * finding.step / (finding.seconds or 1)
        return whole if len(whole) < moves_left < 1.5 * len(whole) + len(first) else first
