"""The launcher's view of one actor, and of the attempts that it holds."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from guisweep.cluster.deadlines import overrun
from guisweep.cluster.messages import Cause, Outcome, Progress, Report
from guisweep.cluster.ray_calls import Handle, loss_of
from guisweep.config.sweep import PlannedTrial
from guisweep.tracking.reading.store import Status
from guisweep.tracking.writing.uploader import UploadResult
from guisweep_workers.core.trial import DeviceAssignment, Trial

log = logging.getLogger(__name__)

# An actor waits this long for its results to be stored before it starts the next trial, so that
# uploads take nothing from a budget, and a crash costs one attempt, unless the store is slow.
DELIVERY_SECONDS = 3.0
MAX_UNDELIVERED = 200
FIRST_REPORT_SECONDS = 0.2
REATTACH_SECONDS = 5.0  # between looks for a device that is away
FAREWELL_SECONDS = 10.0  # for an actor that is stuck to hand in what it has


@dataclass(slots=True)
class Job:
    """An attempt that is under way, or whose results have yet to reach the store."""

    planned: PlannedTrial
    trial: Trial
    title: str
    attempt_id: str
    run_id: "Future[str]"
    why: str = ""  # what became of the attempt before, if there was one
    is_addressed: bool = False  # the actor knows the run's id
    progress: Progress = field(default_factory=Progress)
    phase_began: float = field(default_factory=time.monotonic)
    stepped: float = field(default_factory=time.monotonic)
    outcome: Outcome | None = None
    upload: UploadResult | None = None
    ended: float = 0.0  # by the monotonic clock
    has_helpers: bool = False

    def advance(self, progress: Progress) -> None:
        if progress.attempt_id != self.attempt_id:
            return  # the actor has yet to begin this one
        if progress.phase != self.progress.phase:
            self.phase_began = self.stepped = time.monotonic()
        if progress.beats != self.progress.beats:
            self.stepped = time.monotonic()
        self.progress = progress


@dataclass(slots=True)
class Help:
    """An actor's part in an attempt that another leads."""

    lead: "Slot"
    job: Job
    number: int
    has_begun: bool = False


class Slot:
    """The launcher's record of one actor and its attempts.

    Nothing here waits for the actor: `poll` takes in the answers that have come.
    """

    def __init__(
        self,
        index: int,
        actor: Handle,
        wake: Callable[[], None],
        assignment: DeviceAssignment | None,
    ) -> None:
        self.index = index
        self.actor = actor
        self.assignment = assignment
        self.absence = ""  # why its device is away, if it is
        self.lost_with_device: set[PlannedTrial] = set()
        self.created = time.monotonic()
        self.node = ""  # once Ray has placed the actor
        self.is_ready = False
        self.loss = ""  # why the actor is of no more use, and may be killed at once
        self.job: Job | None = None  # whose trial is running
        self.jobs: dict[str, Job] = {}  # also those that have ended, oldest first
        self.help: Help | None = None
        self.trouble = ""
        self._wake = wake
        self._calls: dict[str, Future[Any]] = {}
        self._retiring_since: float | None = None
        self._last_attempt_id = ""
        self._attach_at: float | None = None
        self._ask("node_id")

    @property
    def undelivered_seconds(self) -> float:
        oldest = next(iter(self.jobs.values()), None)
        return time.monotonic() - oldest.ended if oldest and oldest.outcome else 0.0

    @property
    def is_using_app(self) -> bool:
        return "run" in self._calls or "help" in self._calls

    @property
    def is_usable(self) -> bool:
        is_sound = not self.loss and not self.absence and self._retiring_since is None
        return bool(self.node) and self.is_ready and is_sound

    @property
    def is_free(self) -> bool:
        if self.job or self.help or not self.is_usable:
            return False
        store_is_slow = self.undelivered_seconds > DELIVERY_SECONDS
        return not self.jobs or (store_is_slow and len(self.jobs) < MAX_UNDELIVERED)

    def prepare(self, *arguments: object) -> None:
        self._ask("prepare", *arguments)

    def start(self, job: Job, helpers: Sequence["Slot"] = ()) -> None:
        for number, helper in enumerate(helpers, 1):
            helper.help = Help(self, job, number)
        job.has_helpers = bool(helpers)
        self.job = self.jobs[job.attempt_id] = job
        self._last_attempt_id = job.attempt_id
        log.info("actor %d starts %s.", self.index + 1, job.title)
        self._ask("run", job.trial, job.attempt_id, job.why, 1 + len(helpers))

    def poll(self, report_seconds: float) -> None:
        for method, call in list(self._calls.items()):
            if call.done():
                del self._calls[method]
                if error := call.exception():
                    phase = f" while {self.job.progress.phase}" if self.job else ""
                    self.loss = self.loss or f"its actor was lost{phase} ({loss_of(error)})."
                else:
                    self._take(method, call.result())
        if self.help:
            self._tend_help(self.help)
        if self.loss:
            return
        if self._attach_at is not None and time.monotonic() >= self._attach_at:
            self._attach_at = None
            self._ask("attach")
        for job in self.jobs.values():
            if not job.is_addressed and job.run_id.done() and not job.run_id.exception():
                job.is_addressed = True
                self.actor.call("address", job.attempt_id, job.run_id.result())
        if self.jobs and "report" not in self._calls:
            # Helpers begin on the lead's first report, which must not wait as others do.
            is_awaited = self.job and self.job.has_helpers and not self.job.progress.attempt_id
            self._ask("report", FIRST_REPORT_SECONDS if is_awaited else report_seconds)

    def enforce(self, grace_seconds: float, store_is_away: bool) -> None:
        """Stops a trial that has overrun, and lets go of an actor that has retired."""
        now = time.monotonic()
        if job := self.job:
            times = (now - job.phase_began, now - job.stepped, grace_seconds)
            if late := overrun(job.trial, job.progress.phase, *times):
                reason = f"{late}, and was stopped. See cluster.grace_seconds."
                self.retire(Outcome(Status.FAILED, reason, job.progress))
        if self.help and self.help.job.outcome and now - self.help.job.ended > grace_seconds:
            self.loss = self.loss or "it went on after the trial that it helped with."
        if self._retiring_since is not None:
            if store_is_away:
                self._retiring_since = now  # It may hold finished trials, which are worth the wait.
            if not self.jobs or now - self._retiring_since > FAREWELL_SECONDS:
                self.loss = self.loss or "its actor was stopped."

    def retire(self, outcome: Outcome) -> None:
        """Ends the running attempt with `outcome`, whatever the actor makes of it."""
        self._end_job(outcome)
        self._retiring_since = time.monotonic()
        self.actor.call("abandon")

    def settled(self) -> list[tuple[Job, Outcome]]:
        """Removes the attempts whose fate is known: all of them, if the actor is lost."""
        if self.loss and self.job:
            self._end_job(Outcome(Status.FAILED, self.loss, self.job.progress))
        done = [job for job in self.jobs.values() if job.outcome and (job.upload or self.loss)]
        return [(self.jobs.pop(job.attempt_id), self._verdict(job)) for job in done]

    def _verdict(self, job: Job) -> Outcome:
        """Return an attempt's final outcome.

        A trial has finished only when the store holds all of it.
        """
        assert job.outcome
        if job.outcome.status is not Status.FINISHED or (job.upload and not job.upload.error):
            return job.outcome
        is_bystander = not job.upload and job.attempt_id != self._last_attempt_id
        reason = f"its results were not saved: {job.upload.error if job.upload else self.loss}"
        cause = Cause.BYSTANDER if is_bystander else Cause.LOST
        return Outcome(Status.FAILED, reason, job.outcome.progress, cause)

    def _take(self, method: str, answer: Any) -> None:
        if method == "node_id":
            self.node = answer
        elif method == "prepare" and self.assignment and not answer:
            self._attach_at = 0
        elif method == "attach" and answer and self.assignment and self.assignment.serial:
            self._miss_device(answer)
        elif method in ("prepare", "attach"):
            self.loss, self.is_ready, self.absence = answer, not answer, ""
        elif method == "run":
            self._end_job(answer)
        elif method == "help":
            self._end_help(answer)
        else:
            self._take_report(answer)

    def _tend_help(self, own: Help) -> None:
        if self.loss or (own.job.outcome and not own.has_begun):
            self._end_help(self.loss)
        # Only once the lead has begun, since until then it would refuse this attempt's messages.
        elif not own.has_begun and own.job.progress.attempt_id:
            own.has_begun = True
            self._ask("help", own.job.trial, own.job.attempt_id, own.number, own.lead.actor)

    def _end_help(self, failure: str) -> None:
        if (own := self.help) and failure and not own.job.outcome:
            own.lead.actor.call("fail", own.job.attempt_id, f"agent {own.number + 1}: {failure}")
        self.help = None

    def _take_report(self, report: Report) -> None:
        self.trouble = report.trouble
        for line in report.log:
            log.info("actor %d, %s", self.index + 1, line)
        if self.job:
            self.job.advance(report.progress)
        for upload in report.uploads:
            self.jobs[upload.attempt_id].upload = upload

    def _end_job(self, outcome: Outcome) -> None:
        if job := self.job:
            job.outcome, job.ended, self.job = outcome, time.monotonic(), None
            if outcome.cause is Cause.DISK:  # It may have no spool, and so get no receipt.
                self._retiring_since = job.ended
            elif (
                outcome.cause is Cause.DEVICE
                and self.assignment
                and job.planned.variant.facts.needs_device
            ):
                self._miss_device(outcome.reason)

    def _miss_device(self, reason: str) -> None:
        self.absence, self._attach_at = reason, time.monotonic() + REATTACH_SECONDS

    def _ask(self, method: str, *arguments: object) -> None:
        self._calls[method] = self.actor.call(method, *arguments)
        self._calls[method].add_done_callback(lambda _: self._wake())
