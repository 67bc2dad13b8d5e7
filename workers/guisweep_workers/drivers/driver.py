"""What the referee needs from a driver."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import Artifact
from guisweep_workers.core.model import Action, Fault, Markup, Screen, Widget
from guisweep_workers.coverage.meter import Meter
from guisweep_workers.drivers.exporting import Exporter
from guisweep_workers.drivers.harness import ToolHarness
from guisweep_workers.scripts.recording import RecordedStep


class Driver(Protocol):
    """One fresh instance of an app, showing its start screen.

    One that sees the app's traffic also has `requests()`, which gives those of the last action.
    """

    @property
    def meters(self) -> Sequence[Meter]: ...

    def observe(self) -> Screen:
        """The visible widgets, with the truth about which are clickable."""

    def markup(self, widgets: Sequence[Widget]) -> list[Markup]:
        """The markup of widgets that are showing."""

    def match(self, step: RecordedStep) -> Action:
        """A recorded step under the driver's own locators. Raises `UnmatchedError`."""

    def perform(self, action: Action) -> bool:
        """Carries out a complete action, `reset` and `restart` too, and waits for its effect.

        False if the action's widget is absent.
        """

    def faults(self) -> list[Fault]:
        """The faults that showed since the last call."""

    def screenshot(self) -> bytes | None:
        """A JPEG, if one can be had."""

    def tags(self) -> Mapping[str, str]:
        """Facts to store with the trial."""

    def close(self) -> None: ...


def described(driver: Driver, action: Action) -> Mapping[str, Any]:
    """Return what a readable test needs to know of the next action, if the driver can tell."""
    return getattr(driver, "describe", lambda _: {})(action)


class TrialDriver(Driver, Protocol):
    """A driver with what the rest of a trial needs, beyond the referee."""

    has_addresses: bool  # whether `goto` can open a page again

    def artifacts(self) -> list[Artifact]:
        """Return the driver's own files, to store with the trial."""

    def exporter(self) -> Exporter | None:
        """Return what writes a fault of this app as a test, if it can have one."""

    def harness(self) -> ToolHarness:
        """Return what lends the app to an outside tool."""

    def learn_from(self, other: Any) -> None:
        """Take over the secrets that recorded tests brought to another driver of this app."""


class SimulatedDriver:
    """Makes a `TrialDriver` of a simulated app, which need only be a `Driver`."""

    has_addresses = True

    def __init__(self, app: Driver) -> None:
        self._app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self._app, name)

    def artifacts(self) -> list[Artifact]:
        return []

    def exporter(self) -> None:
        """Return no exporter, since no test could reach an app that lives in memory."""

    def harness(self) -> ToolHarness:
        raise InputError("an outside tool needs a web or an Android app.")

    def learn_from(self, other: Any) -> None:
        """Do nothing, since a simulated app has no secrets."""
