"""Finds faults in requests that get an error status or no response."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.model import Fault
from guisweep_workers.drivers.web.browsers.signals import (
    REDIRECT_LOOP,
    FailedRequest,
    Response,
    Signal,
)
from guisweep_workers.drivers.web.oracles.oracle import Evidence, Oracle

BROKEN_LINK = (404, 410)


class FailedRequestOracle(Oracle):
    """Reports a status of 500 or more, a lost connection, a redirect loop, and a broken link."""

    def __init__(self, *, counts_broken_links: bool) -> None:
        self._broken_statuses = BROKEN_LINK if counts_broken_links else ()

    def check_signal(self, signal: Signal, step: Evidence) -> Iterator[Fault]:
        if isinstance(signal, Response | FailedRequest) and step.scope.belongs_to_app(signal.url):
            if isinstance(signal, Response) and not self._is_error(signal):
                return
            path = step.path(signal.url.partition("#")[0])
            if isinstance(signal, Response):
                yield identity.http_error_fault(signal.status, signal.method, path, signal.name)
            elif signal.reason == REDIRECT_LOOP:
                yield identity.redirect_loop(signal.method, path)
            else:
                yield identity.no_answer(signal.method, path, signal.reason, signal.name)

    def _is_error(self, response: Response) -> bool:
        if response.status in self._broken_statuses:
            return urlsplit(response.url).path != "/favicon.ico"
        return response.status >= 500
