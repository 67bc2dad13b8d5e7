"""One tab's DevTools session: sets it up, and turns its events into signals."""

import json
import logging
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future

from guisweep_workers.drivers.web.browsers.browser import (
    HEIGHT,
    WIDTH,
    InlineScript,
    PageGoneError,
    Profile,
)
from guisweep_workers.drivers.web.browsers.chromium.console import from_exception
from guisweep_workers.drivers.web.browsers.chromium.requests import RequestWatch
from guisweep_workers.drivers.web.browsers.chromium.sent_requests import SentRequests
from guisweep_workers.drivers.web.browsers.chromium.target import Target
from guisweep_workers.drivers.web.browsers.connection import Connection, Message
from guisweep_workers.drivers.web.browsers.desktop import POSITION
from guisweep_workers.drivers.web.browsers.launch import is_headed
from guisweep_workers.drivers.web.browsers.signals import Input, PageLoaded
from guisweep_workers.drivers.web.reading.page_script import (
    WORLD,
    page_script,
    private_clipboard_script,
    probe_script,
    script_source,
)
from guisweep_workers.drivers.web.url_scope import url_origin

log = logging.getLogger(__name__)

_MAX_INLINE_SCRIPTS = 20_000  # A development build evaluates each of its modules.
_DRAWN_SIZE = 16
_PROBE = probe_script(script_source(name, __package__) for name in ("prelude", "errors"))


class Tab(Target):
    """One Chromium tab, with its DevTools session."""

    def __init__(self, connection: Connection, profile: Profile, target: str, session: str) -> None:
        super().__init__(connection, profile, target, session)
        self.on_script: Callable[[Message], object] = lambda event: None
        self.has_opener = False  # a page has opened it
        self.chooser: Future[Message] | None = None  # the input of the last file chooser
        self.requests = RequestWatch(self, profile, is_tab=True)
        self._inline_scripts: deque[Message] = deque(maxlen=_MAX_INLINE_SCRIPTS)
        self._debugger: Future[Message] | None = None
        self.world: Message | None = None  # the page script's, in the top frame's document
        self.handlers |= {
            "Debugger.paused": lambda event: self.send("Debugger.resume"),
            "Debugger.scriptParsed": self._on_script,
            "Inspector.targetCrashed": self._on_crash,
            "Page.fileChooserOpened": self._on_chooser,
            "Page.frameNavigated": self._on_document,
            "Page.frameRequestedNavigation": self._on_navigation_request,
            "Page.frameStartedNavigating": self._on_navigation_start,
            "Page.frameStoppedLoading": self._on_navigation_end,
            "Page.javascriptDialogOpening": self._on_dialog,
            "Page.navigatedWithinDocument": self._on_navigation_end,
            "Page.windowOpen": lambda event: profile.traffic.navigation_announced(event["url"]),
            "Runtime.executionContextCreated": self._on_world,
            "Runtime.executionContextDestroyed": self._on_world_end,
            "Runtime.executionContextsCleared": self._on_world_end,
        }

    def set_up(self) -> None:
        """Switch on the tab's events, while it is held before any script of the page."""
        self.send("Page.enable")
        self.send("Runtime.enable")
        self.send("Inspector.enable")
        self.requests.set_up()
        self._attach_to_workers()
        self._inject(_PROBE)
        self._inject(page_script(), worldName=WORLD)
        self.send("Page.setInterceptFileChooserDialog", enabled=True)
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size, dontSetVisibleSize=True)
        # The page is laid out at full size, but only a corner is drawn. A screenshot draws it all.
        if not is_headed():
            self.send("Emulation.setVisibleSize", width=_DRAWN_SIZE, height=_DRAWN_SIZE)
        if not self._profile.verify_tls:
            self.send("Security.setIgnoreCertificateErrors", ignore=True)
        self.send("Emulation.setGeolocationOverride", **POSITION)
        if is_headed():
            self._inject(private_clipboard_script())

    def fence(self, script: str, is_forbidden: Callable[[str, bool], bool]) -> None:
        """Run `script` in every document, and block the forbidden pages and calls."""
        self._inject(f"{page_script('true')}{script}", worldName=WORLD)
        self.requests.forbid(is_forbidden)
        self.send("Emulation.setVisibleSize", width=WIDTH, height=HEIGHT)  # for its screenshots

    def record(
        self, on_input: Callable[[Input], None], program: Mapping[str, object] | None = None
    ) -> None:
        """Report what is done in the tab. `program` is as for `record` in js/record.js."""

        def on_binding(event: Message) -> None:
            if event["name"] == "guisweepRecord":
                on_input(Input(self.target, **json.loads(event["payload"])))

        def on_exception(event: Message) -> None:
            error, world = from_exception(event), self.world
            if world and event["exceptionDetails"].get("executionContextId") == world["id"]:
                log.warning("The recorder failed, and may have missed a step: %s", error.message)
            else:
                self._profile.report(error)

        self.handlers["Runtime.bindingCalled"] = on_binding
        self.handlers["Runtime.exceptionThrown"] = on_exception
        self.requests.recorded = SentRequests(self.target, on_input, has_opener=self.has_opener)
        self.send("Runtime.addBinding", name="guisweepRecord", executionContextName=WORLD)
        self._inject(f"globalThis.__guisweep?.record({json.dumps(program)})", worldName=WORLD)

    def hand_to_user(self) -> None:
        """Give a person the window's own size and file chooser."""
        self.send("Page.setInterceptFileChooserDialog", enabled=False)
        if is_headed():
            self.send("Emulation.clearDeviceMetricsOverride")

    def evaluate(
        self, expression: str, extra_seconds: float = 0, *, isolated: bool, by_value: bool = True
    ) -> Message:
        options: Message = {"awaitPromise": True, "returnByValue": by_value}
        if isolated:
            options["uniqueContextId"] = self._isolated_world()["uniqueId"]
        sent = self.send("Runtime.evaluate", expression=expression, **options)
        reply = self.result(sent, extra_seconds)
        if failure := reply.get("exceptionDetails"):
            raise PageGoneError(failure.get("exception", {}).get("description", failure["text"]))
        return dict(reply["result"])

    def enable_debugger(self) -> Future[Message]:
        """Have the browser list each script, including those that have already loaded."""
        if self._debugger is None:
            self._debugger = self.send("Debugger.enable", maxScriptsCacheSize=0)
            self.send("Debugger.setSkipAllPauses", skip=True)
        return self._debugger

    def disable_debugger(self) -> None:
        self._debugger = None
        self._inline_scripts.clear()
        self.send("Debugger.disable")

    @property
    def awaits_debugger(self) -> bool:
        return self._debugger is not None and not self._debugger.done()

    @property
    def is_debugged(self) -> bool:
        """Whether the debugger is on, and has listed every script so far."""
        return self._debugger is not None and self._debugger.done()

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

    def bring_to_front(self) -> None:
        self.send("Page.bringToFront")

    def _inject(self, source: str, **options: str) -> None:
        command = "Page.addScriptToEvaluateOnNewDocument"
        self.send(command, source=source, runImmediately=True, **options)

    def _isolated_world(self) -> Message:
        if self.world is None:  # Its event comes before this reply.
            self.call("Page.createIsolatedWorld", frameId=self.target, worldName=WORLD)
        if (world := self.world) is None:
            raise PageGoneError
        return world

    def _on_world(self, event: Message) -> None:
        context = event["context"]
        if context["name"] == WORLD and context["auxData"]["frameId"] == self.target:
            self.world = context

    def _on_world_end(self, event: Message) -> None:
        if self.world and event.get("executionContextUniqueId") in (None, self.world["uniqueId"]):
            self.world = None

    def _on_chooser(self, event: Message) -> None:
        # Resolve it at once: an input that is not in the DOM may be garbage-collected.
        if self.world and (node := event.get("backendNodeId")):
            where = {"backendNodeId": node, "executionContextId": self.world["id"]}
            self.chooser = self.send("DOM.resolveNode", **where)

    def _on_crash(self, _: Message) -> None:
        self._has_crashed = True
        self._profile.traffic.navigation_ended(new_document=True)
        self.detach()

    def _is_top(self, frame: str) -> bool:
        return self.is_current and frame == self.target

    def _on_navigation_request(self, event: Message) -> None:
        if self._is_top(event["frameId"]) and url_origin(event["url"]):
            self._profile.traffic.navigation_announced(event["url"])

    def _on_navigation_start(self, event: Message) -> None:
        if self._is_top(event["frameId"]) and url_origin(event["url"]):
            self._profile.traffic.navigation_started(event["url"])

    def _on_navigation_end(self, event: Message) -> None:
        if self._is_top(event["frameId"]):
            self._profile.traffic.navigation_ended()

    def _on_document(self, event: Message) -> None:
        if self._is_top(event["frame"]["id"]):
            self._profile.report(PageLoaded())
            self._profile.traffic.navigation_ended(new_document=True)
            # The browser would keep every logged object alive for a console that nobody opens.
            self.send("Runtime.discardConsoleEntries")

    def _on_script(self, event: Message) -> None:
        if event["startLine"] or event["startColumn"] or event.get("hasSourceURL"):
            self._inline_scripts.append(event)
        self.on_script(event)

    def _on_dialog(self, event: Message) -> None:
        accept, text = self._profile.dialogs.answer(event["type"], event.get("defaultPrompt", ""))
        self.send("Page.handleJavaScriptDialog", accept=accept, promptText=text)
