"""What passes between the launcher and an actor."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from guisweep.tracking.location import Location
from guisweep.tracking.store import Status


@dataclass(frozen=True, slots=True)
class Setup:
    """What an actor needs for its whole life."""

    location: Location
    browser: str | None  # to start before the first trial
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    cores: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Progress:
    run_id: str = ""
    phase: str = "starting"  # the trial's phases, then "saving"
    steps: int = 0
    metrics: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    reason: str = ""
    progress: Progress = field(default_factory=Progress)
