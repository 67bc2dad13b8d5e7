"""Runs a script against an app."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from guisweep_workers.drivers.driver import Driver
from guisweep_workers.model import Action, Fault

_RETRY_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Replayed:
    action: Action | None  # None stands for loading the start page
    performed: bool
    faults: tuple[Fault, ...]


def replay(driver: Driver, steps: Sequence[Action], patience: float = 0) -> Iterator[Replayed]:
    """Stops after a step whose widget has not shown up within `patience` seconds."""
    yield Replayed(None, True, tuple(driver.faults()))
    for action in steps:
        deadline = time.monotonic() + patience
        while not (performed := driver.perform(action)) and time.monotonic() < deadline:
            time.sleep(_RETRY_SECONDS)
        yield Replayed(action, performed, tuple(driver.faults()))
        if not performed:
            return
