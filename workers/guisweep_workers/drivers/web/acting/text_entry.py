"""Types into fields and editors, also those with a mask."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from guisweep_workers.drivers.web.acting.page import Page

SELECT_ALL = "Meta+a" if sys.platform == "darwin" else "Control+a"
MAX_ERASED = 64


class TextEntry:
    """Puts text into the fields and editors of a page."""

    def __init__(self, page: Page, click_at: Callable[[Sequence[float]], None]) -> None:
        self._page, self._window, self._click_at = page, page.window, click_at

    def enter(self, locator: str, text: str, plan: Mapping[str, Any]) -> None:
        """Replace a field's text. `plan` is the result of `fillPlan`, which focuses the field."""
        if point := plan.get("editor"):
            self._click_at(point)
            self._page.ask("focus", locator)
            self._window.press(SELECT_ALL)
        if "editor" in plan:  # With no point to click, it is a `contenteditable`.
            self._page.ask("selectText", locator, bool(point))
        if not text:
            self._window.press("Backspace")
        elif plan.get("byKeys"):
            self._press_all(text, plan["length"])
        else:
            self._window.type(text)
            if plan.get("mayBeMasked") and self._page.ask("hasLostKeys", locator, text):
                self._page.ask("fillPlan", locator, text)
                self._press_all(text, plan["length"] + len(text))

    def _press_all(self, text: str, erased: int) -> None:
        # A mask keeps its own record of the keys, which a selection does not clear.
        self._window.press(*["Backspace"] * min(erased, MAX_ERASED), *text)
