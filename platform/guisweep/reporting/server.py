"""Asks an MLflow server for what its Python client can only fetch slowly."""

from typing import Any

from guisweep.tracking.client import explained
from guisweep.tracking.location import Location


def ask(location: Location, endpoint: str, **parameters: Any) -> bytes | None:
    """The answer to a GET, with the client's own credentials. None if there is no such thing."""
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    credentials = get_default_host_creds(location.uri)  # type: ignore[no-untyped-call]
    with explained(location):
        response = http_request(credentials, endpoint, "GET", params=parameters)  # type: ignore[no-untyped-call]
        if response.status_code == 404:
            return None
        response.raise_for_status()
        return bytes(response.content)
