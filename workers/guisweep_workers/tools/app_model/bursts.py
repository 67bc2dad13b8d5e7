"""What the app model needs from the part of a tool that sends bare requests."""

from dataclasses import dataclass, field
from typing import Protocol

from guisweep_workers.core.model import Action, Screen, Step


@dataclass(slots=True)
class Burst:
    """What a tool should know after some bare requests."""

    new_pages: list[str] = field(default_factory=list)  # URLs that are worth rendering
    known_pages: list[str] = field(default_factory=list)  # URLs that only show other data
    next_action: Action | None = None  # a reset or a restart, which the tool must take at once


class BurstSender(Protocol):
    """Follows the steps in the browser, and sends bare requests between them."""

    def observe(
        self, before: Screen, step: Step, seconds: float, *, is_accepted: bool, has_gained: bool
    ) -> None: ...

    def run(self) -> Burst: ...
