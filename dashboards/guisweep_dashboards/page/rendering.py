"""Renders the report as one self-contained HTML page."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from guisweep_dashboards import changes, job, tables, unreached, verdict_tables, wording
from guisweep_dashboards.analysis import Analysis
from guisweep_dashboards.claims import conclusion
from guisweep_dashboards.curves import Chart
from guisweep_dashboards.exclusive import as_ranges
from guisweep_dashboards.faults import FaultSummary, faults_by_id
from guisweep_dashboards.file_names import slug
from guisweep_dashboards.measures import Measure
from guisweep_dashboards.page.graph import graph_data
from guisweep_dashboards.page.pictures import Fetch, ScreenshotEmbedder
from guisweep_dashboards.page.viewer import viewer_data
from guisweep_dashboards.ranking_sentences import ranking_sentences
from guisweep_dashboards.ratio_plot import ratio_plot
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.significance import Floats
from guisweep_dashboards.text_table import Link, Strong, ToolName

SCRIPTS = ("elements.js", "charts.js", "viewer.js", "graph.js", "links.js", "page.js")
MAX_FAULT_DETAILS = 100  # faults that are shown with their screenshot, script and test
FAULT_PICTURE_BYTES = 2_500_000
_FAULTS_FIRST = ("changes", "job", "faults", "unreached", "steps")
_JOB_FIRST = ("changes", "job", "unreached", "faults", "steps")


def render_page(analysis: Analysis, fetch: Fetch) -> str:
    static = files(__package__) / "static"
    script = "\n".join(static.joinpath(name).read_text("utf-8") for name in SCRIPTS)
    results = analysis.results
    graphs = list(graph_data(results, fetch))
    map_places = {
        (graph["title"], state.pop("id")): (number, place)
        for number, graph in enumerate(graphs)
        for place, state in enumerate(graph["states"])
    }
    map_pictures = {
        screenshot: place
        for subject, state, screenshot in results.states[["subject", "state", "screenshot"]].values
        if (place := map_places.get((subject, state)))
        and graphs[place[0]]["states"][place[1]]["picture"]
    }
    by_id = faults_by_id(analysis.faults)
    apps = dict(zip(results.trials["subject"], results.trials["app"], strict=True))
    data = {
        "styles": [[name, asdict(style)] for name, style in results.styles.items()],
        "charts": [_chart_data(chart) for chart in analysis.charts],
        "graphs": graphs,
        "viewer": viewer_data(results.steps, map_places, map_pictures, by_id, fetch),
    }
    template = _environment().get_template("page.html")
    return template.render(
        **vars(analysis),
        sections=page_sections(analysis),
        anchors={(apps[subject], id_): f.anchor for (subject, id_), f in by_id.items()},
        graphs=graphs,
        opening_panels=_opening_panels(analysis),
        screenshots=_screenshots(analysis.faults, fetch),
        viewed={(row.run_id, row.step) for row in results.steps.itertuples()},
        data=data,
        css=static.joinpath("page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("guisweep_dashboards.page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    shared = environment.globals
    shared.update(tables=tables, verdict_tables=verdict_tables, wording=wording, slug=slug)
    shared.update(changes=changes, unreached=unreached, job_groups=job.GROUPS, as_ranges=as_ranges)
    shared.update(conclusion=conclusion, ranking_sentences=ranking_sentences)
    shared.update(ratio_plot=ratio_plot, span=_span)
    environment.tests["strong"] = lambda entry: isinstance(entry, Strong)
    environment.tests["link"] = lambda entry: isinstance(entry, Link) and bool(entry.anchor)
    environment.tests["tool"] = lambda entry: isinstance(entry, ToolName)
    return environment


def _span(setting: Setting, measure: Measure) -> tuple[float, float]:
    pooled = np.concatenate([cell.values.get(measure, []) for cell in setting.cells.values()])
    return float(pooled.min()), float(pooled.max())


def _opening_panels(analysis: Analysis) -> list[list[tuple[int, int]]]:
    """For each contest, return the chart and panel index of each app's main measure."""
    places = {
        (chart.name, panel.title): (chart_index, panel_index)
        for chart_index, chart in enumerate(analysis.charts)
        for panel_index, panel in enumerate(chart.panels)
    }
    axis = "steps" if analysis.results.trials["budget"].str.contains("step").all() else "seconds"
    wanted = (
        [(f"{measure.name}-by-{axis}", setting.title) for setting, measure in c.basis.items()]
        for c in analysis.results.verdict.contests
    )
    return [[places[key] for key in keys if key in places] for keys in wanted]


def _screenshots(summaries: Sequence[FaultSummary], fetch: Fetch) -> dict[tuple[str, str], str]:
    """Choose the faults to show in full, reproducible ones first, and embed their screenshots."""
    faults = [summary.fault for summary in summaries if summary.was_seen]
    faults.sort(key=lambda fault: fault.verdict != "reproducible")
    shown = faults[:MAX_FAULT_DETAILS]
    embedder = ScreenshotEmbedder(fetch, FAULT_PICTURE_BYTES, len(shown), side=960)
    return {(fault.subject, fault.fault): embedder.embed(fault.screenshot) for fault in shown}


def _chart_data(chart: Chart) -> dict[str, Any]:
    panels = [
        {
            "title": panel.title,
            "isDifference": panel.is_difference,
            "spans": panel.spans,
            "lines": [
                {
                    "label": line.label,
                    "style": asdict(line.style),
                    "isStepped": line.is_stepped,
                    **{name: _rounded(getattr(line, name)) for name in ("x", "y", "low", "high")},
                }
                for line in panel.lines
            ],
        }
        for panel in chart.panels
    ]
    return {"xLabel": chart.x_label, "yLabel": chart.y_label, "panels": panels}


def _rounded(values: Floats) -> list[float]:
    rounded = np.round(values, 2 if np.abs(values).max() > 1 else 4)
    return list((rounded if (rounded % 1).any() else rounded.astype(int)).tolist())


def page_sections(analysis: Analysis) -> dict[str, str]:
    """Return each section's menu label, by the name of its template, in page order.

    A comparison starts with its verdict. A nightly job or a single tool starts with the faults.
    """
    results = analysis.results
    has_faults = bool(analysis.faults_sentence or len(results.findings))
    is_one_tool = len(results.contenders) == 1 and not results.search
    is_about_faults = bool(results.job) or (is_one_tool and has_faults)
    # One tool under several settings of an app is a comparison too.
    is_compared = not is_one_tool or len(results.settings) > results.trials["app"].nunique()
    sections = {
        "changes": ("Changes", len(results.changes)),
        "job": ("Result", results.job),
        "ranking": ("Verdict", is_compared or not is_about_faults),
        "search": ("Search", results.search),
        "bugs": ("Bugs", is_compared and analysis.bug_tables),
        "measures": ("Scores", analysis.measures),
        "curves": ("Curves", analysis.charts),
        "faults": ("Faults", has_faults),
        "steps": ("Steps", len(results.steps)),
        "unreached": ("Not reached", len(results.unreached)),
        "code": ("Unique code", analysis.exclusive),
        "states": ("States", len(results.states)),
        "trials": ("Trials", True),
    }
    first = _JOB_FIRST if results.job else _FAULTS_FIRST if is_about_faults else ()
    return {name: sections[name][0] for name in (*first, *sections) if sections[name][1]}
