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
        "--tracking-uri",
        metavar="URI",
        help="The MLflow store. Default: MLFLOW_TRACKING_URI, else .guisweep/mlflow.db.",
    ),
]
Url = Annotated[
    str | None,
    typer.Option("--url", metavar="URL", help="The address of an app that is already running."),
]
Known = Annotated[
    Path | None,
    typer.Option("--known", metavar="FILE", help="Faults that are known, and so fail nothing."),
]
FailOnFault = Annotated[
    bool,
    typer.Option(
        "--fail-on-fault",
        help="Exit 3 for a new reproducible fault, and 1 if anything could not be checked.",
    ),
]
FailOnFlaky = Annotated[
    bool, typer.Option("--fail-on-flaky", help="The same, and exit 3 for a new flaky fault too.")
]
AppOverrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[OVERRIDE]...", help="app=NAME or app.KEY=VALUE.", show_default=False),
]
AllVersions = Annotated[
    bool,
    typer.Option(
        "--all-versions", help="Include trials from before their tool or app was last edited."
    ),
]
InProcess = Annotated[
    bool,
    typer.Option(
        "--in-process",
        help="Run the trials here, one by one and without Ray, for print, breakpoint() or a "
        "profiler.",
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
    typer.Option("--config-name", "-cn", metavar="NAME", help="A file to use for config.yaml."),
]


def _show_log(context: typer.Context, is_wanted: bool) -> None:
    if is_wanted and not context.meta.get("verbose"):
        context.meta["verbose"] = True  # It may stand both before and after the command's name.
        for package in ("guisweep", "guisweep_workers"):
            context.with_resource(logging_to(show_log_line, package))


Verbose = Annotated[
    bool,
    typer.Option(
        *("--verbose", "-v"),
        callback=_show_log,
        help="Say why: each long wait, renewed login, restart and retry.",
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


def _known_form(form: str | None) -> str | None:
    if form and form.lower() not in TEST_FORMS:
        raise unknown("form", form, TEST_FORMS)
    return form and form.lower()


TestForm = Annotated[
    str | None,
    typer.Option(
        "--tests",
        metavar="FORM",
        callback=_known_form,
        help=f"Also write short tests with shared helpers: {', '.join(TEST_FORMS)}.",
    ),
]
