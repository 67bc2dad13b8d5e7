"""The events that a trial emits. They are its only output."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from guisweep_workers.core.model import Action, Fault, Request

GRAPH_FORMAT = 1
COVERAGE_FORMAT = 1
ROUTES_FORMAT = 2
FLOWS_FORMAT = 1
PROPERTIES_FORMAT = 1
UNREACHED_FORMAT = 1
FAILURE_PICTURE = "failure.jpg"  # the page on which the login or the first load failed
# Tags which warn that a trial without faults does not show that the app works.
UNEXPLORED, FAULTS_DROPPED = "warning/unexplored", "warning/faults_dropped"
STALLED = "stalled"  # a tag that says why the tool did not work on the app
IGNORED = "ignored_faults"  # as JSON: each entry of `ignore_faults`, and how many faults it dropped


@dataclass(frozen=True, slots=True)
class Phase:
    """The trial has entered a new phase: "starting", "exploring" or "shrinking".

    The budget runs while it is "exploring". A planner has "training" and "planning" in place of the
    last two.
    """

    name: str


@dataclass(frozen=True, slots=True)
class Stepped:
    """A step was taken. Each such event is one line of the trace."""

    step: int
    seconds: float
    action: Action
    performed: bool
    url: str
    state: str
    reward: int
    faults: tuple[str, ...]
    requests: tuple[Request, ...] = ()
    page: str = ""  # of a bare request; `url` stays that of the browser's page
    is_offered: bool = False  # that page offers the request


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """The trial is still alive. Outside tools and planners send this, since they emit no steps."""


@dataclass(frozen=True, slots=True)
class Sampled:
    """The metrics after `step` steps, by their MLflow names."""

    step: int
    metrics: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class FaultFound:
    """A fault occurred for the first time in this trial."""

    step: int
    seconds: float
    fault: Fault


@dataclass(frozen=True, slots=True)
class Artifact:
    """A file to store with the run. A later artifact with the same path replaces it."""

    path: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Tagged:
    """A fact about the trial, such as the browser's version. A later value replaces it."""

    name: str
    value: str


Event = Phase | Stepped | Heartbeat | Sampled | FaultFound | Artifact | Tagged
# Called from the tool's thread and from the sampler's, but never from both at once.
Listener = Callable[[Event], None]


def tool_metric(name: str, value: float, step: int) -> Sampled:
    """Make the event for a metric that a tool logs. It is stored under `train/`."""
    if not re.fullmatch(r"[\w. -]+(/[\w -][\w. -]*)*", name):
        raise ValueError(f"'{name}' is no metric name: use letters, digits and _ - . /")
    return Sampled(step, {f"train/{name.removeprefix('train/')}": float(value)})


def tool_artifact(name: str, data: bytes | str) -> Artifact:
    """Make the event for a file that a tool saves. It is stored under `tool/`."""
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.name:
        raise ValueError(f"'{name}' is no artifact name: use a relative path without '..'")
    return Artifact(
        f"tool/{path}", data.encode(errors="replace") if isinstance(data, str) else data
    )
