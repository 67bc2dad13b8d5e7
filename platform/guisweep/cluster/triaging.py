"""Sends stored findings to the actors, which replay and shrink them."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from typing import Any

from guisweep.cluster.backlog import Backlog
from guisweep.cluster.deadlines import overrun
from guisweep.cluster.pool import Pool
from guisweep.cluster.ray_calls import ClusterError, loss_reason
from guisweep.cluster.slot import Slot
from guisweep.config.schema import ClusterSettings
from guisweep.config.sweep import PlannedTrial
from guisweep_workers.core.events import Event, Tagged
from guisweep_workers.core.findings import Finding
from guisweep_workers.core.trial import Trial

_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class TriageJob:
    """One finding, the trial that found it, and the time limit for triaging it."""

    planned: PlannedTrial
    finding: Finding
    seconds: float
    minimize: bool = True

    @property
    def trial(self) -> Trial:
        return replace(self.planned.trial, shrink_seconds=self.seconds, minimize=self.minimize)


def run_triage(
    pool: Pool,
    jobs: Sequence[TriageJob],
    settings: ClusterSettings,
    interrupted: Callable[[], bool],
) -> Iterator[tuple[TriageJob, list[Event]]]:
    """Yield each job as it ends, with its events. A job whose actor is lost gets one warning."""
    backlog = Backlog(job.planned for job in jobs)
    waiting: dict[PlannedTrial, deque[TriageJob]] = defaultdict(deque)
    for job in jobs:
        waiting[job.planned].append(job)
    running: dict[Slot, tuple[TriageJob, Future[Any], float]] = {}
    while (len(backlog) or running) and not interrupted():
        if pool.unplaced_seconds > settings.patience_seconds:
            raise ClusterError(
                f"no node has had room for an actor in {settings.patience_seconds:g} s."
            )
        pool.grow(len(backlog) + len(running))
        for slot in list(pool.slots):
            slot.poll(_POLL_SECONDS)
            if slot in running and (events := _outcome(slot, *running[slot], settings)) is not None:
                job = running.pop(slot)[0]
                backlog.release(job.planned)
                yield job, events
            if slot.loss:
                pool.remove(slot)
            elif slot.is_usable and slot not in running and (planned := backlog.take()):
                job = waiting[planned].popleft()
                future = slot.actor.call("triage", job.trial, [job.finding])
                running[slot] = (job, future, time.monotonic())
        if running:
            wait([future for _, future, _ in running.values()], _POLL_SECONDS, FIRST_COMPLETED)
        else:
            time.sleep(_POLL_SECONDS)


def _outcome(
    slot: Slot, job: TriageJob, future: Future[Any], began: float, settings: ClusterSettings
) -> list[Event] | None:
    elapsed = time.monotonic() - began
    if future.done():
        if (error := future.exception()) is None:
            return list(future.result())
        slot.loss = f"its actor was lost ({loss_reason(error)})."
    elif late := overrun(job.trial, "shrinking", elapsed, 0, settings.grace_seconds):
        slot.loss = f"{late}, and was stopped."
    warning = Tagged("warning/replay", f"It could not be replayed: {slot.loss}")
    return [warning] if slot.loss else None
