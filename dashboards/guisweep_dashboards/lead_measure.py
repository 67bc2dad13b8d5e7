"""Decides whether a sweep found enough bugs to rank its tools by them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from guisweep_dashboards.measures import BugStatus
from guisweep_dashboards.settings import is_scored
from guisweep_dashboards.wording import count

# With fewer bugs, a ranking would describe those few defects more than the tools.
MIN_BUGS = 5
# A find is one trial meeting one bug. Even two tools need 20 to show a lead of three to one.
MIN_FINDS = 20


@dataclass(frozen=True, slots=True)
class BugYield:
    """How many confirmed bugs all the tools found together.

    Nothing here depends on which tool found what, so choosing a measure by it biases no test.
    """

    bugs: int
    finds: int
    unchecked: int  # finds of faults that no replay has decided
    apps: int  # on which a bug was found
    is_measured: bool  # in some trial
    is_complete: bool  # every tool has the measure on every app that it has scores for

    @property
    def is_enough(self) -> bool:
        is_checked = self.is_complete and self.unchecked <= self.finds
        return is_checked and self.bugs >= MIN_BUGS and self.finds >= MIN_FINDS

    @property
    def explanation(self) -> str:
        """Say why bugs rank the tools, or why they do not."""
        if not self.is_measured:
            return "Bugs were not counted, because no fault was replayed (shrink.seconds=0)."
        if not self.is_complete:
            return "Bugs do not rank the tools, because some trials' faults were not replayed."
        if self.unchecked > self.finds:
            return (
                "Bugs do not rank the tools, because more faults are unchecked than confirmed. "
                "guisweep triage replays them."
            )
        if not self.bugs:
            return "Bugs do not rank the tools, because no trial found a confirmed bug."
        times = "once" if self.finds == 1 else f"{self.finds:,} times in all"
        found = f"the trials found {count(self.bugs, 'confirmed bug')} on {count(self.apps, 'app')}"
        if self.is_enough:
            return f"The tools are ranked by bugs, because {found}, {times}."
        return (
            f"Bugs do not rank the tools: {found}, {times}, and a ranking needs {MIN_BUGS} bugs "
            f"and {MIN_FINDS} finds."
        )


def bug_yield(trials: pd.DataFrame, bugs: pd.DataFrame, findings: pd.DataFrame) -> BugYield:
    """Sum up the tables `trials`, `bugs` and `bug_findings`."""
    if "bugs" not in trials:
        return BugYield(0, 0, 0, 0, is_measured=False, is_complete=False)
    scored = trials[is_scored(trials)]
    confirmed = bugs.loc[bugs["status"] == BugStatus.CONFIRMED, ["subject", "bug"]]
    finds = findings.merge(scored[["trial", "subject", "app"]], on="trial").merge(confirmed)
    measured = scored.groupby(["subject", "condition", "contender"])["bugs"].count() > 0
    return BugYield(
        bugs=len(finds.drop_duplicates(["app", "bug"])),
        finds=len(finds),
        unchecked=int(np.nansum(scored.get("unchecked_faults", 0))),
        apps=finds["app"].nunique(),
        is_measured=bool(measured.any()),
        is_complete=bool(measured.all()),
    )
