"""Puts a contest's test results into sentences that claim no more than the tests show."""

from collections.abc import Sequence
from math import isinf, isnan

from guisweep_dashboards.contests import Contest
from guisweep_dashboards.contrasts import BETTER, RELATIONS
from guisweep_dashboards.pairs import Pair
from guisweep_dashboards.statistics.power import ALPHA
from guisweep_dashboards.wording import (
    count,
    count_span,
    factor,
    factor_span,
    listing,
    p_statement,
    trials_span,
)

_NO_BEST = "no single tool is shown to be the best"


def conclusion(contest: Contest) -> str:
    """Say which tools are better than which, and on which apps if some results are missing."""
    sentence, pairs = _claim(contest)
    unranked = ""
    if names := [name for name in contest.rows if name not in contest.order]:
        unranked = f" {listing(names, 4)} did not work on any app."
    if all(len(pair.blocks) == len(contest.basis) for pair in pairs):
        return f"{sentence}.{unranked}"
    shared = {tuple(setting.subject for setting in pair.settings) for pair in pairs}
    where = listing(shared.pop(), 4) if len(shared) == 1 else "the apps that they share"
    gaps = (_gap(contest, name) for name in contest.incomplete)
    prefix = f"On {where}, " if any(contest.beaten.values()) else ""
    return f"{prefix}{sentence}. {listing(gaps, 3)}.{unranked}"


def second_conclusion(contest: Contest) -> str:
    """Give the verdict on a second measure briefly. The first has said which apps are compared."""
    return f"By {contest.noun}: {_claim(contest)[0]}. {effect_size(contest)}".rstrip()


def effect_size(contest: Contest) -> str:
    """Give the size of the first lead that `conclusion` names. Empty if there is none."""
    if not (pair := _first_lead(contest)):
        return ""
    ratio, noun = pair.ratio, contest.noun
    interval = f" (95% CI {factor_span(*ratio.interval)})" if ratio.interval else ""
    if pair.counts_bugs:
        found, by_rival = pair.totals
        scope = f" over {count(len(pair.blocks), 'app')}" * (len(pair.blocks) > 1)
        size = f"{found:.1f} {noun} per trial{scope} against {by_rival:.1f} for {pair.rival}"
        size += f", a ratio of {factor(ratio.estimate)}{interval}" * bool(by_rival)
    elif isnan(ratio.estimate):
        size = f"a lead over {pair.rival} in {noun}"
    elif isinf(ratio.estimate):
        size = f"some {noun} where {pair.rival} mostly had none"
    else:
        size = f"{factor(ratio.estimate)} times the {noun} of {pair.rival}{interval}"
    is_clear = len(_winners(contest)) == 1 and not contest.incomplete
    subject = "It" if is_clear and len(contest.rows) == len(contest.order) else pair.contender
    apps = f"{pair.apps_ahead} of {count(len(pair.blocks), 'app')}"
    return f"{subject} has {size}, and is ahead on {apps}."


def generalisation(contest: Contest) -> str:
    """Say whether the first lead is likely to hold on other apps. Empty if that is untested."""
    if not (pair := _first_lead(contest)) or not (ratio := pair.across_apps):
        return ""
    outcome = "is likely to hold" if pair.carries_over else "is not shown to hold"
    evidence = f" (95% CI {factor_span(float(ratio.low), float(ratio.high))})"
    # An interval is not corrected for multiple tests, so here it would contradict the outcome.
    if ratio.p <= ALPHA < pair.apps_p_holm:
        evidence = (
            f", but {p_statement(pair.apps_p_holm)} after {contest.correction}'s correction for "
            f"{count(pair.family, 'test')}"
        )
    return (
        f"The lead of {pair.contender} over {pair.rival} {outcome} on other apps: if these apps "
        f"are taken as a random sample, the ratio is {factor(float(ratio.estimate))}{evidence}."
    )


def _gap(contest: Contest, name: str) -> str:
    """Say why a contender is compared on only some of the apps."""
    compared, failing = contest.subjects(name), contest.failing_subjects(name)
    if len(compared) + len(failing) == len(contest.basis):
        return f"{name} does not work on {listing(failing, 4)}"
    return f"{name} has results only on {listing(compared, 4)}"


def _claim(contest: Contest) -> tuple[str, list[Pair]]:
    """Return the claim that the tests support, and the tests that it rests on."""

    def between(names: Sequence[str], rivals: Sequence[str]) -> list[Pair]:
        return [pair for name in names for rival in rivals if (pair := contest.pair(name, rival))]

    order, winners, baseline = contest.order, _winners(contest), contest.baseline
    if contest.focus:
        pairs = between([contest.focus], order)
        return _claim_for_focus(contest.focus, pairs), pairs
    if not winners:
        pairs = contest.pairs()
        sizes = trials_span(size for pair in pairs for size in pair.sizes)
        apps = count_span((len(pair.blocks) for pair in pairs), "app")
        tools = listing(sorted(order)) if len(order) == 2 else f"the {len(order)} tools"
        difference = f"difference in {contest.noun}" if contest.counts_bugs else "difference"
        claim = f"{sizes} on {apps} showed no significant {difference} between {tools}"
        return f"Inconclusive: {claim}", pairs
    if contest.leaders:
        rest = order[len(winners) :]
        others = listing(rest) if len(rest) <= 2 else f"each of the {len(rest)} other tools"
        tie = f", but {_NO_BEST}" if len(winners) > 1 else ""
        return f"{_are(winners)} better than {others}{tie}", between(winners, rest)
    losers = [baseline]
    if baseline not in contest.beaten[winners[0]]:
        winners, losers = winners[:1], [n for n in order if n in contest.beaten[winners[0]]]
    claim = f"{_are(winners)} better than {listing(losers)}, but {_NO_BEST}"
    return claim, between(winners, losers)


def _claim_for_focus(focus: str, pairs: Sequence[Pair]) -> str:
    if len(pairs) > 2 and all(pair.verdict == BETTER for pair in pairs):
        return f"{focus} is better than each of the {len(pairs)} other tools"
    clauses = [
        f"{relation} {rivals}"
        for verdict, relation in RELATIONS.items()
        if (rivals := listing(pair.rival for pair in pairs if pair.verdict == verdict))
    ]
    return f"{focus} {'; it '.join(clauses)}"


def _winners(contest: Contest) -> list[str]:
    """Return the focus, else the leaders, else those that beat the baseline or any other tool."""
    if contest.focus:
        return [contest.focus]
    winners = [name for name in contest.order if contest.beaten[name]]
    return (
        contest.leaders or [n for n in winners if contest.baseline in contest.beaten[n]] or winners
    )


def _first_lead(contest: Contest) -> Pair | None:
    """Return the first winner's test against the baseline, or else against the best it beats."""
    if not (winners := _winners(contest)) or not (beaten := contest.beaten.get(winners[0])):
        return None
    rival = next(name for name in (contest.baseline, *contest.order) if name in beaten)
    return contest.pair(winners[0], rival)


def _are(names: Sequence[str]) -> str:
    return f"{listing(names, 4)} {'is' if len(names) == 1 else 'are'}"
