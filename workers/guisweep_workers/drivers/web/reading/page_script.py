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

from guisweep_workers.core import model
from guisweep_workers.core.normalizing import MARK
from guisweep_workers.core.words import LOG_OUT, words_meaning

# Stack frames with this name belong to the driver, and are cut from a fault's stack.
SCRIPT_NAME = "guisweep-page-script"
WORLD = "guisweep"
ASK_CHOOSER = "(input) => globalThis.__guisweep?.chooser(input) ?? null"
# Exported tests embed these too.
_SHARED_PARTS = (
    *("locate", "masks", "suggestions", "properties", "accessible", "request", "words", "bridge"),
    *("composites", "options", "files", "filling", "shared_gestures"),
)
_PARTS = (
    *("events", "probe", "handlers", "settle", "geometry", "naming", "hover", "editors", "fields"),
    *("affordances", "shape", "forms", "shortcuts", "scrolling", "scan", "aim", "gesture_inputs"),
    *("foreign_frames", "markup", "identify", "fence", "describe", "record", "user_action", "api"),
)
_PROBE_PARTS = (
    *("builtins", "responses", "activity", "sockets", "listeners", "windows", "questions"),
)
# A frame of the page's own origin is read from outside, and needs no script.
IS_TOP_OR_FOREIGN = "!window.frameElement"
# Calls a function of js/api.js by its name. The result is None if the page does not respond.
Query = Callable[..., Any]


@dataclass(frozen=True, slots=True)
class Scan:
    """What `scanPage` in js/scan.js read from a page that had settled."""

    url: str = ""
    rows: str = ""  # a line of JSON for each widget
    escape: bool = False  # the page reacts to the Escape key
    scroll: bool = False  # it may load more when it is scrolled
    paste: bool = False  # it takes pasted text outside any field
    drop: bool = False  # it takes a file that is dropped anywhere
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


def shared_scripts() -> list[str]:
    """Return the scripts that the driver and exported tests both run, and their settings."""
    markers = {"choose": model.CHOOSE, "option": model.OPTION, "date": model.DATE}
    markers |= {"enter": model.ENTER, "example": model.EXAMPLE}
    meanings = {name: words_meaning(name) for name in ("confirm", "confirmation", "delete", "type")}
    settings = {**markers, "prompt_answer": MARK, "log_out": LOG_OUT.pattern, "meanings": meanings}
    declared = f"const SETTINGS = {json.dumps(settings, ensure_ascii=False)};"
    return [declared, *map(script_source, _SHARED_PARTS)]


@cache
def page_script(guard: str = IS_TOP_OR_FOREIGN) -> str:
    """Return the script for the isolated world, which defines `__guisweep` there."""
    parts = [*shared_scripts(), *map(script_source, _PARTS)]
    return in_one_scope(f"!globalThis.__guisweep && {guard}", parts)


def probe_script(browser_parts: Iterable[str], guard: str = "true") -> str:
    """Return the script for the page's world. `browser_parts` must define `tell`."""
    common = map(script_source, ["events", "error_signs", *(f"probe/{p}" for p in _PROBE_PARTS)])
    return in_one_scope(f"!window.__guisweepProbe && {guard}", [*common, *browser_parts])


def private_clipboard_script() -> str:
    """Return the script that keeps a page from the clipboard of a headed browser's user."""
    return in_one_scope("true", [script_source("private_clipboard")])


def call_expression(name: str, *args: object, begins_action: bool = False) -> str:
    return f"globalThis.__guisweep?.call(...{json.dumps([name, args, begins_action])})"
