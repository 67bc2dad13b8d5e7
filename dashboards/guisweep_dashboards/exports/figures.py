"""Draws the figures as SVG and PDF, at the size of a two-column page."""

import io
import math
import multiprocessing
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from guisweep_dashboards.analysis import Analysis
from guisweep_dashboards.contests import Contest
from guisweep_dashboards.exports.chart_figure import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    chart_figure,
    dash,
    label,
    wrapped,
)
from guisweep_dashboards.file_names import unique_slug
from guisweep_dashboards.measures import COVERAGE, GAIN
from guisweep_dashboards.palette import ContenderStyle
from guisweep_dashboards.ranking import Ranking
from guisweep_dashboards.ratio_plot import ratio_plot
from guisweep_dashboards.text_table import NOT_WORKING
from guisweep_dashboards.trend_plots import TrendPlot

MAX_PANELS = 12  # in one figure
_FIGURES_FOR_PROCESSES = 10
_MAX_PROCESSES = 6
_SPARE_WIDTH = 0.1  # left of the names, since an SVG may be shown in a wider font
_NAME_WIDTH = 28  # characters in a line
_PATH = re.compile(rb'<path d="[^"]*"')
_SURPLUS_DIGITS = re.compile(rb"(?<=\.\d\d)\d+| (?=\n)")
_STYLE: Any = {
    "font.family": ["serif", "DejaVu Sans"],
    "font.serif": ["STIXGeneral", "Times New Roman", "Times"],  # matplotlib ships the first
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titley": 1.0,  # a fixed place spares matplotlib a costly search for one
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
    "grid.linewidth": 0.5,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a name is only a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "guisweep",
}


def write_figures(
    analysis: Analysis, folder: Path, meanwhile: Callable[[], None] = lambda: None
) -> None:
    """Write each figure as SVG and PDF.

    If there are many, worker processes draw them while this process calls `meanwhile`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    names: set[str] = set()
    jobs = [(draw, folder / unique_slug(title, names)) for title, draw in _figures(analysis)]
    # Only forked workers start fast enough to help, and forking is safe only on Linux.
    if len(jobs) < _FIGURES_FOR_PROCESSES or sys.platform != "linux":
        meanwhile()
        for job in jobs:
            _write(*job)
        return
    processes = min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
        written = [pool.submit(_write, *job) for job in jobs]
        meanwhile()
        for future in written:
            future.result()


def _write(draw: Callable[[], Figure], stem: Path) -> None:
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = draw()
        stem.with_suffix(".svg").write_bytes(_as_svg(figure))
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})


def _as_svg(figure: Figure) -> bytes:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    # matplotlib writes a millionth of a point, which doubles the file.
    return _PATH.sub(lambda path: _SURPLUS_DIGITS.sub(b"", path[0]), svg.getvalue())


def _figures(analysis: Analysis) -> Iterator[tuple[str, Callable[[], Figure]]]:
    names, styles = {chart.name for chart in analysis.charts}, analysis.results.styles
    for chart in analysis.charts:
        if chart.name.startswith(COVERAGE) and chart.name.replace(COVERAGE, GAIN, 1) in names:
            continue  # The chart of the gain has the same curves, on a clearer scale.
        parts = math.ceil(len(chart.panels) / MAX_PANELS)
        for start in range(0, len(chart.panels), size := math.ceil(len(chart.panels) / parts)):
            part = replace(chart, panels=chart.panels[start : start + size])
            yield chart.name, partial(chart_figure, part)
    for contest in analysis.results.verdict.compared:
        if len(ratio_plot(contest).marks) > 1:
            yield f"verdict {contest.title}", partial(_verdict_figure, contest, styles)
    for plot in analysis.trend_plots:
        for start in range(0, len(plot.panels), MAX_PANELS):
            some = replace(plot, panels=plot.panels[start : start + MAX_PANELS])
            yield f"trend {plot.key}", partial(_trend_figure, some)
    for ranking in analysis.rankings:
        if len(ranking.standings) > 1:
            yield f"ranking {ranking.title}", partial(_ranking_figure, ranking, styles)


def _rows_figure(names: list[str]) -> tuple[Figure, Axes]:
    """Make a figure with a row for each name. Long names get the width of a page."""
    is_wide = max(map(len, names)) > 2 * _NAME_WIDTH
    labels = [wrapped(name, 2 * _NAME_WIDTH if is_wide else _NAME_WIDTH) for name in names]
    row = 0.08 + 0.14 * max(text.count("\n") + 1 for text in labels)
    size = PAGE_WIDTH if is_wide else COLUMN_WIDTH, 1.0 + row * len(names)
    figure = Figure(
        size, layout=ConstrainedLayoutEngine(rect=(_SPARE_WIDTH, 0, 1 - _SPARE_WIDTH, 1))
    )
    axes = figure.subplots()
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    return figure, axes


def _verdict_figure(contest: Contest, styles: dict[str, ContenderStyle]) -> Figure:
    plot, names = ratio_plot(contest), contest.rows
    figure, axes = _rows_figure([_standing_label(contest, name) for name in names])
    axes.axvline(plot.percent(1), color="black", linewidth=0.6)
    for name, mark in plot.marks.items():
        row, colour = names.index(name), styles[name].colour
        span = plot.percent(mark.low), plot.percent(mark.high)
        axes.hlines(row, *span, color=colour, alpha=0.4, linewidth=6)
        if mark.across_apps:
            low, high = map(plot.percent, mark.across_apps)
            axes.hlines(row, low, high, color=colour, linewidth=0.8)
        axes.plot(plot.percent(mark.ratio), row, "o", color=colour, markersize=4)
    axes.set_xticks(list(map(plot.percent, plot.ticks)), [f"{tick:g}" for tick in plot.ticks])
    axes.set(xlim=(-4, 104), title=label(contest.title, 36))
    ratio = f"of {contest.focus} relative to each tool" if contest.focus else ""
    title = f"{contest.noun} {ratio or f'relative to {contest.baseline}'}"
    lines = [wrapped(title[0].upper() + title[1:], 44)]
    if any(mark.across_apps for mark in plot.marks.values()):
        lines.append("95% CI. Bar: these apps. Line: other apps.")
    if not contest.focus:
        lines.append("Same letter: no significant difference.")
    figure.supxlabel("\n".join(lines), fontsize="medium")
    axes.grid(axis="x")
    return figure


def _standing_label(contest: Contest, name: str) -> str:
    note = contest.letters(name) if name in contest.order else NOT_WORKING
    return f"{name} [{note}]" if note else name


def _ranking_figure(ranking: Ranking, styles: dict[str, ContenderStyle]) -> Figure:
    figure, axes = _rows_figure([f"{s.contender} [{s.mean_rank:.2f}]" for s in ranking.standings])
    for row, standing in enumerate(ranking.standings):
        colour = styles[standing.contender].colour
        if standing.interval:
            axes.hlines(row, *standing.interval, color=colour, alpha=0.4, linewidth=6)
        axes.plot(standing.score, row, "o", color=colour, markersize=4)
    figure.supxlabel("IQM (% of the best trial)\nIn brackets: the mean rank.", fontsize="medium")
    axes.set_title(label(ranking.title, 36))
    axes.grid(axis="x")
    return figure


def _trend_figure(plot: TrendPlot) -> Figure:
    columns = 2 if len(plot.panels) == 4 else min(len(plot.panels), 3)
    rows = math.ceil(len(plot.panels) / columns)
    width = PAGE_WIDTH if columns > 1 else COLUMN_WIDTH
    names = [wrapped(name, 48) for name in plot.styles]
    across = max(1, int(width / (0.6 + 0.06 * min(48, max(map(len, names))))))
    legend_rows = math.ceil(len(names) / across) * max(name.count("\n") + 1 for name in names)
    figure = Figure((width, 0.2 + 1.9 * rows + 0.2 * legend_rows), layout="constrained")
    for index, panel in enumerate(plot.panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        for name, points in panel.lines.items():
            style, x = plot.styles[name], [plot.x(point.level, name) for point in points]
            lows, highs = [point.low for point in points], [point.high for point in points]
            axes.vlines(x, lows, highs, color=style.colour, alpha=0.4)
            medians = [point.median for point in points]
            axes.plot(x, medians, color=style.colour, ls=dash(style), marker="o", markersize=3)
        axes.set_xticks([plot.x(level) for level in plot.ticks], [f"{n:g}" for n in plot.ticks])
        axes.set_yticks(panel.ticks, [f"{tick:,g}" for tick in panel.ticks])
        axes.set(xlim=(0, 100), xlabel=label(plot.x_label, 36), title=wrapped(panel.title, 36))
        axes.set_ylabel("" if index % columns else label(plot.y_label, 30))
        axes.grid(axis="y")
    keys = [Line2D([], [], color=style.colour, ls=dash(style)) for style in plot.styles.values()]
    figure.legend(keys, names, loc="outside upper center", ncols=across)
    return figure
