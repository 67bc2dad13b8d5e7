"""A fault as a trial found it: the one record behind triage, `fault.json` and the reports."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from functools import cache
from itertools import islice
from typing import Any, Self

from pydantic import TypeAdapter

from guisweep_workers.core.model import Action, Fault, Screen
from guisweep_workers.core.normalizing import is_echo
from guisweep_workers.core.secrets import MASK

FAULT_FORMAT = 2
CASE_FILE = "test_case.json"
_STORED = ("step", "seconds", "planted", "verdict")
_ADDED = ("reason", "replayed_as", "bug", "times", "earlier_ids", "shortcut")  # since format 1
_MAX_EARLIER_IDS = 100
_MAX_LANDMARKS = 6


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
        # A link that needs the session's token does something, as a form would.
        is_link = bool(widget and widget.tag == "a" and MASK not in widget.link + widget.href)
        return cls(before.url, action, after.url, after.state, is_link, before.state)


@dataclass(frozen=True, slots=True)
class Place:
    """The screen on which a script takes its last step, by which a test knows that it got there."""

    url: str
    landmarks: tuple[str, ...] = ()  # locators of the lasting widgets next to the step's own

    @classmethod
    def of(cls, screen: Screen, action: Action) -> Self:
        names = [widget.locator for widget in screen.widgets]
        own = names.index(action.target) if action.target in names else 0
        nearest = sorted(range(len(names)), key=lambda number: abs(number - own))
        lasting = (
            name
            for name in map(names.__getitem__, nearest)
            # A bare tag is on any page, and a number or our own input may be gone next time.
            if name != action.target and not (name.isalnum() or is_echo(name))
            if not any(map(str.isdigit, name.partition(":text(")[2] or name))
        )
        return cls(screen.url, tuple(islice(lasting, _MAX_LANDMARKS)))


@dataclass(frozen=True, slots=True)
class ClickPath:
    """How a user gets to an address from the page that offered it."""

    page: str
    steps: tuple[Action, ...]  # the last one leads there, and the others may have revealed it
    is_link: bool = True  # else the address was only seen once that step had been taken
    opens_popup: bool = False


class Verdict(StrEnum):
    """What the replays of a fault have shown."""

    REPRODUCIBLE = "reproducible"  # the script showed the fault in every replay
    FLAKY = "flaky"  # a replay took its last step, and it did not show
    UNCHECKED = "unchecked"  # neither is known, for the finding's `reason`
    SET_ASIDE = "set aside"  # guisweep itself caused it, as `reason` says, and so it does not count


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
    trial: str = ""  # in words
    reason: str = ""  # why it is unchecked or set aside
    replayed_as: str = ""  # the id under which its script shows it, if that is another
    place: Place | None = None
    screenshot: bytes | None = None  # from the replay of its script
    bug: str = ""  # its name in the app file, if it is a known real bug
    described: tuple[Mapping[str, Any], ...] = ()  # by the driver, each step of a followed script
    times: int = 1  # that it has shown, in the trial and in replays
    # Earlier releases gave one bug many ids. These are its further ones, of format 1 and 2.
    earlier_ids: list[tuple[str, str]] = field(default_factory=list)
    shortcut: str | None = None  # the address, if it has only shown on a page that `goto` opened
    paths: Mapping[str, ClickPath] = field(default_factory=dict)  # that its replays may need

    def __post_init__(self) -> None:
        self.steps = self.steps or tuple(move.action for move in self.moves)

    @property
    def folder(self) -> str:
        """The folder of its files, among its run's artifacts."""
        return f"faults/{self.fault.id}"

    @property
    def counts(self) -> bool:
        return self.verdict is not Verdict.SET_ASIDE

    def note_repeat(self, fault: Fault) -> None:
        self.times += 1
        ids, first = (fault.coarse_id, fault.format_2_id), self.fault
        is_new = ids != (first.coarse_id, first.format_2_id) and ids not in self.earlier_ids
        if is_new and len(self.earlier_ids) < _MAX_EARLIER_IDS:
            self.earlier_ids.append(ids)

    def dump(self, has_script: bool) -> str:
        """Return the content of `fault.json`."""
        record = {"format": FAULT_FORMAT, **asdict(self.fault)}
        record["coarse_id"] = self.fault.coarse_id or self.fault.id
        record |= {name: getattr(self, name) for name in (*_STORED, *_ADDED)}
        record |= {"actions": len(self.steps) if has_script else None, "minimal": self.is_minimal}
        record["paths"] = {address: asdict(path) for address, path in self.paths.items()}
        return json.dumps(record, indent=1)

    @classmethod
    def parse(cls, record: dict[str, Any], run_id: str, tool: str) -> Self:
        """Make a finding from the content of a run's `fault.json`."""
        fault = Fault(**{own.name: record[own.name] for own in fields(Fault) if own.name in record})
        stored: dict[str, Any] = {name: record[name] for name in _STORED}
        stored |= {name: record[name] for name in _ADDED if name in record}
        stored["paths"] = _click_paths().validate_python(record.get("paths", {}))
        stored |= {"script_length": record["actions"], "is_minimal": record["minimal"]}
        stored["verdict"] = Verdict(stored["verdict"])
        return cls(fault, **stored, run_id=run_id, tool=tool)


@cache
def _click_paths() -> TypeAdapter[dict[str, ClickPath]]:
    return TypeAdapter(dict[str, ClickPath])
