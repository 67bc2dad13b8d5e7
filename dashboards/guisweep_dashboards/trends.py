"""Tests whether a tool's score rises or falls with a swept number, such as the noise."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import pandas as pd

from guisweep_dashboards.measures import Measure
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.blocked import Ratio, pooled_ratio
from guisweep_dashboards.statistics.counts import count_ratio
from guisweep_dashboards.statistics.power import ALPHA
from guisweep_dashboards.statistics.significance import Floats, holm
from guisweep_dashboards.statistics.trend import jonckheere
from guisweep_dashboards.wording import natural_key

RISES, FALLS = "rises", "falls"
_VERSION_KEYS = (".revision", ".version")

Row = Mapping[Any, Any]  # of the table of trials


@dataclass(frozen=True, slots=True)
class AppSeries:
    """One tool's scores on one app, at each value of a number."""

    subject: str
    measure: Measure
    scores: Mapping[float, Floats]  # lowest value first


@dataclass(frozen=True, slots=True)
class Trend:
    """The trend of one tool along one swept number, over the apps, with all other keys fixed."""

    key: str
    contender: str  # without `key`, if that is one of the tool's keys
    condition: str  # without `key`
    apps: Sequence[AppSeries]
    concordance: float
    p: float
    p_holm: float = 1.0
    family: int = 1

    @property
    def verdict(self) -> str:
        if self.p_holm > ALPHA:
            return "inconclusive"
        return RISES if self.concordance > 0 else FALLS

    @property
    def levels(self) -> list[float]:
        return sorted({level for app in self.apps for level in app.scores})

    @property
    def ratio(self) -> Ratio:
        """The score at the highest level divided by the score at the lowest."""
        ends = [(app.scores[max(app.scores)], app.scores[min(app.scores)]) for app in self.apps]
        return count_ratio(ends) if self.apps[0].measure.counts_bugs else pooled_ratio(ends)


def find_trends(
    trials: pd.DataFrame, settings: Sequence[Setting], swept_keys: Sequence[str]
) -> list[Trend]:
    """Test every tool along every swept number. One correction covers them all."""
    keys = sorted(key for key in swept_keys if key in trials)
    measures = {(s.subject, s.condition): (s, s.main_measure) for s in settings}
    cells = []
    for row in trials.drop_duplicates(["subject", "condition", "contender"]).to_dict("records"):
        setting, measure = measures[row["subject"], row["condition"]]
        if measure and measure in (values := setting.cells[row["contender"]].values):
            cells.append({**row, "measure": measure, "scores": values[measure]})
    found = [
        trend
        for key in keys
        if not key.endswith(_VERSION_KEYS)
        for trend in _trends_along(key, [other for other in keys if other != key], cells)
    ]
    adjusted = holm([trend.p for trend in found])
    return [replace(t, p_holm=p, family=len(found)) for t, p in zip(found, adjusted, strict=True)]


def _trends_along(key: str, other_keys: Sequence[str], cells: Sequence[Row]) -> Iterator[Trend]:
    by_other_keys: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for cell in cells:
        if _is_number(cell[key]):
            others = (_text(cell[other]) for other in other_keys)
            by_other_keys[cell["tool"], cell["app"], cell["measure"], *others].append(cell)
    groups = [
        sorted(group, key=lambda cell: cell[key])
        for group in by_other_keys.values()
        if len({cell[key] for cell in group}) == len(group) > 1
    ]
    lines: dict[tuple[str, str], list[AppSeries]] = defaultdict(list)
    for group in groups:
        contender = _name(group, groups, "contender", "tool", other_keys)
        subject = _name(group, groups, "subject", "app", other_keys)
        words = group[0]["condition"].split(" ")
        condition = " ".join(word for word in words if not word.startswith(f"{key}="))
        scores = {float(cell[key]): cell["scores"] for cell in group}
        lines[condition, contender].append(AppSeries(subject, group[0]["measure"], scores))
    for condition, contender in sorted(lines, key=lambda names: [*map(natural_key, names)]):
        apps = sorted(lines[condition, contender], key=lambda app: natural_key(app.subject))
        concordance, p = jonckheere([list(app.scores.values()) for app in apps])
        yield Trend(key, contender, condition, apps, float(concordance), float(p))


def _name(
    group: Sequence[Row],
    groups: Sequence[Sequence[Row]],
    label: str,
    kind: str,
    keys: Sequence[str],
) -> str:
    """Name a series' tool or app. If its label includes the number, use its other keys."""
    first = group[0]
    if len({cell[label] for cell in group}) == 1:
        return str(first[label])
    siblings = [other[0] for other in groups if other[0][kind] == first[kind]]
    differing = (
        f"{key.removeprefix(f'{kind}.')}={_text(first[key])}"
        for key in keys
        if key.startswith(f"{kind}.") and len({_text(cell[key]) for cell in siblings}) > 1
    )
    return " ".join([first[kind], *differing])


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and value - value == 0


def _text(value: Any) -> str:
    return "null" if pd.isna(value) else f"{value:g}" if _is_number(value) else str(value)
