"""Tables of the confirmed bugs: which contender found each, how often and how soon."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from guisweep_dashboards.faults import Detections, FaultSummary
from guisweep_dashboards.measures import BUG_METRICS, BugStatus
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.text_table import ABSENT, NOT_WORKING, Link, Table, ToolName
from guisweep_dashboards.wording import shortened

_COUNTED = BUG_METRICS["all_bugs"]


@dataclass(frozen=True, slots=True)
class BugSummary:
    """One cause of faults in one setting, with each contender's detections of it."""

    bug: Any  # its row in the table `bugs`
    setting: Setting
    detections: Mapping[str, Detections]  # of the contenders that have the measure

    @property
    def finders(self) -> list[str]:
        return [name for name, detection in self.detections.items() if detection.found]

    @property
    def only_finder(self) -> str:
        """The one contender that found it, if another that works on the app did not."""
        others = self.detections.keys() - {*self.finders, *self.setting.failures}
        return self.finders[0] if len(self.finders) == 1 and others else ""

    @property
    def title(self) -> str:
        headline = shortened(str(self.bug.message).strip().partition("\n")[0], 70)
        title = self.bug.bug if self.bug.known else headline
        return f"{title} (by request)" if self.bug.status == BugStatus.REQUEST_ONLY else str(title)


def bug_summaries(results: Results) -> list[BugSummary]:
    """Summarise every cause in every setting where it was met, the most often found first."""
    if results.bugs.empty:
        return []
    bugs = {(row.subject, row.bug): row for row in results.bugs.itertuples()}
    measured = set(results.trials.dropna(subset="bugs")["trial"])
    by_trial: dict[Any, list[Any]] = defaultdict(list)
    for row in results.bug_findings.itertuples():
        by_trial[row.trial].append(row)
    summaries = []
    for setting in results.settings:
        trials = {n: measured.intersection(cell.finished) for n, cell in setting.cells.items()}
        hits: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for name, keys in trials.items():
            for row in (row for key in keys for row in by_trial[key]):
                hits[row.bug][name].append(row)
        for bug in sorted(hits, key=lambda bug: (-sum(map(len, hits[bug].values())), bug)):
            detections = {n: Detections(n, hits[bug][n], len(k)) for n, k in trials.items() if k}
            summaries.append(BugSummary(bugs[setting.subject, bug], setting, detections))
    return summaries


def bug_tables(results: Results, faults: Sequence[FaultSummary]) -> list[Table]:
    """Return the tables that have rows. Bugs are linked to their entries among `faults`."""
    if not (summaries := bug_summaries(results)):
        return []
    anchors = {(summary.fault.subject, summary.fault.fault): summary.anchor for summary in faults}
    counted = [
        (summary, Link(summary.title, anchors.get((summary.bug.subject, summary.bug.fault), "")))
        for summary in summaries
        if summary.bug.status in _COUNTED
    ]
    tables = (
        _tools_table(results, summaries),
        _unique_table(counted),
        _finds_table(results, counted),
    )
    return [table for table in tables if table.rows]


def _tools_table(results: Results, summaries: Sequence[BugSummary]) -> Table:
    conditions = dict.fromkeys(setting.condition for setting in results.settings)
    rows = [row for condition in conditions for row in _tool_rows(results, summaries, condition)]
    headings = ["Condition", "Tool", "Confirmed", "Only this tool", "By request", "Flaky"]
    headings.append("Unchecked")
    caption = (
        "The distinct bugs that each tool found in any of its trials, over all apps. "
        '"Only this tool" counts those of them that no other tool found. The other columns are '
        "not among the confirmed bugs: those that only a hand-made request reaches, and the faults "
        "that replays did not reproduce (flaky) or did not decide (unchecked)."
    )
    start = 0 if any(conditions) else 1
    entries = [row[start:] for row in rows]
    return Table("bugs by tool", caption, "llrrrrr"[start:], headings[start:], entries)


def _tool_rows(
    results: Results, summaries: Sequence[BugSummary], condition: str
) -> Iterator[list[str]]:
    summaries = [summary for summary in summaries if summary.setting.condition == condition]
    for name in results.contenders:
        if not any(name in summary.detections for summary in summaries):
            continue
        met = [summary for summary in summaries if name in summary.finders]
        confirmed, *others = ([s for s in met if s.bug.status == status] for status in BugStatus)
        unique = [summary for summary in confirmed if summary.only_finder]
        counts = (f"{len(group):,}" for group in (confirmed, unique, *others))
        yield [condition, ToolName(name), *counts]


def _unique_table(bugs: Sequence[tuple[BugSummary, Link]]) -> Table:
    rows = [
        [summary.setting.title, link, ToolName(name), summary.detections[name].outcome]
        for summary, link in bugs
        if (name := summary.only_finder)
    ]
    caption = (
        "Bugs that only one tool found: in how many of its trials, and the median time and step of "
        "the discovery. A bug found in a single trial may be luck."
    )
    return Table(
        "bugs that only one tool found", caption, "lllr", ["App", "Bug", "Tool", "Found"], rows
    )


def _finds_table(results: Results, bugs: Sequence[tuple[BugSummary, Link]]) -> Table:
    rows = []
    for summary, link in bugs:
        texts = {name: detection.outcome for name, detection in summary.detections.items()}
        texts |= {n: NOT_WORKING for n in summary.setting.failures if n not in summary.finders}
        entries = (texts.get(name, ABSENT) for name in results.contenders)
        rows.append([summary.setting.title, link, *entries])
    caption = (
        "Every bug, and how many of a tool's trials found it. In parentheses are the median time "
        "and step of the discovery, among the trials that found it."
    )
    headings = ["App", "Bug", *map(ToolName, results.contenders)]
    return Table("all bugs", caption, "ll" + "r" * len(results.contenders), headings, rows)
