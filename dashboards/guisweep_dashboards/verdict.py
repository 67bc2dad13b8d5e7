"""The verdict of a comparison: its headline, scope, caveats and advice on more trials."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from guisweep_dashboards import caveats, comparability
from guisweep_dashboards.claims import conclusion, effect_size, generalisation, second_conclusion
from guisweep_dashboards.contests import FAULTS, Contest
from guisweep_dashboards.lead_measure import BugYield
from guisweep_dashboards.pairs import Pair
from guisweep_dashboards.search import SearchResults
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.power import MAX_TRIALS_ADVISED, POWER
from guisweep_dashboards.wording import count, listing, natural_key

_MAX_CONTESTS_IN_HEADLINE = 3


@dataclass(frozen=True, slots=True)
class Advice:
    """How many more trials would decide the first inconclusive comparison, and the command."""

    text: str
    command: str  # empty if the trials come from no stored sweep

    def __str__(self) -> str:
        return f"{self.text}: {self.command}" if self.command else f"{self.text}."


@dataclass(repr=False, eq=False)
class Verdict:
    """Which tool did better, in the words that the terminal, report, `load` and MLflow share."""

    contests: Sequence[Contest]
    trials: pd.DataFrame
    store_option: str  # appended to the suggested command
    search: SearchResults | None  # set for a sweep of `guisweep tune`
    settings: Sequence[Setting]  # including those with no results
    bug_yield: BugYield | None  # None if the user chose the measure

    @cached_property
    def compared(self) -> list[Contest]:
        return [contest for contest in self.contests if contest.pairs()]

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.headline, self.scope, str(self.advice or ""))))

    __repr__ = __str__

    @cached_property
    def headline(self) -> str:
        if self.search:
            return self.search.headline
        has_failures = any(setting.failures for setting in self.settings)
        if not self.contests:
            why = "No tool worked" if has_failures else "No trial has finished"
            return f"{why}, so there is no ranking."
        if not self.compared:
            first, *others = {name for contest in self.contests for name in contest.order}
            ran, has_results = ("worked", "worked") if has_failures else ("ran", "has results")
            why = f"Only {first} {has_results}"
            if others:
                why = f"No two tools {ran} on the same app and condition"
            return f"{why}, so there is no ranking."
        if len(self.contests) == 1:
            return " ".join(
                filter(None, (conclusion(self.compared[0]), effect_size(self.compared[0])))
            )
        conclusions = {contest.title: conclusion(contest) for contest in self.compared}
        if len(conclusions) > 1 and len(shared := set(conclusions.values())) == 1:
            return f"{shared.pop()} This holds for {listing(conclusions, 4)}."
        if len(conclusions) <= _MAX_CONTESTS_IN_HEADLINE:
            return " ".join(f"For {title}: {text}" for title, text in conclusions.items())
        decided = sum(any(contest.beaten.values()) for contest in self.compared)
        return (
            f"The verdict depends on the condition. Some tools differ significantly under "
            f"{decided} of {len(conclusions)} conditions. Each condition has a separate table."
        )

    @cached_property
    def scope(self) -> str:
        """What the verdict covers, and what it does not."""
        if not self.compared:
            return " ".join(self.cautions)
        subjects = (setting.subject for contest in self.compared for setting in contest.basis)
        budgets = listing(sorted(self.trials["budget"].dropna().unique(), key=natural_key), 3)
        about = (
            f"This verdict applies to {listing(subjects)}, with a budget of {budgets} per trial."
        )
        beyond = generalisation(self.compared[0]) if len(self.contests) == 1 else ""
        beyond = beyond or "It does not cover other apps."
        return " ".join([about, beyond, *self._choices(), *self._coverage(), *self.cautions])

    @cached_property
    def cautions(self) -> list[str]:
        """The caveats that may bias the comparison."""
        settings = (setting for contest in self.compared for setting in contest.basis)
        return [
            *caveats.not_working(self.settings),
            *caveats.failures(self.settings),
            *caveats.unmeasured(self.settings),
            *(caveats.unconfirmed_faults(self.trials) if self.compared else ()),
            *caveats.early_stops(settings),
            *(caveats.tuned_tools(self.trials) if self.compared else ()),
            *comparability.unequal_machines(self.trials),
            *comparability.unequal_versions(self.trials),
        ]

    @cached_property
    def advice(self) -> Advice | None:
        questions = [(c, pair) for c in self.compared for pair in _inconclusive_pairs(c)]
        if not questions or self.search:
            return None
        contest, pair = next((q for q in questions if q[1].trials_needed), questions[0])
        where = f" for {contest.title}" if contest.title else ""
        names, have = f"{pair.contender} and {pair.rival}{where}", min(pair.sizes)
        power = f"{POWER:.0%} power to detect the observed difference between {names}"
        if needed := pair.trials_needed:
            more = count(needed - have, "more trial")
            return Advice(f"About {more} of each tool would give {power}", self._command(needed))
        text = (
            f"Even {max(MAX_TRIALS_ADVISED, have)} trials of each tool would not give {power}. "
            "Doubling the trials would narrow the confidence interval"
        )
        return Advice(text, self._command(2 * have))

    def _choices(self) -> Iterator[str]:
        """Say what the tools are ranked by, and which pairs were tested."""
        contest = self.compared[0]
        if self.bug_yield is None and (measure := next(iter(contest.basis)).chosen):
            better = "more" if measure.direction > 0 else "less"
            yield f"The tools are ranked by {measure.noun}, where {better} is better."
        elif self.bug_yield and contest.tests[FAULTS]:  # Planners look for no faults.
            yield self.bug_yield.explanation
        if contest.focus:
            yield f"Only the pairs with {contest.focus} were tested."

    def _coverage(self) -> Iterator[str]:
        """Give the verdict on coverage, if bugs have taken its place in the headline."""
        if len(self.contests) == 1 and (contest := self.compared[0].by_coverage):
            yield second_conclusion(contest)

    def _command(self, trials: int) -> str:
        # Trials cannot be added to an export, or to a version that was set aside.
        is_frozen = any(any(self.trials.get(name, ())) for name in ("set_aside", "exported"))
        can_grow = "sweep" in self.trials and not is_frozen
        sweeps = sorted(self.trials["sweep"].unique()) if can_grow else ()
        return " && ".join(
            f"guisweep resume {shlex.quote(name)} trials={trials}{self.store_option}"
            for name in sweeps
        )


def _inconclusive_pairs(contest: Contest) -> Iterator[Pair]:
    """Yield the inconclusive pairs of the focus or the top contender, the baseline's first."""
    first, *rivals = sorted(contest.order, key=lambda name: name != contest.focus)
    for rival in sorted(rivals, key=lambda name: name != contest.baseline):
        if (pair := contest.pair(first, rival)) and not pair.is_significant:
            yield pair
