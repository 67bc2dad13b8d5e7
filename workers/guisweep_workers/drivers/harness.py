"""How a driver lends its browser or device to an outside tool."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from guisweep_workers.core.settings import Settings


class DeviceCleanup(Settings):
    """On the device, before and after each trial."""

    processes: tuple[str, ...] = ()  # those with this in their command, that the tool started
    commands: tuple[str, ...] = ()


class ToolHarness(Protocol):
    """The app, as an outside tool is given it."""

    def lend(
        self, cleaning: DeviceCleanup, scratch: Path
    ) -> contextlib.AbstractContextManager[Mapping[str, str]]:
        """Gives variables for the tool's environment."""

    def prepare(self) -> Mapping[str, str]:
        """Before each start of the command. Gives the values of its placeholders."""

    def watch(self, output: str) -> bool:
        """Looks for faults, also in the tool's new output. False if it must be started anew."""

    def hide(self, text: str) -> str:
        """Takes the app's secrets out of the tool's output."""

    @property
    def was_used(self) -> bool:
        """False if the tool has surely done nothing to the app."""
