"""What passes between the launcher and an actor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from guisweep.tracking.courier import Receipt
from guisweep.tracking.location import Location
from guisweep.tracking.store import Status
from guisweep.tracking.uploads import Relay
from guisweep_workers.drivers.android.seat import Seat
from guisweep_workers.trial import Component


@dataclass(frozen=True, slots=True)
class Setup:
    """What an actor needs for its whole life."""

    location: Location
    working_directory: Path
    browser: str | None  # to start before the first trial
    installs: Sequence[Component] = field(default=(), repr=False)  # to install before it
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    cores: tuple[int, ...] = ()
    models: Sequence[Component] = field(default=(), repr=False)  # to install too
    seat: Seat | None = None
    relay: Relay | None = None


@dataclass(frozen=True, slots=True)
class Progress:
    ticket: str = ""
    phase: str = "starting"  # the trial's phases, then "saving"
    steps: int = 0
    metrics: Mapping[str, float] = field(default_factory=dict)
    beats: int = 0  # steps and other signs of life


@dataclass(frozen=True, slots=True)
class Report:
    progress: Progress
    receipts: Sequence[Receipt]
    trouble: str  # why the actor cannot reach the store, if it cannot


class Cause(Enum):
    """Why an attempt failed, which decides whether another can do better."""

    LOST = auto()  # the browser, the app, the actor or the node failed, or time ran out
    DEVICE = auto()  # the Android device went away
    RAISED = auto()  # the tool did
    INPUT = auto()
    DISK = auto()  # of the actor's node
    BYSTANDER = auto()  # it was waiting for the store when a later trial took its actor down


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    reason: str = ""
    progress: Progress = field(default_factory=Progress)
    cause: Cause = Cause.LOST
