"""Clicks, holds and drags, as trusted input."""

import time
from collections.abc import Sequence

from guisweep_workers.drivers.web.acting.page import Page
from guisweep_workers.drivers.web.browsers.browser import Pointer

# The last move repeats the one before, by when a script has found what lies under the pointer.
_DRAG_MOVES = (0.1, 0.5, 0.9, 1.0, 1.0)

Point = Sequence[float]


class Mouse:
    """The mouse of a page. A method that takes a locator returns False if that is out of reach."""

    def __init__(self, page: Page) -> None:
        self._page, self._window = page, page.window

    def click(self, locator: str, clicks: int = 1, right: bool = False) -> bool:
        """Move to a widget, and click it `clicks` times."""
        if point := self._page.ask("point", locator):
            self.click_at(point, clicks, right)
            return True
        return clicks == 1 and not right and bool(self._page.ask("activate", locator))

    def click_at(self, point: Point, clicks: int = 1, right: bool = False) -> None:
        x, y = point
        events = [Pointer("move", x, y)]
        for count in range(1, clicks + 1):
            down = Pointer("down", x, y, "right" if right else "left", count)
            events += [down, down._replace(verb="up")]
        self._window.point(events)

    def hold(self, locator: str, seconds: float) -> bool:
        if point := self._page.ask("point", locator):
            down = Pointer("down", point[0], point[1], "left", 1)
            self._window.point([Pointer("move", *point), down])
            time.sleep(seconds)
            self._window.point([down._replace(verb="up")])
        return bool(point)

    def drag_along(self, path: Sequence[Point] | None) -> bool:
        if not path:
            return False
        (x, y), (end_x, end_y) = path
        moves = [
            Pointer("move", x + (end_x - x) * s, y + (end_y - y) * s, "left") for s in _DRAG_MOVES
        ]
        press, release = Pointer("down", x, y, "left", 1), Pointer("up", end_x, end_y, "left", 1)
        self._window.point([Pointer("move", x, y), press, *moves, release])
        return True
