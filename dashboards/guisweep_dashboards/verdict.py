"""Says in plain words which tool did better over the apps, and what would settle the rest."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isinf, isnan

import pandas as pd

from guisweep_dashboards.caveats import failures, tuned_tools, unequal_machines, unmeasured
from guisweep_dashboards.contests import INCONCLUSIVE, Contest, Pair
from guisweep_dashboards.contrasts import BETTER, WORSE
from guisweep_dashboards.measures import shared_noun
from guisweep_dashboards.search import SearchResults
from guisweep_dashboards.settings import Setting, early_stops
from guisweep_dashboards.statistics.power import MOST_TRIALS_ADVISED
from guisweep_dashboards.wording import (
    count,
    count_span,
    factor,
    factor_span,
    listing,
    natural_key,
    trials_span,
)

_MAX_CONTESTS_IN_HEADLINE = 3
_UNSHOWN = "is not shown to carry to other apps"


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
        settings: Sequence[Setting] = (),
    ) -> None:
        """Word the outcome of the contests.

        `store_option` ends a command, so that it finds the store. `settings` are all of the
        trials', also those that have no result and so no contest.
        """
        self.contests = contests
        self.compared = [contest for contest in contests if contest.pairs()]
        self._trials = trials
        self._search = search
        self._settings = settings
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
            return " ".join(self.cautions)
        subjects = (setting.subject for contest in self.compared for setting in contest.basis)
        budgets = listing(sorted(self._trials["budget"].dropna().unique(), key=natural_key), 3)
        about = f"This is about {listing(subjects)}, at {budgets} a trial."
        beyond = _beyond_these_apps(self.compared[0]) if len(self.contests) == 1 else ""
        beyond = beyond or "It does not cover other apps or budgets."
        return " ".join([about, *_question(self.compared[0]), beyond, *self.cautions])

    @cached_property
    def cautions(self) -> list[str]:
        """What makes the comparison less than fair."""
        settings = (setting for contest in self.compared for setting in contest.basis)
        return [
            *failures(self._settings),
            *unmeasured(self._settings),
            *early_stops(settings),
            *(tuned_tools(self._trials) if self.compared else ()),
            *unequal_machines(self._trials),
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
        sweeps = sorted(self._trials["sweep"].unique()) if can_grow else ()
        return " && ".join(
            f"guisweep resume {shlex.quote(name)} trials={trials}{self._store_option}"
            for name in sweeps
        )


def finding(contest: Contest) -> str:
    """Word the result of a contest. It has no figure that chance could change."""
    sentence, pairs = _claim(contest)
    partial = [name for name in contest.order if len(contest.subjects(name)) < len(contest.basis)]
    if all(len(pair.blocks) == len(contest.basis) for pair in pairs):
        return f"{sentence}."
    shared = {tuple(setting.subject for setting in pair.settings) for pair in pairs}
    where = listing(shared.pop(), 4) if len(shared) == 1 else "the apps that they share"
    gaps = (f"{name} has results only on {listing(contest.subjects(name), 4)}" for name in partial)
    prefix = f"On {where}, " if any(contest.beaten.values()) else ""
    return f"{prefix}{sentence}. {listing(gaps, 3)}."


def _claim(contest: Contest) -> tuple[str, list[Pair]]:
    """Word what the tests show, and give the tests that the words rest on."""

    def between(names: Sequence[str], rivals: Sequence[str]) -> list[Pair]:
        return [pair for name in names for rival in rivals if (pair := contest.pair(name, rival))]

    order, leaders, baseline = contest.order, contest.leaders, contest.baseline
    if contest.focus:
        pairs = between([contest.focus], order)
        return _claim_for_focus(contest.focus, pairs), pairs
    if leaders:
        rest = order[len(leaders) :]
        others = listing(rest) if len(rest) <= 2 else f"each of the {len(rest)} other tools"
        tie = ", and no one of them is shown to be best" if len(leaders) > 1 else ""
        return f"{_are(leaders)} better than {others}{tie}", between(leaders, rest)
    no_best = "but no tool is shown to be best"
    if winners := [name for name in order if baseline in contest.beaten[name]]:
        return f"{_are(winners)} better than {baseline}, {no_best}", between(winners, [baseline])
    if winner := next((name for name in order if contest.beaten[name]), None):
        losers = [name for name in order if name in contest.beaten[winner]]
        return f"{winner} is better than {listing(losers)}, {no_best}", between([winner], losers)
    pairs = contest.pairs()
    sizes = trials_span(size for pair in pairs for size in pair.sizes)
    apps = count_span((len(pair.blocks) for pair in pairs), "app")
    tools = listing(sorted(order)) if len(order) == 2 else f"the {len(order)} tools"
    return f"Inconclusive: {sizes} on {apps} cannot tell {tools} apart", pairs


def _claim_for_focus(focus: str, pairs: Sequence[Pair]) -> str:
    if len(pairs) > 2 and all(pair.verdict == BETTER for pair in pairs):
        return f"{focus} is better than each of the {len(pairs)} other tools"
    relations = {
        BETTER: "is better than",
        WORSE: "is worse than",
        INCONCLUSIVE: "cannot be told from",
    }
    clauses = [
        f"{relation} {rivals}"
        for verdict, relation in relations.items()
        if (rivals := listing(pair.rival for pair in pairs if pair.verdict == verdict))
    ]
    return f"{focus} {'; it '.join(clauses)}"


def effect(contest: Contest, pair: Pair) -> str:
    """A lead's size, as in "1.8 times random's gain (1.6 to 2.0), better on 4 of 4 apps"."""
    word = {BETTER: "better", WORSE: "worse"}.get(pair.verdict, "ahead")
    apps = pair.apps_behind if pair.verdict == WORSE else pair.apps_ahead
    tally = f"{word} on {apps} of {count(len(pair.blocks), 'app')}"
    if isnan(pair.ratio.estimate):
        return f"a lead over {pair.rival} in {quantity(contest)}, {tally}"
    if isinf(pair.ratio.estimate):
        return f"some {quantity(contest)} where {pair.rival} mostly had none, {tally}"
    size = f"{factor(pair.ratio.estimate)} times {pair.rival}'s {quantity(contest)}"
    return f"{size} ({span}), {tally}" if (span := interval(pair)) else f"{size}, {tally}"


def interval(pair: Pair) -> str:
    return factor_span(*pair.ratio.interval) if pair.ratio.interval else ""


def across_apps(pair: Pair) -> str:
    """The ratio with the app as the unit, as in "1.2 (0.89 to 1.7)". Empty if there is none."""
    if not (ratio := pair.across_apps):
        return ""
    return f"{factor(float(ratio.estimate))} ({factor_span(float(ratio.low), float(ratio.high))})"


def quantity(contest: Contest) -> str:
    """One word for what the apps' main measures count."""
    return shared_noun(contest.basis.values())


def _question(contest: Contest) -> Iterator[str]:
    """Say what the user chose to ask, since a reader of the verdict would assume the default."""
    if measure := next(iter(contest.basis)).chosen:
        better = "more" if measure.direction > 0 else "less"
        yield f"The tools are ranked by {measure.noun}, where {better} is better."
    if contest.focus:
        yield f"Only the pairs with {contest.focus} were tested."


def _are(names: Sequence[str]) -> str:
    return f"{listing(names, 4)} {'is' if len(names) == 1 else 'are'}"


def _first_lead(contest: Contest) -> tuple[Pair, bool] | None:
    """The lead that `finding` names first, and whether "it" could mean no other tool."""
    order, baseline = contest.order, contest.baseline
    winners = contest.leaders or [name for name in order if baseline in contest.beaten[name]]
    if not (winners := winners or [name for name in order if contest.beaten[name]]):
        return None
    winners = [contest.focus] if contest.focus else winners
    if not (beaten := contest.beaten[winners[0]]):
        return None
    rival = baseline if baseline in beaten else next(name for name in order if name in beaten)
    pair = contest.pair(winners[0], rival)
    assert pair
    return pair, len(winners) == 1 and all(
        len(contest.subjects(name)) == len(contest.basis) for name in order
    )


def _evidence(contest: Contest) -> str:
    """The size of the first lead: over the baseline, if it has one."""
    if not (lead := _first_lead(contest)):
        return ""
    pair, is_alone = lead
    return f"{'It' if is_alone else pair.contender} has {effect(contest, pair)}."


def _beyond_these_apps(contest: Contest) -> str:
    """Whether the first lead carries to other apps."""
    if not (lead := _first_lead(contest)) or not (ratio := across_apps(pair := lead[0])):
        return ""
    outcome = "should carry to apps like these" if pair.carries_over else _UNSHOWN
    return (
        f"With the app as the unit, {pair.contender}'s ratio to {pair.rival} is {ratio}, and the "
        f"lead {outcome}. Other budgets are not covered."
    )


def _open_questions(contest: Contest) -> Iterator[Pair]:
    """The undecided pairs of the contender in front: with the baseline first, then in order."""
    first, *rivals = sorted(contest.order, key=lambda name: name != contest.focus)
    for rival in sorted(rivals, key=lambda name: name != contest.baseline):
        if (pair := contest.pair(first, rival)) and not pair.is_decided:
            yield pair
