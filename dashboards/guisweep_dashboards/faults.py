"""Who found each fault, in how many trials, and how soon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from guisweep_dashboards.contrasts import FOUND
from guisweep_dashboards.exports.file_names import slug
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting


@dataclass(frozen=True, slots=True)
class Detections:
    """How often and how soon one contender found one fault, in one setting."""

    contender: str
    found: int
    finished: int
    seconds: float | None  # medians over the trials that found it
    step: float | None
    test: Any  # its row of the comparisons, if it has one

    @property
    def share(self) -> str:
        return f"{self.found}/{self.finished}"

    @property
    def how_soon(self) -> str:
        if self.seconds is None:
            return ""
        step = f", step {self.step:,.0f}" if self.step else ""  # An outside tool has no steps.
        return f"{self.seconds:,.{1 if self.seconds < 100 else 0}f} s{step}"


@dataclass(frozen=True, slots=True)
class FaultSummary:
    """A row of the faults table, with each contender's detections of it."""

    fault: Any  # its row of the faults
    catches: Mapping[Setting, Sequence[Detections]]
    uncounted: int  # sightings in attempts that were lost, or after the budget
    is_exported: bool = False  # it is known only from exports

    @property
    def found(self) -> int:
        return sum(catch.found for own in self.catches.values() for catch in own)

    @property
    def group(self) -> str:
        """What it is listed under: real bugs, planted faults, faults or faults set aside."""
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
            return "It comes from an export, which keeps no script, test or screenshot."
        if self.fault.script and self.fault.kind == "server_log":
            return "It has no test, as it shows only in the server's output."
        if self.fault.script:
            return "It has no test, since its app is simulated: guisweep replay runs its script."
        return "It has no script or test, since the outside tool that found it hides its actions."

    @property
    def why_no_screenshot(self) -> str:
        """The reason to give for a fault that is shown without a screenshot."""
        if self.fault.screenshot:
            return "The page has no room for its screenshot: guisweep faults writes it."
        if self.fault.script and not self.fault.test:
            return "A simulated app has no screen to take a screenshot of."
        if self.is_exported:
            return ""
        return "It has no screenshot, since the screen could not be captured when it showed."


def fault_summaries(results: Results) -> list[FaultSummary]:
    """Summarise each fault: by app, with those that most trials found first."""
    subject_of = dict(zip(results.trials["trial"], results.trials["subject"], strict=True))
    sightings: dict[tuple[Any, Any], list[Any]] = {}
    for row in results.findings.itertuples():
        sightings.setdefault((subject_of[row.trial], row.fault), []).append(row)
    tests = {
        (row.subject, row.condition, row.contender, row.measure): row
        for row in results.comparisons.itertuples()
    }
    is_exported = dict(
        zip(results.trials["trial"], results.trials.get("exported", ()), strict=False)
    )
    records = []
    for fault in results.faults.itertuples():
        seen = sightings.get((fault.subject, fault.fault), [])
        counted = {row.trial: row for row in seen if row.counted}
        catches: dict[Setting, list[Detections]] = {}
        for setting in (s for s in results.settings if s.subject == fault.subject):
            for name, cell in setting.cells.items():
                if cell.finished:
                    hits = [counted[key] for key in cell.finished if key in counted]
                    key = (setting.subject, setting.condition, name, f"{FOUND}{fault.fault!s}")
                    catch = _detections(name, hits, len(cell.finished), tests.get(key))
                    catches.setdefault(setting, []).append(catch)
        is_bare = not fault.script and any(is_exported.get(row.trial) for row in seen)
        records.append(FaultSummary(fault, catches, len(seen) - len(counted), is_bare))
    subjects = list(dict.fromkeys(subject_of.values()))
    records.sort(key=lambda record: record.fault.verdict != "reproducible")
    return sorted(records, key=lambda r: (subjects.index(r.fault.subject), -r.found, -r.uncounted))


def faults_by_id(records: Sequence[FaultSummary]) -> dict[tuple[str, str], FaultSummary]:
    """Index the faults that showed by their subject, and by each id under which they did."""
    return {
        (record.fault.subject, fault_id): record
        for record in records
        if record.was_seen
        for fault_id in (record.fault.id, *record.fault.ids.split())
    }


def _detections(contender: str, hits: Sequence[Any], finished: int, test: Any) -> Detections:
    if not hits:
        return Detections(contender, 0, finished, None, None, test)
    seconds, step = median(hit.seconds for hit in hits), median(hit.step for hit in hits)
    return Detections(contender, len(hits), finished, seconds, step, test)
