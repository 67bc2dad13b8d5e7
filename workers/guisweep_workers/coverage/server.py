"""What an app's instance needs of a meter that works inside the server."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from guisweep_workers.coverage.meter import Collecting, Meter


class ServerMeter(Meter, Collecting, Protocol):
    def open(self, workspace: Path, environment: Mapping[str, str]) -> Mapping[str, str]:
        """Gets ready, and returns the variables that make the app's processes report to it."""

    def close(self) -> None:
        """Lets go of the app and the workspace. `read` keeps its last answer."""
