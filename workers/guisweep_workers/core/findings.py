"""The record of a fault that a trial found, shared by triage, `fault.json` and the reports."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any, Self

from pydantic import ConfigDict, TypeAdapter

from guisweep_workers.core.model import Action, Fault
from guisweep_workers.core.moves import Move, as_script

FAULT_FORMAT = 2
CASE_FILE = "test_case.json"
_STORED = ("step", "seconds", "planted", "verdict")
# These keys are optional.
_ADDED = ("reason", "replayed_as", "bug", "times", "earlier_ids", "shortcut", "request_only")
_MAX_EARLIER_IDS = 100


@dataclass(frozen=True, slots=True)
class ClickPath:
    """The steps by which a user reaches a URL from the page that offered it."""

    page: str
    steps: tuple[Action, ...]  # the last step opens the URL; earlier ones reveal its target
    is_link: bool = True  # false if the URL became known only after the last step was taken
    opens_popup: bool = False


_CLICK_PATHS = TypeAdapter(dict[str, ClickPath], config=ConfigDict(defer_build=True))


class Verdict(StrEnum):
    """What the replays of a fault have shown."""

    REPRODUCIBLE = "reproducible"  # the script reproduced the fault in every replay
    FLAKY = "flaky"  # a replay performed the last step without reproducing the fault
    UNCHECKED = "unchecked"  # neither is known; `Finding.reason` says why
    SET_ASIDE = "set aside"  # guisweep itself caused the fault, so it does not count


@dataclass(slots=True)
class Finding:
    """A fault, the steps that led to it in one trial, and the results of its replays."""

    fault: Fault
    step: int
    seconds: float
    moves: tuple[Move, ...] = ()  # every move since the app was last restarted
    planted: str = ""  # its name in the app file, if it was planted
    verdict: Verdict = Verdict.UNCHECKED
    steps: tuple[Action, ...] = ()  # its script: the moves' actions, until shrinking removes some
    is_minimal: bool = False  # no single step can be left out
    # Set when a finding is read from the store. It then has no moves and no steps.
    script_length: int | None = None  # None if the tool's steps were not seen
    run_id: str = ""
    tool: str = ""
    trial: str = ""  # a description of the trial, for people
    reason: str = ""  # why it is unchecked or set aside
    replayed_as: str = ""  # the id that replays of its script produce, if that differs
    last_url: str = ""  # where its last step is taken; an exported test checks that it got there
    screenshot: bytes | None = None  # from the replay of its script
    bug: str = ""  # its name in the app file, if it is a known real bug
    described: tuple[Mapping[str, Any], ...] = ()  # the driver's description of each replayed step
    times: int = 1  # how often it occurred, in the trial and in replays
    # Known-fault files of formats 1 and 2 may list one bug under several ids. These are the other
    # (`coarse_id`, `format_2_id`) pairs that it occurred with.
    earlier_ids: list[tuple[str, str]] = field(default_factory=list)
    shortcut: str | None = None  # the URL, if it occurred only on a page that `goto` opened
    paths: Mapping[str, ClickPath] = field(default_factory=dict)  # by URL, for its replays
    request_only: bool = False  # only a hand-made request has shown it, and no user's actions
    # If a hand-made request found it: the moves that showed it again without such a request.
    user_sightings: list[tuple[Move, ...]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.steps = self.steps or as_script(self.moves)

    @property
    def folder(self) -> str:
        """The folder of its files, among its run's artifacts."""
        return f"faults/{self.fault.id}"

    @property
    def counts(self) -> bool:
        return self.verdict is not Verdict.SET_ASIDE

    @property
    def verdict_text(self) -> str:
        return self.verdict.value + ", only by a hand-made request" * self.request_only

    @property
    def is_hand_made(self) -> bool:
        """Whether the trial met it only by requests that no page offers."""
        return bool(self.moves) and self.moves[-1].is_hand_made and not self.user_sightings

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
        fault = Fault(**{key.name: record[key.name] for key in fields(Fault) if key.name in record})
        stored: dict[str, Any] = {name: record[name] for name in _STORED}
        stored |= {name: record[name] for name in _ADDED if name in record}
        stored["paths"] = _CLICK_PATHS.validate_python(record.get("paths", {}))
        stored |= {"script_length": record["actions"], "is_minimal": record["minimal"]}
        stored["verdict"] = Verdict(stored["verdict"])
        return cls(fault, **stored, run_id=run_id, tool=tool)
