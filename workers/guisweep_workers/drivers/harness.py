"""How a driver lends its browser or device to an outside tool."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from guisweep_workers.core.model import Action, Fault, Request, Screen
from guisweep_workers.core.settings import Settings


class DeviceCleanup(Settings):
    """How a device is cleaned before and after an outside tool's trial."""

    processes: tuple[str, ...] = ()  # ends those that the tool started with this in their command
    commands: tuple[str, ...] = ()  # run in the device's shell


class SeenStep(NamedTuple):
    """A step that an outside tool took. A screen that was not read has no widgets."""

    action: Action | None  # None for what followed from an earlier step
    before: Screen
    after: Screen
    faults: tuple[Fault, ...]
    requests: tuple[Request, ...]


# Returns the steps that have ended since its last call. Given True, it ends the last one too.
TakeSteps = Callable[[bool], Sequence[SeenStep]]


class ToolHarness(Protocol):
    """Lends an app to an outside tool, and watches what the tool does to it."""

    def lend(
        self, cleanup: DeviceCleanup, scratch: Path
    ) -> contextlib.AbstractContextManager[Mapping[str, str]]:
        """Hand the app over, and yield the variables for the tool's environment."""

    def prepare(self) -> Mapping[str, str]:
        """Get ready for a start of the command, and return its placeholders' values."""

    def wait(self, seconds: float) -> None:
        """Let the tool work for some time."""

    def watch(self, output: str) -> bool:
        """Look for faults, also in the tool's new output. False if the tool must be restarted."""

    def hide(self, text: str) -> str:
        """Mask the app's secrets in the tool's output."""

    @property
    def take_steps(self) -> TakeSteps | None:
        """The source of the tool's steps, or None if they cannot be seen."""

    @property
    def action_count(self) -> int | None:
        """How often the tool has acted, other than to open the start page. None if unknown."""
