"""Computes the lines and bands of each chart, for the page and the exported figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, product

import numpy as np
import pandas as pd

from guisweep_dashboards.measures import Measure
from guisweep_dashboards.palette import ContenderStyle
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting, all_measures
from guisweep_dashboards.statistics.estimates import welch_margin
from guisweep_dashboards.statistics.significance import Floats

POINTS = 40  # A line has at most twice this many points.
MAX_TRIALS_FOR_RANGE = 10  # with more trials, a single outlier would decide the band
EPISODES_SMOOTHED = 10
AXES = {"seconds": "Time (s)", "steps": "Steps"}

Track = tuple[Floats, Floats]  # the x and y values of one trial


@dataclass(frozen=True, slots=True)
class Line:
    """One contender's curve in a panel, with its band."""

    label: str
    style: ContenderStyle
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    is_stepped: bool = False  # each value holds until the next

    def corners(self, values: Floats) -> Floats:
        """Return the polyline's points for `y`, `low` or `high`."""
        if not self.is_stepped:
            return np.column_stack([self.x, values])
        corners = np.c_[np.repeat(self.x, 2)[1:], np.repeat(values, 2)[:-1]]
        is_level = corners[1:, 1] == corners[:-1, 1]
        return np.asarray(corners[np.r_[True, ~(is_level[1:] & is_level[:-1]), True]])


@dataclass(frozen=True, slots=True)
class Panel:
    """One plot of a chart, with a line for each contender."""

    title: str
    lines: Sequence[Line]
    is_difference: bool = False  # if so, a line is drawn at zero
    spans: tuple[float, ...] = ()  # values that the y axis must include


@dataclass(frozen=True, slots=True)
class Chart:
    """One measure against one axis, as a row of panels."""

    name: str  # used in file names
    title: str
    view: str  # distinguishes charts that have the same title
    x_label: str
    y_label: str
    caption: str
    panels: Sequence[Panel]


def make_charts(results: Results) -> list[Chart]:
    plotter = _Plotter(results)
    charts = []
    for measure in all_measures(results.settings):
        if measure.has_curve and measure.name in results.curves:
            charts += [plotter.growth(measure, axis) for axis in AXES]
            if measure.is_coverage:
                charts.append(plotter.difference(measure))
    return [chart for chart in (*charts, plotter.learning()) if chart.panels]


class _Plotter:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._styles = results.styles
        self._rows = results.curves.groupby("trial", observed=True).indices
        self._broken = set(compress(results.trials["trial"], results.trials.get("broken", ())))
        sizes = (len(cell.finished) for s in results.settings for cell in s.cells.values())
        is_range = max(sizes) <= MAX_TRIALS_FOR_RANGE
        self._percentiles = (50, 0, 100) if is_range else (50, 25, 75)
        self._legend = (
            "Each line is the median of a tool's trials, and its band is their "
            f"{'full' if is_range else 'interquartile'} range. It ends with the shortest trial."
        ) + " A trial in which the tool failed keeps its last value." * any(
            cell.broken for setting in results.settings for cell in setting.cells.values()
        )

    def growth(self, measure: Measure, axis: str) -> Chart:
        panels = []
        for setting, tracks in self._tracks(measure, axis):
            make_line = _mean_line if measure.counts_bugs else self._median_line
            lines = (make_line(name, self._styles[name], tracks[name]) for name in tracks)
            spans = (0, 1) if measure.counts_bugs else ()
            panels.append(Panel(setting.title, [line for line in lines if line], spans=spans))
        view = "Over time" if axis == "seconds" else "Over steps"
        shown = [panel for panel in panels if panel.lines]
        name = f"{measure.name}-by-{axis}"
        caption = f"{self._legend} Each value is held until the next sample."
        if measure.counts_bugs:
            caption = (
                "Each line is the mean of a tool's trials, and ends with the shortest of them. A "
                "bug counts from the time at which a trial first met it."
            )
        return Chart(name, measure.title, view, AXES[axis], measure.label, caption, shown)

    def difference(self, measure: Measure) -> Chart:
        baseline = self._results.baseline
        panels = []
        for setting, tracks in self._tracks(measure, "seconds"):
            for name in setting.failures:
                tracks.pop(name, None)
            if base := tracks.pop(baseline, None):
                lines = (_difference_line(n, self._styles[n], tracks[n], base) for n in tracks)
                panels.append(Panel(setting.title, list(filter(None, lines)), is_difference=True))
        return Chart(
            f"{measure.name}-difference",
            measure.title,
            f"Difference from {baseline}",
            AXES["seconds"],
            "Difference (% points)",
            f"Each line is a tool's mean {measure.noun} minus that of {baseline}. Its band is a "
            "pointwise 95% confidence interval (Welch), not corrected for multiple comparisons.",
            [panel for panel in panels if panel.lines],
        )

    def learning(self) -> Chart:
        tracks = _episode_rewards(self._results.learning)
        conditions = list(dict.fromkeys(setting.condition for setting in self._results.settings))
        panels: dict[str, list[Line]] = {}
        for setting in self._results.settings:
            for name, cell in setting.cells.items():
                style = self._styles[name].variation(conditions.index(setting.condition))
                label = ", ".join(filter(None, (name, setting.condition)))
                series = [tracks[key] for key in cell.finished if key in tracks]
                if series and (line := self._median_line(label, style, series, is_stepped=False)):
                    panels.setdefault(f"{name} on {setting.subject}", []).append(line)
        caption = (
            f"The mean reward of the last {EPISODES_SMOOTHED} logged episodes. Each tool defines "
            f"its own reward, so do not compare tools by it. {self._legend}"
        )
        shown = [Panel(title, lines) for title, lines in panels.items()]
        return Chart(
            "learning", "Learning", "Over steps", "Steps", "Episode reward", caption, shown
        )

    def _tracks(
        self, measure: Measure, axis: str
    ) -> Iterator[tuple[Setting, dict[str, list[Track]]]]:
        x, y = (self._results.curves[name].to_numpy(float) for name in (axis, measure.name))
        for setting in self._results.settings:
            tracks: dict[str, dict[str, Track]] = {}
            for name, cell in setting.cells.items():
                for key in cell.finished:
                    rows = self._rows.get(key)
                    if rows is not None and (track := _track(x[rows], y[rows])):
                        tracks.setdefault(name, {})[key] = track
            yield setting, {name: self._with_broken_held(tracks[name]) for name in tracks}

    def _with_broken_held(self, tracks: Mapping[str, Track]) -> list[Track]:
        """Extend each trial in which the tool failed, so that it does not cut the line short."""
        end = max(x[-1] for x, _ in tracks.values())
        return [
            (np.r_[x, end], np.r_[y, y[-1]]) if key in self._broken and x[-1] < end else (x, y)
            for key, (x, y) in tracks.items()
        ]

    def _median_line(
        self, label: str, style: ContenderStyle, tracks: Sequence[Track], is_stepped: bool = True
    ) -> Line | None:
        if (grid := _common_grid(tracks)) is None:
            return None
        values = _held(tracks, grid) if is_stepped else [np.interp(grid, *t) for t in tracks]
        middle, low, high = np.percentile(values, self._percentiles, axis=0)
        return Line(label, style, grid, middle, low, high, is_stepped)


def _mean_line(label: str, style: ContenderStyle, tracks: Sequence[Track]) -> Line | None:
    """Return a line for small counts, whose median would mostly be zero."""
    if (grid := _common_grid(tracks)) is None:
        return None
    mean = _held(tracks, grid).mean(axis=0)
    return Line(label, style, grid, mean, mean, mean, is_stepped=True)


def _difference_line(
    label: str, style: ContenderStyle, tracks: Sequence[Track], base: Sequence[Track]
) -> Line | None:
    if (grid := _common_grid([*tracks, *base])) is None:
        return None
    first, second = _held(tracks, grid), _held(base, grid)
    gap = first.mean(axis=0) - second.mean(axis=0)
    margin = welch_margin(first, second) if min(len(tracks), len(base)) > 1 else 0
    return Line(label, style, grid, gap, gap - margin, gap + margin, is_stepped=True)


def _episode_rewards(learning: pd.DataFrame) -> Mapping[str, Track]:
    rewards = learning[learning["metric"] == "train/episode_reward"]
    tracks = {}
    for key, points in rewards.groupby("trial", observed=True):
        smooth = points["value"].rolling(EPISODES_SMOOTHED, min_periods=1).mean()
        if track := _track(points["step"].to_numpy(float), smooth.to_numpy(float)):
            tracks[str(key)] = track
    return tracks


def _track(x: Floats, y: Floats) -> Track | None:
    """Return one trial's curve, without missing values. At a repeated x, the last sample wins."""
    known = ~(np.isnan(x) | np.isnan(y))
    if not known.any():
        return None
    x, y = x[known], y[known]
    last = np.append(x[1:] != x[:-1], True)
    return x[last], y[last]


def _common_grid(tracks: Sequence[Track]) -> Floats | None:
    """Return the x values at which any trial changed, within the range that all trials cover."""
    start, end = max(x[0] for x, _ in tracks), min(x[-1] for x, _ in tracks)
    if start >= end:
        return None
    changes = np.unique(np.concatenate([x[1:][y[1:] != y[:-1]] for x, y in tracks]))
    changes = changes[(start < changes) & (changes < end)]
    if len(changes) > 2 * POINTS:
        # Thin out evenly both by change and by x, to keep a steep start and a long plateau.
        among = np.linspace(0, len(changes) - 1, POINTS).astype(int)
        along = changes.searchsorted(np.linspace(start, end, POINTS), "right") - 1
        changes = changes[np.union1d(among, along.clip(0))]
    return np.asarray(np.r_[start, changes, end])


def _held(tracks: Sequence[Track], grid: Floats) -> Floats:
    """Each trial's last sample at each point of the grid."""
    return np.array([y[x.searchsorted(grid, "right") - 1] for x, y in tracks])


def survival_chart(results: Results) -> Chart | None:
    """Return a chart with a panel for all real bugs of each app, and one per bug found."""
    if not (panels := list(_survival_panels(results))):
        return None
    caption = (
        "The percentage of a tool's trials that have not found the bug yet, so lower is better. "
        "A trial that ended without finding it counts as not found throughout. The panel "
        '"all bugs" pools all known bugs of the app, including those that no tool found.'
    )
    name, title, y_label = "real-bugs-survival", "Survival of real bugs", "Not yet found (%)"
    return Chart(name, title, "Over time", AXES["seconds"], y_label, caption, panels)


def _survival_panels(results: Results) -> Iterator[Panel]:
    bugs = results.faults[results.faults["real_bug"].astype(bool)]
    if bugs.empty:
        return
    styles, counted = results.styles, results.findings.query("counted")
    found = dict(zip(zip(counted["trial"], counted["fault"]), counted["seconds"]))  # noqa: B905
    ends = dict(zip(results.trials["trial"], results.trials.get("seconds", ()), strict=False))
    for setting in results.settings:
        names = list(bugs.loc[bugs["subject"] == setting.subject, "fault"])
        trials = {name: cell.finished for name, cell in setting.cells.items() if cell.finished}
        keys = [key for trial_keys in trials.values() for key in trial_keys]
        seen = [name for name in names if any((key, name) in found for key in keys)]
        groups = {"all bugs": names} if len(names) > 1 else {}
        for title, group in (groups | {name: [name] for name in seen}).items() if keys else ():
            end = np.nanmax([ends.get(key, 0) for key in keys])
            pairs = {name: list(product(trial_keys, group)) for name, trial_keys in trials.items()}
            lines = [_survival_line(name, styles[name], pairs[name], found, end) for name in trials]
            yield Panel(f"{setting.title}: {title}", lines, spans=(0, 100))


def _survival_line(
    label: str,
    style: ContenderStyle,
    pairs: Sequence[tuple[str, str]],
    found: Mapping[tuple[str, str], float],
    end: float,
) -> Line:
    """Return one contender's curve over `pairs` of a trial and a bug.

    No trial is censored: one that has spent its budget, or has failed, will never find the bug.
    """
    finds = np.sort([found[pair] for pair in pairs if pair in found])
    x = np.unique(np.r_[0, finds, end])
    share = 100 * (1 - finds.searchsorted(x, "right") / len(pairs))
    return Line(label, style, x, share, share, share, is_stepped=True)
