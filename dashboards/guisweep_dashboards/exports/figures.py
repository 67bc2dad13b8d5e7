"""Draws the figures as SVG and PDF, at the size of a two-column page."""

import math
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from guisweep_dashboards.analysis import Analysis
from guisweep_dashboards.curves import Chart, Panel
from guisweep_dashboards.exports.file_names import FileNames
from guisweep_dashboards.palette import Look
from guisweep_dashboards.ranking import Ranking
from guisweep_dashboards.wording import printable, shortened

PAGE_WIDTH, COLUMN_WIDTH = 7.0, 3.4  # inches
MAX_PANELS = 12  # in one figure
_CHARACTER = 0.062  # inches, about, at this font size
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titley": 1.0,  # a fixed place spares matplotlib a costly search for one
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
    "grid.linewidth": 0.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a name is only a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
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
            # Without dates, the same trials give the same bytes.
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})


def _figures(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    for ranking in analysis.rankings:
        if len(ranking.standings) > 1:
            yield f"ranking {ranking.title}", _ranking_figure(ranking, analysis.looks)
    for chart in analysis.charts:
        parts = math.ceil(len(chart.panels) / MAX_PANELS)
        for start in range(0, len(chart.panels), size := math.ceil(len(chart.panels) / parts)):
            yield chart.name, _chart_figure(chart, chart.panels[start : start + size])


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


def _chart_figure(chart: Chart, panels: Sequence[Panel]) -> Figure:
    """Margins are set in inches, since a layout engine would double the time for each figure."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    width = PAGE_WIDTH if columns > 1 else COLUMN_WIDTH
    looks = {_text(line.label, 44): line.look for panel in panels for line in panel.lines}
    entry_width = 0.6 + _CHARACTER * max(map(len, looks))
    across = max(1, min(len(looks), int(width / entry_width)))
    top = 0.36 + 0.17 * math.ceil(len(looks) / across)
    tall, gap, bottom = 1.45, 0.55, 0.42
    height = top + rows * tall + (rows - 1) * gap + bottom
    figure = Figure((width, height))
    grid = figure.add_gridspec(
        rows,
        columns,
        left=0.58 / width,
        right=1 - 0.12 / width,
        top=1 - top / height,
        bottom=bottom / height,
        wspace=0.085 * columns,
        hspace=gap / tall,
    )
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(grid[divmod(index, columns)])
        _draw(axes, panel)
        axes.set_title(_text(panel.title, int(width / columns / _CHARACTER) - 2))
        if index % columns == 0:
            axes.set_ylabel(_text(chart.y_label, 30))
            axes.yaxis.set_label_coords(-0.42 / (axes.get_position().width * width), 0.5)
        else:
            axes.yaxis.set_label_coords(0, 0)
        if index + columns >= len(panels):
            axes.set_xlabel(chart.x_label)
        axes.xaxis.set_label_coords(0.5, -0.23 / tall)
    handles = [Line2D([], [], **_pen(look)) for look in looks.values()]
    figure.legend(handles, list(looks), loc="upper center", ncols=across, columnspacing=1.2)
    return figure


def _draw(axes: Axes, panel: Panel) -> None:
    for line in panel.lines:
        outline = np.append(line.x, line.x[::-1]), np.append(line.low, line.high[::-1])
        axes.fill(*outline, color=line.look.colour, alpha=0.14, linewidth=0)
        axes.plot(line.x, line.y, **_pen(line.look))
    if panel.is_difference:
        axes.axhline(0, color="black", linewidth=0.6)
    axes.set_xlim(0, max(line.x[-1] for line in panel.lines))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        if max(axis.get_data_interval()) >= 10_000:
            axis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y")


def _pen(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "linestyle": (0, look.dash) if look.dash else "-"}


def _text(text: str, limit: int) -> str:
    return shortened(printable(text), limit)
