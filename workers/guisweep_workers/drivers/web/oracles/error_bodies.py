"""Finds server errors in JSON responses whose status reports no error."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.model import Fault
from guisweep_workers.drivers.web.browsers.signals import ResponseBody, Signal
from guisweep_workers.drivers.web.oracles.oracle import Evidence, Oracle

# As Apollo, tRPC, GraphQL Java, DGS and Hasura name an error that the server did not expect.
_CODES = ("INTERNAL_SERVER_ERROR", "INTERNAL_ERROR", "INTERNAL", "internal-error")
_JSON_RPC_CODE = -32603
_STATUS_KEYS = ("status", "statusCode", "code")
_MESSAGE_KEYS = ("message", "msg", "error", "detail")
_ENVELOPE_KEYS = {*_STATUS_KEYS, *_MESSAGE_KEYS, "ok", "success", "data", "result", "stack"}
_MAX_ERRORS = 20


@dataclass(frozen=True, slots=True)
class BodyError:
    """An error that a response's body reports."""

    code: str
    message: str
    field: str = ""  # what GraphQL or tRPC was resolving
    stack: str = ""


class ErrorBodyOracle(Oracle):
    """Reports internal errors in GraphQL, tRPC, JSON-RPC and plain JSON responses."""

    def check_signal(self, signal: Signal, step: Evidence) -> Iterator[Fault]:
        if isinstance(signal, ResponseBody) and step.scope.belongs_to_app(signal.url):
            names = {response.name for response in step.responses if response.url == signal.url}
            # With several calls to one URL, it is unknown which of them this body belongs to.
            name = names.pop() if len(names) == 1 else ""
            path = step.path(signal.url.partition("#")[0])
            for error in errors_in(signal.text):
                texts = error.code, error.field, error.message, error.stack, name
                yield identity.error_in_body(signal.method, path, *map(step.hide, texts))


def errors_in(text: str) -> list[BodyError]:
    """Return the internal errors that a body reports. A refusal of bad input does not count."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return []
    # Over a socket, GraphQL wraps its response in a `payload`.
    responses = map(_mapping, _listed(_mapping(body).get("payload", body)))
    return [error for response in responses for error in _response_errors(response)][:_MAX_ERRORS]


def _response_errors(response: Mapping[str, Any]) -> Iterator[BodyError]:
    listed, single = response.get("errors"), _mapping(response.get("error"))
    errors = listed if isinstance(listed, list) else [single.get("json", single)]
    for error in map(_mapping, errors):
        details = {**error, **_mapping(error.get("data")), **_mapping(error.get("extensions"))}
        names = (details.get(key) for key in ("code", "classification", "errorType"))
        is_json_rpc = error.get("code") == _JSON_RPC_CODE
        if code := next((n for n in names if n in _CODES), str(_JSON_RPC_CODE) * is_json_rpc):
            path = (part for part in _listed(details.get("path")) if isinstance(part, str))
            yield BodyError(code, _message(error), ".".join(path), _stack(details))
            listed = True
    # A record may have a status of 500 too, as in a monitor, but it has more than these keys.
    is_envelope = response.keys() <= _ENVELOPE_KEYS and not (response.get("data") or listed)
    statuses = [str(part.get(key)) for part in (response, single) for key in _STATUS_KEYS]
    status = next((code for code in statuses if len(code) == 3 and "500" <= code <= "511"), "")
    if is_envelope and status and (message := _message(single) or _message(response)):
        yield BodyError(status, message, stack=_stack(response))


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _message(error: Mapping[str, Any]) -> str:
    return next((text for key in _MESSAGE_KEYS if isinstance(text := error.get(key), str)), "")


def _stack(details: Mapping[str, Any]) -> str:
    stack = details.get("stacktrace") or details.get("stack")
    stack = stack or _mapping(details.get("exception")).get("stacktrace") or ""
    return "\n".join(map(str, _listed(stack)))
