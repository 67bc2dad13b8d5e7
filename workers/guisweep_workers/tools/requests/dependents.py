"""Finds the pages that a write may have changed."""

from random import Random
from typing import NamedTuple

from guisweep_workers.core.model import Action
from guisweep_workers.core.operations import parse
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.words import stems

_MAX_PAGES, _SAMPLE = 1000, 250


class Read(NamedTuple):
    """A request that shows something, with the page that offers it."""

    request: Action
    page: str
    topics: frozenset[str]


def topics(*urls: str) -> frozenset[str]:
    """Return the words of some URLs, and the ids in them."""
    ids = (f"#{value}" for url in urls for _, value in parse(url).ids)
    return stems(*(url.partition("?")[0] for url in urls)).union(ids)


class Dependents:
    """One read of each kind, with the one that was repeated longest ago first."""

    def __init__(self, rng: Random) -> None:
        self._rng, self._reads = rng, Recent[str, Read](_MAX_PAGES)  # by URL
        self._repeats = Recent[str, int](_MAX_PAGES)

    def add(self, url: str, request: Action, page: str) -> None:
        self._reads[url] = Read(request, page, topics(url))

    def page_with_link(self, url: str) -> str:
        return self._reads[url].page if url in self._reads else ""

    def related(self, changed: frozenset[str], count: int) -> list[Read]:
        """Return reads that share many topics with a write, and have seldom been repeated."""

        def rank(url: str) -> float:
            shared = len(changed & self._reads[url].topics)
            return self._repeats.get(url, 0) - shared - 2 * self._rng.random()

        urls = sorted(self._rng.sample(list(self._reads), min(len(self._reads), _SAMPLE)), key=rank)
        return self._repeated(urls[:count])

    def oldest(self, count: int) -> list[Read]:
        return self._repeated(list(self._reads)[:count])

    def _repeated(self, urls: list[str]) -> list[Read]:
        for url in urls:
            self._reads.move_to_end(url)
            self._repeats[url] = self._repeats.get(url, 0) + 1
        return [self._reads[url] for url in urls]
