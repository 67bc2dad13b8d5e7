"""Options that several commands share."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from guisweep.cli.terminal import show_log_line
from guisweep_workers.core.errors import InputError, unknown
from guisweep_workers.core.logs import logging_to
from guisweep_workers.core.trial import HEADED

TEST_FORMS = ("playwright-ts", "playwright-python", "selenium")
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY")

TrackingUri = Annotated[
    str | None,
    typer.Option(
        metavar="URI",
        help="MLflow database or server. Default: MLFLOW_TRACKING_URI, else .guisweep/mlflow.db.",
    ),
]
SweepName = Annotated[str, typer.Argument(metavar="NAME", help="The sweep's name, from name=.")]
Url = Annotated[
    str | None, typer.Option(metavar="URL", help="The URL of a web app that is already running.")
]
Known = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A file from `faults --write-known`. Faults in it are not new."
    ),
]
FailOnFault = Annotated[
    bool,
    typer.Option(
        "--fail-on-fault",
        help="Exit 3 for a new reproducible fault. Exit 1 if something stopped working or could "
        "not be checked.",
    ),
]
FailOnFlaky = Annotated[
    bool, typer.Option("--fail-on-flaky", help="As --fail-on-fault, but flaky faults count too.")
]
FailOnRequest = Annotated[
    bool,
    typer.Option(
        "--fail-on-request",
        help="As --fail-on-fault, but faults that only a hand-made request reaches count too.",
    ),
]
AppOverrides = Annotated[
    list[str] | None, typer.Argument(metavar="[OVERRIDE]...", help="app=NAME or app.KEY=VALUE.")
]
AllVersions = Annotated[
    bool,
    typer.Option(
        "--all-versions", help="Include trials that ran before their tool or app was edited."
    ),
]
InProcess = Annotated[
    bool,
    typer.Option(
        "--in-process",
        help="Run the trials one by one in this process, without Ray. Useful for debugging.",
    ),
]
ConfigDir = Annotated[
    Path | None,
    typer.Option(
        *("--config-dir", "-cd"),
        metavar="DIR",
        help="A folder of config files to search before ./conf. Default: GUISWEEP_CONFIG_DIR.",
    ),
]
ConfigName = Annotated[
    str | None,
    typer.Option("--config-name", "-cn", metavar="NAME", help="Use this file as config.yaml."),
]


def _show_log(context: typer.Context, is_wanted: bool) -> None:
    if is_wanted and not context.meta.get("verbose"):
        context.meta["verbose"] = True  # -v may be given both before and after the command.
        for package in ("guisweep", "guisweep_workers"):
            context.with_resource(logging_to(show_log_line, package))


Verbose = Annotated[
    bool,
    typer.Option(
        *("--verbose", "-v"),
        callback=_show_log,
        help="Log each long wait, renewed login, restart and retry, with its reason.",
    ),
]


def show_browser(is_wanted: bool) -> bool:
    """Make every browser that this process starts visible."""
    has_display = sys.platform != "linux" or any(map(os.environ.get, _DISPLAYS))
    if is_wanted and not has_display:
        raise InputError("a visible browser needs a display, and DISPLAY is not set.")
    os.environ.update({HEADED: "1"} if is_wanted else {})
    return is_wanted


Headed = Annotated[
    bool, typer.Option("--headed", callback=show_browser, help="Show the browser's window.")
]


def _checked_form(form: str | None) -> str | None:
    if form and form.lower() not in TEST_FORMS:
        raise unknown("format", form, TEST_FORMS)
    return form and form.lower()


TestForm = Annotated[
    str | None,
    typer.Option(
        "--tests",
        metavar="FORMAT",
        callback=_checked_form,
        help=f"Also write a test suite in this format: {', '.join(TEST_FORMS)}.",
    ),
]
