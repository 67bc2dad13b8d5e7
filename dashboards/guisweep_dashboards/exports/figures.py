"""Draws the figures as SVG and PDF, at the size of a two-column page."""

import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FixedLocator, MaxNLocator

from guisweep_dashboards.analysis import Analysis
from guisweep_dashboards.curves import Chart, Panel
from guisweep_dashboards.exports.file_names import FileNames
from guisweep_dashboards.palette import Look
from guisweep_dashboards.ranking import Ranking
from guisweep_dashboards.wording import printable, shortened

PAGE_WIDTH, COLUMN_WIDTH = 7.0, 3.4  # inches
MAX_PANELS = 12  # in one figure
_PANEL_HEIGHT = 1.4  # inches
_CHARACTER = 0.058  # inches, about, at this font size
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


def write_figures(analysis: Analysis, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = FileNames()
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for title, figure in _figures(analysis):
            name = names.claim(title)
            (folder / f"{name}.svg").write_bytes(_as_svg(figure))
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})


def _as_svg(figure: Figure) -> bytes:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    # matplotlib writes a millionth of a point, which doubles the file.
    return _PATH.sub(lambda path: _SURPLUS_DIGITS.sub(b"", path[0]), svg.getvalue())


def _figures(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    for ranking in analysis.rankings:
        if len(ranking.standings) > 1:
            yield f"ranking {ranking.title}", _ranking_figure(ranking, analysis.looks)
    sheet_for = cache(_Sheet)
    for chart in analysis.charts:
        parts = math.ceil(len(chart.panels) / MAX_PANELS)
        for start in range(0, len(chart.panels), size := math.ceil(len(chart.panels) / parts)):
            panels = chart.panels[start : start + size]
            yield chart.name, sheet_for(len(panels)).show(chart, panels)


def _ranking_figure(ranking: Ranking, looks: dict[str, Look]) -> Figure:
    figure = Figure((COLUMN_WIDTH, 0.7 + 0.22 * len(ranking.standings)), layout="constrained")
    axes = figure.subplots()
    for row, standing in enumerate(ranking.standings):
        colour = looks[standing.contender].colour
        if standing.interval:
            axes.hlines(row, *standing.interval, color=colour, alpha=0.4, linewidth=6)
        axes.plot(standing.score, row, "o", color=colour, markersize=4)
    labels = [f"{_text(s.contender, 24)} ({s.mean_rank:.2f})" for s in ranking.standings]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_ylabel("Tool (mean rank)")
    axes.set_xlabel("IQM (% of the best trial)")
    axes.set_title(_text(ranking.title, 36))
    axes.grid(axis="x")
    return figure


class _Sheet:
    """A grid of panels that is drawn on again and again, since making axes is half the cost.

    Margins are set in inches. A layout engine would draw every figure once more.
    """

    def __init__(self, panels: int) -> None:
        self._columns = 2 if panels == 4 else min(panels, 3)
        self._rows = math.ceil(panels / self._columns)
        self._width = PAGE_WIDTH if self._columns > 1 else COLUMN_WIDTH
        self._figure = Figure()
        self._axes = [
            self._figure.add_subplot(self._rows, self._columns, n + 1) for n in range(panels)
        ]
        for axes in self._axes:
            axes.grid(axis="y")
            axes.tick_params(left=False)
            axes.xaxis.set_label_coords(0.5, -0.22 / _PANEL_HEIGHT)
            axes.yaxis.set_label_coords(-0.36 * self._columns / (self._width - 0.7), 0.5)

    def show(self, chart: Chart, panels: Sequence[Panel]) -> Figure:
        room = int((self._width / self._columns - 0.4) / _CHARACTER)
        for index, (axes, panel) in enumerate(zip(self._axes, panels, strict=True)):
            _draw(axes, panel)
            axes.set_title(_text(panel.title, room))
            axes.set_ylabel("" if index % self._columns else _text(chart.y_label, 30))
            axes.set_xlabel(chart.x_label if index + self._columns >= len(panels) else "")
        lines = (line for panel in panels for line in panel.lines)
        top = 0.34 + 0.17 * self._add_legend({_text(own.label, 48): own.look for own in lines})
        gap, bottom = 0.5, 0.42
        height = top + self._rows * (_PANEL_HEIGHT + gap) - gap + bottom
        self._figure.set_size_inches(self._width, height)
        self._figure.subplots_adjust(
            left=0.54 / self._width,
            right=1 - 0.14 / self._width,
            top=1 - top / height,
            bottom=bottom / height,
            wspace=0.075 * self._columns,
            hspace=gap / _PANEL_HEIGHT,
        )
        return self._figure

    def _add_legend(self, looks: dict[str, Look]) -> int:
        """Gives the number of its rows."""
        entry_width = 0.45 + _CHARACTER * max(map(len, looks))
        across = max(1, min(len(looks), int(self._width / entry_width)))
        handles = [Line2D([], [], color=k.colour, linestyle=_style(k)) for k in looks.values()]
        self._figure.legends.clear()
        self._figure.legend(handles, list(looks), loc="upper center", ncols=across, columnspacing=1)
        return math.ceil(len(looks) / across)


def _draw(axes: Axes, panel: Panel) -> None:
    for earlier in [*axes.collections, *axes.lines]:
        earlier.remove()
    lines = panel.lines
    colours = [line.look.colour for line in lines]
    outlines = [np.r_[np.c_[n.x, n.low], np.c_[n.x, n.high][::-1]] for n in lines]
    bands = PolyCollection(outlines, facecolors=colours, alpha=0.14, linewidths=0)
    styles = [_style(line.look) for line in lines]
    curves = LineCollection([np.c_[n.x, n.y] for n in lines], colors=colours, linestyles=styles)
    for collection in (bands, curves):
        collection.set_clip_on(False)
        axes.add_collection(collection, autolim=False)
    low, high = min(line.low.min() for line in lines), max(line.high.max() for line in lines)
    if panel.is_difference:
        axes.axhline(0, color="black", linewidth=0.6)
        low, high = min(low, 0), max(high, 0)
    if low == high:
        low, high = low and low - 1, high + 1
    axes.set_xlim(0, max(line.x[-1] for line in lines))
    axes.set_ylim(low - 0.04 * (high - low), high + 0.04 * (high - low))
    for axis in (axes.xaxis, axes.yaxis):
        # Fixed, since a locator would be asked again at every stage of drawing.
        start, end = axis.get_view_interval()
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(start, end)
        axis.set_major_locator(FixedLocator([tick for tick in ticks if start <= tick <= end]))
        axis.set_major_formatter(EngFormatter(sep="") if end >= 10_000 else "{x:g}")


def _style(look: Look) -> Any:
    return (0, look.dash) if look.dash else "solid"


def _text(text: str, limit: int) -> str:
    return shortened(printable(text), limit)
