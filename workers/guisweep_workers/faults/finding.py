"""A fault together with how a trial came upon it."""

from dataclasses import dataclass

from guisweep_workers.model import Action, Fault


@dataclass(frozen=True, slots=True)
class Move:
    """An action that was carried out, and where."""

    url: str
    state: str
    action: Action
    next_url: str


@dataclass(frozen=True, slots=True)
class Finding:
    fault: Fault
    step: int
    seconds: float
    moves: tuple[Move, ...]  # all since the app was fresh
    planted: str = ""  # its name in the app file, if it was planted
