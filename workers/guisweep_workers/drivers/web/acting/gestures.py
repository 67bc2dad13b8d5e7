"""Carries out actions on widgets, as trusted input."""

import base64
import logging
import re
import time
from collections.abc import Callable
from pathlib import Path

from guisweep_workers.core.model import CHOOSE, Action, Kind
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.samples import sample_file, sample_for
from guisweep_workers.drivers.web.acting.mouse import Mouse
from guisweep_workers.drivers.web.acting.page import Page
from guisweep_workers.drivers.web.acting.scrolling import scroll_through
from guisweep_workers.drivers.web.acting.slow_timers import SlowTimers
from guisweep_workers.drivers.web.acting.text_entry import TextEntry
from guisweep_workers.drivers.web.reading.page_script import call_expression

log = logging.getLogger(__name__)


class Gestures:
    """Turns actions into mouse and keyboard input on a page.

    Each method returns False if its widget is absent or out of reach.
    """

    def __init__(self, page: Page) -> None:
        self._page, self._window = page, page.window
        self.passwords: dict[str, str] = {}  # what went into password fields, by locator
        self.slow_timers = SlowTimers(page)
        mouse = self._mouse = Mouse(page)
        self._text = TextEntry(page, mouse.click_at)
        self._suggesting: dict[str, bool] = {}  # whether each field that was tried suggests values
        self._by_kind: dict[Kind, Callable[[Action], object]] = {
            Kind.CLICK: lambda action: mouse.click(action.target),
            Kind.DOUBLE_CLICK: lambda action: mouse.click(action.target, clicks=2),
            Kind.RIGHT_CLICK: lambda action: mouse.click(action.target, right=True),
            Kind.HOVER: lambda action: mouse.click(action.target, clicks=0),
            Kind.LONG_CLICK: lambda action: self._shared(action.target, "hold"),
            Kind.TYPE: self._fill_target,
            Kind.SELECT: self._fill_target,
            Kind.UPLOAD: self._fill_target,
            Kind.SUBMIT: self._submit,
            Kind.ENTER: self._enter,
            Kind.ESCAPE: self._escape,
            Kind.DRAG: self._drag,
            Kind.DRAW: self._draw,
            Kind.SCROLL: lambda action: scroll_through(page, action.target, self.slow_timers),
            Kind.KEY: self._shortcut,
            Kind.PRESS: lambda action: self._shared(action.target, "pressOn", action.value),
            Kind.PASTE: lambda action: self._shared(action.target, "paste", action.value),
            Kind.DROP: lambda action: self._give_file(action.target, "drop", action.value or ""),
        }

    def perform(self, action: Action) -> bool:
        return bool(self._by_kind[action.kind](action))

    def fill_file_chooser(self) -> bool:
        """Give a sample file to a chooser that the last action opened. True if there was one."""

        def file_for(accept: str) -> Path:
            chosen = self._page.profile.traits.chosen_files
            file = sample_file(chosen.setdefault(accept, sample_for(accept)))
            assert file
            return file

        return self._window.fill_file_chooser(file_for)

    def _shared(self, locator: str, name: str, *args: object) -> object:
        """Perform a gesture of js/shared_gestures.js, and return its result."""
        step = self._page.ask("beginGesture", locator, name, args) or ["done", False]
        while step[0] != "done":
            if not self._perform_input(locator, step):
                return False
            step = self._page.ask("nextInput", locator) or ["done", True]  # The page has gone.
        return step[1]

    def _perform_input(self, locator: str, step: list[object]) -> bool:
        match step:
            case ["click", str(part), *times]:
                return self._mouse.click(locator + part, 2 if times == [2] else 1)
            case ["hold", str(part), float(seconds) | int(seconds)]:
                return self._mouse.hold(locator + part, seconds)
            case ["type", str(part), str(text)]:
                return self._fill(locator + part, text)
            case ["press", *keys]:
                self._window.press(*map(str, keys))
            case ["wait", float(seconds)]:
                time.sleep(seconds)
            case ["settle"]:
                self._page.pause()
        return True

    def _fill_target(self, action: Action) -> bool:
        return self._fill(action.target, action.value or "")

    def _fill(self, locator: str, value: str) -> bool:
        fallback = value.partition(CHOOSE)[2]
        if fallback and self._suggesting.get(mask_ids(locator)) is False:
            value = fallback
        plan = self._page.ask("fillPlan", locator, value)
        if plan is None:
            return False
        if "gesture" in plan:
            return self._fill_by_gesture(locator, value)
        if "file" in plan:
            return self._upload(locator, value, is_foreign=plan["isForeign"])
        if "point" in plan:
            self._mouse.click_at(plan["point"])
        elif "keys" in plan:
            self._window.press(*plan["keys"])
            self._page.ask("ensureValue", locator, value, not plan["keys"])
        elif "text" in plan:
            if plan["secret"]:
                self.passwords[locator] = value
            self._text.enter(locator, value, plan)
        return True

    def _fill_by_gesture(self, locator: str, value: str) -> bool:
        result, field = self._shared(locator, "fill", value), mask_ids(locator)
        if result is True and CHOOSE in value:
            self._suggesting[field] = True
        elif (
            result == "unsuggested" and not value.endswith(CHOOSE) and field not in self._suggesting
        ):
            log.info("%s suggests nothing, so from now on it gets plain text.", locator)
            self._suggesting[field] = False
        return bool(result)

    def _upload(self, locator: str, name: str, *, is_foreign: bool) -> bool:
        if is_foreign:  # The browser's handle on an element does not reach into such a frame.
            return self._give_file(locator, "giveFile", name)
        if file := sample_file(name):
            self._window.set_file(call_expression("element", locator), file)
        return file is not None

    def _give_file(self, locator: str, gesture: str, name: str) -> bool:
        if not (file := sample_file(name)):
            return False
        return bool(
            self._shared(locator, gesture, name, base64.b64encode(file.read_bytes()).decode())
        )

    def _submit(self, action: Action) -> bool:
        if not self._page.ask("exists", action.target):
            return False
        for place, (locator, value) in enumerate(action.fields):
            if not self._fill(locator, value) and place and self._shared(locator, "uncover"):
                self._fill(locator, value)
        if action.fields and self._page.ask("isBlocked", action.target):
            scan = self._page.settle()
            if self._page.ask("isBlocked", action.target):
                self.slow_timers.wait(scan, scan, Kind.TYPE)
        is_sent = self._send(action)
        if action.fields and not is_sent and self._shared(action.target, "uncover"):
            self._send(action)
        return is_sent or bool(action.fields)  # Typing counts, even if it has removed the button.

    def _send(self, action: Action) -> bool:
        if action.twice:
            return bool(self._shared(action.target, "submitTwice"))
        if self._page.ask("isField", action.target):
            return self._enter(Action(Kind.ENTER, action.target))
        return self._mouse.click(action.target)

    def _enter(self, action: Action) -> bool:
        if action.value is None:
            ready = self._page.ask("focus", action.target)
        else:
            ready = self._fill_target(action)
        if ready:
            self._window.press("Enter")
        return bool(ready)

    def _escape(self, _: Action) -> bool:
        self._page.ask("begin")
        self._window.press("Escape")
        return True

    def _drag(self, action: Action) -> bool:
        return self._mouse.drag_along(self._page.ask("dragPath", action.target, action.value))

    def _draw(self, action: Action) -> bool:
        percents = re.findall(r"\d+(?:\.\d+)?", action.value or "")
        shares = [float(percent) / 100 for percent in percents]
        spots = [shares[:2], shares[2:]]
        path = self._page.ask("spots", action.target, spots) if len(shares) == 4 else None
        return self._mouse.drag_along(path)

    def _shortcut(self, action: Action) -> bool:
        self._page.ask("readyForKeys", action.target)
        self._window.press(*action.target.split())
        return True
