"""A fault together with how a trial came upon it."""

from dataclasses import dataclass
from typing import Self

from guisweep_workers.model import Action, Fault, Screen


@dataclass(frozen=True, slots=True)
class Move:
    """An action that was carried out, and where."""

    url: str
    action: Action
    next_url: str
    next_state: str = ""
    is_link: bool = False  # it followed a link to another address
    state: str = ""

    @classmethod
    def between(cls, before: Screen, action: Action, after: Screen) -> Self:
        widget = before.find(action.target) if before.url != after.url else None
        is_link = bool(widget and widget.tag == "a")
        return cls(before.url, action, after.url, after.state, is_link, before.state)


@dataclass(frozen=True, slots=True)
class Finding:
    fault: Fault
    step: int
    seconds: float
    moves: tuple[Move, ...]  # all since the app was fresh
    planted: str = ""  # its name in the app file, if it was planted
