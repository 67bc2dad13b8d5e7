"""The result of a nightly job, as stored with its sweep and shown in the report."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from guisweep_dashboards.wording import count, listing

Group = Literal["new", "broken", "unchecked", "known", "fixed", "not reached"]

# Each group's heading and meaning, in the order of the page.
GROUPS: dict[Group, tuple[str, str]] = {
    "new": ("New faults", ""),
    "broken": ("What stopped working", ""),
    "unchecked": ("What could not be checked", ""),
    "known": ("Known faults that are still there", ""),
    "fixed": (
        "Known faults that seem fixed",
        "The job repeated the steps of each, and the fault did not occur. A fault may depend on "
        "the app's data, so run its test before you delete its entry.",
    ),
    "not reached": (
        "Known faults that were not reached",
        "These did not occur, but the job has no evidence that they are fixed.",
    ),
}


@dataclass(frozen=True, slots=True)
class JobItem:
    """A fault, a breakage, or something that a job could not check."""

    group: Group
    app: str
    what: str
    fails: bool = False  # whether this item fails the job
    note: str = ""
    id: str = ""  # This and the following fields are set only for a fault.
    page: str = ""
    action: str = ""
    request: str = ""
    code: str = ""


@dataclass(frozen=True, slots=True)
class JobOutcome:
    """The result of a command that ran with `--fail-on-fault`."""

    time: datetime
    trials: tuple[str, ...]  # the keys of the trials that the job checked
    items: tuple[JobItem, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not any(item.fails for item in self.items)

    def in_group(self, group: Group) -> list[JobItem]:
        """Return a group's items, with those that fail the job first."""
        items = (item for item in self.items if item.group == group)
        return sorted(items, key=lambda item: not item.fails)

    @property
    def headline(self) -> str:
        if self.passed:
            new = len(self.in_group("new"))
            tolerated = f"{count(new, 'new fault')}, flaky or reached only by a hand-made request"
            return f"The job passed: {tolerated if new else 'no new fault'}."
        failing = Counter(item.group for item in self.items if item.fails)
        new, broken, unchecked = failing["new"], failing["broken"], failing["unchecked"]
        causes = (
            (new, count(new, "new fault")),
            (broken, f"{count(broken, 'thing')} that stopped working"),
            (unchecked, f"{count(unchecked, 'thing')} that it could not check"),
        )
        return f"The job failed: {listing(words for number, words in causes if number)}."

    @property
    def known_faults_sentence(self) -> str:
        sizes = Counter(item.group for item in self.items)
        there, fixed, unreached = sizes["known"], sizes["fixed"], sizes["not reached"]
        if not (there or fixed or unreached):
            return ""
        counts = f"{there:,} still there, {fixed:,} seemingly fixed, {unreached:,} not reached"
        return f"Known faults: {counts}."
