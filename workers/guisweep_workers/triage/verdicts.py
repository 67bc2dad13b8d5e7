"""After the budget: replays each fault from a fresh app, shrinks it, and gives a verdict."""

import contextlib
import logging
import time
from collections.abc import Iterator, MutableMapping, Sequence

from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.triage.replayer import FaultReplayer, OutOfTimeError
from guisweep_workers.triage.shrinking import Reproduction, guesses, shrink, walks

log = logging.getLogger(__name__)

CONFIRMATIONS = 3
_PASSES = 3  # what the easy faults leave of their time goes to the hard ones


def triage(
    findings: Sequence[Finding],
    replayer: FaultReplayer,
    seconds: float,
    known: MutableMapping[str, Reproduction],
) -> Iterator[Finding]:
    """Replay and shrink each finding in place, and yield it whenever it has been worked on.

    `known` holds the reproductions from earlier trials, by fault id, and gains the new ones.
    """
    end = time.monotonic() + seconds
    jobs = [_TriageJob(finding, replayer, known) for finding in findings]
    for _ in range(_PASSES):
        waiting = [job for job in jobs if not job.is_done]
        waiting.sort(key=lambda job: (job.finding.fault.id not in known, len(job.finding.steps)))
        for done, job in enumerate(waiting):
            now, finding = time.monotonic(), job.finding
            with contextlib.suppress(OutOfTimeError):
                job.work(now + (end - now) / (len(waiting) - done), end)
            log.info(
                "Fault %s is %s, at %d steps.",
                finding.fault.id,
                finding.verdict,
                len(finding.steps),
            )
            yield finding


class _TriageJob:
    """The work on one finding, which may be spread over several passes."""

    def __init__(
        self, finding: Finding, replayer: FaultReplayer, known: MutableMapping[str, Reproduction]
    ) -> None:
        self.finding, self._replayer, self._known = finding, replayer, known
        self.is_done = False
        self._reproduction: Reproduction | None = None
        self._untried = list((guesses if replayer.has_addresses else walks)(finding.moves))

    def work(self, share_end: float, end: float) -> None:
        finding, fault, replayer = self.finding, self.finding.fault, self._replayer
        replayer.deadline = share_end
        earlier = None if self._reproduction else self._known.get(fault.id)
        if earlier and earlier.is_minimal and replayer.confirm(earlier.replayed.steps, fault):
            finding.steps, finding.verdict = tuple(earlier.replayed.steps), Verdict.REPRODUCIBLE
            finding.is_minimal = self.is_done = True
            return
        reproduction = self._reproduction or self._reproduce(earlier)
        if reproduction is None:
            finding.verdict, self.is_done = Verdict.FLAKY, True
            return
        self._reproduction = self._known[fault.id] = reproduction
        if not reproduction.is_minimal:
            replayer.deadline = min(share_end, end - 2 * replayer.last_cost)
            with contextlib.suppress(OutOfTimeError):
                shrink(reproduction, fault, replayer)
        steps = tuple(reproduction.replayed.steps)
        if finding.verdict is Verdict.UNCHECKED:
            finding.steps = steps
        # One confirmation may run over this fault's share, since without it there is no verdict.
        replayer.deadline = end
        for _ in range(CONFIRMATIONS if reproduction.is_minimal else 1):
            holds = replayer.confirm(steps, fault)
            finding.steps, finding.is_minimal = steps, reproduction.is_minimal
            finding.verdict = Verdict.REPRODUCIBLE if holds else Verdict.FLAKY
            if not holds:
                del self._known[fault.id]
                break
            replayer.deadline = share_end
        self.is_done = reproduction.is_minimal or finding.verdict is Verdict.FLAKY

    def _reproduce(self, earlier: Reproduction | None) -> Reproduction | None:
        attempt, fault = self._replayer.attempt, self.finding.fault
        if earlier and (replayed := attempt(earlier.replayed.moves, fault)):
            return Reproduction(replayed)
        while self._untried:
            if replayed := attempt(self._untried[0], fault):
                return Reproduction(replayed)
            del self._untried[0]
        return None
