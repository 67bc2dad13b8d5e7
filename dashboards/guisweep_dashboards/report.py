"""Writes a report's files."""

from collections.abc import Iterator
from pathlib import Path

from guisweep_dashboards.analysis import Analysis
from guisweep_dashboards.exports.latex import as_latex
from guisweep_dashboards.exports.markdown import as_markdown
from guisweep_dashboards.exports.spreadsheet import as_csv
from guisweep_dashboards.file_names import unique_slug
from guisweep_dashboards.page.pictures import Fetch
from guisweep_dashboards.page.rendering import render_page
from guisweep_dashboards.results import Results


def write_report(results: Results, fetch: Fetch, folder: Path, *, for_paper: bool = True) -> None:
    """Write a report to a folder.

    `fetch` returns the image that a table's `screenshot` column names. `for_paper` adds the figures
    and the LaTeX and Markdown tables.
    """
    analysis = Analysis(results)

    def write_texts() -> None:
        for name, text in _texts(analysis, fetch, for_paper):
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            # An app's text may hold half of a surrogate pair.
            path.write_bytes(text.encode(errors="replace"))

    if for_paper:
        # Imported here, because importing matplotlib takes longer than writing a small page.
        from guisweep_dashboards.exports.figures import write_figures

        write_figures(analysis, folder / "figures", meanwhile=write_texts)
    else:
        write_texts()


def _texts(analysis: Analysis, fetch: Fetch, for_paper: bool) -> Iterator[tuple[str, str]]:
    results = analysis.results
    yield "index.html", render_page(analysis, fetch)
    yield "trials.csv", as_csv(results.trials)
    yield "comparisons.csv", as_csv(results.comparisons)
    yield "pairs.csv", as_csv(results.pairs)
    for name in ("bugs", "bug_findings", "trends", "unreached", "changes"):
        if len(table := getattr(results, name)):
            yield f"{name.replace('_', '-')}.csv", as_csv(table)
    if results.search:
        yield "candidates.csv", as_csv(results.search.candidates)
    if for_paper:
        if len(results.exclusive):
            yield "exclusive-code.csv", as_csv(results.exclusive)
        names: set[str] = set()
        for table in analysis.paper_tables():
            name = unique_slug(table.name, names)
            yield f"tables/{name}.tex", as_latex(table, name)
            yield f"tables/{name}.md", as_markdown(table)
