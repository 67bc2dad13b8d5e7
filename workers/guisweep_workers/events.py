"""Events are all that leaves a trial."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from guisweep_workers.model import Action, Fault


@dataclass(frozen=True, slots=True)
class Phase:
    """The trial has begun "starting", "exploring" (the budget runs) or "shrinking"."""

    name: str


@dataclass(frozen=True, slots=True)
class Stepped:
    """One line of the trace."""

    step: int
    seconds: float
    action: Action
    performed: bool
    url: str
    state: str
    reward: int
    faults: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Watched:
    """The referee has had a look at what an outside tool does. It stands in for a step."""


@dataclass(frozen=True, slots=True)
class Sampled:
    """Metrics as they stood after `step` steps, under their MLflow names."""

    step: int
    metrics: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class FaultFound:
    """A fault showed for the first time in this trial."""

    step: int
    seconds: float
    fault: Fault


@dataclass(frozen=True, slots=True)
class Artifact:
    """A file to keep. A later one of the same path replaces it."""

    path: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Tagged:
    """A fact about the trial, such as the browser's version. A later value replaces it."""

    name: str
    value: str


Event = Phase | Stepped | Watched | Sampled | FaultFound | Artifact | Tagged
# Called from the tool's thread and from the sampler's, but never from both at once.
Listener = Callable[[Event], None]
