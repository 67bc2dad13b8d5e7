"""Reports the requests that may be steps of their own, in a tab that is being recorded."""

import base64
from collections.abc import Callable

from guisweep_workers.drivers.web.browsers.connection import Message
from guisweep_workers.drivers.web.browsers.signals import Input
from guisweep_workers.drivers.web.reading.page_script import SCRIPT_NAME

_MAX_OPEN_REQUESTS = 2000
_PROGRAMS_NAMES = (SCRIPT_NAME, "pptr:")  # that inject.py and Puppeteer give their scripts


class SentRequests:
    """Watches a tab's page loads, and the calls that a script from outside the app sends.

    Each is reported just before its response, so that the response follows the right one of
    several that are under way. The first page of a tab that a page has opened is not reported.
    """

    def __init__(self, tab: str, on_input: Callable[[Input], None], *, has_opener: bool) -> None:
        self._tab, self._on_input, self._skips_page = tab, on_input, has_opener
        self._open: dict[str, Input] = {}

    def on_request(self, event: Message) -> None:
        if "redirectResponse" in event:
            # A call waits for its last response, since many others may end before that.
            if event.get("type") == "Document":
                self.on_end(event)
        elif event.get("type") == "Document" and event.get("frameId") == self._tab:
            if not self._skips_page:
                self._remember("loaded", event)
            self._skips_page = False
        elif event.get("type") in ("Fetch", "XHR") and _is_by_program(event["initiator"]):
            self._remember("requested", event)

    def on_end(self, event: Message) -> None:
        """Take a response or a failure. A request that was cancelled or blocked is no step."""
        request = self._open.pop(event["requestId"], None)
        if request and event.get("errorText") != "net::ERR_ABORTED":
            self._on_input(request)

    def _remember(self, kind: str, event: Message) -> None:
        if len(self._open) > _MAX_OPEN_REQUESTS:
            del self._open[next(iter(self._open))]
        request = event["request"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        parts = (entry.get("bytes", "") for entry in request.get("postDataEntries", ()))
        self._open[event["requestId"]] = Input(
            self._tab,
            kind,
            headers.get("referer", ""),
            request["url"] + request.get("urlFragment", ""),
            method=request["method"],
            content_type=headers.get("content-type", ""),
            body=b"".join(map(base64.b64decode, parts)),
        )


def _is_by_program(initiator: Message) -> bool:
    """Say whether only evaluated code led to a request. The app's own scripts have names."""
    urls = {frame["url"] for frame in initiator.get("stack", {}).get("callFrames", ())}
    urls.discard(SCRIPT_NAME)
    return bool(urls) and all(not url or url.startswith(_PROGRAMS_NAMES) for url in urls)
