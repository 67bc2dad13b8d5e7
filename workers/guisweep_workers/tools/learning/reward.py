"""The reward of a step, from the screens alone."""

import math

from guisweep_workers.core.model import Screen
from guisweep_workers.referee.states import describe, route_of

_TEXT_WEIGHT = 0.2  # New text in a known place is mostly data, and runs little new code.
_NEW_IN_FULL = 20  # places and routes, that earn the whole reward


class WidgetNovelty:
    """Pays for routes and widgets that no screen has shown, and so not for a state's near-copy."""

    def __init__(self) -> None:
        self.routes: set[str] = set()
        self._seen: set[str] = set()
        self._shapes: set[str] = set()

    def of(self, screen: Screen) -> float:
        """Return a reward from 0 to 1, and count the screen as seen."""
        route, is_record = route_of(screen.url)
        fresh = {describe(widget, is_record) for widget in screen.widgets} - self._seen
        shapes = {text.partition("|")[0] for text in fresh} - self._shapes
        new = len(shapes) + (route not in self.routes) + _TEXT_WEIGHT * len(fresh)
        self._seen |= fresh
        self._shapes |= shapes
        self.routes.add(route)
        return min(1.0, math.log1p(new) / math.log1p(_NEW_IN_FULL))
