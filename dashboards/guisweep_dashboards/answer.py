"""Says in plain sentences which tool did better, what that rests on, and what weakens it."""

from collections.abc import Iterator, Sequence
from typing import Any

from guisweep_dashboards.contrasts import BETTER, WORSE
from guisweep_dashboards.faults import FaultRecord
from guisweep_dashboards.measures import Measure
from guisweep_dashboards.ranking import Ranking
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.power import ALPHA, can_be_significant, trials_needed
from guisweep_dashboards.wording import count, listing, p_value, shortened, trials_span

_MAX_DETAILED = 3  # apps whose numbers one sentence spells out
_MAX_WARNINGS = 6

Test = tuple[Setting, Measure, Any]  # the last is a row of the comparisons


class Answer:
    def __init__(self, results: Results, rankings: Sequence[Ranking]) -> None:
        self._results = results
        self._baseline = results.baseline
        self._rankings = rankings
        self._rows = {
            (row.subject, row.condition, row.measure, row.contender): row
            for row in results.comparisons.itertuples()
        }

    def headline(self) -> str:
        contests = [ranking for ranking in self._rankings if len(ranking.standings) > 1]
        if not self._rankings:
            return "No trial has finished, so there is no ranking."
        if not contests:
            first_tool, *others = {ranking.leaders[0] for ranking in self._rankings}
            why = "No two tools ran alike" if others else f"Only {first_tool} has results"
            return f"{why}, so there is no ranking."
        leaders = {tuple(ranking.leaders) for ranking in contests}
        if len(leaders) > 1:
            return f"No tool ranks first everywhere: the lead is split between {_all(leaders)}."
        (first,) = leaders
        if len(first) > 1:
            return f"{listing(first)} share the first rank."
        return f"{first[0]} ranks first{self._certainty(first[0], contests)}."

    def sentences(self, ranking: Ranking) -> Iterator[str]:
        subjects: dict[str, list[str]] = {}
        for setting, measure in ranking.basis.items():
            subjects.setdefault(measure.noun, []).append(setting.subject)
        basis = "; ".join(f"{noun} on {listing(names)}" for noun, names in subjects.items())
        sizes = [len(v) for s, m in ranking.basis.items() for v in s.samples(m).values()]
        if len(ranking.standings) == 1:
            yield f"Only {ranking.leaders[0]} has results here, from {trials_span(sizes)} an app."
            return
        yield (
            f"The ranking orders the tools by their mean over {trials_span(sizes)} each: {basis}. "
            f"Each tool is tested against {self._baseline}; the order of the rest is not tested."
        )
        for standing in ranking.standings:
            if tests := self._tests(standing.contender, [ranking]):
                yield self._against_baseline(standing.contender, tests)
        if self._baseline not in [standing.contender for standing in ranking.standings]:
            yield f"Nothing is tested here, since {self._baseline} has no result."

    def on_faults(self, records: Sequence[FaultRecord]) -> str:
        if not any(m.name == "faults" for s in self._results.settings for m in s.measures):
            return ""
        others = [record for record in records if not record.fault.planted]
        planted = [record for record in records if record.fault.planted]
        text = "No other fault showed." if planted else "No fault showed."
        if others:
            sure = sum(record.fault.verdict == "reproducible" for record in others)
            noun = "other fault" if planted else "fault"
            apps = listing(record.fault.subject for record in others)
            text = f"{count(len(others), noun)} showed on {apps} ({sure} reproducible)."
        if planted:
            seen = sum(record.was_seen for record in planted)
            return f"The tools found {seen} of {count(len(planted), 'planted fault')}. {text}"
        return text

    def cautions(self) -> Iterator[str]:
        trials = self._results.trials
        statuses = trials["status"].value_counts()
        if waiting := statuses.get("running", 0) + statuses.get("waiting", 0):
            yield f"The sweep is not complete: {count(waiting, 'trial')} had yet to finish."
        if lost := statuses.get("failed", 0) + statuses.get("killed", 0):
            yield (
                f"{count(lost, 'trial')} failed or stopped early. Such trials are listed under "
                "Trials and left out of every number, which can flatter a tool that fails often."
            )
        yield from self._on_power()
        finished = trials[trials["status"] == "finished"]
        if guided := listing(finished.loc[finished["coverage_feedback"], "contender"]):
            yield f"Coverage feedback guided {guided}, and the other tools ran without it."
        seeded = finished["seeded"]
        if seeded.any() and not seeded.all():
            names = listing(finished.loc[seeded, "contender"])
            yield f"Recorded tests seeded {names}, and the other tools ran without any."
        if finished["hardware"].nunique() > 1:
            yield "The trials ran on different hardware, so timed ones may not compare."
        yield from self._results.notes
        yield from self._warnings()

    def _tests(self, contender: str, rankings: Sequence[Ranking]) -> list[Test]:
        bases = (item for ranking in rankings for item in ranking.basis.items())
        return [
            (s, m, row)
            for s, m in bases
            if (row := self._rows.get((s.subject, s.condition, m.name, contender)))
        ]

    def _certainty(self, leader: str, contests: Sequence[Ranking]) -> str:
        """How the leader fared against the baseline, or the baseline against all the others."""
        leads = leader == self._baseline
        names = self._results.contenders[1:] if leads else [leader]
        rows = [row for name in names for _, _, row in self._tests(name, contests)]
        if not rows:
            return f", but was not tested against {self._baseline}"
        wins = sum(row.verdict == (WORSE if leads else BETTER) for row in rows)
        losses = sum(row.verdict == (BETTER if leads else WORSE) for row in rows)
        over = "" if leads else f" over {self._baseline}"
        if not wins and not losses:
            return f", but its lead{over} is inconclusive at {_sizes(rows)}"
        behind = f"; it is significantly behind in {losses}" if losses else ""
        share = f"{wins} of {count(len(rows), 'comparison')}"
        return f", and its lead{over} is significant in {share}{behind}"

    def _against_baseline(self, contender: str, tests: Sequence[Test]) -> str:
        by_verdict: dict[str, list[Test]] = {BETTER: [], WORSE: [], "": []}
        for test in tests:
            by_verdict.get(test[2].verdict, by_verdict[""]).append(test)
        clauses = []
        for verdict, own in by_verdict.items():
            detailed = len(tests) <= _MAX_DETAILED
            apps = listing(_with_numbers(*test) if detailed else test[0].subject for test in own)
            if own:
                outcome = verdict or f"inconclusive at {_sizes([row for _, _, row in own])}"
                clauses.append(f"{outcome} on {apps}")
        return f"{contender} against {self._baseline}: {'; '.join(clauses)}."

    def _on_power(self) -> Iterator[str]:
        names = self._results.contenders
        rows = [row for name in names for _, _, row in self._tests(name, self._rankings)]
        if weak := [r for r in rows if not can_be_significant(r.n, r.baseline_n, r.family)]:
            needed = trials_needed(max(row.family for row in weak))
            which = "no comparison can" if len(weak) == len(rows) else "some comparisons cannot"
            yield (
                f"At {_sizes(weak)}, {which} reach p = {ALPHA}, however large the gap. "
                f"That takes at least {needed} trials of each tool."
            )

    def _warnings(self) -> Iterator[str]:
        warned = self._results.warnings.merge(self._results.trials, on="trial")
        topics = warned.groupby("topic", sort=False)
        for _, own in list(topics)[:_MAX_WARNINGS]:
            where = listing(own["contender"] + " on " + own["subject"], 4)
            yield f"{count(len(own), 'trial')} ({where}): {shortened(own['message'].iloc[0], 300)}"
        if (rest := len(topics) - _MAX_WARNINGS) > 0:
            yield f"The runs' tags hold {count(rest, 'more kind')} of warning."


def _all(groups: set[tuple[str, ...]]) -> str:
    return listing(sorted(name for group in groups for name in group))


def _sizes(rows: Sequence[Any]) -> str:
    return trials_span(size for row in rows for size in (row.n, row.baseline_n))


def _with_numbers(setting: Setting, measure: Measure, row: Any) -> str:
    unit = " points" if measure.is_coverage else f" {measure.noun}"
    p = p_value(row.p_holm)
    p = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
    return f"{setting.subject} ({measure.gap(row.mean - row.baseline_mean)}{unit}, {p})"
