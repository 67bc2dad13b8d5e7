"""Signals: the events that a browser reports during a step, in the same form for each browser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

# What a request is for: the tab's page, a script's call, a script or a style, or anything else.
Purpose = Literal["page", "call", "code", "other"]
# Why a request failed. These texts are part of a fault's id, so they must not change.
REDIRECT_LOOP, BROKEN = "it is redirected in a loop", "the answer was broken"
CLOSED, REFUSED = "the connection was closed", "the connection was refused"


@dataclass(frozen=True, slots=True)
class ScriptError:
    """An error that the page threw or logged."""

    kind: Literal["exception", "rejection", "logged_error", "console"]
    message: str
    stack: str = ""
    details: tuple[str, ...] = ()  # the texts in its other properties
    is_handled: bool = False  # a listener of the page has marked it as handled


@dataclass(frozen=True, slots=True)
class Response:
    """An HTTP response. For the purpose "other", only a frame's page or an error is reported."""

    status: int
    method: str
    url: str
    is_page: bool  # of the tab or of a frame
    purpose: Purpose = "other"
    name: str = ""  # of the GraphQL or JSON-RPC operation
    is_cached: bool = False
    retry_after: str = ""  # the header


@dataclass(frozen=True, slots=True)
class FailedRequest:
    """A request that got no response because of the server, and not because it was cancelled."""

    method: str
    url: str
    reason: str  # one of the texts above
    purpose: Purpose
    name: str = ""


@dataclass(frozen=True, slots=True)
class ResponseBody:
    """The body of a response that may report a server error although its status is below 500."""

    status: int
    method: str
    url: str
    text: str


@dataclass(frozen=True, slots=True)
class SocketUsed:
    """The step has sent a message over a WebSocket."""

    url: str


@dataclass(frozen=True, slots=True)
class SocketError:
    """A WebSocket's close with an error code, or a message that may report a server's exception."""

    url: str
    code: int  # of the close, or 0 for a message
    text: str  # the close's reason, or the message


@dataclass(frozen=True, slots=True)
class BlockedRequest:
    """A request that the driver kept from leaving the browser."""

    url: str
    is_script: bool = False
    is_write: bool = False  # it was blocked because it might have destroyed data


@dataclass(frozen=True, slots=True)
class SentRequest:
    """A page load or a script's call, with all that is needed to repeat it. It is no signal."""

    method: str
    url: str
    headers: Mapping[str, str]
    body_parts: Sequence[str]  # each in Base64
    is_page: bool


@dataclass(frozen=True, slots=True)
class PageLoaded:
    """The tab shows a new document."""


@dataclass(frozen=True, slots=True, eq=False)
class Input:
    """What a person or a program did in a tab that is being recorded.

    js/record.js sends most kinds. The tab adds "loaded", for a page's request that has got its
    response, and "requested", for a `fetch` or XHR that a program's script has sent.
    """

    tab: str
    kind: str
    url: str = ""  # of the page; for a request, its referrer
    target: str = ""  # a locator, a key or a URL
    value: str | None = None
    submits: bool = False  # it sends a form
    fits: Sequence[str] = ()  # those of the `triggers` in js/record.js that its element fits
    scan: Mapping[str, Any] | None = None  # the page before it, if that has changed
    is_new: bool = False  # the page has just begun to load
    method: str = "GET"
    content_type: str = ""
    body: bytes = b""


_Network = Response | ResponseBody | FailedRequest | BlockedRequest | SocketUsed | SocketError
Signal = ScriptError | _Network | PageLoaded | Input
