"""The sentences around the verdict: each app's own tests, the faults, and what weakens it."""

from collections.abc import Iterator, Sequence
from typing import Any

from guisweep_dashboards.contrasts import BETTER, WORSE
from guisweep_dashboards.faults import FaultSummary
from guisweep_dashboards.measures import Measure
from guisweep_dashboards.ranking import Ranking
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting, is_scored
from guisweep_dashboards.statistics.power import ALPHA, can_be_decided, trials_needed
from guisweep_dashboards.wording import count, listing, p_value, shortened, trials_span

_MAX_DETAILED = 3  # apps whose numbers one sentence spells out
_MAX_WARNINGS = 6

Test = tuple[Setting, Measure, Any]  # the last is a row of the comparisons


class Commentary:
    """Writes the report's sentences on each app's tests, the faults and the caveats."""

    def __init__(self, results: Results, rankings: Sequence[Ranking]) -> None:
        self._results = results
        self._baseline = results.baseline
        self._rankings = rankings
        self._rows = {
            (row.subject, row.condition, row.measure, row.contender): row
            for row in results.comparisons.itertuples()
        }

    def headline(self) -> str:
        return self._results.verdict.headline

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
            f"The mean ranks order the tools by their mean over {trials_span(sizes)} each: "
            f"{basis}. Here each tool is tested against {self._baseline} on each app alone."
        )
        for standing in ranking.standings:
            if tests := self._tests(standing.contender, [ranking]):
                yield self._against_baseline(standing.contender, tests)
        if self._baseline not in [standing.contender for standing in ranking.standings]:
            yield f"Nothing is tested here, since {self._baseline} has no result."

    def on_faults(self, records: Sequence[FaultSummary]) -> str:
        if not any(m.name == "faults" for s in self._results.settings for m in s.measures):
            return ""
        others = [record for record in records if record.group == "faults"]
        known = []
        for group in ("real bug", "planted fault"):
            if own := [record.was_seen for record in records if record.group == f"{group}s"]:
                known.append(f"{sum(own)} of {count(len(own), group)}")
        text = "No other fault showed." if known else "No fault showed."
        if others:
            sure = sum(record.fault.verdict == "reproducible" for record in others)
            noun = "other fault" if known else "fault"
            apps = listing(record.fault.subject for record in others)
            text = f"{count(len(others), noun)} showed on {apps} ({sure} reproducible)."
        return f"The tools found {' and '.join(known)}. {text}" if known else text

    def cautions(self) -> Iterator[str]:
        trials = self._results.trials
        statuses = trials["status"].value_counts()
        if waiting := statuses.get("running", 0) + statuses.get("waiting", 0):
            yield f"The sweep is not complete: {count(waiting, 'trial')} had yet to finish."
        yield from self._results.verdict.cautions
        yield from self._on_power()
        yield from self._on_apps()
        finished = trials[is_scored(trials)]
        if guided := listing(finished.loc[finished["coverage_feedback"], "contender"]):
            yield f"Coverage feedback guided {guided}, and the other tools ran without it."
        seeded = finished["seeded"]
        if seeded.any() and not seeded.all():
            names = listing(finished.loc[seeded, "contender"])
            yield f"Recorded tests seeded {names}, and the other tools ran without any."
        yield from self._results.notes
        yield from self._warnings()

    def _tests(self, contender: str, rankings: Sequence[Ranking]) -> list[Test]:
        bases = (item for ranking in rankings for item in ranking.basis.items())
        return [
            (s, m, row)
            for s, m in bases
            if (row := self._rows.get((s.subject, s.condition, m.name, contender)))
        ]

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
        pairs = [pair for contest in self._results.verdict.compared for pair in contest.pairs()]
        sizes = [[(len(own), len(other)) for own, other in pair.blocks] for pair in pairs]
        # At best, Hochberg's correction leaves every p as it is.
        family = pairs[0].family if pairs and not self._results.question.focus else 1
        if weak := [own for own in sizes if not can_be_decided(own, family)]:
            needed = trials_needed(family, min(map(len, weak)))
            which = "no comparison can" if len(weak) == len(pairs) else "some comparisons cannot"
            yield (
                f"At {trials_span(n for own in weak for both in own for n in both)}, {which} reach "
                f"p = {ALPHA}, however large the gap. That takes at least {needed} trials of each "
                "tool."
            )

    def _on_apps(self) -> Iterator[str]:
        subjects = self._results.trials.groupby("app", sort=False)["subject"].nunique()
        if self._results.verdict.compared and (repeated := listing(subjects[subjects > 1].index)):
            yield (
                f"Each setting of {repeated} counts as an app. If two behave alike, their trials "
                "of one seed do too, and the verdict counts the same evidence twice."
            )

    def _warnings(self) -> Iterator[str]:
        warned = self._results.warnings.merge(self._results.trials, on="trial")
        topics = warned.groupby("topic", sort=False)
        for _, own in list(topics)[:_MAX_WARNINGS]:
            where = listing(own["contender"] + " on " + own["subject"], 4)
            yield f"{count(len(own), 'trial')} ({where}): {shortened(own['message'].iloc[0], 300)}"
        if (rest := len(topics) - _MAX_WARNINGS) > 0:
            yield f"The runs' tags hold {count(rest, 'more kind')} of warning."


def _sizes(rows: Sequence[Any]) -> str:
    return trials_span(size for row in rows for size in (row.n, row.baseline_n))


def _with_numbers(setting: Setting, measure: Measure, row: Any) -> str:
    unit = " points" if measure.is_coverage else f" {measure.noun}"
    p = p_value(row.p_holm)
    p = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
    return f"{setting.subject} ({measure.gap(row.mean - row.baseline_mean)}{unit}, {p})"
