"""Makes gestures, waits for their effect, and keeps the app in front.

Exported tests hold a copy of this file, so it needs only hierarchy.py and a uiautomator2 device.
"""

import shlex
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from guisweep_workers.drivers.android.hierarchy import Node, locate, nodes_of, parse_windows

DUMP_DEPTH = 100
MAX_INTERRUPTIONS = 15
SWIPE_STEPS = 30  # of 5 ms; slow enough that a list is not flung
SWIPES = {
    "scroll": ((0.5, 0.8), (0.5, 0.2)),
    "scroll_up": ((0.5, 0.2), (0.5, 0.8)),
    "swipe_left": ((0.85, 0.5), (0.15, 0.5)),
    "swipe_right": ((0.15, 0.5), (0.85, 0.5)),
}
PERMISSION_BUTTONS = {
    "allow": (
        "permission_allow_foreground_only_button",
        "permission_allow_all_button",
        "permission_allow_button",
        "continue_button",
    ),
    "deny": ("permission_deny_button", "permission_deny_and_dont_ask_again_button"),
}
PERMISSION_ASKERS = ("permissioncontroller", "packageinstaller")


class BlindError(Exception):
    """The device gives only empty or broken dumps."""


class StrayedError(Exception):
    """The app cannot be brought to the front. The argument is the package that is there."""


@dataclass
class Pilot:
    device: Callable[[], Any]
    package: str
    launcher: str
    permissions: str = "allow"
    pause_seconds: float = 0.2
    wait_seconds: float = 3
    start_seconds: float = 20
    nodes: list[Node] = field(default_factory=list)  # of the app, as last seen
    is_turned: bool = False
    _restless: set[object] = field(default_factory=set)

    def act(self, verb: str, locator: str, value: str | None, fields: Mapping[str, str]) -> bool:
        """False if the locator's widget is absent. `settle` must follow."""
        device = self.device()
        if verb in ("back", "menu"):
            device.press(verb)
        elif verb == "rotate":
            self.turn(not self.is_turned)
        elif node := locate(self.nodes, locator):
            return self._act_on(node, verb, value, fields)
        else:
            return False
        return True

    def turn(self, sideways: bool) -> None:
        self.device().orientation = "left" if sideways else "natural"
        self.is_turned = sideways

    def launch(self) -> None:
        """As a tap on its icon does, so a task that is there comes back as it was."""
        intent = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER -f 0x10200000"
        self.device().shell(
            f"am start {intent} -n {shlex.quote(self.package + '/' + self.launcher)}"
        )
        deadline = time.monotonic() + self.start_seconds
        while time.monotonic() < deadline:
            windows = self._dump()
            if nodes_of(windows, self.package) or self._system_button(windows):
                return
            time.sleep(0.1)

    def relaunch(self) -> None:
        self.device().shell(f"am force-stop {shlex.quote(self.package)}")
        self.turn(False)
        self.launch()

    def settle(self) -> None:
        """Waits for a still screen, answers the system's dialogs, and returns to the app."""
        ways_back = [lambda: self.device().press("back"), self.launch, self.relaunch]
        may_hide_keyboard = True
        for _ in range(MAX_INTERRUPTIONS):
            time.sleep(self.pause_seconds)
            windows = self._still_windows()
            if button := self._system_button(windows):
                self.device().click(*button.point())
            elif not (nodes := nodes_of(windows, self.package)):
                if not ways_back:
                    break
                ways_back.pop(0)()
            elif may_hide_keyboard and any(map(_is_keyboard, windows)):
                # It covers widgets, and would take the next `back` for itself.
                may_hide_keyboard = False
                self.device().press("back")
            else:
                self.nodes = nodes
                return
        raise StrayedError(", ".join(dict.fromkeys(window.package for window in windows)))

    def _act_on(self, node: Node, verb: str, value: str | None, fields: Mapping[str, str]) -> bool:
        device = self.device()
        for locator, text in fields.items():
            if box := locate(self.nodes, locator):
                self._fill(box, text)
        if value is not None and not self._fill(node, value):
            return False
        if verb in SWIPES:
            start, end = SWIPES[verb]
            device.swipe(*node.point(*start), *node.point(*end), steps=SWIPE_STEPS)
        elif verb == "long_click":
            device.long_click(*node.point(), duration=0.8)
        elif verb != "type":
            device.click(*(self._moved(node) if fields else node).point())
        if verb == "enter" or (verb == "submit" and node.is_field):
            device.press("enter")
        return True

    def _fill(self, node: Node, text: str) -> bool:
        """Sets the text without the keyboard or the clipboard."""
        device = self.device()
        if node.has("checkable"):
            if node.has("checked") != (text.lower() == "true"):
                device.click(*node.point())
            return True
        kind = node.attributes.get("class", "")
        alike = [other for other in self.nodes if other.attributes.get("class") == kind]
        box = device(packageName=self.package, className=kind, instance=alike.index(node))
        if text:
            return device.jsonrpc.setText(box.selector, text) is not False
        return device.jsonrpc.clearTextField(box.selector) is not False

    def _moved(self, node: Node) -> Node:
        """A field that grows with its text pushes the button down."""
        now = nodes_of(self._dump(), self.package)
        same = [n for n in now if (n.tag, n.id, n.label) == (node.tag, node.id, node.label)]
        return same[0] if len(same) == 1 else node

    def _dump(self) -> list[Node]:
        return parse_windows(self.device().jsonrpc.dumpWindowHierarchy(False, DUMP_DEPTH) or "")

    def _still_windows(self) -> list[Node]:
        """Two dumps in a row with one layout. A screen that never idles is waited for only once."""
        deadline = time.monotonic() + self.wait_seconds
        last: tuple[list[Node], object, object] | None = None
        while True:
            if windows := self._dump():
                nodes = [n for w in windows if "systemui" not in w.package for n in w.walk()]
                parts = frozenset((n.tag, n.id) for n in nodes)
                layout = [(n.tag, n.left, n.top, n.right, n.bottom) for n in nodes]
                if parts in self._restless or (last and last[2] == layout):
                    return windows
                last = (windows, parts, layout)
            else:
                time.sleep(0.05)
            if time.monotonic() > deadline:
                if last is None:
                    raise BlindError
                self._restless.add(last[1])
                return last[0]

    def _system_button(self, windows: list[Node]) -> Node | None:
        """The answer to a request for a permission, or to the news of a crash."""
        for window in windows:
            if window.package.endswith(PERMISSION_ASKERS):
                wanted: tuple[str, ...] = PERMISSION_BUTTONS[self.permissions]
            elif window.package == "android":
                wanted = ("aerr_close", "aerr_restart", "button1")
            else:
                continue
            buttons = {node.id: node for node in window.walk() if node.is_shown}
            if name := next((name for name in wanted if name in buttons), None):
                return buttons[name]
        return None


def _is_keyboard(window: Node) -> bool:
    ids = (node.attributes.get("resource-id") for node in window.walk())
    return "inputmethod" in window.package or "android:id/inputArea" in ids
