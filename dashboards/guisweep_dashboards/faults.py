"""Summarises each fault: which contenders found it, in how many trials, and how soon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import median
from typing import Any

from guisweep_dashboards.contrasts import FOUND
from guisweep_dashboards.file_names import slug
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.wording import count, listing

SCORED_GROUPS = ("real bugs", "faults", "planted faults")


@dataclass(frozen=True, slots=True)
class Detections:
    """How often and how soon one contender found one fault, in one setting."""

    contender: str
    hits: Sequence[Any]  # its counted rows in `findings` or `bug_findings`, one for each trial
    finished: int
    test: Any = None  # its row in the table `comparisons`, or None

    @property
    def found(self) -> int:
        return len(self.hits)

    @property
    def share(self) -> str:
        return f"{self.found}/{self.finished}"

    @property
    def outcome(self) -> str:
        return f"{self.share} ({self.time_to_find})" if self.found else self.share

    @property
    def time_to_find(self) -> str:
        if not self.hits:
            return ""
        seconds, step = median(h.seconds for h in self.hits), median(h.step for h in self.hits)
        at_step = f", step {step:,.0f}" if step else ""  # The steps may not have been seen.
        return f"{seconds:,.{1 if seconds < 100 else 0}f} s{at_step}"


@dataclass(frozen=True, slots=True)
class FaultSummary:
    """A row of the faults table, with each contender's detections of it."""

    fault: Any  # its row in the table `faults`
    detections: Mapping[Setting, Sequence[Detections]]
    uncounted: int  # occurrences in unfinished attempts, or after the budget
    is_exported: bool = False  # it is known only from exports

    @property
    def found(self) -> int:
        return sum(detection.found for row in self.detections.values() for detection in row)

    @property
    def group(self) -> str:
        """The heading to list it under: one of `SCORED_GROUPS`, or "faults set aside"."""
        if self.fault.verdict == "set aside":
            return "faults set aside"
        if self.fault.real_bug:
            return "real bugs"
        return "planted faults" if self.fault.planted else "faults"

    @property
    def was_seen(self) -> bool:
        return bool(self.found or self.uncounted)

    @property
    def headline(self) -> str:
        return str(self.fault.message).strip().partition("\n")[0]

    @property
    def anchor(self) -> str:
        """The id of its element in the page."""
        return f"fault-{slug(self.fault.subject)}-{self.fault.id}"

    @property
    def why_no_test(self) -> str:
        if self.fault.test:
            return ""
        if self.is_exported:
            return "It comes from an export, which contains no tests or screenshots."
        if self.fault.script and self.fault.kind == "server_log":
            return "It has no test, because it is visible only in the server's log."
        if self.fault.script:
            return "It has no test, because the app is simulated. guisweep replay runs its script."
        return "It has no script or test, because guisweep did not see the outside tool's actions."

    @property
    def why_no_screenshot(self) -> str:
        if self.fault.screenshot:
            return "Its screenshot is left out to keep this page small. guisweep faults writes it."
        if self.fault.script and not self.fault.test:
            return "A simulated app has no screenshots."
        if self.is_exported:
            return ""
        return "It has no screenshot, because the screen could not be captured at the time."


def fault_summaries(results: Results) -> list[FaultSummary]:
    """Summarise the faults, sorted by app and then by how many trials found each."""
    subjects_by_trial = dict(zip(results.trials["trial"], results.trials["subject"], strict=True))
    sightings: dict[tuple[Any, Any], list[Any]] = {}
    for row in results.findings.itertuples():
        sightings.setdefault((subjects_by_trial[row.trial], row.fault), []).append(row)
    exported = set(compress(results.trials["trial"], results.trials.get("exported", ())))
    summaries = []
    for fault in results.faults.itertuples():
        seen = sightings.get((fault.subject, fault.fault), [])
        counted = {row.trial: row for row in seen if row.counted}
        detections: dict[Setting, list[Detections]] = {}
        for setting in (s for s in results.settings if s.subject == fault.subject):
            for name, cell in setting.cells.items():
                if cell.finished:
                    hits = [counted[key] for key in cell.finished if key in counted]
                    key = (setting.subject, setting.condition, name, f"{FOUND}{fault.fault!s}")
                    test = results.comparison_rows.get(key)
                    detection = Detections(name, hits, len(cell.finished), test)
                    detections.setdefault(setting, []).append(detection)
        only_exported = not fault.test and any(row.trial in exported for row in seen)
        summaries.append(FaultSummary(fault, detections, len(seen) - len(counted), only_exported))
    subjects = list(dict.fromkeys(subjects_by_trial.values()))
    summaries.sort(key=lambda summary: summary.fault.verdict != "reproducible")
    return sorted(
        summaries, key=lambda r: (subjects.index(r.fault.subject), -r.found, -r.uncounted)
    )


def faults_sentence(results: Results, summaries: Sequence[FaultSummary]) -> str:
    """Say how many faults of each group were found. Empty if no trial looked for faults."""
    if not any(m.name == "faults" for s in results.settings for m in s.measures):
        return ""
    known = []
    for group in ("real bug", "planted fault"):
        if seen := [summary.was_seen for summary in summaries if summary.group == f"{group}s"]:
            known.append(f"{sum(seen)} of {count(len(seen), group)}")
    noun = "other fault" if known else "fault"
    text = f"No {noun} was found."
    if others := [summary.fault for summary in summaries if summary.group == "faults"]:
        confirmed = sum(fault.verdict == "reproducible" for fault in others)
        apps = listing(fault.subject for fault in others)
        text = f"{count(len(others), noun)} occurred on {apps} ({confirmed} confirmed by replay)."
    return f"The tools found {' and '.join(known)}. {text}" if known else text


def faults_by_id(summaries: Sequence[FaultSummary]) -> dict[tuple[str, str], FaultSummary]:
    """Index the faults that occurred by subject and id. A fault may have several ids."""
    return {
        (summary.fault.subject, fault_id): summary
        for summary in summaries
        if summary.was_seen
        for fault_id in (summary.fault.id, *summary.fault.ids.split())
    }
