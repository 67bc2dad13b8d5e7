"""A clean Chromium profile and its tabs."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from guisweep_workers.apps.storage_state import Cookie
from guisweep_workers.core.errors import DriverError
from guisweep_workers.drivers.web.browsers.browser import (
    InlineScript,
    PageGoneError,
    PageStuckError,
    Pointer,
    Profile,
)
from guisweep_workers.drivers.web.browsers.chromium.console import announces_worker
from guisweep_workers.drivers.web.browsers.chromium.input_events import send_keys, send_pointer
from guisweep_workers.drivers.web.browsers.chromium.profiler import V8Meter
from guisweep_workers.drivers.web.browsers.chromium.tab import Tab
from guisweep_workers.drivers.web.browsers.chromium.target import HOLD_NEW_TARGETS
from guisweep_workers.drivers.web.browsers.chromium.workers import Workers
from guisweep_workers.drivers.web.browsers.connection import (
    BROWSER_SECONDS,
    CommandError,
    Connection,
    Message,
)
from guisweep_workers.drivers.web.browsers.desktop import PERMISSIONS
from guisweep_workers.drivers.web.browsers.network_secrets import learn_from_devtools
from guisweep_workers.drivers.web.browsers.signals import Input
from guisweep_workers.drivers.web.browsers.tabs import TabbedWindow
from guisweep_workers.drivers.web.reading.page_script import ASK_CHOOSER
from guisweep_workers.drivers.web.url_scope import UrlScope, url_origin, with_port

_KINDS = [{"type": kind} for kind in ("page", "shared_worker", "service_worker")]


def bypass_list(scope: UrlScope) -> str:
    """Return the origins that bypass the closed proxy, in Chromium's syntax."""
    direct = [with_port(origin) for origin in scope.origins]
    sockets = [origin.replace("http", "ws", 1) for origin in direct]
    return ";".join(["<-loopback>", *direct, *sockets])


class ChromiumWindow(TabbedWindow[Tab]):
    """A clean Chromium profile and its tabs."""

    def __init__(
        self,
        connection: Connection,
        closed_proxy: str | None,
        profile: Profile,
        meter: V8Meter | None,
    ) -> None:
        """With `closed_proxy` it creates a profile. Without, it takes over the default profile."""
        super().__init__(connection, profile)
        self._meter = meter
        self._fence: tuple[str, Callable[[str, bool], bool]] | None = None
        self._on_input: Callable[[Input], None] | None = None
        self._program: Mapping[str, object] | None = None
        self._workers = Workers(connection, profile)
        self._context: Message = {}
        if closed_proxy:
            proxy = {"proxyServer": closed_proxy, "proxyBypassList": bypass_list(profile.scope)}
            self._context = connection.call("Target.createBrowserContext", **proxy)
        connection.on_event = self._on_event
        connection.call("Browser.setDownloadBehavior", behavior="deny", **self._context)
        for name in PERMISSIONS:
            granted = {"permission": {"name": name}, "setting": "granted"}
            connection.send("Browser.setPermission", **granted, **self._context)
        connection.call("Target.setAutoAttach", **HOLD_NEW_TARGETS, filter=_KINDS)
        self.open_tab()
        self._close(self._tabs[:-1], measure=False)

    @property
    def tab_id(self) -> str:
        return self._tab.target

    def address(self) -> str:
        """Return the newest tab's URL, without asking the page, which a tool may have paused."""
        try:
            info = self._connection.call("Target.getTargetInfo", targetId=self.tab_id)
        except CommandError:
            return ""
        return str(info["targetInfo"]["url"])

    def lend(
        self,
        script: str,
        is_forbidden: Callable[[str, bool], bool],
        on_input: Callable[[Input], None],
        program: Mapping[str, object],
    ) -> None:
        """Prepare the window for another DevTools client. See `Tab.fence` and `Tab.record`."""
        self._fence, self._on_input, self._program = (script, is_forbidden), on_input, program
        for tab in self._tabs:
            self._prepare_for_client(tab)

    def hand_to_user(self, on_input: Callable[[Input], None]) -> None:
        """Let a person use the window, and report each of their actions."""
        self._on_input = on_input
        for tab in self._tabs:
            self._prepare_for_client(tab)

    def evaluate(self, expression: str, extra_seconds: float = 0, *, isolated: bool = False) -> Any:
        return self._tab.evaluate(expression, extra_seconds, isolated=isolated).get("value")

    def catch_up(self) -> None:
        self._workers.catch_up()
        if self._meter:
            self._meter.note_scripts(self._tab)

    def navigate(self, url: str) -> None:
        self._profile.traffic.navigation_started(url)
        self._tab.send("Page.navigate", url=url)

    def stop_loading(self) -> None:
        self._tab.send("Page.stopLoading")
        self._profile.traffic.navigation_ended()

    def back(self) -> None:
        history = self._tab.call("Page.getNavigationHistory")
        earlier = history["entries"][: max(history["currentIndex"], 0)]
        if pages := [entry for entry in earlier if url_origin(entry["url"])]:
            self._profile.traffic.navigation_announced(pages[-1]["url"])
            self._tab.send("Page.navigateToHistoryEntry", entryId=pages[-1]["id"])
        else:
            self.close_newest_tab()

    def forget_history(self) -> None:
        self._tab.send("Page.resetNavigationHistory")

    def replace_tabs(self) -> None:
        self._close(self._tabs, measure=False)
        self.open_tab()
        self._profile.traffic.navigation_ended(new_document=True)

    def point(self, events: Sequence[Pointer]) -> None:
        send_pointer(self._tab, events)

    def wheel(self, x: float, y: float, distance: float) -> None:
        self._tab.call(
            "Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=distance
        )

    def press(self, *keys: str) -> None:
        send_keys(self._tab, keys)

    def _paste(self, text: str) -> None:
        self._tab.call("Input.insertText", text=text)

    def set_file(self, element: str, file: Path) -> None:
        if handle := self._tab.evaluate(element, isolated=True, by_value=False).get("objectId"):
            self._tab.call("DOM.setFileInputFiles", files=[str(file)], objectId=handle)
            self._tab.send("Runtime.releaseObject", objectId=handle)

    def fill_file_chooser(self, file_for: Callable[[str], Path]) -> bool:
        tab = self._tab
        chooser, tab.chooser = tab.chooser, None
        if chooser is None:
            return False
        handle = {"objectId": tab.result(chooser)["object"]["objectId"]}
        question = {"functionDeclaration": ASK_CHOOSER, "arguments": [handle]}
        accept = tab.call("Runtime.callFunctionOn", **handle, **question)["result"].get("value")
        if accept is not None:
            tab.call("DOM.setFileInputFiles", files=[str(file_for(accept))], **handle)
        tab.send("Runtime.releaseObject", **handle)
        return accept is not None

    def ensure_cookies(self, cookies: Mapping[str, str]) -> bool:
        url = f"{self._profile.scope.home}/"
        stored = self._connection.call("Storage.getCookies", **self._context)["cookies"]
        present = {cookie["name"] for cookie in stored if cookie["value"]}
        absent = [
            {"name": n, "value": v, "url": url} for n, v in cookies.items() if n not in present
        ]
        if absent:
            self._connection.call("Storage.setCookies", cookies=absent, **self._context)
        return bool(absent)

    def set_cookies(self, cookies: Sequence[Cookie]) -> None:
        given = [
            cookie.model_dump(by_alias=True, exclude={"expires"} if cookie.expires < 0 else None)
            for cookie in cookies
        ]
        self._connection.call("Storage.setCookies", cookies=given, **self._context)

    @contextlib.contextmanager
    def preloading(self, script: str) -> Iterator[None]:
        tab = self._tab
        added = tab.call("Page.addScriptToEvaluateOnNewDocument", source=script)
        try:
            yield
        finally:
            tab.send("Page.removeScriptToEvaluateOnNewDocument", **added)

    def cookies(self) -> dict[str, str]:
        stored = self._connection.call("Storage.getCookies", **self._context)["cookies"]
        of_app = (cookie for cookie in stored if self._profile.scope.owns_cookie(cookie["domain"]))
        return {cookie["name"]: cookie["value"] for cookie in of_app}

    def inline_script(self, url: str, line: int, column: int) -> InlineScript | None:
        tab, found = self._tab, None
        with contextlib.suppress(PageGoneError, PageStuckError):
            found = tab.inline_script(url, line, column)
        if not self._meter:  # A meter switches the debugger off by itself.
            tab.disable_debugger()
        return found

    def _capture(self) -> Message:
        options = {"format": "jpeg", "quality": 50, "optimizeForSpeed": True}
        return self._tab.call("Page.captureScreenshot", **options)

    def close(self) -> None:
        if self._meter:
            self._meter.release(self._tabs, measure=True)
        self._connection.on_event = lambda event: None
        with contextlib.suppress(DriverError, CommandError):
            self._connection.call(
                "Target.setAutoAttach", autoAttach=False, waitForDebuggerOnStart=False, flatten=True
            )
            if self._context:
                self._connection.call("Target.disposeBrowserContext", **self._context)

    def _prepare_for_client(self, tab: Tab) -> None:
        if self._fence:
            tab.fence(*self._fence)
            if self._meter:
                self._meter.never_pause(tab)
        elif self._on_input:
            tab.hand_to_user()
        if self._on_input:  # After the fence, so that the input which it discards is no step.
            tab.record(self._on_input, self._program)

    def open_tab(self) -> None:
        created = self._connection.call("Target.createTarget", url="about:blank", **self._context)
        self._await_tab(lambda tab: tab.target == created["targetId"])
        # Wait for the blank page, so that its events are not counted as the app's.
        with contextlib.suppress(PageGoneError, PageStuckError):
            self.evaluate("0", BROWSER_SECONDS)

    def _close(self, tabs: Sequence[Tab], *, measure: bool = True) -> None:
        for tab in tabs:
            self._drop(tab, measure=measure)
            self._connection.send("Target.closeTarget", targetId=tab.target)

    def _drop(self, tab: Tab, *, measure: bool = False) -> None:
        if self._meter:
            self._meter.release([tab], measure=measure)
        self._remove(tab)

    def _on_event(self, event: Message) -> None:
        method, params = event["method"], event.get("params", {})
        learn_from_devtools(self._profile.secrets, method, params)
        is_detach = method == "Target.detachedFromTarget"
        session = params["sessionId"] if is_detach else event.get("sessionId", "")
        tab = next((tab for tab in self._tabs if tab.session == session), None)
        target = tab or self._workers.by_session.get(session)
        if method == "Target.attachedToTarget":
            self._attach(params, is_from_tab=tab is not None)
        elif method == "Runtime.consoleAPICalled" and announces_worker(params):
            self._workers.announce()
        elif tab and is_detach:
            self._drop(tab)
        elif target and is_detach:
            self._workers.by_session.pop(session).detach()
        elif target and (handler := target.handlers.get(method)):
            handler(params)

    def _attach(self, event: Message, *, is_from_tab: bool) -> None:
        info = event["targetInfo"]
        if info["type"] != "page" and self._context.items() <= info.items():
            self._workers.attach(event, is_from_tab)
            return
        tab = Tab(self._connection, self._profile, info["targetId"], event["sessionId"])
        tab.has_opener = "openerId" in info
        if self._context.items() <= info.items():
            tab.set_up()
            if self._meter:
                self._meter.watch(tab)
            self._prepare_for_client(tab)
            self._add(tab)
            kept = 2 if self._fence else 1  # An outside tool may have opened one of its own.
            self._close(self._surplus(kept), measure=False)
        tab.send("Runtime.runIfWaitingForDebugger")
