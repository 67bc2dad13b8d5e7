"""Keeps every actor busy, and sees that each run it opens is closed with a reason."""

import contextlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any, Protocol

from guisweep.cluster.backlog import Backlog
from guisweep.cluster.deadlines import overrun
from guisweep.cluster.messages import Outcome, Progress, Setup
from guisweep.cluster.ray_cluster import ActorHandle, ClusterError
from guisweep.config.sweep import PlannedTrial
from guisweep.tracking.client import TrackingError
from guisweep.tracking.ledger import Ledger
from guisweep.tracking.store import Status
from guisweep_workers.trial import Trial

POLL_SECONDS = 0.5
STOP_SECONDS = 5.0  # for trials to unwind after an interrupt, and for browsers to close
START_SECONDS = 300.0  # for any actor at all to be ready
MAX_FAILED_STARTS = 3  # in a row, for one slot


@dataclass(slots=True)
class Job:
    """An attempt that is under way."""

    planned: PlannedTrial
    trial: Trial
    title: str
    run_id: str
    result: "Future[Outcome]"
    progress: Progress = field(default_factory=Progress)
    phase_began: float = field(default_factory=time.monotonic)
    stepped: float = field(default_factory=time.monotonic)

    def advance(self, progress: Progress) -> None:
        if progress.run_id != self.run_id:
            return  # the actor has yet to begin this one
        if progress.phase != self.progress.phase:
            self.phase_began = self.stepped = time.monotonic()
        if progress.steps != self.progress.steps:
            self.stepped = time.monotonic()
        self.progress = progress


class Slot:
    """The place of one actor, which is replaced if it dies."""

    def __init__(self, setup: Setup) -> None:
        self.job: Job | None = None
        self.failed_starts = 0
        self._setup = setup
        self._asked: Future[Progress] | None = None
        self._start()

    @property
    def is_ready(self) -> bool:
        return self.prepared.done() and self.prepared.exception() is None

    def replace_actor(self) -> None:
        self.actor.kill()
        self._start()

    def poll(self) -> None:
        """Takes in the actor's last answer and asks again, without waiting for either."""
        if self.job is None or (self._asked is not None and not self._asked.done()):
            return
        if self._asked is not None and self._asked.exception() is None:
            self.job.advance(self._asked.result())
        self._asked = self.actor.call("progress")

    def _start(self) -> None:
        self.actor = ActorHandle(self._setup)
        self.prepared = self.actor.call("prepare")
        self._asked = None


class Observer(Protocol):
    def tick(self, jobs: Sequence[Job | None]) -> None:
        """What each actor is doing."""

    def ended(self, job: Job, outcome: Outcome) -> None: ...


class Scheduler:
    def __init__(
        self, slots: Sequence[Slot], ledger: Ledger, observer: Observer, grace_seconds: float
    ) -> None:
        self._slots = slots
        self._ledger = ledger
        self._observer = observer
        self._grace_seconds = grace_seconds
        self._last_ready = time.monotonic()

    def run(self, backlog: Backlog, interrupted: Callable[[], bool]) -> None:
        reason = "interrupted"
        try:
            while (len(backlog) or self._jobs()) and not interrupted():
                for slot in self._slots:
                    self._tend(slot, backlog)
                self._check_alive()
                self._observer.tick([slot.job for slot in self._slots])
                self._wait()
        except Exception:
            reason = "the launcher failed"
            raise
        finally:
            self._stop(reason)

    def _jobs(self) -> list[Job]:
        return [slot.job for slot in self._slots if slot.job]

    def _wait(self) -> None:
        awaited: list[Future[Any]] = [job.result for job in self._jobs()]
        awaited += [slot.prepared for slot in self._slots if not slot.prepared.done()]
        wait(awaited, POLL_SECONDS, FIRST_COMPLETED)

    def _tend(self, slot: Slot, backlog: Backlog) -> None:
        if (job := slot.job) and (outcome := self._outcome(slot, job)):
            self._end(slot, job, outcome)
            backlog.release(job.planned)
        if slot.job is None and self._is_ready(slot) and (planned := backlog.take()):
            trial, run_id = planned.trial, self._ledger.open_run(planned)
            result = slot.actor.call("run", trial, run_id)
            slot.job = Job(planned, trial, self._ledger.title(planned), run_id, result)

    def _outcome(self, slot: Slot, job: Job) -> Outcome | None:
        if not job.result.done():
            slot.poll()
            now = time.monotonic()
            times = (now - job.phase_began, now - job.stepped, self._grace_seconds)
            if not (late := overrun(job.trial, job.progress.phase, *times)):
                return None
            reason = f"{late}, and was stopped. See cluster.grace_seconds."
        elif (error := job.result.exception()) is None:
            return job.result.result()
        else:
            reason = f"its actor was lost while {job.progress.phase} ({_cause(error)})."
        slot.replace_actor()
        return Outcome(Status.FAILED, reason, job.progress)

    def _end(self, slot: Slot, job: Job, outcome: Outcome) -> None:
        self._ledger.close_run(job.run_id, outcome.status, outcome.reason)
        slot.job = None
        self._observer.ended(job, outcome)

    def _is_ready(self, slot: Slot) -> bool:
        if not slot.prepared.done():
            return False
        if (error := slot.prepared.exception()) is None:
            slot.failed_starts = 0
            return True
        slot.failed_starts += 1
        if slot.failed_starts >= MAX_FAILED_STARTS:
            last_line = str(error).strip().rpartition("\n")[2]
            raise ClusterError(f"an actor failed to start {MAX_FAILED_STARTS} times: {last_line}")
        slot.replace_actor()
        return False

    def _check_alive(self) -> None:
        if any(slot.is_ready for slot in self._slots):
            self._last_ready = time.monotonic()
        elif time.monotonic() - self._last_ready > START_SECONDS:
            raise ClusterError(
                f"no actor started in {START_SECONDS:g} s. Each needs one free CPU of the cluster."
            )

    def _stop(self, reason: str) -> None:
        for slot in self._slots:
            if slot.job:
                slot.actor.call("cancel")
        wait([job.result for job in self._jobs()], STOP_SECONDS)
        idle = [s for s in self._slots if s.is_ready and not (s.job and not s.job.result.done())]
        wait([slot.actor.call("close") for slot in idle], STOP_SECONDS)
        for slot in self._slots:
            if job := slot.job:
                outcome = Outcome(Status.KILLED, reason, job.progress)
                answered = job.result.done() and job.result.exception() is None
                if answered and job.result.result().status is Status.FINISHED:
                    outcome = job.result.result()
                # One run that cannot be closed must not keep the others open.
                with contextlib.suppress(TrackingError, OSError):
                    self._end(slot, job, outcome)
            slot.actor.kill()


def _cause(error: BaseException) -> str:
    """Ray's messages run to pages, so only the kind is kept."""
    name = type(error).__name__
    return "its process died" if name == "ActorDiedError" else name
