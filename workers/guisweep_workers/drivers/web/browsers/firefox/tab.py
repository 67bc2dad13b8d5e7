"""One tab: sends it commands, and turns its BiDi events into signals."""

import json
from collections.abc import Callable
from concurrent.futures import Future

from guisweep_workers.core.operations import name_in_body
from guisweep_workers.drivers.web.browsers.browser import PageGoneError, PageStuckError, Profile
from guisweep_workers.drivers.web.browsers.connection import Connection, Message
from guisweep_workers.drivers.web.browsers.firefox.shell import Shell
from guisweep_workers.drivers.web.browsers.signals import (
    BROKEN,
    CLOSED,
    REDIRECT_LOOP,
    REFUSED,
    BlockedRequest,
    FailedRequest,
    PageLoaded,
    Purpose,
    Response,
    ResponseBody,
    ScriptError,
    SocketError,
    SocketUsed,
)
from guisweep_workers.drivers.web.browsers.tabs import Attachment
from guisweep_workers.drivers.web.reading.page_script import SCRIPT_NAME, WORLD
from guisweep_workers.drivers.web.url_scope import url_origin

# The page itself announces fetch and XMLHttpRequest.
_AWAITED_DESTINATIONS = {"script", "style", "iframe", "frame"}
_SIGNALS = {"body": ResponseBody, "socketUse": SocketUsed, "socketError": SocketError}
_BLANK = "about:blank"
_ABORTS = {"NS_ERROR_ABORT", "NS_BINDING_ABORTED"}
_FAILURES = {
    "REDIRECT_LOOP": REDIRECT_LOOP,
    "CONNECTION_REFUSED": REFUSED,
    **dict.fromkeys(("NET_RESET", "NET_INTERRUPT", "NET_EMPTY_RESPONSE"), CLOSED),
    **dict.fromkeys(("NET_PARTIAL_TRANSFER", "INVALID_CONTENT_ENCODING"), BROKEN),
}


class Tab(Attachment):
    """One Firefox tab, with its BiDi context."""

    def __init__(
        self, connection: Connection, shell: Shell, profile: Profile, context: str
    ) -> None:
        super().__init__(connection, profile)
        self.context, self._shell = context, shell
        self._navigation: str | None = None
        self._asked_for = ""  # by the driver, and not yet shown
        self._muted_errors = 0
        self.chooser: Message | None = None  # the input of the last file chooser
        self.handlers: dict[str, Callable[[Message], object]] = {
            "browsingContext.downloadWillBegin": self._on_navigation_end,
            "browsingContext.navigationCommitted": self._on_document,
            "browsingContext.navigationFailed": self._on_navigation_end,
            "browsingContext.navigationStarted": self._on_navigation_start,
            "input.fileDialogOpened": self._on_chooser,
            "log.entryAdded": self._on_log,
            "network.beforeRequestSent": self._on_request,
            "network.fetchError": self._on_request_failure,
            "network.responseCompleted": self._on_request_end,
            "network.responseStarted": self._on_response,
            "script.message": self._on_message,
        }

    @property
    def crashed(self) -> bool:
        return bool(self._shell.call("hasCrashed", self.context))

    def send(self, method: str, /, **params: object) -> Future[Message]:
        return self._connection.send(method, context=self.context, **params)

    def call(self, method: str, /, **params: object) -> Message:
        return self.result(self.send(method, **params))

    def evaluate(
        self, expression: str, extra_seconds: float = 0, isolated: bool = False
    ) -> Message:
        return self._script("evaluate", isolated, extra_seconds, expression=expression)

    def call_on(self, element: Message, function: str) -> Message:
        """Call a function of the page script's world on an element."""
        return self._script("callFunction", True, functionDeclaration=function, arguments=[element])

    def _script(
        self, command: str, isolated: bool, extra_seconds: float = 0, **params: object
    ) -> Message:
        target = {"context": self.context} | ({"sandbox": WORLD} if isolated else {})
        sent = self._connection.send(
            f"script.{command}", target=target, awaitPromise=True, **params
        )
        reply = self.result(sent, extra_seconds)
        if failure := reply.get("exceptionDetails"):
            raise PageGoneError(failure["text"])
        # The page script is absent from the page that Firefox shows in place of a crashed one.
        if reply["result"]["type"] == "undefined" and self.crashed:
            raise PageStuckError
        return dict(reply["result"])

    def navigate(self, url: str) -> None:
        self._asked_for = url
        self._profile.traffic.navigation_started(url)
        self.send("browsingContext.navigate", url=url, wait="none").add_done_callback(
            lambda _: self._on_navigate_reply(url)
        )

    def stop_loading(self) -> None:
        self._shell.call("stopLoading", self.context)
        self._end_navigation()

    def bring_to_front(self) -> None:
        self.send("browsingContext.activate")

    def _is_top(self, event: Message) -> bool:
        return self.is_current and event["context"] == self.context

    def _end_navigation(self, *, new_document: bool = False) -> None:
        self._navigation, self._asked_for = None, ""
        self._profile.traffic.navigation_ended(new_document=new_document)

    def _on_navigate_reply(self, url: str) -> None:
        # A fragment, or a URL that Firefox will not even try, starts no navigation.
        if self._asked_for == url and self._navigation is None:
            self._end_navigation()

    def _on_navigation_start(self, event: Message) -> None:
        if self._is_top(event) and url_origin(event["url"]):
            self._navigation = event["navigation"]
            self._profile.traffic.navigation_started(event["url"])

    def _on_navigation_end(self, event: Message) -> None:
        # One navigation fails when the next begins, and the two events come in either order.
        if self._is_top(event) and self._navigation in (None, event["navigation"]):
            self._end_navigation()

    def _on_document(self, event: Message) -> None:
        # A new tab is blank before it shows the page that it was opened for.
        if self._is_top(event) and (event["url"] != _BLANK or self._asked_for == _BLANK):
            self._profile.report(PageLoaded())
            self._end_navigation(new_document=True)

    def _on_request(self, event: Message) -> None:
        request = event["request"]
        url, destination = request["url"], request["destination"]
        if self._profile.scope.blocks(url):
            self._profile.report(BlockedRequest(url, destination == "script"))
        if self.is_current and destination in _AWAITED_DESTINATIONS:
            self._profile.traffic.request_started(request["request"], request["method"], url)

    def _on_response(self, event: Message) -> None:
        request, status = event["request"], event["response"]["status"]
        is_page = event["navigation"] is not None
        if (purpose := self._purpose(event)) != "other" or is_page or status >= 400:
            sent, response = (request["method"], request["url"]), event["response"]
            waits = (h for h in response["headers"] if h["name"].lower() == "retry-after")
            wait = next((header["value"]["value"] for header in waits), "")
            name = name_in_body(self._profile.traffic.request_body(*sent))
            self._profile.report(
                Response(status, *sent, is_page, purpose, name, response["fromCache"], wait)
            )

    def _purpose(self, event: Message) -> Purpose:
        request = event["request"]
        if event["navigation"] is not None:
            return "page" if event["context"] == self.context else "other"
        if request["initiatorType"] in ("fetch", "xmlhttprequest"):
            return "call"
        return "code" if request["destination"] in ("script", "style") else "other"

    def _on_request_end(self, event: Message) -> None:
        self._profile.traffic.request_ended(event["request"]["request"])

    def _on_request_failure(self, event: Message) -> None:
        request = event["request"]
        reason = _FAILURES.get(event["errorText"].removeprefix("NS_ERROR_"))
        if reason and (purpose := self._purpose(event)) != "other":
            self._profile.report(FailedRequest(request["method"], request["url"], reason, purpose))
        self._on_request_end(event)
        # Any other failure is followed by an error page.
        if event["navigation"] and event["errorText"] in _ABORTS:
            self._on_navigation_end(event)

    def _on_message(self, event: Message) -> None:
        """Handle a message from the scripts in js/."""
        profile = self._profile
        match json.loads(event["data"]["value"]):
            case "thrown", kind, message, stack, details:
                stack = _without_driver_frames(stack)
                profile.report(ScriptError(kind, message, stack, tuple(details.splitlines())))
            case name, *details if name in _SIGNALS:
                profile.report(_SIGNALS[name](*details))
            case ["muted"]:
                self._muted_errors += 1
            case "request", *details if self.is_current:
                profile.traffic.request_started(*details)
            case "requestEnd", request:
                profile.traffic.request_ended(request)
            case "navigation", url if self.is_current:
                profile.traffic.navigation_announced(url)
            case ["sameDocument"] if self.is_current and not (self._navigation or self._asked_for):
                profile.traffic.navigation_ended()
            case "socket", url if profile.scope.blocks(url):
                profile.report(BlockedRequest(url))

    def _on_chooser(self, event: Message) -> None:
        self.chooser = event.get("element")

    def _on_log(self, event: Message) -> None:
        if self._muted_errors and (event["type"], event["level"]) == ("javascript", "error"):
            self._muted_errors -= 1
            stack = "\n".join(
                f"{f['functionName']}@{f['url']}:{f['lineNumber'] + 1}:{f['columnNumber'] + 1}"
                for f in event.get("stackTrace", {}).get("callFrames", ())
            )
            self._profile.report(
                ScriptError("exception", event["text"], _without_driver_frames(stack))
            )


def _without_driver_frames(stack: str) -> str:
    return "\n".join(line for line in stack.splitlines() if SCRIPT_NAME not in line)
