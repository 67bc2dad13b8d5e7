"""`guisweep report`, and the report that `run` writes when it ends."""

import shlex
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import AllVersions, TrackingUri
from guisweep.cli.terminal import print_problem, say, say_each
from guisweep.cluster.interrupts import Interrupts
from guisweep_dashboards.wording import shortened
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.outputs import OutputFolder, file_name, files_in

if TYPE_CHECKING:
    from guisweep.tracking.location import Location
    from guisweep.tracking.reading.store import StoredSweep


def report(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="Sweeps or exported files to report on."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: reports/NAME in the home folder.")
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="TOOL", help="The tool to compare with. Default: the sweep's baseline."
        ),
    ] = None,
    tracking_uri: TrackingUri = None,
    all_versions: AllVersions = False,
    trial: Annotated[
        str,
        typer.Option(
            metavar="WORDS", help="Include all steps of the trials whose names have these words."
        ),
    ] = "",
    rank_by: Annotated[
        str | None,
        typer.Option(
            metavar="METRIC",
            help="bugs, coverage, another metric, or FILE.py:FUNCTION to compute one. Default: "
            "bugs if enough were found, else coverage.",
        ),
    ] = None,
    direction: Annotated[
        str | None, typer.Option(metavar="WAY", help="maximize or minimize, for --rank-by.")
    ] = None,
    focus: Annotated[
        str | None, typer.Option(metavar="TOOL", help="Test only the pairs that include this tool.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="TOOL", help="Keep this tool. Repeat it to keep several, in order."),
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="'OLD as NEW'", help="Rename a tool. Can be repeated."),
    ] = None,
    across_versions: Annotated[
        bool,
        typer.Option(
            "--across-versions", help="Compare trials of different versions of the benchmark."
        ),
    ] = False,
) -> None:
    """Write the report: one HTML page, CSV files, and figures and tables for a paper."""
    from guisweep.tracking.reading.store import Store

    new_names = _new_names(rename or ())
    if not all(name.lower().endswith(".json.gz") for name in names):
        Store.existing(tracking_uri)  # before the slow imports

    from guisweep.results.joining import comparable_across_versions
    from guisweep.results.lineup import ContenderChoice
    from guisweep.results.ranking_metric import RankingMetric
    from guisweep.results.reading import find_sweeps, read_results, store_for
    from guisweep_dashboards.changes import change_summaries
    from guisweep_dashboards.report import write_report
    from guisweep_dashboards.trend_tables import trend_sentences
    from guisweep_dashboards.unreached import unreached_summaries

    metric = RankingMetric(rank_by, direction)
    choice = ContenderChoice(only or (), new_names, focus)
    store = store_for(names, tracking_uri)
    sweeps = find_sweeps(store, names, all_versions)
    sweeps = comparable_across_versions(sweeps) if across_versions else sweeps
    results, fetch = read_results(store, sweeps, baseline, trial, choice)
    results = metric.applied(results, store, sweeps)
    with tempfile.TemporaryDirectory(prefix="guisweep-") as draft:
        write_report(results, fetch, Path(draft))
        page = _write(files_in(Path(draft)), results.names, out)
    if results.job:
        say(f"{results.job.headline} {results.job.known_faults_sentence}".rstrip(), "bold")
    verdict, trends = results.verdict, trend_sentences(results.trend_tests)
    say(verdict.headline, "" if results.job else "bold")
    say_each(filter(None, (verdict.scope, verdict.advice, *trends)))
    say_each(results.set_aside_notes, "yellow")
    say_each((*change_summaries(results), *unreached_summaries(results)))
    say(f"The report: {page}")


def _new_names(renames: Sequence[str]) -> dict[str, str]:
    """Parse `--rename`. The separator is "as", because a name may contain "=" and ":"."""
    for text in (text for text in renames if " as " not in text):
        raise InputError(f"--rename takes 'OLD as NEW', such as 'scout as Ours', not '{text}'.")
    parts = (text.partition(" as ") for text in renames)
    return {old.strip(): new for old, _, new in parts}


def close_with_report(sweep: "StoredSweep", location: "Location") -> Path | None:
    """Print the verdict and faults, store the report, and return the path of its page.

    An error here gives a warning and None, so that it cannot change the sweep's outcome.
    """
    from guisweep.tracking.reading.store import Store

    try:
        # The sweep's handler defers Ctrl-C. Here it should take effect at once.
        with Interrupts().handled():
            from guisweep.cli.verdict import print_faults, print_verdict
            from guisweep.results.publishing import log_report
            from guisweep.results.reading import comparable_part, read_scores

            sweep = comparable_part(Store(location), sweep)
            print_verdict(read_scores(Store(location), sweep))
            results, files = log_report(Store(location), sweep)
            print_faults(results)
    except (Exception, KeyboardInterrupt) as error:
        reason = shortened(str(error)) or type(error).__name__
        command = f"guisweep report {shlex.quote(sweep.manifest.name)}{location.option}"
        print_problem("warning", f"the report was not stored in MLflow ({reason}). Try: {command}")
        return None
    try:
        return _write(files, [sweep.manifest.name])
    except InputError as error:  # A job on a cluster may have nowhere to write.
        print_problem("warning", f"the report is only in MLflow: {error}")
        return None


def _write(files: Mapping[str, bytes], names: Sequence[str], out: Path | None = None) -> Path:
    """Write a report, replacing the previous one in that folder, and return its page."""
    from guisweep.tracking.location import home_folder, make_folder

    path = out or home_folder() / "reports" / file_name("-".join(names))
    try:
        make_folder(path)
    except OSError as error:
        raise InputError(f"cannot write the report to {path}: {error.strerror}.") from None
    folder = OutputFolder(path, "report", say, " ".join(names))
    if out is None:
        folder.adopt()
    return folder.write(files, is_outdated=lambda name, sweep: True)["index.html"]
