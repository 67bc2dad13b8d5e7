"""Each contender's ratio to the baseline on a scale of logarithms, for the page and the figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan, log

from guisweep_dashboards.contests import Contest

_FARTHEST = 16.0  # A ratio beyond this, either way, is drawn at the edge.
_NEAREST = 1.25
_TICKS = {  # by the largest span that they suit
    2.2: (0.6, 0.8, 1, 1.25, 1.6),
    5: (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4),
    20: (0.125, 0.25, 0.5, 1, 2, 4, 8),
    _FARTHEST**2: (0.0625, 0.25, 1, 4, 16),
}


@dataclass(frozen=True, slots=True)
class RatioEstimate:
    """A contender's ratio to the baseline, with its interval."""

    ratio: float
    low: float
    high: float
    across_apps: tuple[float, float] | None = None  # the interval with the app as the unit


@dataclass(frozen=True, slots=True)
class RatioPlot:
    """The contenders' ratios to the baseline, and the scale that holds them all."""

    marks: Mapping[str, RatioEstimate]  # by contender
    low: float
    high: float

    @property
    def ticks(self) -> Sequence[float]:
        rounds = next(own for span, own in _TICKS.items() if self.high / self.low <= span)
        return [tick for tick in rounds if self.low <= tick <= self.high]

    def percent(self, ratio: float) -> float:
        """Return a ratio's place along the scale, in percent."""
        return round(100 * log(ratio / self.low) / log(self.high / self.low), 1)


def ratio_plot(contest: Contest) -> RatioPlot:
    marks = (
        {contest.reference: RatioEstimate(1, 1, 1)} if contest.reference in contest.order else {}
    )
    for name in contest.order:
        if (pair := contest.row_pair(name)) and not isnan(pair.ratio.estimate):
            low, high = map(_drawable, pair.ratio.interval or [pair.ratio.estimate] * 2)
            apps = pair.across_apps
            wider = (_drawable(float(apps.low)), _drawable(float(apps.high))) if apps else None
            marks[name] = RatioEstimate(_drawable(pair.ratio.estimate), low, high, wider)
    ends = [end for own in marks.values() for end in (own.low, own.high, *(own.across_apps or ()))]
    return RatioPlot(marks, min([1 / _NEAREST, *ends]), max([_NEAREST, *ends]))


def _drawable(ratio: float) -> float:
    return min(max(ratio, 1 / _FARTHEST), _FARTHEST)
