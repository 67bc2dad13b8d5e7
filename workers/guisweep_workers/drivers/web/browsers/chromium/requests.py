"""Turns the network events of a tab or a worker into signals, and blocks excluded requests."""

import re
from collections.abc import Callable
from functools import partial

from guisweep_workers.core.operations import name_in_body
from guisweep_workers.drivers.web.browsers.browser import Profile
from guisweep_workers.drivers.web.browsers.chromium.sent_requests import SentRequests
from guisweep_workers.drivers.web.browsers.chromium.target import Target
from guisweep_workers.drivers.web.browsers.connection import Message
from guisweep_workers.drivers.web.browsers.signals import (
    BROKEN,
    CLOSED,
    REDIRECT_LOOP,
    REFUSED,
    BlockedRequest,
    FailedRequest,
    Purpose,
    Response,
    SentRequest,
)
from guisweep_workers.drivers.web.url_scope import url_origin

_AWAITED_TYPES = {"Document", "Fetch", "XHR", "Script", "Stylesheet"}
_CALLS = ("Document", "Fetch", "XHR")
_MAX_OPEN_REQUESTS = 2000
_MAX_BODY = 50_000  # A longer one is left out of its event.
_PURPOSES: dict[str, Purpose] = {
    "Fetch": "call",
    "XHR": "call",
    "Script": "code",
    "Stylesheet": "code",
}
# Other network errors are caused by the page, by the driver or by this machine.
_FAILURES = {
    REDIRECT_LOOP: re.compile("TOO_MANY_REDIRECTS"),
    REFUSED: re.compile("CONNECTION_REFUSED"),
    CLOSED: re.compile("CONNECTION_|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE"),
    BROKEN: re.compile("CONTENT_|INCOMPLETE_|RESPONSE_HEADERS_|HTTP2_|INVALID_(HTTP|CHUNKED|RE)"),
}
_Hop = tuple[str, str, Purpose, str]  # method, URL, purpose and the name in the body


class RequestWatch:
    """Watches the requests of one tab or worker."""

    def __init__(self, owner: Target, profile: Profile, *, is_tab: bool) -> None:
        self._owner, self._profile, self._is_tab = owner, profile, is_tab
        self.on_script: Callable[[str], object] = lambda url: None
        self.recorded: SentRequests | None = None
        self._hops: dict[str, list[_Hop]] = {}  # of each open request
        self._is_forbidden: Callable[[str, bool], bool] = lambda url, is_page: False
        owner.handlers |= {
            "Fetch.requestPaused": self._on_paused,
            "Network.loadingFailed": self._on_request_failure,
            "Network.loadingFinished": self._on_request_end,
            "Network.requestWillBeSent": self._on_request,
            "Network.responseReceived": self._on_response,
            "Network.webSocketCreated": self._on_socket,
        }

    def set_up(self) -> None:
        # No body is ever read, so none need be kept.
        no_buffers = {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}
        self._owner.send("Network.enable", **no_buffers, maxPostDataSize=_MAX_BODY)
        if patterns := self._patterns():
            self._owner.send("Fetch.enable", patterns=patterns)

    def forbid(self, is_forbidden: Callable[[str, bool], bool]) -> None:
        """From now on, block the pages and calls for which `is_forbidden(url, is_page)` holds."""
        self._is_forbidden = is_forbidden
        calls = [{"resourceType": kind} for kind in _CALLS]
        self._owner.send("Fetch.enable", patterns=[*self._patterns(), *calls])

    def _patterns(self) -> list[dict[str, str]]:
        """Return which requests to pause. Each pause costs a round trip, so they are few."""
        if self._profile.headers:
            return [{"urlPattern": "*"}]
        # A URL that matches a glob contains its longest word, or else is percent-encoded.
        plain = (re.sub(r"\[.*\]", "*", glob) for glob in self._profile.scope.excluded)
        words = {max(re.findall("[A-Za-z0-9_-]*", glob), key=len) for glob in plain}
        excluded = [{"urlPattern": f"*{word}*"} for word in sorted(words) + ["%"] * bool(words)]
        return excluded + [{"resourceType": kind} for kind in _CALLS if self._profile.holds_back]

    def _on_request(self, event: Message) -> None:
        request, kind = event["request"], event.get("type")
        url = request["url"]
        if self.recorded:
            self.recorded.on_request(event)
        if self._profile.scope.blocks(url):
            self._profile.report(BlockedRequest(url, kind == "Script"))
        if kind == "Script":
            self.on_script(url)
        if len(self._hops) > _MAX_OPEN_REQUESTS:
            del self._hops[next(iter(self._hops))]
        is_page = kind == "Document" and event.get("frameId") == self._owner.target
        hops = self._hops.setdefault(event["requestId"], [])
        if redirect := event.get("redirectResponse"):
            self._note_response(redirect, kind, hops)
        traffic, body = self._profile.traffic, request.get("postData", "")
        purpose: Purpose = "page" if is_page else _PURPOSES.get(kind or "", "other")
        hops.append((request["method"], url, purpose, name_in_body(body)))
        if kind in _CALLS and not redirect and (body or not request.get("hasPostData")):
            parts = [entry.get("bytes", "") for entry in request.get("postDataEntries", ())]
            self._profile.sent.append(
                SentRequest(request["method"], url, request["headers"], parts, kind == "Document")
            )
        # A worker's script gets its response in the worker's session, which may never start.
        is_awaited = kind in _AWAITED_TYPES and (event["loaderId"] or not self._is_tab)
        # The redirects of one request must not count as polling.
        is_hop = redirect and traffic.is_pending(event["requestId"])
        if self._owner.is_current and is_awaited and not is_page and not is_hop:
            traffic.request_started(event["requestId"], request["method"], url, body)

    def _on_socket(self, event: Message) -> None:
        if self._profile.scope.blocks(event["url"]):
            self._profile.report(BlockedRequest(event["url"]))

    def _on_response(self, event: Message) -> None:
        if self.recorded:
            self.recorded.on_end(event)
        hops = self._hops.get(event["requestId"], [])
        self._note_response(event["response"], event["type"], hops)
        # A body that is never read has no end to wait for. The page script waits for one that is.
        if event["type"] == "Fetch":
            self._profile.traffic.request_ended(event["requestId"])

    def _note_response(self, response: Message, kind: str | None, hops: list[_Hop]) -> None:
        method, _, purpose, name = hops[-1] if hops else ("GET", "", "other", "")
        if (status := response["status"]) >= 400 or purpose != "other" or kind == "Document":
            headers = response["headers"].items()
            wait = next((value for key, value in headers if key.lower() == "retry-after"), "")
            details = purpose, name, response.get("fromDiskCache", False), wait
            self._profile.report(
                Response(status, method, response["url"], kind == "Document", *details)
            )

    def _on_request_failure(self, event: Message) -> None:
        if self.recorded:
            self.recorded.on_end(event)
        error = event["errorText"].removeprefix("net::ERR_")
        reason = next((text for text, errors in _FAILURES.items() if errors.match(error)), "")
        hops = self._hops.get(event["requestId"])
        if reason and hops and event["type"] in _AWAITED_TYPES:
            method, url, purpose, name = hops[0 if reason == REDIRECT_LOOP else -1]
            self._profile.report(FailedRequest(method, url, reason, purpose, name))
        self._on_request_end(event)

    def _on_request_end(self, event: Message) -> None:
        self._hops.pop(event["requestId"], None)
        self._profile.traffic.request_ended(event["requestId"])

    def _on_paused(self, event: Message) -> None:
        request, profile = event["request"], self._profile
        kind, url = event["resourceType"], request["url"]
        is_page = kind == "Document" and event.get("frameId") == self._owner.target
        sent = request["method"], url, request.get("postData", "")
        is_write = bool(profile.holds_back and profile.holds_back(*sent))
        is_forbidden = kind in _CALLS and self._is_forbidden(url, is_page)
        reply = partial(self._owner.send, requestId=event["requestId"])
        if is_write or is_forbidden or profile.scope.excludes(url):
            profile.report(BlockedRequest(url, is_write=is_write))
            reply("Fetch.failRequest", errorReason="Aborted")
        elif profile.headers and url_origin(url) == profile.scope.home:
            headers = {name.lower(): value for name, value in request["headers"].items()}
            headers |= {name.lower(): value for name, value in profile.headers.items()}
            listed = [{"name": name, "value": value} for name, value in headers.items()]
            reply("Fetch.continueRequest", headers=listed)
        else:
            reply("Fetch.continueRequest")
