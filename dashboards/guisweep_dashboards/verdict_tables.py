"""The verdict's tests as tables: DataFrames for `load`, and text for the page and the terminal."""

from collections.abc import Sequence

import pandas as pd

from guisweep_dashboards.caveats import early_stops, failures
from guisweep_dashboards.contests import BUG_COUNT, COVERAGE_GAIN, FAULTS, MAIN, SPEED, Contest
from guisweep_dashboards.contrasts import BETTER
from guisweep_dashboards.measures import BUGS, REQUEST_BUGS, Measure, measures_among
from guisweep_dashboards.pairs import Pair
from guisweep_dashboards.statistics.counts import total
from guisweep_dashboards.statistics.power import MAX_TRIALS_ADVISED
from guisweep_dashboards.text_table import ABSENT, NOT_WORKING, Strong, Table, ToolName
from guisweep_dashboards.wording import count, factor, factor_with_interval, listing, p_value

APPS_COLUMNS = ["apps_ratio", "apps_low", "apps_high", "apps_p", "apps_p_holm", "carries_over"]
PAIR_COLUMNS = [
    *("condition", "question", "contender", "rival", "verdict", "ratio", "low", "high"),
    *("apps", "ahead", "behind", "a12", "p", "p_holm", "family", "trials_needed"),
    *APPS_COLUMNS,
]
STANDING_COLUMNS = [
    *("condition", "contender", "groups", "verdict", "ratio", "low", "high", "speed", "faults"),
    *APPS_COLUMNS,
    *("bugs", "request_bugs", "coverage", "not_working"),
]
_RATIO = "Ratio (95% CI)"
(_FAULTS,) = measures_among(["faults"])
_OTHER_APPS = (
    '"Other apps" estimates the ratio on similar apps outside this sweep, by taking these apps as '
    "a random sample."
)


def pairs_frame(contests: Sequence[Contest]) -> pd.DataFrame:
    """Make the table `pairs`, which lists each pair in both orders for easy look-up."""
    rows = [
        (
            *(contest.condition, question, pair.contender, pair.rival, pair.verdict),
            *_ratio_columns(pair),
            *(len(pair.blocks), pair.apps_ahead, pair.swapped().apps_ahead, pair.a12),
            *(pair.p, pair.p_holm, pair.family),
            None if pair.is_significant else pair.trials_needed,
            *_apps_columns(pair),
        )
        for contest in contests
        for question in contest.tests
        for one_way in contest.pairs(question)
        for pair in (one_way, one_way.swapped())
    ]
    return pd.DataFrame(rows, columns=PAIR_COLUMNS)


def standings_frame(contests: Sequence[Contest]) -> pd.DataFrame:
    rows = []
    for contest in contests:
        for name in contest.rows:
            main, speed, coverage = (
                contest.pair(name, contest.reference, q) for q in (MAIN, SPEED, COVERAGE_GAIN)
            )
            rows.append(
                (
                    *(contest.condition, name, contest.letters(name), main.verdict if main else ""),
                    *(*_ratio_columns(main), _ratio_columns(speed)[0]),
                    *(_total(contest, name, _FAULTS), *_apps_columns(main)),
                    *(_total(contest, name, measure) for measure in (BUGS, REQUEST_BUGS)),
                    *(_ratio_columns(coverage)[0], len(contest.failing_subjects(name))),
                )
            )
    return pd.DataFrame(rows, columns=STANDING_COLUMNS)


def standings_table(contest: Contest, *, is_narrow: bool = False) -> Table:
    baseline, noun, focus = contest.reference, contest.noun, contest.focus
    rows = [_standing(contest, name) for name in contest.rows]
    has_bugs, has_requests = (any(row[h] != ABSENT for row in rows) for h in ("Bugs", "By request"))
    is_shown = {
        "Group": not focus,
        "Apps ahead": not (is_narrow and has_requests),
        "Other apps": not is_narrow and any(pair.across_apps for pair in contest.pairs()),
        "Speed": contest.tests[SPEED] and not contest.counts_bugs,
        "Faults": contest.tests[FAULTS] and not (contest.counts_bugs or (has_bugs and is_narrow)),
        "Bugs": has_bugs,
        "By request": has_requests,
        "Coverage": contest.by_coverage,
    }
    headings = [heading for heading in rows[0] if is_shown.get(heading, True)]
    coverage = (contest.by_coverage or contest).noun
    legend = {
        "Group": "Tools that share a group letter do not differ significantly.",
        "Verdict": f"Each tool is compared with {baseline}.",
        _RATIO: f"Ratio is its {noun} divided by {'those' if contest.counts_bugs else 'that'} of "
        f"{baseline}.",
        "Apps ahead": '"Apps ahead" counts the apps on which it tends to do better.',
        "Other apps": _OTHER_APPS,
        "Speed": "Speed is the ratio of the areas under the curves, so it rewards early progress.",
        "Faults": "Faults is the mean number per trial, summed over the apps.",
        "Bugs": "Bugs is the mean number of confirmed bugs per trial, summed over the apps.",
        "By request": '"By request" counts further bugs, which only a hand-made request reaches.',
        "Coverage": f"Coverage is the same ratio for {coverage}.",
    }
    if focus:
        legend["Verdict"] = f"Each row compares {focus} with that tool."
        legend[_RATIO] = f"Ratio is the {noun} of {focus} divided by that of the tool."
    legend[_RATIO] += " A confidence interval (CI) follows if there are enough trials."
    sentences = [legend[heading] for heading in headings if heading in legend]
    if any(row[heading].endswith("*") for row in rows for heading in headings[1:]):
        sentences.append(f"A star marks a significant difference from {baseline}.")
    caption = " ".join([f"{contest.title}:"] * bool(contest.title) + sentences + _caveats(contest))
    entries = [[row[heading] for heading in headings] for row in rows]
    alignment = "".join("l" if h in ("Tool", "Group", "Verdict") else "r" for h in headings)
    return Table(f"verdict {contest.title}", caption, alignment, headings, entries)


def pairs_table(contest: Contest) -> Table:
    rows = [
        [
            *(ToolName(pair.contender), ToolName(pair.rival), _verdict(pair), _ratio(pair)),
            *(_apps(pair), p_value(pair.p), p_value(pair.p_holm), _needed(pair)),
            _across_apps(pair),
        ]
        for pair in contest.pairs()
    ]
    family = max((pair.family for pair in contest.pairs()), default=0)
    test = "permutation" if contest.counts_bugs else "van Elteren"
    caption = (
        f"Every tested pair{f' ({contest.title})' * bool(contest.title)}. Ratio is the tool's "
        f"{contest.noun} divided by the other's. The p-value is from a two-sided {test} test, "
        f"blocked by app, before and after {contest.correction}'s correction for "
        f"{count(family, 'test')}. The confidence intervals are not corrected, so one may exclude "
        '1 although the verdict is inconclusive. "Trials needed" is the number per tool and app '
        f"that gives 80% power for the observed difference. {_OTHER_APPS} A star there means that "
        "a t-test over the apps is significant too."
    )
    headings = ["Tool", "Against", "Verdict", _RATIO, "Apps ahead", "p", f"{contest.correction} p"]
    headings += ["Trials needed", "Other apps"]
    caption = " ".join([caption, *_caveats(contest)])
    return Table(f"pairs {contest.title}", caption, "lllrrrrrr", headings, rows)


def _standing(contest: Contest, name: str) -> dict[str, str]:
    """Return a contender's entries in the table of standings, by heading."""
    main, speed, faults, coverage = (
        contest.row_pair(name, question) for question in (MAIN, SPEED, FAULTS, COVERAGE_GAIN)
    )
    bugs = contest.row_pair(name, MAIN if BUGS in contest.basis.values() else BUG_COUNT)
    untested, blank = ABSENT, ABSENT
    if name not in contest.order:
        untested = NOT_WORKING
    elif name == contest.reference:
        untested, blank = "focus" if contest.focus else "baseline", "1"

    def starred_total(measure: Measure, pair: Pair | None = None) -> str:
        found = _total(contest, name, measure)
        return ABSENT if found is None else _starred(f"{found:.1f}", pair)

    return {
        "Tool": ToolName(name),
        "Group": contest.letters(name),
        "Verdict": _verdict(main) if main else untested,
        _RATIO: _ratio(main) if main else blank,
        "Apps ahead": _apps(main) if main else ABSENT,
        "Other apps": _across_apps(main) if main else blank,
        "Speed": _starred(factor(speed.ratio.estimate), speed) if speed else blank,
        "Faults": starred_total(_FAULTS, faults),
        "Bugs": starred_total(BUGS, bugs),
        "By request": starred_total(REQUEST_BUGS),
        "Coverage": _starred(factor(coverage.ratio.estimate), coverage) if coverage else blank,
    }


def _caveats(contest: Contest) -> list[str]:
    """Return the caveats for a caption, since a table may be published without the verdict."""
    failing = (
        f"{name} on {listing(apps, 4)}"
        for name in contest.rows
        if (apps := contest.failing_subjects(name))
    )
    where = "; ".join(failing)
    left_out = [f"Left out of the ratios, because the tool does not work there: {where}."]
    return [*left_out * bool(where), *failures(contest.basis), *early_stops(contest.basis)]


def _ratio_columns(pair: Pair | None) -> tuple[float | None, ...]:
    if pair is None:
        return None, None, None
    return pair.ratio.estimate, *(pair.ratio.interval or (None, None))


def _apps_columns(pair: Pair | None) -> tuple[float | bool | None, ...]:
    if not pair or not (ratio := pair.across_apps):
        return *[None] * 5, False
    figures = ratio.estimate, ratio.low, ratio.high, ratio.p
    return *map(float, figures), pair.apps_p_holm, pair.carries_over


def _across_apps(pair: Pair) -> str:
    if not (ratio := pair.across_apps):
        return ABSENT
    interval = float(ratio.low), float(ratio.high)
    return factor_with_interval(float(ratio.estimate), interval) + "*" * pair.carries_over


def _total(contest: Contest, name: str, measure: Measure) -> float | None:
    """Return a tool's mean per trial, summed over the apps. None if it has no score on one.

    An app on which the tool does not work adds what the tool found there, usually nothing.
    """
    cells = [setting.cells.get(name) for setting in contest.basis if setting.samples(measure)]
    samples = [cell.values[measure] for cell in cells if cell and measure in cell.values]
    return total(samples) if cells and len(samples) == len(cells) else None


def _verdict(pair: Pair) -> str:
    return Strong(pair.verdict) if pair.verdict == BETTER else pair.verdict


def _ratio(pair: Pair) -> str:
    return factor_with_interval(pair.ratio.estimate, pair.ratio.interval)


def _apps(pair: Pair) -> str:
    return f"{pair.apps_ahead} of {len(pair.blocks)}"


def _starred(text: str, pair: Pair | None) -> str:
    return f"{text}*" if pair and pair.is_significant else text


def _needed(pair: Pair) -> str:
    return "" if pair.is_significant else str(pair.trials_needed or f"over {MAX_TRIALS_ADVISED}")
