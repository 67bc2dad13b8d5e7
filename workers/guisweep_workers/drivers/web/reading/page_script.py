"""The two scripts that run in every page before the page's scripts.

The page script reads the page and aims input. It runs in an isolated world, which shares only the
DOM with the page. The probe runs in the page's world, where it can see listeners and timers.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

# Stack frames with this name belong to the driver, and are cut from a fault's stack.
SCRIPT_NAME = "guisweep-page-script"
WORLD = "guisweep"
ASK_CHOOSER = "(input) => globalThis.__guisweep?.chooser(input) ?? null"
_PARTS = (
    *("locate", "events", "probe", "handlers", "settle", "geometry", "naming", "hover", "masks"),
    *("editors", "affordances", "shape", "forms", "shortcuts", "scrolling", "suggestions", "scan"),
    *("aim", "markup", "identify", "fence", "properties", "accessible", "describe", "record"),
    *("request", "user_action", "api"),
)
_PROBE_PARTS = ("builtins", "responses", "activity", "listeners", "windows", "questions")
# Calls a function of js/api.js by its name. The result is None if the page does not respond.
Query = Callable[..., Any]


@dataclass(frozen=True, slots=True)
class Scan:
    """What `scanPage` in js/scan.js read from a page that had settled."""

    url: str = ""
    rows: str = ""  # a line of JSON for each widget
    escape: bool = False  # the page reacts to the Escape key
    scroll: bool = False  # it may load more when it is scrolled
    popup: bool = False
    capped: bool = False  # it has more widgets than are listed
    shortcuts: Sequence[Sequence[str]] = ()  # each with the text and the URL that announce it
    slow: Sequence[str] = ()  # the last action's timers that are too long to wait for by default
    busy: bool = False  # there are such timers, and the page shows that it is still working

    @property
    def has_password_field(self) -> bool:
        return '"type":"password"' in self.rows


def script_source(part: str, package: str = __package__) -> str:
    return files(package).joinpath("js", f"{part}.js").read_text(encoding="utf-8")


def in_one_scope(guard: str, parts: Iterable[str]) -> str:
    """Join scripts into one that runs if `guard` holds, and that defines no global name."""
    body = "\n".join(parts)
    return f"if ({guard}) (() => {{\n{body}\n}})();\n//# sourceURL={SCRIPT_NAME}\n"


@cache
def page_script(guard: str = "window === top") -> str:
    """Return the script for the isolated world, which defines `__guisweep` there."""
    return in_one_scope(f"!globalThis.__guisweep && {guard}", map(script_source, _PARTS))


def probe_script(browser_parts: Iterable[str], guard: str = "true") -> str:
    """Return the script for the page's world. `browser_parts` must define `tell`."""
    common = [script_source("events"), *(script_source(f"probe/{part}") for part in _PROBE_PARTS)]
    return in_one_scope(f"!window.__guisweepProbe && {guard}", [*common, *browser_parts])


def private_clipboard_script() -> str:
    """Return the script that keeps a page from the clipboard of a headed browser's user."""
    return in_one_scope("true", [script_source("private_clipboard")])


def call_expression(name: str, *args: object, begins_action: bool = False) -> str:
    return f"globalThis.__guisweep?.call(...{json.dumps([name, args, begins_action])})"
