"""Turns V8's ranges of characters into lines of a script."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

# A longer line is minified code. Each statement in it counts as a line, named LINE:COLUMN.
LONGEST_LINE = 300

_COMMENT = re.compile(r"^[ \t]*/\*.*?\*/", re.MULTILINE | re.DOTALL)
_CODE = re.compile(r"[\s{}()\[\];,]*(?:else\b[\s{]*)?(?!//)(?=[^\s{}()\[\];,])(?!else\b)")
_STATEMENT = re.compile(r"[^;{}]+")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class ScriptLines:
    """The lines of code of one script, and where each starts.

    A line has run if its first character of code has. Comments and brackets are no lines.
    """

    def __init__(self, source: str) -> None:
        # V8 counts UTF-16 units.
        source = _ASTRAL.sub("__", source)
        source = _COMMENT.sub(lambda comment: re.sub(r"[^\n]", " ", comment[0]), source)
        starts = dict(_units(source))
        self.units = list(starts)
        self._offsets = np.fromiter(starts.values(), dtype=np.int64, count=len(starts))

    def run_by(self, functions: Sequence[Mapping[str, Any]]) -> list[str]:
        """The lines that one of V8's reports says ran. Inner ranges overrule outer ones."""
        ran = np.zeros(len(self.units), dtype=bool)
        for function in functions:
            ranges = function["ranges"]
            edges = [(span["startOffset"], span["endOffset"]) for span in ranges]
            # The line that declares a function has run when the code around it has.
            if function is not functions[0] or edges[0][0] > 0:
                edges[0] = (edges[0][0] + 1, edges[0][1])
            for (first, last), span in zip(
                np.searchsorted(self._offsets, edges), ranges, strict=True
            ):
                ran[first:last] = span["count"] > 0
        return [self.units[index] for index in np.flatnonzero(ran)]


def _units(source: str) -> Iterable[tuple[str, int]]:
    offset = 0
    for number, line in enumerate(source.split("\n"), 1):
        if len(line) <= LONGEST_LINE:
            if code := _CODE.match(line):
                yield str(number), offset + code.end()
        elif not line.lstrip().startswith("//"):
            for statement in _STATEMENT.finditer(line):
                if code := _CODE.match(statement[0]):
                    column = statement.start() + code.end()
                    yield f"{number}:{column + 1}", offset + column
        offset += len(line) + 1
