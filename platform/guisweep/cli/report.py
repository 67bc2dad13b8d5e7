"""`guisweep report`, and the report that ends `run`."""

import gc
import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import TrackingUri
from guisweep.cli.terminal import complain, one_line, say
from guisweep_workers.errors import InputError

if TYPE_CHECKING:
    from guisweep.tracking.location import Location
    from guisweep.tracking.store import StoredSweep


def report(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="One sweep, or several to set together.")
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
) -> None:
    """Write the report: one HTML page, CSV files, and figures and tables for a paper."""
    from guisweep.tracking.store import Store

    gc.set_threshold(100_000)  # the default has it scan millions of fresh rows again and again
    store = Store.existing(tracking_uri)

    from guisweep.reporting.reading import find_sweeps, read_results
    from guisweep.tracking.location import home_folder
    from guisweep_dashboards.exports.file_names import slug
    from guisweep_dashboards.report import write_report

    results, fetch = read_results(store, find_sweeps(store, names), baseline)
    folder = out or home_folder() / "reports" / slug(" ".join(results.names))
    if out is None:
        # Only here, since a folder that the user names may hold figures of their own.
        shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        headline = write_report(results, fetch, folder)
    except OSError as error:
        raise InputError(f"cannot write the report to {folder}: {error.strerror}.") from None
    say(headline, "bold")
    say(f"The report: {folder / 'index.html'}")


def close_with_report(sweep: "StoredSweep", location: "Location") -> None:
    """Logs the report to MLflow. Whatever goes wrong here, the sweep's outcome stands."""
    from guisweep.cluster.interrupts import Interrupts
    from guisweep.tracking.store import Store

    option = "" if location.is_default else f" --tracking-uri {shlex.quote(str(location))}"
    command = f"guisweep report {shlex.quote(sweep.manifest.name)}{option}"
    try:
        # The sweep's own handler defers Ctrl-C, which would leave the user waiting.
        with Interrupts().handled():
            from guisweep.reporting.publishing import log_report

            log_report(Store(location), sweep)
    except (Exception, KeyboardInterrupt) as error:
        reason = one_line(str(error)) or type(error).__name__
        complain("warning", f"the report was not stored in MLflow ({reason}). Try: {command}")
    else:
        say(f"The report is in the MLflow run 'sweep'. To write it to a folder: {command}")
