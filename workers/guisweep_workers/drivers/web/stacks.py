"""Puts a page's stack into the code as it was written, and tells where in it an error arose."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from guisweep_workers.core.fault_identity import thrower
from guisweep_workers.coverage.source_maps import Original, SourceMap, map_reference
from guisweep_workers.drivers.web.browser import InlineScript
from guisweep_workers.drivers.web.functions import CodePlace
from guisweep_workers.drivers.web.sources import AppSources

_FRAME = re.compile(r"\s*(?:at (?:(.+?) \()?|(.*?)@)(https?://\S+?):(\d+):(\d+)\)?")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_MAX_FRAMES = 10


@dataclass(frozen=True, slots=True)
class ReadStack:
    """A stack under its source maps, with what tells its error from others of that message."""

    text: str
    detail: str = ""  # empty if the name in the browser's own stack does that
    cause: str = ""


@dataclass(frozen=True, slots=True)
class _Frame:
    """A place in a script of the app, counted from 0."""

    source: str
    line: int
    column: int
    source_map: SourceMap | None
    is_inline: bool


class StackReader:
    """Reads stacks with the help of the app's scripts and source maps."""

    def __init__(
        self, sources: AppSources, inline: Callable[[str, int, int], InlineScript | None]
    ) -> None:
        self.script_urls: set[str] = set()  # what the browser has loaded as a script
        self._sources, self._inline = sources, inline
        self._read: dict[str, ReadStack] = {}

    def read(self, stack: str) -> ReadStack:
        if stack in self._read:
            return self._read[stack]
        lines, detail, cause = stack.split("\n"), "", ""
        matches = [(n, m) for n, line in enumerate(lines) if (m := _FRAME.fullmatch(line))]
        frames = [self._frame(match) for _, match in matches[:_MAX_FRAMES]]
        for (number, match), frame in zip(matches, frames, strict=False):
            if frame and (original := _original(frame)):
                name = _name_and_detail(frame, original)[0] or match[1] or match[2] or "<anonymous>"
                place = f"{original.file}:{original.line + 1}"
                lines[number] = f"    at {name} ({place}:{original.column + 1})"
                cause = f"in {name} ({place})" if frame is frames[0] else cause
        if frames and frames[0]:
            detail = _detail(frames[0], thrower(stack))
        read = ReadStack("\n".join(lines), detail, cause)
        # One place in a page may hold another script next time, and one that was missed may be had.
        if frames and frames[0] and not frames[0].is_inline and len(self._read) < 1000:
            self._read[stack] = read
        return read

    def _frame(self, match: re.Match[str]) -> _Frame | None:
        url, line, column = match[3], int(match[4]) - 1, int(match[5]) - 1
        # A page is never fetched again, as that may change the app.
        if url in self.script_urls or _SCRIPT.search(urlsplit(url).path):
            script = self._sources.script(url)
            if script is None:
                return None
            return _Frame(script[0], line, column, self._sources.source_map(url, script[1]), False)
        if inline := self._inline(url, line, column):
            source_map = self._sources.source_map(url, map_reference(inline.source))
            return _Frame(*inline, source_map, True)
        return None


def _original(frame: _Frame) -> Original | None:
    return frame.source_map.original(frame.line, frame.column) if frame.source_map else None


def _detail(frame: _Frame, lasting_name: str) -> str:
    if original := _original(frame):
        name, detail = _name_and_detail(frame, original)
        return "" if name and detail == name == lasting_name else detail
    if lasting_name:
        return ""
    place = CodePlace(frame.source, frame.line, frame.column)
    # A server writes ids and the user's own input into the scripts of its pages.
    return place.outline(with_literals=not frame.is_inline) if place.is_minified else ""


def _name_and_detail(frame: _Frame, original: Original) -> tuple[str, str]:
    """Return the original function's name, and what tells that function from all others."""
    assert frame.source_map
    if content := frame.source_map.contents.get(original.file):
        place = CodePlace(content, original.line, original.column)
        if place.is_anonymous or re.fullmatch(r"on[a-z]+", place.name):  # Many share such a name.
            return place.name, f"{place.name} {place.line_text.strip()}"
        return place.name, place.name
    built = CodePlace(frame.source, frame.line, frame.column)
    named = built.name_place and frame.source_map.original(*built.name_place)
    if named and named.name:
        return named.name, named.name
    return "", f"{original.name} {built.outline()}"
