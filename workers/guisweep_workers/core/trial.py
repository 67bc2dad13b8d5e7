"""One trial: a tool, an app, a seed and a noise rate."""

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
    """A trial's limit, in steps or seconds. Whichever is set and ends first holds."""

    steps: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Component:
    """A tool, an app or a model as its file describes it. Secrets are still `${oc.env:NAME}`."""

    name: str
    config: Mapping[str, Any]
    folder: Path = field(default_factory=Path)  # holds the file; its paths are relative to this


@dataclass(frozen=True, slots=True)
class Trial:
    """Everything that is needed to run one trial."""

    tool: Component
    app: Component
    budget: Budget
    seed: int = 0
    noise: float = 0.0
    clickability: str = "listeners"
    browser: str = "chromium"
    shrink_seconds: float = 0.0  # the time for replaying and shrinking faults, after the budget
    llm: Component | None = None  # only if the trial asks a language model
    classifier: str = ""  # the file for clickability=classifier, if not the shipped one
    screenshots: int = SCREENSHOTS  # of the first states
    known: KnownIds = field(default_factory=KnownIds)  # what a nightly job has accepted

    def components(self) -> dict[str, Component]:
        """Return the tool, the app and the model, by their config groups."""
        return {"tool": self.tool, "app": self.app} | ({"llm": self.llm} if self.llm else {})


def is_model(llm: Component | None) -> TypeGuard[Component]:
    """Say whether a language model is chosen, and not `llm=none`."""
    return llm is not None and llm.config.get("backend") != "none"


@dataclass(frozen=True, slots=True)
class DeviceAssignment:
    """The Android device that an actor is to use.

    A device that the user named, or an emulator to boot. With neither, the stand-in.
    """

    serial: str = ""
    avd: str = ""
    host: str = ""  # the node that it is attached to, on a cluster
