"""Groups trials into cells, which are pooled, and settings, within which tools are compared."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from guisweep_dashboards.measures import ALL_BUGS, REQUEST_BUGS, Measure, in_order, measures_among
from guisweep_dashboards.statistics.significance import Floats
from guisweep_dashboards.wording import natural_key


@dataclass(frozen=True, slots=True)
class Cell:
    """The trials that differ only in their seed."""

    tool: str
    planned: int
    finished: tuple[str, ...]  # the keys of the scored trials, including the broken ones
    values: Mapping[Measure, Floats]  # of the finished trials that have the measure, by seed
    stopped_early: int = 0  # finished trials that did not spend their budget
    broken: int = 0  # trials in which the tool failed, scored on what they had reached
    rerun: int = 0  # trials in which the tool failed, but that finished in a later launch
    lost: int = 0  # trials that failed or were stopped, and have no score
    stalled: int = 0  # finished trials in which the tool could not explore the app
    # Why the tool does not work on this app, if it stalled or failed in most finished trials.
    failure: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Setting:
    """One app under one condition. Tools are compared only within a setting."""

    app: str
    subject: str
    condition: str
    cells: Mapping[str, Cell]  # by contender
    ranked_by: str = ""  # the metric that the app's file prefers
    chosen: Measure | None = None  # the measure of `--rank-by`, or bugs if there are enough

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.subject, self.condition)))

    @property
    def measures(self) -> list[Measure]:
        return in_order(measure for cell in self.cells.values() for measure in cell.values)

    @property
    def main_measure(self) -> Measure | None:
        """The measure that the tools are ranked by."""
        if self.chosen:
            return self.chosen if self.samples(self.chosen) else None
        return self.coverage_measure

    @property
    def coverage_measure(self) -> Measure | None:
        """The first of the measures that the most contenders have: usually a coverage gain."""
        rankable = [m for m in self.measures if m.direction and self.samples(m)]
        rankable.sort(key=lambda measure: measure.name != self.ranked_by)
        return max(rankable, key=lambda measure: len(self.samples(measure)), default=None)

    @property
    def failures(self) -> dict[str, str]:
        """The reason of each contender that does not work on this app."""
        return {name: cell.failure for name, cell in self.cells.items() if cell.failure}

    def samples(self, measure: Measure) -> dict[str, Floats]:
        """Return the scores that may be compared: those of the tools that work on this app."""
        cells = ((name, cell) for name, cell in self.cells.items() if not cell.failure)
        return {name: cell.values[measure] for name, cell in cells if measure in cell.values}


def is_scored(trials: pd.DataFrame) -> "pd.Series[bool]":
    """Return which trials count in the statistics."""
    return trials["scored"].astype(bool) if "scored" in trials else trials["status"] == "finished"


def group_settings(
    trials: pd.DataFrame, contenders: Sequence[str], chosen: Measure | None = None
) -> list[Setting]:
    """Group the trials. The apps and their conditions stay in the order of the sweep."""
    trials = trials.sort_values(
        "subject", kind="stable", key=lambda names: pd.Series(pd.factorize(names)[0])
    )
    measures = measures_among(trials.columns)
    if REQUEST_BUGS in measures and not trials[REQUEST_BUGS.name].any():
        measures = [m for m in measures if m not in (REQUEST_BUGS, ALL_BUGS)]  # They add nothing.
    measures = in_order([*measures, *filter(None, [chosen])])
    columns = {measure: trials[measure.name].to_numpy(float) for measure in measures}
    is_finished = is_scored(trials).to_numpy()
    has_failed = trials["status"].isin(["failed", "killed"]).to_numpy()
    is_early, is_broken, is_repeat, has_broken = (
        np.broadcast_to(trials.get(name, False), len(trials)).astype(bool)
        for name in ("stopped_early", "broken", "is_repeat", "breaks")
    )
    keys, tools, apps, seeds = (trials[n].to_numpy() for n in ("trial", "tool", "app", "seed"))
    preferred, stalls, reasons = (
        np.broadcast_to(trials.get(name, ""), len(trials))
        for name in ("ranked_by", "stalled", "reason")
    )
    row_numbers: dict[tuple[str, str], dict[str, list[int]]] = {}
    labels = zip(trials["subject"], trials["condition"], trials["contender"], strict=True)
    for row, (subject, condition, contender) in enumerate(labels):
        row_numbers.setdefault((subject, condition), {}).setdefault(contender, []).append(row)

    def cell(rows: list[int]) -> Cell:
        done = sorted((row for row in rows if is_finished[row]), key=lambda r: (seeds[r], keys[r]))
        taken = {m: column[done][~np.isnan(column[done])] for m, column in columns.items()}
        values = {measure: sample for measure, sample in taken.items() if len(sample)}
        problems = Counter(
            stalls[row] or _first_sentence(reasons[row]) or "It failed."
            for row in done
            if stalls[row] or is_broken[row]
        )
        return Cell(
            tools[rows[0]],
            planned=int((~is_repeat[rows]).sum()),
            finished=tuple(keys[done]),
            values=values,
            stopped_early=int(is_early[done].sum()),
            broken=int(is_broken[done].sum()),
            rerun=int((has_broken[done] & ~is_broken[done]).sum()),
            lost=int((has_failed[rows] & ~is_finished[rows] & ~is_repeat[rows]).sum()),
            stalled=sum(bool(stalls[row]) for row in done),
            failure=problems.most_common(1)[0][0] if 2 * problems.total() > len(done) else "",
        )

    return [
        Setting(
            apps[next(iter(rows.values()))[0]],
            subject,
            condition,
            {name: cell(rows[name]) for name in contenders if name in rows},
            max(preferred[row] for cell_rows in rows.values() for row in cell_rows),
            chosen,
        )
        for (subject, condition), rows in row_numbers.items()
    ]


def _first_sentence(reason: str) -> str:
    """Drop the output or the stack that may follow the reason for a failure."""
    return reason.partition("\n")[0].partition(". ")[0]


def by_name(settings: Iterable[Setting]) -> list[Setting]:
    """Sort settings by name, so that no conclusion depends on the order of a sweep."""
    return sorted(
        settings, key=lambda setting: (natural_key(setting.condition), natural_key(setting.subject))
    )


def all_measures(settings: Sequence[Setting]) -> list[Measure]:
    """Return the measures of all the settings, with the chosen one first."""
    measures = in_order(measure for setting in settings for measure in setting.measures)
    chosen = {setting.chosen for setting in settings}
    return sorted(measures, key=lambda measure: measure not in chosen)
