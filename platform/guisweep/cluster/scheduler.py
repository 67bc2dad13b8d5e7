"""Keeps every actor busy, and sees that each run it opens is closed with a reason."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import replace
from itertools import islice
from typing import Protocol

from guisweep.cluster.backlog import Backlog
from guisweep.cluster.messages import Cause, Outcome
from guisweep.cluster.pool import Pool
from guisweep.cluster.ray_calls import ClusterError
from guisweep.cluster.retries import EarlyStop, Retries
from guisweep.cluster.slot import Job, Slot
from guisweep.config.schema import ClusterSettings
from guisweep.config.sweep import PlannedTrial, Variant
from guisweep.tracking.client import DiskFullError
from guisweep.tracking.reading.store import Status
from guisweep.tracking.writing.write_queue import RunWriteQueue
from guisweep_workers.core.errors import GuisweepError

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
MAX_REPORTS_PER_SECOND = 50  # from all actors together
REPORTS_PER_GRACE = 4  # at least, or a trial might be judged by a phase that it has left
# A round looks at every actor, so with many it must not start again at each answer.
REST_SECONDS_PER_ACTOR = 0.0001
STOP_SECONDS = 4.0  # for trials to unwind after an interrupt; again to save; again for browsers
NOTICE_SECONDS = 30.0  # without a node, before the user is told


class Observer(Protocol):
    """What shows a sweep's progress to the user."""

    def tick(self, jobs: Sequence[Job | None]) -> None:
        """Show what each actor is doing."""

    def ended(self, job: Job, outcome: Outcome, retried: bool) -> None: ...

    def warn(self, text: str) -> None: ...


class Scheduler:
    """The launcher's loop: it hands out trials, and closes or retries each attempt."""

    def __init__(
        self,
        pool: Pool,
        write_queue: RunWriteQueue,
        backlog: Backlog,
        early_stop: EarlyStop,
        settings: ClusterSettings,
        observer: Observer,
    ) -> None:
        self._pool = pool
        self._write_queue = write_queue
        self._backlog = backlog
        self._early_stop = early_stop
        self._settings = settings
        self._observer = observer
        self._retries = Retries(settings.retries)
        self._held: dict[Variant, list[PlannedTrial]] = {}  # as hopeless
        self._in_lane: dict[Slot, PlannedTrial] = {}
        self._retry_notes: dict[PlannedTrial, str] = {}
        self._gathering: PlannedTrial | None = None  # It waits for actors for all its agents.
        self._last_busy = time.monotonic()
        self._stop_reason = ""
        self._told: set[str] = set()
        write_queue.on_progress = pool.answered.set

    @property
    def early_stop_reason(self) -> str:
        if not self._held:
            return ""
        left = sum(map(len, self._held.values()))
        reason = self._early_stop.why_hopeless(next(iter(self._held)))
        return f"{left:,} not started, since trials like them all failed the same way: {reason}"

    def run(self, interrupted: Callable[[], bool]) -> None:
        reason = "interrupted"
        try:
            while (self._work() or self._write_queue.is_busy) and not interrupted():
                self._write_queue.check()
                self._pool.grow(actors := self._work() * self._backlog.most_agents)
                self._pool.release(actors)
                self._tend_all()
                self._watch_waits()
                self._watch_gathering()
                self._observer.tick([slot.job for slot in self._pool.slots])
                self._wait()
            self._write_queue.check()
        except Exception as error:
            known = isinstance(error, GuisweepError)
            reason = f"the sweep stopped: {error}" if known else "the launcher failed"
            raise
        finally:
            self._stop(reason)

    def _work(self) -> int:
        waiting = len(self._backlog) + bool(self._gathering)
        return waiting + sum(len(slot.jobs) for slot in self._pool.slots)

    def _wait(self) -> None:
        if self._work() or self._write_queue.is_busy:
            time.sleep(len(self._pool.slots) * REST_SECONDS_PER_ACTOR)
            self._pool.answered.wait(POLL_SECONDS)
            self._pool.answered.clear()

    def _tend_all(self) -> None:
        longest = self._settings.grace_seconds / REPORTS_PER_GRACE
        shared = len(self._pool.slots) / MAX_REPORTS_PER_SECOND
        report_seconds = max(POLL_SECONDS, min(shared, longest))
        for slot in list(self._pool.slots):
            was_ready = slot.is_ready
            slot.poll(report_seconds)
            if slot.is_ready and not was_ready:
                self._pool.started(slot)
            if not self._stop_reason:
                self._tend(slot)
            else:
                self._settle(slot)

    def _tend(self, slot: Slot) -> None:
        slot.enforce(self._settings.grace_seconds, bool(self._write_queue.trouble))
        # If the launcher cannot reach the store either, its own patience decides.
        if (
            slot.undelivered_seconds > self._settings.patience_seconds
            and not self._write_queue.trouble
        ):
            slot.loss = slot.trouble or "its actor could not send them in time."
        settled = self._settle(slot)
        if slot.loss:
            self._pool.remove(slot)
        # A stuck trial has its app until its actor is killed.
        if (slot.loss or not slot.is_using_app) and slot in self._in_lane:
            self._backlog.release(self._in_lane.pop(slot))
        for job, outcome in settled:
            if outcome.cause is Cause.DISK:
                advice = "Finished trials are whole. Free some space, then run `guisweep resume`."
                self._pool.hosts.bar(slot.node, f"{outcome.reason} {advice}")
            elif outcome.cause is Cause.DEVICE:
                slot.lost_with_device.add(job.planned)
            elif job.upload and isinstance(job.upload.error, DiskFullError):
                raise job.upload.error
        if slot.is_free and (planned := self._gathering or self._next(slot)):
            self._gather(slot, planned)

    def _gather(self, slot: Slot, planned: PlannedTrial) -> None:
        """Start a trial once each of its agents has an actor. No later trial goes before it."""
        wanted, slots = planned.variant.tool_facts.agents - 1, self._pool.slots
        free = (other for other in slots if other.is_free and other is not slot)
        helpers = list(islice(free, wanted))
        self._gathering = planned if len(helpers) < wanted else None
        if not self._gathering:
            self._start(slot, planned, helpers)
        elif (room := self._pool.room) <= wanted:
            raise ClusterError(f"tool.agents is {wanted + 1}, and there is room for {room} actors.")

    def _next(self, slot: Slot) -> PlannedTrial | None:
        # A device that comes and goes must not use up a trial's attempts, while another works.
        shunned = {
            planned
            for planned in slot.lost_with_device
            if any(s.is_usable and planned not in s.lost_with_device for s in self._pool.slots)
        }
        while planned := self._backlog.take(shunned):
            if not self._early_stop.why_hopeless(planned.variant):
                return planned
            log.info(
                "Leaving out %s, as its like keep failing.", self._write_queue.writer.title(planned)
            )
            self._backlog.release(planned)
            self._held.setdefault(planned.variant, []).append(planned)
        return None

    def _start(self, slot: Slot, planned: PlannedTrial, helpers: Sequence[Slot]) -> None:
        writer = self._write_queue.writer
        attempt = writer.next_attempt(planned)
        run_id = self._write_queue.open_run(planned, attempt)
        self._in_lane[slot] = planned
        title, why = writer.title(planned), self._retry_notes.pop(planned, "")
        job = Job(planned, planned.trial, title, f"{planned.key}-{attempt}", run_id, why)
        slot.start(job, helpers)

    def _settle(self, slot: Slot) -> list[tuple[Job, Outcome]]:
        settled = slot.settled()
        for job, outcome in settled:
            retried = False
            if self._stop_reason:
                if outcome.status is Status.KILLED or job.upload is None:
                    outcome = replace(outcome, status=Status.KILLED, reason=self._stop_reason)
            elif outcome.status is Status.FINISHED:
                self._succeed(job.planned.variant)
            else:
                retried = self._retry(job.planned, outcome)
            ended = time.time() - (time.monotonic() - job.ended)
            self._write_queue.close_run(job.run_id, outcome.status, outcome.reason, ended)
            self._observer.ended(job, outcome, retried)
        return settled

    def _succeed(self, variant: Variant) -> None:
        self._early_stop.finished(variant)
        self._release_held()

    def _retry(self, planned: PlannedTrial, outcome: Outcome) -> bool:
        if (delay := self._retries.delay(planned, outcome)) is None:
            self._early_stop.failed(planned.variant, outcome.reason)
            self._release_held()
            return False
        self._retry_notes[planned] = f"This is a retry. The attempt before failed: {outcome.reason}"
        self._backlog.retry(planned, delay)
        return True

    def _release_held(self) -> None:
        """Queue the held trials that may succeed after all.

        A trial that was still running may have shown that the others are not hopeless.
        """
        for variant in [v for v in self._held if not self._early_stop.why_hopeless(v)]:
            for planned in self._held.pop(variant):
                self._backlog.add(planned)

    def _watch_waits(self) -> None:
        patience, unplaced = self._settings.patience_seconds, self._pool.unplaced_seconds
        away = {f"device {s.index}": s.absence for s in self._pool.slots if s.absence}
        if len(self._backlog) and unplaced > patience:
            lack = "no device has answered" if away else "no node has had room for an actor"
            raise ClusterError(f"{lack} in {patience:g} s (cluster.patience_seconds).")
        trouble = self._write_queue.trouble or next(
            (s.trouble for s in self._pool.slots if s.trouble), ""
        )
        waits = {
            "store": trouble and f"{trouble.rstrip('.')}. Trials go on, and their results wait.",
            "node": unplaced > NOTICE_SECONDS
            and not away
            and "waiting for a node with room for an actor.",
            **{what: f"{why} It gets no trial until it is back." for what, why in away.items()},
        }
        for what, text in waits.items():
            if text and what not in self._told:
                self._observer.warn(text)
        self._told = {what for what, text in waits.items() if text}

    def _watch_gathering(self) -> None:
        """Give up on a trial's missing actors: an autoscaler at its limit never says so."""
        patience, slots = self._settings.patience_seconds, self._pool.slots
        if not self._gathering or any(slot.jobs for slot in slots):
            self._last_busy = time.monotonic()
        elif time.monotonic() - self._last_busy > patience:
            agents, free = self._gathering.variant.tool_facts.agents, sum(s.is_free for s in slots)
            raise ClusterError(
                f"tool.agents is {agents}, and only {free} of its actors could start "
                f"in {patience:g} s (cluster.patience_seconds)."
            )

    def _stop(self, reason: str) -> None:
        """Gives the trials time to unwind and to save what they have, then ends the actors."""
        self._stop_reason, slots = reason, self._pool.slots
        try:
            for slot in slots:
                if slot.job or slot.help:
                    slot.actor.call("cancel")
            self._tend_while(lambda: any(slot.job or slot.help for slot in slots))
            for slot in slots:
                if slot.job:
                    slot.retire(Outcome(Status.KILLED, reason, slot.job.progress))
            self._tend_while(lambda: any(slot.jobs for slot in slots))
            idle = [s for s in slots if s.is_ready and not s.loss and not s.is_using_app]
            wait([slot.actor.call("close") for slot in idle], STOP_SECONDS)
            for slot in slots:
                slot.loss = slot.loss or reason
                self._settle(slot)
        finally:
            self._pool.close()

    def _tend_while(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        while condition() and time.monotonic() < deadline:
            self._tend_all()
            time.sleep(0.02)
