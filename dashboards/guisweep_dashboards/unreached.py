"""What no trial reached, by app."""

from collections.abc import Iterator
from typing import NamedTuple

from guisweep_dashboards.results import Results
from guisweep_dashboards.wording import listing


class Kind(NamedTuple):
    """How one kind of row is shown. A column without a heading is left out."""

    title: str
    where: str
    what: str
    one: str  # its words in a summary, around a number
    many: str
    size: str = ""


KINDS = {
    "property": Kind(
        "Properties that were never checked",
        *("Property", "Why", "{} unchecked property", "{} unchecked properties"),
    ),
    "form": Kind("Forms that never succeeded", "Page", "What happened", "{} form", "{} forms"),
    "held_back": Kind(
        "Writes that guisweep held back",
        *("Page", "Write", "{} held-back write", "{} held-back writes"),
    ),
    "button": Kind("Buttons that were never pressed", "Page", "Button", "{} button", "{} buttons"),
    "link": Kind("Links that were seen and never opened", "Address", "Text", "{} link", "{} links"),
    "excluded": Kind(
        "Pages and controls that the app's file excludes",
        *("Pattern", "Excludes", "{} exclusion", "{} exclusions"),
    ),
    "origin": Kind(
        "Origins that were blocked",
        *("Origin", "What happened", "{} blocked origin", "{} blocked origins"),
    ),
    "file": Kind(
        "Files of which nothing ran", "File", "", "{} whole file", "{} whole files", "Size"
    ),
    "code": Kind(
        "Files that ran only in part",
        *("File", "Where", "part of {} file", "parts of {} files", "Not run"),
    ),
}


def unreached_summaries(results: Results) -> Iterator[str]:
    for subject, rows in results.unreached.groupby("subject", sort=False):
        yield f"Not reached in {subject}: {summary_of(list(rows['kind']))}."


def summary_of(kinds: list[str]) -> str:
    counted = ((kinds.count(name), kind) for name, kind in KINDS.items() if name in kinds)
    phrases = ((kind.one if n == 1 else kind.many).format(f"{n:,}") for n, kind in counted)
    return listing(phrases, len(KINDS))
