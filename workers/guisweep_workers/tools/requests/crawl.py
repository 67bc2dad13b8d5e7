"""The links that wait to be opened by a bare request, the most unusual first."""

import heapq
from collections import Counter
from itertools import combinations, count
from typing import NamedTuple

from guisweep_workers.core.recent import Recent
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.keys import link_keys, query_pairs
from guisweep_workers.tools.app_model.running_mean import RunningMean

_NEW_ROUTE, _NEW_KEY, _NEW_VALUE, _NEW_PAIR, _SIBLING = 4.0, 2.5, 1.0, 0.5, 0.45
_MAX_WAITING, _MAX_SEEN, _MAX_FEATURES, _MAX_FAMILIES = 10_000, 40_000, 40_000, 5000
_MAX_KEYS = 8  # of one URL, whose pairs count


class Link(NamedTuple):
    """A URL, and the page that links to it."""

    url: str
    page: str
    factor: float = 1.0


class Crawl:
    """Rates a link by its route, its parameters and their pairs, and by what similar links gave."""

    def __init__(self) -> None:
        self._waiting: list[tuple[float, int, Link]] = []
        self._seen = Recent[str, None](_MAX_SEEN)
        self._opened: Counter[tuple[str, ...]] = Counter()  # by feature
        self._yields = Recent[str, RunningMean](_MAX_FAMILIES)
        self._numbers = count()

    def add(self, url: str, page: str, factor: float = 1.0) -> bool:
        """Queue a link, and say whether it is new. A route in a fragment needs the browser."""
        if url in self._seen or "#" in url:
            return False
        self._seen[url] = None
        self._push(Link(url, page, factor))
        if len(self._waiting) > _MAX_WAITING:
            self._waiting = sorted(self._waiting)[: _MAX_WAITING // 2]
        return True

    def guess(self, url: str, page: str, factor: float) -> None:
        """Queue a URL that nothing links to. A link to it may still come, and counts as new."""
        if self.add(url, page, factor):
            del self._seen[url]

    def priority(self) -> float:
        """Return that of the best link, or 0. Priorities mostly fall, so only the top is redone."""
        while self._waiting:
            stored, _, link = self._waiting[0]
            if self._priority(link) >= -0.9 * stored:
                return -stored
            self._push(heapq.heappop(self._waiting)[2])
        return 0.0

    def pop(self) -> tuple[Link, bool]:
        """Return the best link, and whether its route or one of its parameters is new."""
        link = heapq.heappop(self._waiting)[2]
        route, pairs = url_route(link.url)[0], query_pairs(link.url)
        keys = sorted({key for key, _ in pairs})[:_MAX_KEYS]
        basic = [(route,), *((route, key) for key in keys)]
        is_new = not all(feature in self._opened for feature in basic)
        if len(self._opened) > _MAX_FEATURES:
            self._opened = Counter(dict(self._opened.most_common(_MAX_FEATURES // 2)))
        self._opened.update([*basic, *((route, key, "=", value) for key, value in pairs)])
        self._opened.update((route, *pair) for pair in combinations(keys, 2))
        return link, is_new

    def learn(self, url: str, gain: float) -> None:
        """Take what a link gave, from 0 to 1."""
        family = link_keys(url).group
        self._yields[family] = self._yields.get(family) or RunningMean()
        self._yields[family].add(gain)

    def expected_gain(self, url: str) -> float:
        yields = self._yields.get(link_keys(url).group)
        return yields.mean(1, 2) if yields else 1.0

    def _push(self, link: Link) -> None:
        heapq.heappush(self._waiting, (-self._priority(link), next(self._numbers), link))

    def _priority(self, link: Link) -> float:
        route, pairs, opened = url_route(link.url)[0], query_pairs(link.url), self._opened
        keys = sorted({key for key, _ in pairs})[:_MAX_KEYS]
        if (route,) not in opened:
            novelty = _NEW_ROUTE / (1 + 0.1 * len(keys))
        elif any((route, key) not in opened for key in keys):
            novelty = _NEW_KEY / len(keys)
        elif any((route, key, "=", value) not in opened for key, value in pairs):
            novelty = _NEW_VALUE / len(keys)
        elif any((route, *pair) not in opened for pair in combinations(keys, 2)):
            novelty = _NEW_PAIR
        else:
            novelty = _SIBLING / (1 + opened[route,] / 10)
        return novelty * link.factor * self.expected_gain(link.url)
