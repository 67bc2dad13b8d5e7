"""A fault as a trial found it: the one record behind triage, `fault.json` and the reports."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self

from guisweep_workers.core.model import Action, Fault, Screen

FAULT_FORMAT = 1
_STORED = ("step", "seconds", "planted", "verdict")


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


class Verdict(StrEnum):
    """What the replays of a fault have shown."""

    REPRODUCIBLE = "reproducible"  # the script showed the fault in every replay
    FLAKY = "flaky"  # a replay did not show it
    UNCHECKED = "unchecked"  # the time ran out before either was known


@dataclass(slots=True)
class Finding:
    """A fault, how one trial came upon it, and what its replays have shown so far."""

    fault: Fault
    step: int
    seconds: float
    moves: tuple[Move, ...] = ()  # all since the app was fresh
    planted: str = ""  # its name in the app file, if it was planted
    verdict: Verdict = Verdict.UNCHECKED
    steps: tuple[Action, ...] = ()  # its script, which is the moves' actions until it is shrunk
    is_minimal: bool = False  # no single step can be left out
    # The rest is known once it is stored, and then it has neither moves nor steps.
    script_length: int | None = None  # None for an outside tool, which leaves no script
    run_id: str = ""
    tool: str = ""

    def __post_init__(self) -> None:
        self.steps = self.steps or tuple(move.action for move in self.moves)

    @property
    def folder(self) -> str:
        """The folder of its files, among its run's artifacts."""
        return f"faults/{self.fault.id}"

    def dump(self, has_script: bool) -> str:
        """Return the content of `fault.json`."""
        record = {"format": FAULT_FORMAT, **asdict(self.fault)}
        record |= {name: getattr(self, name) for name in _STORED}
        record |= {"actions": len(self.steps) if has_script else None, "minimal": self.is_minimal}
        return json.dumps(record, indent=1)

    @classmethod
    def parse(cls, record: dict[str, Any], run_id: str, tool: str) -> Self:
        """Make a finding from the content of a run's `fault.json`."""
        fault = Fault(record["id"], record["kind"], record["message"], record["stack"])
        stored: dict[str, Any] = {name: record[name] for name in _STORED}
        stored |= {"script_length": record["actions"], "is_minimal": record["minimal"]}
        stored["verdict"] = Verdict(stored["verdict"])
        return cls(fault, **stored, run_id=run_id, tool=tool)
