"""The tidy tables that a report is made from. docs/reference/report.md lists their columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from guisweep_dashboards.contests import make_contests
from guisweep_dashboards.contrasts import contrast_all
from guisweep_dashboards.job import JobOutcome
from guisweep_dashboards.lead_measure import BugYield, bug_yield
from guisweep_dashboards.measures import BUGS, Question
from guisweep_dashboards.palette import ContenderStyle, contender_styles
from guisweep_dashboards.search import SearchResults
from guisweep_dashboards.settings import Setting, group_settings
from guisweep_dashboards.trend_tables import trends_frame
from guisweep_dashboards.trends import Trend, find_trends
from guisweep_dashboards.verdict import Verdict
from guisweep_dashboards.verdict_tables import pairs_frame, standings_frame
from guisweep_dashboards.wording import set_aside_notes

COLUMNS = {
    "lost": ["trial", "attempt", "status", "reason", "run_id"],
    "warnings": ["trial", "topic", "message"],
    "curves": ["trial", "steps", "seconds"],
    "learning": ["trial", "metric", "step", "value"],
    "faults": [
        *("subject", "fault", "id", "planted", "kind", "message", "stack", "verdict", "actions"),
        *("minimal", "script", "test", "screenshot", "cause", "found_by", "real_bug"),
        *("run_id", "step", "playwright_test", "page", "action", "request", "code", "effects"),
        "ids",
    ],
    "findings": ["trial", "fault", "step", "seconds", "counted"],
    "bugs": ["subject", "bug", "status", "known", "kind", "message", "fault", "ids"],
    "bug_findings": ["trial", "bug", "step", "seconds"],
    "exclusive": ["subject", "condition", "contender", "measure", "file", "unit", "trials"],
    "states": ["subject", "state", "url", "step", "screenshot"],
    "visits": ["subject", "state", "contender", "trials"],
    "transitions": ["subject", "source", "action", "target", "destination", "count"],
    "steps": [
        *("trial", "run_id", "title", "subject", "step", "seconds", "action", "typed"),
        *("performed", "url", "state", "requests", "faults", "screenshot", "trial_steps"),
    ],
    "unreached": ["subject", "kind", "where", "what", "advice", "size"],
    "changes": ["app", "old", "new", "change", "name", "what", "id"],
    "launches": ["sweep", "time", "command", "guisweep"],
    "set_aside": ["sweep", "trial", "tool", "app", "seed", "reason", "run_id"],
}


def make_table(name: str, rows: Iterable[Sequence[object]] = ()) -> pd.DataFrame:
    """Make one of the tables in `COLUMNS`. Columns that a row lacks at its end are empty."""
    width = len(COLUMNS[name])
    return pd.DataFrame([(*row, *[""] * (width - len(row))) for row in rows], columns=COLUMNS[name])


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """The tables and the verdict of one or more sweeps, as `guisweep.load` returns them.

    In `trials`, `contender` is the tool with its swept keys, `subject` is the app with its swept
    keys, and `condition` holds the other swept keys. Trials are pooled only if all three match.
    """

    names: tuple[str, ...]
    baseline: str  # a contender
    trials: pd.DataFrame
    lost: pd.DataFrame = field(default_factory=lambda: make_table("lost"))
    warnings: pd.DataFrame = field(default_factory=lambda: make_table("warnings"))
    curves: pd.DataFrame = field(default_factory=lambda: make_table("curves"))
    learning: pd.DataFrame = field(default_factory=lambda: make_table("learning"))
    faults: pd.DataFrame = field(default_factory=lambda: make_table("faults"))
    findings: pd.DataFrame = field(default_factory=lambda: make_table("findings"))
    exclusive: pd.DataFrame = field(default_factory=lambda: make_table("exclusive"))
    states: pd.DataFrame = field(default_factory=lambda: make_table("states"))
    visits: pd.DataFrame = field(default_factory=lambda: make_table("visits"))
    transitions: pd.DataFrame = field(default_factory=lambda: make_table("transitions"))
    launches: pd.DataFrame = field(default_factory=lambda: make_table("launches"))
    notes: tuple[str, ...] = ()  # caveats about how the tables were made
    set_aside: pd.DataFrame = field(default_factory=lambda: make_table("set_aside"))
    store_option: str = ""  # appended to suggested commands, to select the store
    search: SearchResults | None = None  # set if `guisweep tune` ran the sweep
    steps: pd.DataFrame = field(default_factory=lambda: make_table("steps"))
    unreached: pd.DataFrame = field(default_factory=lambda: make_table("unreached"))
    changes: pd.DataFrame = field(default_factory=lambda: make_table("changes"))
    job: JobOutcome | None = None  # set if the sweep ran as a nightly job
    question: Question = field(default_factory=Question)
    swept_keys: tuple[str, ...] = ()  # the columns of `trials` that the sweep varied
    bugs: pd.DataFrame = field(default_factory=lambda: make_table("bugs"))
    bug_findings: pd.DataFrame = field(default_factory=lambda: make_table("bug_findings"))
    covered: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # each trial's code, by key

    def __repr__(self) -> str:
        tables = ", ".join(["trials", "standings", "pairs", "comparisons", "trends", *COLUMNS])
        return f"<Results of {', '.join(self.names)}: {len(self.trials)} trials. Tables: {tables}>"

    @cached_property
    def contenders(self) -> list[str]:
        """The contenders in the user's order, or else the baseline first, then in sweep order."""
        swept = sorted(self.trials["contender"].unique(), key=lambda name: name != self.baseline)
        return list(self.question.order or swept)

    @cached_property
    def bug_yield(self) -> BugYield | None:
        """What decides between bugs and coverage. None if the ranking is not left to that."""
        if self.question.measure or self.question.by_coverage or self.search:
            return None
        return bug_yield(self.trials, self.bugs, self.bug_findings)

    @cached_property
    def settings(self) -> list[Setting]:
        measure = BUGS if self.bug_yield and self.bug_yield.is_enough else self.question.measure
        return group_settings(self.trials, self.contenders, measure)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each contender against the baseline, in each setting, on each measure and fault."""
        return self._with_early_stops(contrast_all(self.settings, self.baseline, self.findings))

    @cached_property
    def comparison_rows(self) -> dict[tuple[Any, ...], Any]:
        rows = self.comparisons.itertuples()
        return {(row.subject, row.condition, row.contender, row.measure): row for row in rows}

    @cached_property
    def verdict(self) -> Verdict:
        """Which tool did better over the apps. Print it, or take its `headline`."""
        contests = make_contests(self.settings, self.baseline, self.question)
        return Verdict(
            contests, self.trials, self.store_option, self.search, self.settings, self.bug_yield
        )

    @property
    def set_aside_notes(self) -> list[str]:
        reasons = list(self.set_aside["reason"])
        return set_aside_notes(reasons, self.names, self.store_option)

    @cached_property
    def standings(self) -> pd.DataFrame:
        """Each contender's groups, and its ratios to the baseline over the apps."""
        return self._with_early_stops(standings_frame(self.verdict.contests))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each contender against each other one, over the apps."""
        return self._with_early_stops(pairs_frame(self.verdict.contests))

    @cached_property
    def trend_tests(self) -> list[Trend]:
        """The test of each tool's trend along each swept number."""
        # A search compares only its defaults and its winner, so it has no trends.
        trends = find_trends(self.trials, self.settings, () if self.search else self.swept_keys)
        places = {name: place for place, name in enumerate(self.question.order)}
        return sorted(trends, key=lambda trend: (trend.key, places.get(trend.contender, 0)))

    @cached_property
    def trends(self) -> pd.DataFrame:
        """The trend tests as a table."""
        return trends_frame(self.trend_tests)

    @cached_property
    def styles(self) -> dict[str, ContenderStyle]:
        """Each contender's colour and dash. The baseline is always grey."""
        styles = contender_styles(sorted(self.contenders, key=lambda name: name != self.baseline))
        return {name: styles[name] for name in self.contenders}

    def _with_early_stops(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add the column `stopped_early`: whether a tool in the row ended any trial early."""
        early = {n for s in self.settings for n, cell in s.cells.items() if cell.stopped_early}
        sides = table[table.columns.intersection(["contender", "rival", "baseline"])]
        return table.assign(stopped_early=sides.isin(early).any(axis=1))
