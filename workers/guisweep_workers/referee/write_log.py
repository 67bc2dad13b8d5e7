"""Notes the writes that succeeded in a trial, so that short scripts can be made of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from guisweep_workers.core.findings import ClickPath
from guisweep_workers.core.moves import Move
from guisweep_workers.core.writes import Write
from guisweep_workers.referee.click_paths import ClickPaths

MAX_WRITES = 60
_MAX_PAGES = 2  # for one control, since a form may be on every page
_MAX_PLAIN = 3  # controls of one operation that send no text, such as the toggles of a dashboard
_MAX_OUTCOMES = 2000
_MAX_MOVES = 100


@dataclass(frozen=True, slots=True)
class SuccessfulWrite:
    """A write that the app accepted, with the moves that led to it."""

    write: Write
    moves: tuple[Move, ...]
    paths: Mapping[str, ClickPath]


class WriteLog:
    """Every different outcome of a trial's accepted writes, and the first success of each."""

    def __init__(self) -> None:
        self.accepted: set[Write] = set()
        self.first: dict[str, SuccessfulWrite] = {}  # by name
        self._plain: Counter[str] = Counter()
        self._pages: Counter[tuple[str, str]] = Counter()

    def note(self, write: Write, moves: Sequence[Move], paths: ClickPaths) -> None:
        if write.problem:
            return
        if len(self.accepted) < _MAX_OUTCOMES:
            self.accepted.add(write)
        control, earlier = (write.operation, write.control), self.first.get(write.name)
        is_plain = not (write.shows_input or (moves and moves[-1].action.fields))
        has_room = len(self.first) < MAX_WRITES and self._pages[control] < _MAX_PAGES
        has_room &= not is_plain or self._plain[write.operation] < _MAX_PLAIN
        # Prefer a write whose input shows afterwards, because its flow can detect lost data.
        if write.shows_input > earlier.write.shows_input if earlier else has_room:
            self._pages[control] += not earlier
            self._plain[write.operation] += is_plain
            last = tuple(moves[-_MAX_MOVES:])
            self.first[write.name] = SuccessfulWrite(write, last, paths.for_replaying(last))
