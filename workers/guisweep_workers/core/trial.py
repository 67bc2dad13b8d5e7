"""The description of one trial, which is all that an actor needs to run it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeGuard

from guisweep_workers.core.known import KnownIds

SCREENSHOTS = 500
BROWSERS = ("chromium", "firefox")
HEADED = "GUISWEEP_HEADED"  # the variable that `--headed` sets
SOURCES = ("listeners", "tags", "classifier", "llm", "none")


@dataclass(frozen=True, slots=True)
class Budget:
    """A trial's limit in steps, seconds or both. The trial ends at the first limit it reaches."""

    steps: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Component:
    """A tool, an app or a model, as its file describes it. Secrets are still `${oc.env:NAME}`."""

    name: str
    config: Mapping[str, Any]
    folder: Path = field(default_factory=Path)  # the file's folder, for its relative paths


@dataclass(frozen=True, slots=True)
class Trial:
    """Everything that is needed to run one trial."""

    tool: Component
    app: Component
    budget: Budget
    seed: int = 0  # the random seed
    noise: float = 0.0  # the probability that a widget's clickability is reported wrongly
    clickability: str = "listeners"  # one of `SOURCES`
    browser: str = "chromium"
    shrink_seconds: float = 0.0  # the time for replaying and shrinking faults, after the budget
    llm: Component | None = None  # set only if the trial uses a language model
    classifier: str = ""  # the file for clickability=classifier, if not the shipped one
    screenshots: int = SCREENSHOTS  # how many states get a screenshot
    known: KnownIds = field(default_factory=KnownIds)  # what a nightly job has accepted
    minimize: bool = True  # if false, each fault is only confirmed, and no flow is recorded

    def components(self) -> dict[str, Component]:
        """Return the tool, the app and the model, by their config groups."""
        return {"tool": self.tool, "app": self.app} | ({"llm": self.llm} if self.llm else {})


def is_model(llm: Component | None) -> TypeGuard[Component]:
    """Say whether a language model is chosen, and not `llm=none`."""
    return llm is not None and llm.config.get("backend") != "none"


@dataclass(frozen=True, slots=True)
class DeviceAssignment:
    """The Android device that an actor uses. Without `serial` or `avd`, it is the simulated one."""

    serial: str = ""  # a device that the user named
    avd: str = ""  # an emulator to boot
    host: str = ""  # the node that it is attached to, on a cluster
