"""A table of text, which the page, LaTeX, Markdown and the terminal each render."""

from collections.abc import Sequence
from dataclasses import dataclass

ABSENT = "-"
NOT_WORKING = "does not work"


class Strong(str):
    """An entry to set in bold."""


class ToolName(str):
    """An entry that names a contender, which the page shows with its colour."""


class Link(str):
    """An entry that the page links to one of its elements."""

    anchor: str

    def __new__(cls, text: str, anchor: str = "") -> "Link":
        link = super().__new__(cls, text)
        link.anchor = anchor
        return link


@dataclass(frozen=True, slots=True)
class Table:
    """A table of text, with its caption and the alignment of its columns."""

    name: str  # used in file names
    caption: str
    alignment: str  # "l" or "r" for each column
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
