"""What scout has learned of an app, as JSON, so that a later run begins where it ended."""

from itertools import islice
from typing import ClassVar
from zlib import crc32

from guisweep_workers.tools.learning.experience import Experience
from guisweep_workers.tools.learning.model_file import StoredModel
from guisweep_workers.tools.scout.frontier import Candidate, Frontier

_MAX_NAMES, _MAX_ADDRESSES, _MAX_ADDRESS_LENGTH = 30_000, 1000, 300
_CHANGED, _LEFT = 9.0, 3.0  # times the worth of a first try that an earlier run has made too


class Memory(StoredModel):
    """The records of the actions, which of them were seen and tried, and the pages left over."""

    OWNER: ClassVar[str] = "a scout"

    seen: frozenset[int]  # the hashes of their names
    tried: frozenset[int]
    unopened: tuple[str, ...]

    def factor_of(self, candidate: Candidate) -> float:
        """Return how much sooner to try what is new since the last run, or was left by it."""
        if candidate.tries or (name := _hashed(candidate.name)) in self.tried:
            return 1.0
        return _LEFT if name in self.seen else _CHANGED


def memory_of(experience: Experience, frontier: Frontier, earlier: Memory | None) -> Memory:
    candidates = frontier.all.values()
    seen = [*(_hashed(c.name) for c in candidates), *(earlier.seen if earlier else ())]
    tried = {*(_hashed(c.name) for c in candidates if c.tries), *(earlier.tried if earlier else ())}
    # The next run may have none of this one's data.
    links = (c for c in candidates if c.address and not (c.cause or c.needs_context))
    left = (c.address for c in links if _hashed(c.name) not in tried)
    kept = frozenset(islice(dict.fromkeys(seen), _MAX_NAMES))
    short = (address for address in left if len(address) <= _MAX_ADDRESS_LENGTH)
    unopened = tuple(islice(short, _MAX_ADDRESSES))
    records = StoredModel.of(experience).model_dump()
    return Memory(**records, seen=kept, tried=kept & tried, unopened=unopened)


def _hashed(name: str) -> int:
    return crc32(name.encode(errors="replace"))
