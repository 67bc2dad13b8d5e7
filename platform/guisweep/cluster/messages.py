"""What passes between the launcher and an actor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from guisweep.tracking.location import Location
from guisweep.tracking.reading.store import Status
from guisweep.tracking.writing.transport import Relay
from guisweep.tracking.writing.uploader import UploadResult
from guisweep_workers.core.known import KnownIds
from guisweep_workers.core.trial import Component, DeviceAssignment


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
    assignment: DeviceAssignment | None = None
    relay: Relay | None = None
    forwards_log: bool = False  # to the launcher, which shows it
    known: Mapping[str, KnownIds] = field(default_factory=dict, repr=False)  # faults, by app
    free_cores: tuple[int, ...] = ()  # in no actor's share
    packs_files: bool = False


@dataclass(frozen=True, slots=True)
class Progress:
    """How far an attempt has got."""

    attempt_id: str = ""
    phase: str = "starting"  # the trial's phases, then "saving"
    steps: int = 0
    metrics: Mapping[str, float] = field(default_factory=dict)
    beats: int = 0  # steps and other signs of life


@dataclass(frozen=True, slots=True)
class Report:
    """An actor's answer to the launcher's poll."""

    progress: Progress
    uploads: Sequence[UploadResult]
    trouble: str  # why the actor cannot reach the store, if it cannot
    log: Sequence[str] = ()  # the lines since the last report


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
    """How an attempt ended, and why."""

    status: Status
    reason: str = ""
    progress: Progress = field(default_factory=Progress)
    cause: Cause = Cause.LOST
