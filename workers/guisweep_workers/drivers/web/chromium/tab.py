"""One tab's DevTools session: sets it up, and turns its events into signals."""

import re
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from guisweep_workers.drivers.web.browser import (
    BROKEN,
    CLOSED,
    HEIGHT,
    LOOP,
    REFUSED,
    WIDTH,
    Answered,
    InlineScript,
    Loaded,
    PageGoneError,
    PageStuckError,
    Profile,
    Purpose,
    Refused,
    Unanswered,
)
from guisweep_workers.drivers.web.chromium.console import from_console, from_exception
from guisweep_workers.drivers.web.connection import CommandError, Connection, Message
from guisweep_workers.drivers.web.page_script import page_script
from guisweep_workers.drivers.web.patience import wait_fairly
from guisweep_workers.drivers.web.url_scope import origin_of

_AWAITED_TYPES = {"Document", "Fetch", "XHR", "Script", "Stylesheet"}
_CALLS = ("Document", "Fetch", "XHR")
_MAX_OPEN_REQUESTS = 2000
_MAX_INLINE_SCRIPTS = 1000
_PURPOSES: dict[str, Purpose] = {
    "Fetch": "call",
    "XHR": "call",
    "Script": "code",
    "Stylesheet": "code",
}
# The others are by the page's doing, by ours, or by this machine's.
_FAILURES = {
    LOOP: re.compile("TOO_MANY_REDIRECTS"),
    REFUSED: re.compile("CONNECTION_REFUSED"),
    CLOSED: re.compile("CONNECTION_|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE"),
    BROKEN: re.compile("CONTENT_|INCOMPLETE_|RESPONSE_HEADERS_|HTTP2_|INVALID_(HTTP|CHUNKED|RE)"),
}


class Tab:
    """One Chromium tab, with its DevTools session."""

    def __init__(self, connection: Connection, profile: Profile, target: str, session: str) -> None:
        self.target = target  # also the id of its top frame
        self.session = session
        self.is_current = True
        self.crashed = False
        self._gone: Future[Message] = Future()
        self._connection = connection
        self._profile = profile
        self.on_script: Callable[[Message], object] = lambda event: None
        self._hops: dict[str, list[tuple[str, str, Purpose]]] = {}  # of each open request
        self._inline_scripts: deque[Message] = deque(maxlen=_MAX_INLINE_SCRIPTS)
        self._debugger: Future[Message] | None = None
        self._is_barred: Callable[[str, bool], bool] = lambda url, is_page: False
        self.handlers: dict[str, Callable[[Message], object]] = {
            "Debugger.paused": lambda event: self.send("Debugger.resume"),
            "Debugger.scriptParsed": self._on_script,
            "Fetch.requestPaused": self._on_paused,
            "Inspector.targetCrashed": self._on_crash,
            "Network.loadingFailed": self._on_request_failure,
            "Network.loadingFinished": self._on_request_end,
            "Network.requestWillBeSent": self._on_request,
            "Network.responseReceived": self._on_response,
            "Network.webSocketCreated": self._on_socket,
            "Page.frameNavigated": self._on_document,
            "Page.frameRequestedNavigation": self._on_navigation_request,
            "Page.frameStartedNavigating": self._on_navigation_start,
            "Page.frameStoppedLoading": self._on_navigation_end,
            "Page.javascriptDialogOpening": self._on_dialog,
            "Page.navigatedWithinDocument": self._on_navigation_end,
            "Page.windowOpen": lambda event: profile.traffic.navigation_announced(event["url"]),
            "Runtime.consoleAPICalled": self._on_console,
            "Runtime.exceptionThrown": lambda event: profile.report(from_exception(event)),
        }

    def set_up(self) -> None:
        """Switch on the tab's events, while it is held before any script of the page."""
        self.send("Page.enable")
        self.send("Runtime.enable")
        self.send("Inspector.enable")
        # No body is ever read, so none need be kept.
        self.send(
            "Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0, maxPostDataSize=500
        )
        self.send(
            "Page.addScriptToEvaluateOnNewDocument", source=page_script(), runImmediately=True
        )
        self.send("Page.setInterceptFileChooserDialog", enabled=True, cancel=True)
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        if not self._profile.verify_tls:
            self.send("Security.setIgnoreCertificateErrors", ignore=True)
        if self._sees_every_request:
            self.send("Fetch.enable", patterns=[{"urlPattern": "*"}])

    def fence(self, script: str, is_barred: Callable[[str, bool], bool]) -> None:
        """Runs `script` in every document, and refuses the pages and calls that are barred."""
        self._is_barred = is_barred
        self.send("Page.addScriptToEvaluateOnNewDocument", source=script, runImmediately=True)
        if not self._sees_every_request:
            self.send("Fetch.enable", patterns=[{"resourceType": kind} for kind in _CALLS])

    def enable_debugger(self) -> Future[Message]:
        """Have the browser name each script, those that have loaded already too."""
        if self._debugger is None:
            self._debugger = self.send("Debugger.enable", maxScriptsCacheSize=0)
            self.send("Debugger.setSkipAllPauses", skip=True)
        return self._debugger

    def inline_script(self, url: str, line: int, column: int) -> InlineScript | None:
        self.result(self.enable_debugger())
        for script in reversed(self._inline_scripts.copy()):
            start = script["startLine"], script["startColumn"]
            is_here = start <= (line, column) <= (script["endLine"], script["endColumn"])
            if is_here and script["url"].partition("#")[0] == url.partition("#")[0]:
                text = self.call("Debugger.getScriptSource", scriptId=script["scriptId"])
                column -= start[1] if line == start[0] else 0
                return InlineScript(text["scriptSource"], line - start[0], column)
        return None

    @property
    def _sees_every_request(self) -> bool:
        """Whether each request is paused.

        That costs a round trip for each, so it is on only where it is needed.
        """
        return bool(self._profile.headers or self._profile.scope.excluded)

    def send(self, method: str, /, **params: object) -> Future[Message]:
        return self._connection.send(method, self.session, **params)

    def call(self, method: str, /, **params: object) -> Message:
        return self.result(self.send(method, **params))

    def result(self, answer: Future[Message], extra_seconds: float = 0) -> Message:
        wait_fairly(
            lambda seconds: wait((answer, self._gone), seconds, FIRST_COMPLETED).done,
            self._profile.patience + extra_seconds,
        )
        if self.crashed or not (answer.done() or self._gone.done()):
            raise PageStuckError
        try:
            return answer.result(0)
        except (CommandError, TimeoutError) as error:
            raise PageGoneError(str(error)) from None

    def bring_to_front(self) -> None:
        self.send("Page.bringToFront")

    def detach(self) -> None:
        self.is_current = False
        if not self._gone.done():
            self._gone.set_result({})

    def _on_crash(self, _: Message) -> None:
        self.crashed = True
        self._profile.traffic.navigation_ended(new_document=True)
        self.detach()

    def _is_top(self, frame: str) -> bool:
        return self.is_current and frame == self.target

    def _on_navigation_request(self, event: Message) -> None:
        if self._is_top(event["frameId"]) and origin_of(event["url"]):
            self._profile.traffic.navigation_announced(event["url"])

    def _on_navigation_start(self, event: Message) -> None:
        if self._is_top(event["frameId"]) and origin_of(event["url"]):
            self._profile.traffic.navigation_started(event["url"])

    def _on_navigation_end(self, event: Message) -> None:
        if self._is_top(event["frameId"]):
            self._profile.traffic.navigation_ended()

    def _on_document(self, event: Message) -> None:
        if self._is_top(event["frame"]["id"]):
            self._profile.report(Loaded())
            self._profile.traffic.navigation_ended(new_document=True)
            # The browser would keep every logged object alive for a console that nobody opens.
            self.send("Runtime.discardConsoleEntries")

    def _on_request(self, event: Message) -> None:
        request, kind = event["request"], event.get("type")
        url = request["url"]
        if self._profile.scope.blocks(url):
            self._profile.report(Refused(url, kind == "Script"))
        if len(self._hops) > _MAX_OPEN_REQUESTS:
            del self._hops[next(iter(self._hops))]
        is_page = kind == "Document" and event.get("frameId") == self.target
        hops = self._hops.setdefault(event["requestId"], [])
        if redirect := event.get("redirectResponse"):
            self._note_answer(redirect, kind, hops)
        hops.append(
            (request["method"], url, "page" if is_page else _PURPOSES.get(kind or "", "other"))
        )
        # A worker's script is answered in the worker's own session, where we do not listen.
        if self.is_current and kind in _AWAITED_TYPES and event["loaderId"] and not is_page:
            body = request.get("postData", "")
            self._profile.traffic.request_started(event["requestId"], request["method"], url, body)

    def _on_socket(self, event: Message) -> None:
        if self._profile.scope.blocks(event["url"]):
            self._profile.report(Refused(event["url"]))

    def _on_response(self, event: Message) -> None:
        hops = self._hops.get(event["requestId"], [])
        self._note_answer(event["response"], event["type"], hops)
        # A body that is never read has no end to wait for. The page script waits for one that is.
        if event["type"] == "Fetch":
            self._profile.traffic.request_ended(event["requestId"])

    def _note_answer(
        self, response: Message, kind: str | None, hops: list[tuple[str, str, Purpose]]
    ) -> None:
        method, _, purpose = hops[-1] if hops else ("GET", "", "other")
        if (status := response["status"]) >= 400 or purpose != "other":
            answer = Answered(status, method, response["url"], kind == "Document", purpose)
            self._profile.report(answer)

    def _on_request_failure(self, event: Message) -> None:
        error = event["errorText"].removeprefix("net::ERR_")
        why = next((own for own, errors in _FAILURES.items() if errors.match(error)), "")
        if why and event["type"] in _AWAITED_TYPES and (hops := self._hops.get(event["requestId"])):
            method, url, purpose = hops[0 if why == LOOP else -1]
            self._profile.report(Unanswered(method, url, why, purpose))
        self._on_request_end(event)

    def _on_script(self, event: Message) -> None:
        if event["startLine"] or event["startColumn"]:
            self._inline_scripts.append(event)
        self.on_script(event)

    def _on_request_end(self, event: Message) -> None:
        self._hops.pop(event["requestId"], None)
        self._profile.traffic.request_ended(event["requestId"])

    def _on_paused(self, event: Message) -> None:
        request, profile = event["request"], self._profile
        is_call, is_top = event["resourceType"] in _CALLS, event["frameId"] == self.target
        is_page = is_top and event["resourceType"] == "Document"
        url = request["url"]
        if profile.scope.excludes(url) or (is_call and self._is_barred(url, is_page)):
            profile.report(Refused(url))
            self.send("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
        elif profile.headers and origin_of(url) == profile.scope.home:
            headers = {name.lower(): value for name, value in request["headers"].items()}
            headers |= {name.lower(): value for name, value in profile.headers.items()}
            listed = [{"name": name, "value": value} for name, value in headers.items()]
            self.send("Fetch.continueRequest", requestId=event["requestId"], headers=listed)
        else:
            self.send("Fetch.continueRequest", requestId=event["requestId"])

    def _on_dialog(self, event: Message) -> None:
        accept, text = self._profile.dialogs.answer(event["type"], event.get("defaultPrompt", ""))
        self.send("Page.handleJavaScriptDialog", accept=accept, promptText=text)

    def _on_console(self, event: Message) -> None:
        if event["type"] == "error":
            self._profile.report(from_console(event))
