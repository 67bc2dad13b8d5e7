"""Builds each kind of `Fault`, with the id that decides whether two faults are the same.

A fault with a stack trace is identified by the code that threw. Any other fault is identified by
its symptom and its operation. Each fault also gets the ids that it has in known-fault files of
formats 1 and 2, so the strings that are hashed here must not change.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from hashlib import blake2b
from urllib.parse import urlsplit

from guisweep_workers.core.id_migration import BUNDLE_HASH, format_2_route
from guisweep_workers.core.model import Fault
from guisweep_workers.core.normalizing import WILDCARD, has_typed_input, mask_ids, mask_prose
from guisweep_workers.core.operations import Operations

MAX_MESSAGE = 1000
MAX_STACK = 8000
DOWN = "down"
ERROR_IN_BODY = "error_in_body"
SERVER_LOG = "server_log"
SOCKET_ERROR = "socket_error"
PROPERTY = "property"

_ORIGIN = re.compile(r"\b(?:https?|wss?)://[^/\s'\")]+")
_QUERY = re.compile(r"\?[^\s'\")]*=[^\s'\")]*")
_MINIFIED_NAME = re.compile(r"(?<![\w$'\"])[A-Za-z_$][\w$]?(?=\.[\w$(]| is (?:not|null|undef))")
_FRAME = re.compile(r"^\s*(?:at (?:async |new )?(?:(.+?) \()?|(.*?)@)(\S+?):\d+:\d+\)?$", re.M)
_QUOTED = re.compile(r"\".*\"|'.*'|/.*/")
# A word that is joined to a number, a symbol or a masked id, or whose capitals follow no pattern.
_TOKEN = re.compile(r"\S*[^\s#]#\S*|\S*#[^\s#]\S*|\S*[@=]\S*|\b\w*[a-z][A-Z]{2}[a-z]\w*")


def exception(message: str, stack: str = "", kind: str = "exception") -> Fault:
    """Build a JavaScript error. Until `by_code` is applied, its message and function are its id."""
    line, name = stable_message(message), thrower(stack)
    fault = _fault(kind, message, stack, f"{line} in {name}")
    return replace(fault, id=_digest(f"{_TOKEN.sub(WILDCARD, line)} in {name}"))


def http_error_fault(status: int, method: str, url: str, name: str = "") -> Fault:
    """Build an HTTP error. The status is not in its id, since a proxy may change the 5xx code."""
    kind = "server_error" if status >= 500 else "broken_link"
    message = f"{status} {method} {_path(url)}"
    fault = _fault(kind, message, "", f"{status} {method} {format_2_route(url)}")
    return _by_operation(fault, kind, Operations().request_operation(method, url, name))


def error_in_body(
    method: str, url: str, code: str, field: str, message: str, stack: str, name: str = ""
) -> Fault:
    """Build a server error that was reported in the body of a successful response."""
    place, field = f" at {field}" * bool(field), mask_ids(field)
    key = f"{code} {method} {format_2_route(url)} {field} {stable_message(message)}"
    fault = _fault(ERROR_IN_BODY, f"{code} in {method} {_path(url)}{place}: {message}", stack, key)
    operation = Operations().request_operation(method, url, name)
    return _by_operation(fault, f"{ERROR_IN_BODY} {field}".rstrip(), operation)


def socket_error(url: str, what: str, stack: str = "") -> Fault:
    """Build a server error that came over a WebSocket. Until `by_code`, its text is its id."""
    key = f"{SOCKET_ERROR} {mask_ids(_path(url))} {stable_message(what)}"
    return _fault(SOCKET_ERROR, f"Socket {_path(url)}: {what}", stack, key)


def in_server_log(name: str, text: str) -> Fault:
    """Build an error that appears only in the server's log. `name`, such as a bug's, is its id."""
    return _fault(SERVER_LOG, f"The server printed: {text}", text, f"{SERVER_LOG} {name}")


def violation(
    kind: str,
    name: str,
    detail: str,
    address: str,
    expectation: Mapping[str, object],
    *,
    place: str = "",
    is_shared: bool = False,
) -> Fault:
    """Build a property violation, identified by the property, the page and the element's `place`.

    With `is_shared`, the element is in a part that pages share, such as a footer, and the page is
    left out of the id. `expectation` is what an exported test asserts. It is stored as JSON in the
    fault's stack.
    """
    path, _, route = address.partition("#")
    route = f"#{route.partition('?')[0]}" * route.startswith(("/", "!"))
    path = path.partition("?")[0] + route
    rule = [kind, name, *expectation]
    # The first element that axe-core reports changes with the page's data.
    element = [] if kind == "accessibility" else [mask_ids(place)]
    key = " ".join([*rule, "" if is_shared else format_2_route(path.replace("#", "%23")), *element])
    fault = _fault(kind, f"{name} on {path}: {detail}", json.dumps(expectation), key)
    fault = replace(fault, cause=_storable(f"in {place}") if place else "")
    page = Operations().page_operation(address)
    return fault if is_shared else _by_operation(fault, " ".join([*rule, *element]), page)


def matching_bug(fault: Fault, signatures: Mapping[str, str]) -> str:
    """Return the name of the first known bug whose pattern matches the fault, or ""."""
    text = "\n".join((fault.message, fault.cause, fault.stack, *fault.effects))
    return next((name for name, pattern in signatures.items() if re.search(pattern, text)), "")


def no_answer(method: str, url: str, why: str, name: str = "") -> Fault:
    """Build the fault of a request that got no response."""
    key = f"no answer {method} {format_2_route(url)}"
    fault = _fault("no_answer", f"No answer to {method} {_path(url)}: {why}", "", key)
    return _by_operation(fault, fault.kind, Operations().request_operation(method, url, name))


def redirect_loop(method: str, url: str) -> Fault:
    """Build the fault of a request that was redirected endlessly."""
    key = f"redirect loop {method} {format_2_route(url)}"
    fault = _fault("redirect_loop", f"Redirect loop at {method} {_path(url)}", "", key)
    return _by_operation(fault, fault.kind, Operations().request_operation(method, url))


def down(how: str, method: str = "", url: str = "") -> Fault:
    """Build the fault of an app that went down, identified by the last request or by `how`."""
    request = f" at {method} {_path(url)}" if method else ""
    fault = _fault(DOWN, f"The app went down{request}: {how}", "", DOWN)
    detail = f"{method} {format_2_route(url)}" if method else how
    detailed_id = _digest(f"{fault.id} {detail}")
    fault = replace(fault, id=detailed_id, format_2_id=detailed_id)
    return (
        _by_operation(fault, DOWN, Operations().request_operation(method, url)) if method else fault
    )


def stall(kind: str, what: str, url: str) -> Fault:
    """Build the fault of a page that hung or crashed."""
    fault = _fault(kind, f"{what} on {_path(url)}", "", f"{what} {format_2_route(url)}")
    return _by_operation(fault, what, Operations().page_operation(url))


def crash(kind: str, message: str, stack: str, key: str) -> Fault:
    """Build a crash or an ANR of an Android app. The log parser supplies `key`."""
    return _fault(kind, message, stack, key)


def by_code(fault: Fault, code: str, format_2_detail: str = "") -> Fault:
    """Return the fault with an id based on the code that threw, whichever operation ran it."""
    earlier = _digest(f"{fault.format_2_id} {format_2_detail}")
    fault = replace(fault, format_2_id=earlier) if format_2_detail else fault
    key = f"{DOWN} {code}" if fault.kind == DOWN else code
    return replace(fault, id=_digest(key), has_code=True) if code else fault


def with_learned_operations(fault: Fault, operations: Operations) -> Fault:
    """Return the fault with its id updated for the URL parts that `operations` knows to be data."""
    if fault.has_code or not fault.symptom:
        return fault
    operation = operations.general(fault.operation)
    # The message has only the path, so name the whole operation in the cause.
    cause = fault.cause or f"in {operation}" * (operation not in fault.message)
    return replace(fault, id=operation_id(fault.symptom, operation), cause=cause)


def operation_id(symptom: str, operation: str) -> str:
    return _digest(f"{symptom} at {operation}")


def is_repeat(stored: Fault, shown: Fault) -> bool:
    """Say whether `shown` reproduces a script's `stored` fault. Either may have no traceback."""
    bare_id = operation_id(shown.symptom, shown.operation)
    if stored.id in (shown.id, shown.format_2_id, shown.coarse_id, bare_id):
        return True
    return stored.coarse_id == shown.coarse_id and not shown.has_code


def with_evidence(fault: Fault, stack: str, cause: str = "", output: str = "") -> Fault:
    """Return the fault with a new stack. A long stack loses its middle, since both ends matter."""
    if len(stack) > MAX_STACK:
        stack = f"{stack[: MAX_STACK // 2]}\n...\n{stack[-MAX_STACK // 2 :]}"
    cause, output = _storable(cause[:MAX_MESSAGE]), _storable(output)
    return replace(fault, stack=_storable(stack), cause=cause, output=output)


def stable_message(message: str) -> str:
    """Return a message's first line, without what varies between runs, builds and inputs."""
    line = message.strip().partition("\n")[0][:MAX_MESSAGE]
    line = BUNDLE_HASH.sub("", _QUERY.sub("", _ORIGIN.sub("", line)))
    if has_typed_input(line):
        line = _QUOTED.sub(
            lambda quoted: WILDCARD if has_typed_input(quoted[0]) else quoted[0], line
        )
        line = re.sub(r"\S*quokka.*", WILDCARD, line, flags=re.IGNORECASE)
    return mask_prose(_MINIFIED_NAME.sub(WILDCARD, line))


def thrower(stack: str) -> str:
    """Return the name of the function that threw, or "" if it is anonymous or minified."""
    frame = _FRAME.search(stack)
    if frame is None:
        return ""
    name = (frame[1] or frame[2] or "").partition(" [as ")[0].rpartition(".")[2]
    # A minifier assigns different short names in each build.
    return name if len(name) > 3 and name.isidentifier() else ""


def _fault(kind: str, message: str, stack: str, key: str) -> Fault:
    message, stack = _storable(message[:MAX_MESSAGE]), _storable(stack[:MAX_STACK])
    fault_id = _digest(key)
    return Fault(fault_id, kind, message, stack, coarse_id=fault_id, format_2_id=fault_id)


def _by_operation(fault: Fault, symptom: str, operation: str) -> Fault:
    symptom, operation = _storable(symptom), _storable(operation)
    return replace(fault, id=operation_id(symptom, operation), symptom=symptom, operation=operation)


def _path(url: str) -> str:
    return urlsplit(url).path or "/"


def _digest(key: str) -> str:
    return blake2b(key.encode(errors="replace"), digest_size=5).hexdigest()


def _storable(text: str) -> str:
    """Replace lone surrogates from JavaScript strings, which UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()
