"""Runs a script against an app."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from guisweep_workers.core.model import Action, Fault
from guisweep_workers.core.waiting import wait_until
from guisweep_workers.drivers.driver import Driver

_RETRY_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Replayed:
    """What came of one step of a script."""

    action: Action | None  # None stands for loading the start page
    performed: bool
    faults: tuple[Fault, ...]


def replay(driver: Driver, steps: Sequence[Action], patience: float = 0) -> Iterator[Replayed]:
    """Take a script's steps, and yield what came of each.

    Stops after a step whose widget has not shown up within `patience` seconds.
    """
    yield Replayed(None, True, tuple(driver.faults()))
    for action in steps:
        performed = wait_until(partial(driver.perform, action), patience, _RETRY_SECONDS)
        yield Replayed(action, performed, tuple(driver.faults()))
        if not performed:
            return
