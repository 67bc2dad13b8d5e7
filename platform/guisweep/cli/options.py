"""Options that several commands share."""

from typing import Annotated

import typer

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
