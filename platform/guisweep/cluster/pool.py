"""Keeps as many actors as there is room and work for, and replaces those that are lost."""

import logging
import threading
import time
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from guisweep.cluster.hosts import Hosts
from guisweep.cluster.messages import Setup
from guisweep.cluster.ray_calls import ActorHandle, ClusterError, Handle, shared
from guisweep.cluster.slot import Slot
from guisweep.mirror import Bundle
from guisweep_workers.core.trial import DeviceAssignment

log = logging.getLogger(__name__)

MAX_FAILED_STARTS = 3  # in a row, on one node
STUCK_SECONDS = 30.0  # without a node, after which other jobs are taken to hold an actor's room


class Pool:
    """The actors of one launch."""

    def __init__(
        self,
        hosts: Hosts,
        setup: Setup,
        bundle: Bundle | None,
        most: int,
        assignments: Sequence[DeviceAssignment] = (),
        start_actor: Callable[[Mapping[str, Any]], Handle] = ActorHandle,
    ) -> None:
        """With `assignments`, each actor gets a device: a named one of its own, or an emulator."""
        self._assignments = assignments
        self._start_actor = start_actor
        self.hosts = hosts
        self.slots: list[Slot] = []
        self.answered = threading.Event()  # set whenever an actor answers
        self._setup = setup
        self._bundle = shared(bundle) if bundle else None
        self._most = most
        self._placement: dict[str, Any] = {}
        self._failed_starts: dict[int, Counter[str]] = defaultdict(Counter)
        self._last_placed = time.monotonic()
        self.grow(most)

    @property
    def unplaced_seconds(self) -> float:
        """How long no node has held an actor that has its device, if it needs one."""
        if any(slot.node and not slot.absence for slot in self.slots):
            self._last_placed = time.monotonic()
        return time.monotonic() - self._last_placed

    @property
    def room(self) -> int:
        """The most actors that there can be now, or once the autoscaler has added nodes."""
        is_named = bool(self._assignments) and all(own.serial for own in self._assignments)
        most = len(self._assignments) if is_named else self._most
        return most if self.hosts.autoscales else min(self.hosts.room(), most)

    def grow(self, work: int) -> None:
        """Start actors, up to the room that there is and the `work` trials that have not ended."""
        wanted = min(self.hosts.room(), self._most, work)
        if self.hosts.autoscales:
            long_ago = time.monotonic() - STUCK_SECONDS
            stuck = sum(not slot.node and slot.created < long_ago for slot in self.slots)
            self.hosts.ask_for(min(self._most, work), stuck)
        if (placement := self.hosts.placement()) != self._placement:
            self._placement = placement
            for slot in [slot for slot in self.slots if not slot.node]:
                self._drop(slot)  # It waits for the nodes that there were.
        taken = {slot.index for slot in self.slots}
        indexes = (index for index in count() if index not in taken)
        # An actor that waits for a named device does not count, so that a spare one steps in.
        present = sum(not (s.absence and s.assignment and s.assignment.serial) for s in self.slots)
        for _ in range(wanted - present):
            assignment = self._free_assignment() if self._assignments else None
            if self._assignments and assignment is None:
                break
            actor = self._start_actor(
                self.hosts.placement(assignment.host) if assignment else placement
            )
            slot = Slot(next(indexes), actor, self.answered.set, assignment)
            setup = replace(
                self._setup,
                cores=self.hosts.cores(slot.index),
                free_cores=self.hosts.free_cores(),
                assignment=assignment,
            )
            slot.prepare(setup, self._bundle)
            insort(self.slots, slot, key=lambda slot: slot.index)

    def release(self, work: int) -> None:
        """End the idle actors beyond `work`, so that the autoscaler can take their nodes away."""
        if self.hosts.autoscales and (spare := len(self.slots) - work) > 0:
            idle = [s for s in self.slots if not s.node or (s.is_free and not s.jobs)]
            for slot in idle[-spare:]:
                self._drop(slot)

    def remove(self, slot: Slot) -> None:
        """Ends an actor that is lost. Raises `ClusterError` if actors can start nowhere."""
        log.info("Dropping actor %d: %s", slot.index + 1, slot.loss)
        self._drop(slot)
        if slot.is_ready:
            return
        # By slot, since a node that dies takes many starting actors with it, but each only once.
        self._failed_starts[slot.index][slot.node] += 1
        if self._failed_starts[slot.index][slot.node] >= MAX_FAILED_STARTS:
            reason = f"actors keep failing to start: {slot.loss}"
            if not slot.node:
                raise ClusterError(reason)
            self.hosts.bar(slot.node, reason)

    def started(self, slot: Slot) -> None:
        self._failed_starts.pop(slot.index, None)

    def close(self) -> None:
        for slot in list(self.slots):
            self._drop(slot)

    def _free_assignment(self) -> DeviceAssignment | None:
        taken = [
            slot.assignment for slot in self.slots if slot.assignment and slot.assignment.serial
        ]
        for assignment in (
            assignment for assignment in self._assignments if assignment not in taken
        ):
            if not assignment.host or sum(
                t.host == assignment.host for t in taken
            ) < self.hosts.room(assignment.host):
                return assignment
        return None

    def _drop(self, slot: Slot) -> None:
        slot.actor.kill()
        self.slots.remove(slot)
