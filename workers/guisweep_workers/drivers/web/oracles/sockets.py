"""Finds the server errors of an app that talks over a WebSocket, where no request fails."""

import contextlib
import json
import re
from collections.abc import Iterator

from guisweep_workers.apps.tracebacks import strings_in, tracebacks_in
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.model import Fault
from guisweep_workers.drivers.web.browsers.signals import Signal, SocketError
from guisweep_workers.drivers.web.oracles.error_bodies import errors_in
from guisweep_workers.drivers.web.oracles.oracle import Evidence, Oracle

# How SignalR, Blazor, Phoenix and others begin the report of a crash whose details they hide.
_CRASH = re.compile(
    r"(?i)(there was |an? )*(un(handled|caught) (server )?(exception|error)|"
    r"unexpected error occurred|internal server error|phx_error$).*"
)


class SocketOracle(Oracle):
    """Reports a close with 1011, and an exception in a reply."""

    def check_signal(self, signal: Signal, step: Evidence) -> Iterator[Fault]:
        if not (isinstance(signal, SocketError) and step.scope.belongs_to_app(signal.url)):
            return
        path, text = step.path(signal.url), step.hide(signal.text)
        if signal.code:
            yield identity.socket_error(path, f"closed with {signal.code} {text}".strip())
        elif error := _error_in(text):
            yield identity.socket_error(path, *error)


def _error_in(message: str) -> tuple[str, str] | None:
    """Return the exception that a message reports, and its stack if it has one."""
    # A protocol may put a type or a length before its JSON, and a separator after it.
    texts, body = [message], re.sub(r"^[^[{]{0,20}", "", message).rstrip("\x1e")
    with contextlib.suppress(ValueError, RecursionError):
        texts = strings_in(json.loads(body))
    if tracebacks := [found for text in texts for found in tracebacks_in(text)]:
        return tracebacks[0].cause, tracebacks[0].text
    if errors := errors_in(body):
        return f"{errors[0].code} {errors[0].message}", errors[0].stack
    return next(((crash[0], "") for crash in map(_CRASH.match, texts) if crash), None)
