"""The base class of all drivers, and of the drivers that decorate another."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import Artifact
from guisweep_workers.core.hooks import forward_hooks, hook_names
from guisweep_workers.core.model import Action, Fault, Markup, Request, Screen, Widget
from guisweep_workers.core.operations import Operations
from guisweep_workers.core.requests import Call, Document, RequestAccess
from guisweep_workers.coverage.meter import Meter
from guisweep_workers.drivers.exporting import Exporter
from guisweep_workers.drivers.harness import ToolHarness
from guisweep_workers.scripts.recording import RecordedStep, UnmatchedError


class Driver(ABC):
    """One fresh instance of an app, showing its start screen.

    Only `observe` and `perform` are required. A plain class that has them is a simulated app too.
    """

    REVISION: ClassVar[int] = 1  # of a shipped simulated app, as `Tool.REVISION`
    has_addresses = True  # whether `goto` can open a screen again by its URL
    first_addresses: Sequence[str] = ()  # URLs that the referee opens before the tool starts
    files: Sequence[Path] = ()  # what a simulated app reads; their content is in the trial's key
    request_access = RequestAccess.NONE  # which bare requests `send_bare_request` may get

    @abstractmethod
    def observe(self) -> Screen:
        """Return the visible widgets, with the truth about which are clickable."""

    @abstractmethod
    def perform(self, action: Action) -> bool:
        """Take an action, even `reset` or `restart`, and wait. False if its widget is absent."""

    @property
    def meters(self) -> Sequence[Meter]:
        """The meters that measure the app's coverage."""
        return ()

    @cached_property
    def operations(self) -> Operations:
        """What the driver has learned about which parts of the app's URLs are data."""
        return Operations()

    def now(self) -> float:
        """Return the time in seconds. A simulated app may keep a clock of its own."""
        return time.monotonic()

    def markup(self, widgets: Sequence[Widget]) -> list[Markup]:
        """Return the markup of widgets that are on the screen."""
        return [Markup(widget.tag, text=widget.text) for widget in widgets]

    def match(self, step: RecordedStep) -> Action:
        """Translate a recorded step to this driver's locators, or raise `UnmatchedError`."""
        raise UnmatchedError("this app cannot follow recorded tests")

    def user_action(self, request: Action) -> Action | None:
        """Return the action on this screen that comes closest to a `request`, if there is one."""
        return None

    def send_bare_request(self, request: Action, page: str, is_offered: bool) -> Document | None:
        """Send a request of `page` without rendering its response. None if it is not allowed."""
        return None

    def browser_calls(self) -> Sequence[Call]:
        """Return the requests that the app's pages have sent since the last call."""
        return ()

    def describe(self, action: Action) -> Mapping[str, Any]:
        """Return what an exported test needs to know about an action that is about to be taken."""
        return {}

    def faults(self) -> list[Fault]:
        """Return the faults that appeared since the last call."""
        return []

    def requests(self) -> Sequence[Request]:
        """Return the requests that the last action caused."""
        return ()

    def screenshot(self) -> bytes | None:
        """Return a JPEG of the screen, if one can be taken."""
        return None

    def tags(self) -> Mapping[str, str]:
        """Return tags to store with the trial."""
        return {}

    def artifacts(self) -> list[Artifact]:
        """Return files to store with the trial."""
        return []

    def exporter(self) -> Exporter | None:
        """Return the object that writes this app's faults as tests, if a test can reach the app."""
        return None

    def harness(self) -> ToolHarness:
        """Return the object that lends the app to an outside tool."""
        raise InputError("an outside tool needs a web or an Android app.")

    def learn_from(self, other: Any) -> None:  # noqa: B027
        """Take over what another driver of this app has learned, such as recorded passwords."""

    def lift_guard(self) -> None:  # noqa: B027
        """Stop holding back destructive requests, because the user wrote the next steps."""

    def close(self) -> None:  # noqa: B027
        """Release the app."""


class DriverWrapper(Driver):
    """Passes every hook on to the `wrapped` driver. A subclass overrides those that it changes."""

    def __init__(self, wrapped: Driver) -> None:
        self.wrapped = wrapped

    def observe(self) -> Screen:
        return self.wrapped.observe()


forward_hooks(DriverWrapper, set(hook_names(Driver)) - {"observe"})
