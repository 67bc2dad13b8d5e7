"""What the referee needs from a driver."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from guisweep_workers.coverage.meter import Meter
from guisweep_workers.model import Action, Fault, Markup, Screen, Widget
from guisweep_workers.seeds.recording import Recorded


class Driver(Protocol):
    """One fresh instance of an app, showing its start screen."""

    @property
    def meters(self) -> Sequence[Meter]: ...

    def observe(self) -> Screen:
        """The visible widgets, with the truth about which are clickable."""

    def markup(self, widgets: Sequence[Widget]) -> list[Markup]:
        """The markup of widgets that are showing."""

    def match(self, step: Recorded) -> Action:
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
