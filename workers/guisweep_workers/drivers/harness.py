"""How a driver lends its browser or device to an outside tool."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from guisweep_workers.core.settings import Settings


class DeviceCleanup(Settings):
    """What to end and to run on a device, before and after an outside tool's trial."""

    processes: tuple[str, ...] = ()  # those with this in their command, that the tool started
    commands: tuple[str, ...] = ()


class ToolHarness(Protocol):
    """Lends an app to an outside tool, and watches what the tool does to it."""

    def lend(
        self, cleaning: DeviceCleanup, scratch: Path
    ) -> contextlib.AbstractContextManager[Mapping[str, str]]:
        """Hand the app over, and give the variables for the tool's environment."""

    def prepare(self) -> Mapping[str, str]:
        """Get ready for a start of the command, and return its placeholders' values."""

    def watch(self, output: str) -> bool:
        """Looks for faults, also in the tool's new output. False if it must be started anew."""

    def hide(self, text: str) -> str:
        """Takes the app's secrets out of the tool's output."""

    @property
    def was_used(self) -> bool | None:
        """Whether the tool has done something to the app, if that can be told."""
