"""`guisweep report`, and the report that ends `run`."""

import contextlib
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import AllVersions, TrackingUri
from guisweep.cli.terminal import complain, say
from guisweep_dashboards.wording import shortened
from guisweep_workers.core.errors import InputError

if TYPE_CHECKING:
    from guisweep.tracking.location import Location
    from guisweep.tracking.reading.store import StoredSweep


def report(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="Sweeps, or files of `export`, to set together."),
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Default: reports/NAME in the home folder."),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option("--baseline", metavar="TOOL", help="Default: that of the first sweep."),
    ] = None,
    tracking_uri: TrackingUri = None,
    all_versions: AllVersions = False,
    trial: Annotated[
        str,
        typer.Option(
            metavar="WORDS", help="Show all steps of the trials with these in their names."
        ),
    ] = "",
) -> None:
    """Write the report: one HTML page, CSV files, and figures and tables for a paper."""
    from guisweep.tracking.reading.store import Store

    if not all(name.lower().endswith(".json.gz") for name in names):
        Store.existing(tracking_uri)  # before the slow imports

    from guisweep.results.reading import find_sweeps, read_results, store_for
    from guisweep.tracking.location import make_folder
    from guisweep_dashboards.changes import change_summaries
    from guisweep_dashboards.report import write_report
    from guisweep_dashboards.unreached import unreached_summaries

    store = store_for(names, tracking_uri)
    results, fetch = read_results(store, find_sweeps(store, names, all_versions), baseline, trial)
    folder = out or _default_folder(results.names)
    if out is None:
        # Only here, since a folder that the user names may hold figures of their own.
        shutil.rmtree(folder, ignore_errors=True)
    try:
        make_folder(folder)
        write_report(results, fetch, folder)
    except OSError as error:
        raise InputError(f"cannot write the report to {folder}: {error.strerror}.") from None
    say(results.verdict.headline, "bold")
    for line in filter(None, (results.verdict.scope, results.verdict.advice)):
        say(line)
    for note in filter(None, (*results.set_aside_notes, results.hardware_caution)):
        say(note, "yellow")
    for line in (*change_summaries(results), *unreached_summaries(results)):
        say(line)
    say(f"The report: {folder / 'index.html'}")


def close_with_report(sweep: "StoredSweep", location: "Location") -> Path | None:
    """Prints the verdict and the faults, and stores the report. Gives its page, if it has one.

    Whatever goes wrong here, the sweep's outcome stands.
    """
    from guisweep.cluster.interrupts import Interrupts
    from guisweep.tracking.location import make_folder
    from guisweep.tracking.reading.store import Store

    try:
        # The sweep's own handler defers Ctrl-C, which would leave the user waiting.
        with Interrupts().handled():
            from guisweep.cli.verdict import print_faults, print_verdict
            from guisweep.results.publishing import log_report
            from guisweep.results.reading import comparable_part, read_scores

            sweep = comparable_part(Store(location), sweep)
            print_verdict(read_scores(Store(location), [sweep]))
            folder = _default_folder([sweep.manifest.name])
            with contextlib.suppress(OSError):  # A job on a cluster may have nowhere to write.
                make_folder(folder)
            copy = folder if folder.is_dir() else None
            print_faults(log_report(Store(location), sweep, copy))
    except (Exception, KeyboardInterrupt) as error:
        reason = shortened(str(error)) or type(error).__name__
        command = f"guisweep report {shlex.quote(sweep.manifest.name)}{location.option}"
        complain("warning", f"the report was not stored in MLflow ({reason}). Try: {command}")
        return None
    return copy and copy / "index.html"


def _default_folder(names: Sequence[str]) -> Path:
    from guisweep.tracking.location import home_folder
    from guisweep_dashboards.exports.file_names import slug

    return home_folder() / "reports" / slug(" ".join(names))
