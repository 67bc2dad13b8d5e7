"""The verdict's tests as tables: tidy ones for a notebook, and text for a page or a terminal."""

from collections.abc import Sequence

import pandas as pd

from guisweep_dashboards.caveats import failures
from guisweep_dashboards.contests import FAULTS, MAIN, SPEED, Contest, Pair
from guisweep_dashboards.contrasts import BETTER
from guisweep_dashboards.measures import measures_among
from guisweep_dashboards.settings import early_stops
from guisweep_dashboards.statistics.power import MOST_TRIALS_ADVISED
from guisweep_dashboards.text_table import ABSENT, Strong, Table, ToolName
from guisweep_dashboards.verdict import across_apps, interval, quantity
from guisweep_dashboards.wording import factor, p_value

APPS_COLUMNS = ["apps_ratio", "apps_low", "apps_high", "apps_p", "apps_p_holm", "carries_over"]
PAIR_COLUMNS = [
    *("condition", "question", "contender", "rival", "verdict", "ratio", "low", "high"),
    *("apps", "ahead", "behind", "a12", "p", "p_holm", "family", "trials_needed"),
    *APPS_COLUMNS,
]
STANDING_COLUMNS = [
    *("condition", "contender", "groups", "verdict", "ratio", "low", "high", "speed", "faults"),
    *APPS_COLUMNS,
]


_STARRED = ("Other apps", "Speed", "Faults")


def pairs_frame(contests: Sequence[Contest]) -> pd.DataFrame:
    """Make the table of pairs, each both ways round, so that a reader need not guess."""
    rows = [
        (
            *(contest.condition, question, pair.contender, pair.rival, pair.verdict),
            *_ratio_columns(pair),
            *(len(pair.blocks), pair.apps_ahead, pair.apps_behind, pair.a12),
            *(pair.p, pair.p_holm, pair.family, None if pair.is_decided else pair.trials_needed),
            *_apps_columns(pair),
        )
        for contest in contests
        for question in contest.tests
        for one_way in contest.pairs(question)
        for pair in (one_way, one_way.turned())
    ]
    return pd.DataFrame(rows, columns=PAIR_COLUMNS)


def standings_frame(contests: Sequence[Contest]) -> pd.DataFrame:
    rows = []
    for contest in contests:
        for name in contest.rows:
            main, speed = (contest.pair(name, contest.reference, q) for q in (MAIN, SPEED))
            rows.append(
                (
                    *(contest.condition, name, contest.letters(name), main.verdict if main else ""),
                    *(*_ratio_columns(main), _ratio_columns(speed)[0], _faults(contest, name)),
                    *_apps_columns(main),
                )
            )
    return pd.DataFrame(rows, columns=STANDING_COLUMNS)


def standings_table(contest: Contest, *, is_narrow: bool = False) -> Table:
    baseline, noun, focus = contest.reference, quantity(contest), contest.focus
    # The measure may have the name of another column, such as Faults.
    ratio_heading = "Ratio" if focus or next(iter(contest.basis)).chosen else noun.capitalize()
    role = "focus" if focus else "baseline"
    rows = []
    for name in contest.rows:
        main, speed, faults = (contest.row_pair(name, q) for q in (MAIN, SPEED, FAULTS))
        found, blank = _faults(contest, name), "1" if name == baseline else ABSENT
        rows.append(
            {
                "Tool": ToolName(name),
                "Group": contest.letters(name),
                "Verdict": _verdict(main) if main else role if name == baseline else ABSENT,
                ratio_heading: _ratio(main) if main else blank,
                "Ahead on": _apps(main) if main else ABSENT,
                "Other apps": _across_apps(main) if main else blank,
                "Speed": _starred(factor(speed.ratio.estimate), speed) if speed else blank,
                "Faults": ABSENT if found is None else _starred(f"{found:.1f}", faults),
            }
        )
    unasked = [title for title, q in (("Speed", SPEED), ("Faults", FAULTS)) if not contest.tests[q]]
    unasked += ["Group"] * bool(focus)
    if is_narrow or not any(pair.across_apps for pair in contest.pairs()):
        unasked.append("Other apps")
    headings = [heading for heading in rows[0] if heading not in unasked]
    legend = {
        "Group": "Tools that share a group's letter cannot be told apart.",
        "Verdict": f"The {noun} is in times {baseline}'s, with a 95% interval.",
        "Other apps": '"Other apps" is the ratio of the means with the app as the unit.',
        "Speed": "Speed is the area under the curve, likewise.",
        "Faults": "Faults are a trial's mean, added over the apps.",
    }
    if focus:
        legend["Verdict"] = (
            f"Each row sets {focus} against that tool. The ratio is {focus}'s {noun} in times "
            "that tool's, with a 95% interval."
        )
    sentences = [legend[heading] for heading in headings if heading in legend]
    if any(row[heading].endswith("*") for row in rows for heading in _STARRED):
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
    caption = (
        f"Every tested pair{f' ({contest.title})' * bool(contest.title)}: the ratio in "
        f"{quantity(contest)}, and the two-sided van Elteren p, blocked by app, raw and after "
        f"{contest.correction}'s correction for {family}. "
        "The intervals are not corrected, so one may leave out 1 "
        "where the verdict is inconclusive. Trials needed are those on each app that would "
        'probably decide it. "Other apps" is the ratio of the means with the app as the unit, and '
        "has a star if Student's test of it passes the same correction."
    )
    headings = [
        "Tool",
        "Against",
        "Verdict",
        "Ratio",
        "Ahead on",
        "p",
        f"{contest.correction} p",
        "Trials needed",
    ]
    caption = " ".join([caption, *_caveats(contest)])
    return Table(f"pairs {contest.title}", caption, "lllrrrrrr", [*headings, "Other apps"], rows)


def _caveats(contest: Contest) -> list[str]:
    """What a caption must say, since a table goes into a paper without the verdict's words."""
    return [*failures(contest.basis), *early_stops(contest.basis)]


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
    return (across_apps(pair) or ABSENT) + "*" * pair.carries_over


def _faults(contest: Contest, name: str) -> float | None:
    """Write a tool's faults over the apps. One that lacks an app has no figure."""
    samples = [setting.samples(*measures_among(["faults"])) for setting in contest.basis]
    counted = [own for own in samples if own]
    if not counted or any(name not in own for own in counted):
        return None
    return float(sum(own[name].mean() for own in counted))


def _verdict(pair: Pair) -> str:
    return Strong(pair.verdict) if pair.verdict == BETTER else pair.verdict


def _ratio(pair: Pair) -> str:
    return factor(pair.ratio.estimate) + (f" ({span})" if (span := interval(pair)) else "")


def _apps(pair: Pair) -> str:
    return f"{pair.apps_ahead} of {len(pair.blocks)}"


def _starred(text: str, pair: Pair | None) -> str:
    return f"{text}*" if pair and pair.is_decided else text


def _needed(pair: Pair) -> str:
    return "" if pair.is_decided else str(pair.trials_needed or f"over {MOST_TRIALS_ADVISED}")
