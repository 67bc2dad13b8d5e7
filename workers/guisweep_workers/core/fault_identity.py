"""Makes faults. Each kind says what makes two of its faults the same."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import blake2b
from urllib.parse import unquote, urlsplit

from guisweep_workers.core.model import Fault
from guisweep_workers.core.normalizing import WILDCARD, is_echo, mask_ids, mask_prose

MAX_MESSAGE = 1000
MAX_STACK = 8000
DOWN = "down"
ERROR_IN_BODY = "error_in_body"
SERVER_LOG = "server_log"
PROPERTY = "property"

_ORIGIN = re.compile(r"\b(?:https?|wss?)://[^/\s'\")]+")
_QUERY = re.compile(r"\?[^\s'\")]*=[^\s'\")]*")
_BUNDLE_HASH = re.compile(r"[.-][\w-]{8,}?(?=(?:\.chunk|\.min)?\.(?:m?js|css)\b)")
_MINIFIED_NAME = re.compile(r"(?<![\w$'\"])[A-Za-z_$][\w$]?(?=\.[\w$(]| is (?:not|null|undef))")
_FRAME = re.compile(r"^\s*(?:at (?:async |new )?(?:(.+?) \()?|(.*?)@)(\S+?):\d+:\d+\)?$", re.M)
_QUOTED = re.compile(r"\".*\"|'.*'|/.*/")


def exception(message: str, stack: str = "", kind: str = "exception") -> Fault:
    """An error in the client, known by its message and by the function that threw it.

    Lines and columns move with every build, so they are left out.
    """
    return _fault(kind, message, stack, f"{stable_message(message)} in {thrower(stack)}")


def bad_answer(status: int, method: str, url: str) -> Fault:
    """An HTTP error, known by its status, method and route."""
    path = urlsplit(url).path or "/"
    kind = "server_error" if status >= 500 else "broken_link"
    return _fault(kind, f"{status} {method} {path}", "", f"{status} {method} {stable_route(path)}")


def error_in_body(method: str, url: str, code: str, field: str, message: str, stack: str) -> Fault:
    """A server's error under a good status, known by its route, its field and its message."""
    path, place = urlsplit(url).path or "/", f" at {field}" * bool(field)
    key = f"{code} {method} {stable_route(path)} {mask_ids(field)} {stable_message(message)}"
    return _fault(ERROR_IN_BODY, f"{code} in {method} {path}{place}: {message}", stack, key)


def in_server_log(bug: str, text: str) -> Fault:
    """A known bug that shows only in the server's output, known by its name."""
    return _fault(SERVER_LOG, f"The server printed: {text}", text, f"{SERVER_LOG} {bug}")


def violation(
    kind: str,
    name: str,
    says: str,
    path: str,
    expectation: Mapping[str, object],
    *,
    place: str = "",
    is_shared: bool = False,
) -> Fault:
    """A violated property, known by its name, its route and the place of the element at fault.

    One in a part that pages share, such as a footer, is the same on every route. Its stack is what
    a test must expect, as JSON.
    """
    key = [kind, name, *expectation, "" if is_shared else stable_route(path)]
    # axe-core's first element changes with a page's data.
    key += [] if kind == "accessibility" else [mask_ids(place)]
    fault = _fault(kind, f"{name} on {path}: {says}", json.dumps(expectation), " ".join(key))
    return replace(fault, cause=_storable(f"in {place}") if place else "")


def bug_of(fault: Fault, signatures: Mapping[str, str]) -> str:
    """Return the name of the first known bug whose signature the fault has, if any."""
    text = f"{fault.message}\n{fault.cause}\n{fault.stack}"
    return next((name for name, sign in signatures.items() if re.search(sign, text)), "")


def no_answer(method: str, url: str, why: str) -> Fault:
    """A request whose connection failed, known by its method and route."""
    path = urlsplit(url).path or "/"
    key = f"no answer {method} {stable_route(path)}"
    return _fault("no_answer", f"No answer to {method} {path}: {why}", "", key)


def redirect_loop(method: str, url: str) -> Fault:
    """A request that was redirected for ever, known by its method and route."""
    path = urlsplit(url).path or "/"
    key = f"redirect loop {method} {stable_route(path)}"
    return _fault("redirect_loop", f"Redirect loop at {method} {path}", "", key)


def down(how: str, method: str = "", url: str = "") -> Fault:
    """An app that has stopped answering, known by how, and by the request that ended it if any."""
    path = urlsplit(url).path or "/"
    request = f" at {method} {path}" if method else ""
    fault = _fault(DOWN, f"The app went down{request}: {how}", "", DOWN)
    return refined(fault, f"{method} {stable_route(path)}" if method else how)


def refined(fault: Fault, detail: str) -> Fault:
    """Return the fault under an id that also tells it apart by `detail`."""
    digest = _digest(f"{fault.id} {detail}")
    return replace(fault, id=digest, coarse_id=fault.coarse_id or fault.id)


def with_evidence(fault: Fault, stack: str, cause: str = "", output: str = "") -> Fault:
    """Return the fault with another stack. A long one loses its middle, as both ends matter."""
    if len(stack) > MAX_STACK:
        stack = f"{stack[: MAX_STACK // 2]}\n...\n{stack[-MAX_STACK // 2 :]}"
    cause, output = _storable(cause[:MAX_MESSAGE]), _storable(output)
    return replace(fault, stack=_storable(stack), cause=cause, output=output)


def stall(kind: str, what: str, url: str) -> Fault:
    """A hang or a crash, known by the route on which it happened."""
    path = urlsplit(url).path or "/"
    return _fault(kind, f"{what} on {path}", "", f"{what} {stable_route(path)}")


def crash(kind: str, message: str, stack: str, key: str) -> Fault:
    """A crash or an ANR of an Android app, whose log has given its key."""
    return _fault(kind, message, stack, key)


def is_noise(fault: Fault, ignored: Iterable[str]) -> bool:
    return any(_mentions(f"{fault.message}\n{fault.stack}", noise) for noise in ignored)


def stable_message(message: str) -> str:
    """The first line, less all that differs between runs, builds and inputs."""
    line = message.strip().partition("\n")[0][:MAX_MESSAGE]
    line = _BUNDLE_HASH.sub("", _QUERY.sub("", _ORIGIN.sub("", line)))
    if is_echo(line):
        line = _QUOTED.sub(lambda quoted: WILDCARD if is_echo(quoted[0]) else quoted[0], line)
        line = re.sub(r"\S*quokka.*", WILDCARD, line, flags=re.IGNORECASE)
    return mask_prose(_MINIFIED_NAME.sub(WILDCARD, line))


def stable_route(path: str) -> str:
    segments = _BUNDLE_HASH.sub("", unquote(path)).split("/")
    return "/".join(WILDCARD if is_echo(segment) else mask_ids(segment) for segment in segments)


def _mentions(text: str, noise: str) -> bool:
    """Say whether `text` holds `noise`, which is plain text or a regular expression."""
    try:
        return noise in text or re.search(noise, text) is not None
    except re.error:
        return False


def thrower(stack: str) -> str:
    """Return the name of the function that threw, or nothing if it has none that lasts."""
    frame = _FRAME.search(stack)
    if frame is None:
        return ""
    name = (frame[1] or frame[2] or "").partition(" [as ")[0].rpartition(".")[2]
    # A minifier hands out short names anew in each build.
    return name if len(name) > 3 and name.isidentifier() else ""


def _fault(kind: str, message: str, stack: str, key: str) -> Fault:
    message, stack = _storable(message[:MAX_MESSAGE]), _storable(stack[:MAX_STACK])
    return Fault(_digest(key), kind, message, stack)


def _digest(key: str) -> str:
    return blake2b(key.encode(errors="replace"), digest_size=5).hexdigest()


def _storable(text: str) -> str:
    """Drop the lone halves of characters that JavaScript strings may hold."""
    return text.encode(errors="replace").decode()
