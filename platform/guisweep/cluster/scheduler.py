"""Keeps every actor busy, and makes sure that every run is closed with a status and a reason."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, replace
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
REPORTS_PER_GRACE = 4  # at least, or a trial might be timed out for a phase that it has left
# Each round of the loop visits every actor, so a large pool pauses between rounds.
REST_SECONDS_PER_ACTOR = 0.0001
STOP_SECONDS = 4.0  # after an interrupt, once each for: trials to end, uploads, browsers to close
NOTICE_SECONDS = 30.0  # without a node, before the user is warned


class Observer(Protocol):
    """Shows a sweep's progress to the user."""

    def tick(self, jobs: Sequence[Job | None]) -> None:
        """Show what each actor is doing."""

    def ended(self, job: Job, outcome: Outcome, retried: bool) -> None: ...

    def warn(self, text: str) -> None: ...


@dataclass(eq=False, repr=False)
class Scheduler:
    """The launcher's loop: it hands out trials, and closes or retries each attempt."""

    pool: Pool
    write_queue: RunWriteQueue
    backlog: Backlog
    early_stop: EarlyStop
    settings: ClusterSettings
    observer: Observer

    def __post_init__(self) -> None:
        self._retries = Retries(self.settings.retries)
        self._skipped: dict[Variant, list[PlannedTrial]] = {}  # by `EarlyStop`
        self._in_lane: dict[Slot, PlannedTrial] = {}
        self._retry_notes: dict[PlannedTrial, str] = {}
        self._gathering: PlannedTrial | None = None  # waits for an actor for each of its agents
        self._actors_by_node = Counter[str]()  # those that can run trials
        self._last_busy = time.monotonic()
        self._stop_reason = ""
        self._warned: set[str] = set()
        self.write_queue.on_progress = self.pool.responded.set

    @property
    def early_stop_reason(self) -> str:
        if not self._skipped:
            return ""
        left = sum(map(len, self._skipped.values()))
        reason = self.early_stop.skip_reason(next(iter(self._skipped)))
        return f"{left:,} not started, since trials like them all failed the same way: {reason}"

    def run(self, interrupted: Callable[[], bool]) -> None:
        reason = "interrupted"
        try:
            while (self._work() or self.write_queue.is_busy) and not interrupted():
                self.write_queue.check()
                self.pool.grow(actors := self._work() * self.backlog.most_agents)
                self.pool.release(actors)
                self._poll_all()
                self._watch_waits()
                self._watch_gathering()
                self.observer.tick([slot.job for slot in self.pool.slots])
                self._wait()
            self.write_queue.check()
        except Exception as error:
            known = isinstance(error, GuisweepError)
            reason = f"the sweep stopped: {error}" if known else "the launcher failed"
            raise
        finally:
            self._stop(reason)

    def _work(self) -> int:
        waiting = len(self.backlog) + bool(self._gathering)
        return waiting + sum(len(slot.jobs) for slot in self.pool.slots)

    def _wait(self) -> None:
        if self._work() or self.write_queue.is_busy:
            time.sleep(len(self.pool.slots) * REST_SECONDS_PER_ACTOR)
            self.pool.responded.wait(POLL_SECONDS)
            self.pool.responded.clear()

    def _poll_all(self) -> None:
        longest = self.settings.grace_seconds / REPORTS_PER_GRACE
        shared = len(self.pool.slots) / MAX_REPORTS_PER_SECOND
        report_seconds = max(POLL_SECONDS, min(shared, longest))
        self._actors_by_node = Counter(slot.node for slot in self.pool.slots if slot.is_usable)
        for slot in list(self.pool.slots):
            was_ready = slot.is_ready
            slot.poll(report_seconds)
            if slot.is_ready and not was_ready:
                self.pool.started(slot)
                self._actors_by_node[slot.node] += 1
            if self._stop_reason:
                self._settle(slot)
            else:
                self._manage(slot)

    def _manage(self, slot: Slot) -> None:
        is_outage = bool(self.write_queue.store_error)
        slot.enforce(self.settings.grace_seconds, is_outage)
        # If the launcher cannot reach the store either, the write queue's timeout applies.
        if slot.undelivered_seconds > self.settings.patience_seconds and not is_outage:
            slot.loss = slot.store_error or "its actor could not send them in time."
        settled = self._settle(slot)
        if slot.loss:
            self.pool.remove(slot)
        # A stuck trial occupies its app until its actor is killed.
        if (slot.loss or not slot.is_using_app) and slot in self._in_lane:
            self.backlog.release(self._in_lane.pop(slot))
        for job, outcome in settled:
            if outcome.cause is Cause.DISK:
                advice = "Finished trials are saved. Free some space, then run `guisweep resume`."
                self.pool.hosts.exclude(slot.node, f"{outcome.reason} {advice}")
            elif outcome.cause is Cause.DEVICE:
                slot.lost_with_device.add(job.planned)
            elif job.upload and isinstance(job.upload.error, DiskFullError):
                raise job.upload.error
        if slot.is_free and (planned := self._gathering or self._next(slot)):
            self._gather(slot, planned)

    def _gather(self, slot: Slot, planned: PlannedTrial) -> None:
        """Start a trial once each of its agents has an actor. Later trials wait behind it."""
        wanted, slots = planned.variant.tool_facts.agents - 1, self.pool.slots
        free = (other for other in slots if other.is_free and other is not slot)
        helpers = list(islice(free, wanted))
        self._gathering = planned if len(helpers) < wanted else None
        if not self._gathering:
            self._start(slot, planned, helpers)
        elif (most := self.pool.capacity) <= wanted:
            raise ClusterError(f"tool.agents is {wanted + 1}, and there is room for {most} actors.")

    def _next(self, slot: Slot) -> PlannedTrial | None:
        # A flaky device must not use up a trial's attempts while another device works.
        excluded = {
            planned
            for planned in slot.lost_with_device
            if any(s.is_usable and planned not in s.lost_with_device for s in self.pool.slots)
        }
        while planned := self.backlog.take(excluded, slot.node, self._actors_by_node):
            if not self.early_stop.skip_reason(planned.variant):
                return planned
            title = self.write_queue.writer.title(planned)
            log.info("Skipping %s, since similar trials keep failing.", title)
            self.backlog.release(planned)
            self._skipped.setdefault(planned.variant, []).append(planned)
        return None

    def _start(self, slot: Slot, planned: PlannedTrial, helpers: Sequence[Slot]) -> None:
        writer = self.write_queue.writer
        attempt = writer.next_attempt(planned)
        run_id = self.write_queue.open_run(planned, attempt)
        self._in_lane[slot] = planned
        title, note = writer.title(planned), self._retry_notes.pop(planned, "")
        job = Job(planned, planned.trial, title, f"{planned.key}-{attempt}", run_id, note)
        slot.start(job, helpers)

    def _settle(self, slot: Slot) -> list[tuple[Job, Outcome]]:
        settled = slot.settled()
        for job, outcome in settled:
            retried = False
            if self._stop_reason:
                if outcome.status is Status.KILLED or job.upload is None:
                    outcome = replace(outcome, status=Status.KILLED, reason=self._stop_reason)
            elif outcome.status is Status.FINISHED:
                self.early_stop.finished(job.planned.variant)
                self._requeue_skipped()
            else:
                retried = self._retry(job.planned, outcome)
            ended = time.time() - (time.monotonic() - job.ended)
            self.write_queue.close_run(job.run_id, outcome.status, outcome.reason, ended)
            self.observer.ended(job, outcome, retried)
        return settled

    def _retry(self, planned: PlannedTrial, outcome: Outcome) -> bool:
        if (delay := self._retries.delay(planned, outcome)) is None:
            self.early_stop.failed(planned.variant, outcome.reason)
            self._requeue_skipped()
            return False
        self._retry_notes[planned] = f"This is a retry. The attempt before failed: {outcome.reason}"
        self.backlog.retry(planned, delay)
        return True

    def _requeue_skipped(self) -> None:
        """Queue skipped trials again, if a trial that was still running shows they may succeed."""
        for variant in [v for v in self._skipped if not self.early_stop.skip_reason(v)]:
            for planned in self._skipped.pop(variant):
                self.backlog.add(planned)

    def _watch_waits(self) -> None:
        """Warn once about each outage, and give up if no actor can be placed."""
        patience, unplaced = self.settings.patience_seconds, self.pool.unplaced_seconds
        slots = self.pool.slots
        offline = {f"device {s.index}": s.device_error for s in slots if s.device_error}
        if len(self.backlog) and unplaced > patience:
            cause = "no device has responded" if offline else "no node has had room for an actor"
            raise ClusterError(f"{cause} in {patience:g} s (cluster.patience_seconds).")
        warnings = {name: f"{e} It gets no trial until it is back." for name, e in offline.items()}
        errors = (self.write_queue.store_error, *(slot.store_error for slot in slots))
        if error := next(filter(None, errors), ""):
            warnings["store"] = f"{error.rstrip('.')}. Trials continue, and their results wait."
        if unplaced > NOTICE_SECONDS and not offline:
            warnings["node"] = "waiting for a node with room for an actor."
        for subject, text in warnings.items():
            if subject not in self._warned:
                self.observer.warn(text)
        self._warned = set(warnings)

    def _watch_gathering(self) -> None:
        """Time out a trial's wait for actors, since an autoscaler at its limit gives no sign."""
        patience, slots = self.settings.patience_seconds, self.pool.slots
        if not self._gathering or any(slot.jobs for slot in slots):
            self._last_busy = time.monotonic()
        elif time.monotonic() - self._last_busy > patience:
            agents, free = self._gathering.variant.tool_facts.agents, sum(s.is_free for s in slots)
            raise ClusterError(
                f"tool.agents is {agents}, and only {free} of its actors could start "
                f"in {patience:g} s (cluster.patience_seconds)."
            )

    def _stop(self, reason: str) -> None:
        """Give the trials time to end and to upload their results, then end the actors."""
        self._stop_reason, slots = reason, self.pool.slots
        try:
            for slot in slots:
                if slot.job or slot.help:
                    slot.actor.call("cancel")
            self._poll_while(lambda: any(slot.job or slot.help for slot in slots))
            for slot in slots:
                if slot.job:
                    slot.retire(Outcome(Status.KILLED, reason, slot.job.progress))
            self._poll_while(lambda: any(slot.jobs for slot in slots))
            idle = [s for s in slots if s.is_ready and not s.loss and not s.is_using_app]
            wait([slot.actor.call("close") for slot in idle], STOP_SECONDS)
            for slot in slots:
                slot.loss = slot.loss or reason
                self._settle(slot)
        finally:
            self.pool.close()

    def _poll_while(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        while condition() and time.monotonic() < deadline:
            self._poll_all()
            time.sleep(0.02)
