"""What no trial reached, by app."""

from collections.abc import Iterator

from guisweep_dashboards.results import Results
from guisweep_dashboards.wording import count, listing

# Each kind's heading, the headings of its columns, and its words in a summary.
KINDS = {
    "property": ("Properties that were never checked", ("Property", "Why"), "unchecked property"),
    "form": ("Forms that never succeeded", ("Page", "What happened"), "form"),
    "link": ("Links that were seen and never opened", ("Address", "Text"), "link"),
    "origin": ("Origins that were blocked", ("Origin", "What happened"), "blocked origin"),
    "code": ("Code that no tool ran", ("File", "Where"), "file with code"),
}
_PLURALS = {"unchecked property": "unchecked properties", "file with code": "files with code"}


def unreached_summaries(results: Results) -> Iterator[str]:
    for subject, rows in results.unreached.groupby("subject", sort=False):
        yield f"Not reached in {subject}: {summary_of(list(rows['kind']))}."


def summary_of(kinds: list[str]) -> str:
    counted = ((kinds.count(kind), noun) for kind, (*_, noun) in KINDS.items() if kind in kinds)
    return listing(
        f"{number:,} {_PLURALS[noun]}" if number > 1 and noun in _PLURALS else count(number, noun)
        for number, noun in counted
    )
