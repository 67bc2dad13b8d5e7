"""Input, as the action sequences that WebDriver takes."""

from collections.abc import Iterable, Sequence

from guisweep_workers.drivers.web.browser import Pointer
from guisweep_workers.drivers.web.connection import Message

_KEYS = {
    "Backspace": "\ue003",
    "Enter": "\ue006",
    "\n": "\ue006",
    "Escape": "\ue00c",
    "ArrowUp": "\ue013",
    "ArrowDown": "\ue015",
}
_BUTTONS = {"left": 0, "right": 2}


def of_pointer(events: Sequence[Pointer]) -> Message:
    actions = [
        {"type": "pointerMove", "x": event.x, "y": event.y, "duration": 0}
        if event.verb == "move"
        else {"type": f"pointer{event.verb.title()}", "button": _BUTTONS[event.button]}
        for event in events
    ]
    return {"type": "pointer", "id": "mouse", "actions": actions}


def of_wheel(x: float, y: float, distance: float) -> Message:
    scroll = {"type": "scroll", "x": int(x), "y": int(y), "deltaX": 0, "deltaY": int(distance)}
    return {"type": "wheel", "id": "wheel", "actions": [scroll]}


def of_keys(keys: Iterable[str]) -> Message:
    actions = [
        {"type": verb, "value": _KEYS.get(key, key)}
        for key in keys
        for verb in ("keyDown", "keyUp")
    ]
    return {"type": "key", "id": "keyboard", "actions": actions}
