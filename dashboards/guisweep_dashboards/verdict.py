"""Says in plain words which tool did better over the apps, and what would settle the rest."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isinf

import pandas as pd

from guisweep_dashboards.contests import Contest, Pair
from guisweep_dashboards.contrasts import BETTER, WORSE
from guisweep_dashboards.search import SearchResults
from guisweep_dashboards.settings import early_stops
from guisweep_dashboards.statistics.power import MOST_TRIALS_ADVISED
from guisweep_dashboards.wording import count, factor, listing, trials_span

_MAX_CONTESTS_IN_HEADLINE = 3


@dataclass(frozen=True, slots=True)
class Advice:
    """What would settle the first question that is still open."""

    text: str
    command: str  # empty if the trials come from no stored sweep

    def __str__(self) -> str:
        return f"{self.text}: {self.command}" if self.command else f"{self.text}."


class Verdict:
    """Which tool did better, in the words that the terminal, report, `load` and MLflow share."""

    def __init__(
        self,
        contests: Sequence[Contest],
        trials: pd.DataFrame,
        store_option: str = "",
        search: SearchResults | None = None,
    ) -> None:
        """Word the outcome of the contests.

        `store_option` ends a command, so that it finds the store.
        """
        self.contests = contests
        self.compared = [contest for contest in contests if contest.pairs()]
        self._trials = trials
        self._search = search
        self._store_option = store_option

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.headline, self.scope, str(self.advice or ""))))

    __repr__ = __str__

    @cached_property
    def headline(self) -> str:
        if self._search:
            return self._search.headline
        if not self.contests:
            return "No trial has finished, so there is no ranking."
        if not self.compared:
            first, *others = {name for contest in self.contests for name in contest.order}
            why = "No two tools ran alike" if others else f"Only {first} has results"
            return f"{why}, so there is no ranking."
        if len(self.contests) == 1:
            return " ".join(filter(None, (finding(self.compared[0]), _evidence(self.compared[0]))))
        findings = {contest.title: finding(contest) for contest in self.compared}
        if len(findings) > 1 and len(shared := set(findings.values())) == 1:
            return f"{shared.pop()} This holds for {listing(findings, 4)}."
        if len(findings) <= _MAX_CONTESTS_IN_HEADLINE:
            return " ".join(f"For {title}: {text}" for title, text in findings.items())
        decided = sum(any(contest.beaten.values()) for contest in self.compared)
        return (
            f"The verdict depends on the condition. Some tools are told apart in {decided} of "
            f"{len(findings)}, each of which has its own table."
        )

    @cached_property
    def scope(self) -> str:
        """What the verdict covers, and what it does not."""
        if not self.compared:
            return ""
        apps = listing(setting.subject for contest in self.compared for setting in contest.basis)
        budgets = listing(self._trials["budget"].dropna(), 3)
        about = f"This is about {apps}, at {budgets} a trial."
        return " ".join([about, "It does not cover other apps or budgets.", *self.cautions])

    @cached_property
    def cautions(self) -> list[str]:
        """What makes the comparison less than fair."""
        settings = (setting for contest in self.compared for setting in contest.basis)
        return [*early_stops(settings), *self.tuning_warnings]

    @cached_property
    def tuning_warnings(self) -> list[str]:
        if "tuned_on_app" not in self._trials or not self.compared:
            return []
        tuned = self._trials[self._trials["tuned_on_app"]].groupby("tool", sort=False)["app"]
        return [
            f"{tool} was tuned on {listing(apps)}, which flatters it there." for tool, apps in tuned
        ]

    @cached_property
    def advice(self) -> Advice | None:
        questions = [(c, pair) for c in self.compared for pair in _open_questions(c)]
        if not questions or self._search:
            return None
        contest, pair = next((q for q in questions if q[1].trials_needed), questions[0])
        where = f" for {contest.title}" if contest.title else ""
        names, have = f"{pair.contender} from {pair.rival}{where}", min(pair.sizes)
        if needed := pair.trials_needed:
            more = count(needed - have, "more trial")
            text = f"About {more} of each would tell {names}, if the gap is as it seems"
            return Advice(text, self._command(needed))
        text = (
            f"Even {max(MOST_TRIALS_ADVISED, have)} trials of each would probably not tell "
            f"{names}. Twice the trials would narrow the gap's interval"
        )
        return Advice(text, self._command(2 * have))

    def _command(self, trials: int) -> str:
        # No trial can be added to an export, or to a version that was set aside.
        is_closed = any(any(self._trials.get(name, ())) for name in ("set_aside", "exported"))
        can_grow = "sweep" in self._trials and not is_closed
        sweeps = self._trials["sweep"].unique() if can_grow else ()
        return " && ".join(
            f"guisweep resume {shlex.quote(name)} trials={trials}{self._store_option}"
            for name in sweeps
        )


def finding(contest: Contest) -> str:
    """Word the result of a contest. It has no figure that chance could change."""
    order, leaders, baseline = contest.order, contest.leaders, contest.baseline
    if leaders:
        rest = order[len(leaders) :]
        others = listing(rest) if len(rest) <= 2 else f"each of the {len(rest)} other tools"
        tie = ", and no one of them is shown to be best" if len(leaders) > 1 else ""
        return f"{_are(leaders)} better than {others}{tie}."
    if winners := [name for name in order if baseline in contest.beaten[name]]:
        return f"{_are(winners)} better than {baseline}, but no tool is shown to be best."
    if winner := next((name for name in order if contest.beaten[name]), None):
        losers = listing(name for name in order if name in contest.beaten[winner])
        return f"{winner} is better than {losers}, but no tool is shown to be best."
    sizes = trials_span(size for pair in contest.pairs() for size in pair.sizes)
    tools = listing(sorted(order)) if len(order) == 2 else f"the {len(order)} tools"
    return f"Inconclusive: {sizes} on {count(len(contest.basis), 'app')} cannot tell {tools} apart."


def effect(contest: Contest, pair: Pair) -> str:
    """A lead's size, as in "1.8 times random's gain (1.6 to 2.0), better on 4 of 4 apps"."""
    word = {BETTER: "better", WORSE: "worse"}.get(pair.verdict, "ahead")
    apps = pair.apps_behind if pair.verdict == WORSE else pair.apps_ahead
    tally = f"{word} on {apps} of {count(len(pair.blocks), 'app')}"
    if isinf(pair.ratio.estimate):
        return f"some {quantity(contest)} where {pair.rival} mostly had none, {tally}"
    size = f"{factor(pair.ratio.estimate)} times {pair.rival}'s {quantity(contest)}"
    return f"{size} ({span}), {tally}" if (span := interval(pair)) else f"{size}, {tally}"


def interval(pair: Pair) -> str:
    if not pair.ratio.interval:
        return ""
    low, high = pair.ratio.interval
    if isinf(low):
        return ""
    return f"{factor(low)} or more" if isinf(high) else f"{factor(low)} to {factor(high)}"


def quantity(contest: Contest) -> str:
    """One word for what the apps' main measures count."""
    nouns = {"gain" if measure.is_gain else measure.noun for measure in contest.basis.values()}
    return nouns.pop() if len(nouns) == 1 else "score"


def _are(names: Sequence[str]) -> str:
    return f"{listing(names, 4)} {'is' if len(names) == 1 else 'are'}"


def _evidence(contest: Contest) -> str:
    """The size of the lead that `finding` names first: over the baseline, if it has one."""
    order, baseline = contest.order, contest.baseline
    winners = contest.leaders or [name for name in order if baseline in contest.beaten[name]]
    if not (winners := winners or [name for name in order if contest.beaten[name]]):
        return ""
    beaten = contest.beaten[winners[0]]
    rival = baseline if baseline in beaten else next(name for name in order if name in beaten)
    pair = contest.pair(winners[0], rival)
    assert pair
    return f"{'It' if len(winners) == 1 else winners[0]} has {effect(contest, pair)}."


def _open_questions(contest: Contest) -> Iterator[Pair]:
    """The undecided pairs of the contender in front: with the baseline first, then in order."""
    first, *rivals = contest.order
    for rival in sorted(rivals, key=lambda name: name != contest.baseline):
        if (pair := contest.pair(first, rival)) and not pair.is_decided:
            yield pair
