"""Remembers links, so that a tool can open them from any screen."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import accumulate
from random import Random

from guisweep_workers.core.model import Action, Kind, Step, Widget
from guisweep_workers.core.recent import trim
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.choices import Choice
from guisweep_workers.tools.app_model.keys import ActionKeys, link_keys, url_parts

MAX_LINKS = 10_000


class Links:
    """A `goto` choice for each link that was seen, and what is known about the opened ones."""

    def __init__(self, *, can_open: bool = True) -> None:
        self.can_open = can_open  # false once a `goto` was not performed, as on Android
        self.opened: list[Choice] = []
        self.opened_parts: set[str] = set()  # the `url_parts` of all opened URLs
        self.not_found: Counter[str] = Counter()  # by route prefix
        self._by_name: dict[str, Choice] = {}
        self._unopened: defaultdict[str, dict[str, Choice]] = defaultdict(dict)  # by group

    def remember(self, url: str, widget: Widget | None = None) -> Choice:
        """Return a link's `goto`. Its newest URL wins, as an older one's record may be deleted."""
        keys, actions = link_keys(url), [Action(Kind.GOTO, url)]
        link = self._by_name.get(keys.name) or Choice(keys, widget, actions)
        link.actions, link.widget = actions, link.widget or widget
        if keys.name not in self._by_name:
            if len(self._by_name) >= MAX_LINKS:
                self._forget()
            self._by_name[keys.name] = self._unopened[keys.group][keys.name] = link
        return link

    def knows(self, keys: ActionKeys) -> bool:
        return keys.name in self._by_name

    def record(self, link: Choice, step: Step) -> None:
        """Learn from a step that followed a link."""
        self.mark_opened(link.keys)
        self.opened_parts.update(url_parts(link.widget.link) if link.widget else ())
        self.can_open &= step.performed or step.action.kind is not Kind.GOTO
        is_missing = bool(step.requests) and step.requests[0].status in (404, 410)
        for prefix in _route_prefixes(url_route(link.url)[0]):
            self.not_found[prefix] = self.not_found[prefix] + 1 if is_missing else 0

    def failures(self, route: str) -> int:
        """Return how many consecutive links to this part of the app got a 404 or a 410."""
        return max(self.not_found[prefix] for prefix in _route_prefixes(route))

    def visit(self, url: str) -> ActionKeys:
        """Count a page as opened, however it was reached, and return its keys."""
        self.opened_parts.update(url_parts(url))
        self.mark_opened(keys := link_keys(url))
        return keys

    def mark_opened(self, keys: ActionKeys) -> None:
        if keys.name in self._unopened.get(keys.group, ()):
            self.opened.append(self._unopened[keys.group].pop(keys.name))
            if not self._unopened[keys.group]:
                del self._unopened[keys.group]

    def draw_unopened(self, count: int, rng: Random) -> list[Choice]:
        """Draw one link each from `count` groups, so that a long list cannot crowd others out."""
        groups = rng.sample(list(self._unopened.values()), min(count, len(self._unopened)))
        return [rng.choice(list(group.values())) for group in groups]

    def _forget(self) -> None:
        """Drop a quarter of the links, from the groups that have the most."""
        sizes = Counter(link.keys.group for link in self._by_name.values())
        trim(self._by_name, MAX_LINKS - 1, lambda link: -sizes[link.keys.group])
        self.opened = [link for link in self.opened if link.keys.name in self._by_name]
        unopened, self._unopened = self._unopened, defaultdict(dict)
        for name, link in (entry for group in unopened.values() for entry in group.items()):
            if name in self._by_name:
                self._unopened[link.keys.group][name] = link


@lru_cache(maxsize=8192)
def _route_prefixes(route: str) -> tuple[str, ...]:
    """Return `/a`, `/a/b` and `/a/b/c` for the route `a/b/c/d`."""
    return tuple(accumulate(f"/{segment}" for segment in route.split("/")[:3]))
