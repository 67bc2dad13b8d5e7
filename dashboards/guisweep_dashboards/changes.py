"""What changed between two builds of an app."""

from collections.abc import Iterator

from guisweep_dashboards.results import Results
from guisweep_dashboards.wording import count

# Each change's heading, and what it means.
CHANGES = {
    "new": ("New faults", "Only the new build showed these."),
    "mended": (
        "Faults that seem fixed",
        "The new build did not show these, though its trials reached their places. One may need "
        "other input or data, so run its test to be sure.",
    ),
    "not reached": (
        "Faults that were not reached",
        "The new build's trials never reached their places, so they may still be there.",
    ),
    "still there": ("Faults that are still there", "Both builds showed these."),
    "page lost": ("Lost pages and calls", "These worked in the old build, and never in the new."),
    "code lost": ("Lost code", "Less of these files ran in the new build."),
}


def change_summaries(results: Results) -> Iterator[str]:
    for (app, old, new), rows in results.changes.groupby(["app", "old", "new"], sort=False):
        yield f"{app}, from {old} to {new}: {summary_of(list(rows['change']))}"


def summary_of(changes: list[str]) -> str:
    new, mended, unreached, old, pages, files = map(changes.count, CHANGES)
    unsure = f", {unreached:,} not reached" * bool(unreached)
    return (
        f"{count(new, 'new fault')}, {mended:,} fixed{unsure} and {old:,} still there. "
        f"Lost: {count(pages, 'page')}, and code in {count(files, 'file')}."
    )
