"""A clean Firefox user context and its tabs."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from guisweep_workers.apps.storage_state import Cookie
from guisweep_workers.core.errors import DriverError
from guisweep_workers.drivers.web.browsers.browser import (
    HEIGHT,
    WIDTH,
    InlineScript,
    Pointer,
    Profile,
)
from guisweep_workers.drivers.web.browsers.connection import CommandError, Connection, Message
from guisweep_workers.drivers.web.browsers.desktop import POSITION
from guisweep_workers.drivers.web.browsers.firefox import actions
from guisweep_workers.drivers.web.browsers.firefox.interceptor import Interceptor
from guisweep_workers.drivers.web.browsers.firefox.shell import Shell, plain
from guisweep_workers.drivers.web.browsers.firefox.tab import Tab
from guisweep_workers.drivers.web.browsers.launch import is_headed
from guisweep_workers.drivers.web.browsers.network_secrets import learn_from_bidi
from guisweep_workers.drivers.web.browsers.tabs import TabbedWindow
from guisweep_workers.drivers.web.reading.page_script import (
    ASK_CHOOSER,
    IS_TOP_OR_FOREIGN,
    WORLD,
    call_expression,
    page_script,
    private_clipboard_script,
    probe_script,
    script_source,
)
from guisweep_workers.drivers.web.url_scope import url_origin

_EVENTS = ("browsingContext", "input", "network", "log.entryAdded", "script.message")
_KEYS_AT_ONCE = 20  # so that typing a long text is not reported as a hang
# An error page reports the URL that failed, and would be mistaken for a page of the app.
_IS_PAGE = "!/^about:(?!blank|srcdoc)/.test(document.documentURI)"
_PARTS = [script_source(name, __package__) for name in ("prelude", "errors", "requests", "input")]


class FirefoxWindow(TabbedWindow[Tab]):
    """A clean Firefox user context and its tabs."""

    def __init__(self, connection: Connection, shell: Shell, profile: Profile) -> None:
        super().__init__(connection, profile)
        self._shell = shell
        self._interceptor = Interceptor(connection, profile)
        self._tab_by_context: dict[str, Tab] = {}  # by the context of the tab, or of a frame in it
        self._changing_contexts = threading.Lock()
        self._user = connection.call(
            "browser.createUserContext", acceptInsecureCerts=not profile.verify_tls
        )["userContext"]
        self._partition = {"type": "storageKey", "userContext": self._user}
        self._undo = [("browser.removeUserContext", {"userContext": self._user})]  # run by `close`
        connection.on_event = self._on_event
        self._set_up()
        self.open_tab()

    def evaluate(self, expression: str, extra_seconds: float = 0, *, isolated: bool = False) -> Any:
        return plain(self._tab.evaluate(expression, extra_seconds, isolated))

    def catch_up(self) -> None:
        """Do nothing, since BiDi cannot be relied on to reach a worker."""

    def navigate(self, url: str) -> None:
        self._tab.navigate(url)

    def stop_loading(self) -> None:
        self._tab.stop_loading()

    def back(self) -> None:
        tab = self._tab
        for steps, url in enumerate(self._shell.call("earlierPages", tab.context), 1):
            if url_origin(url):
                self._profile.traffic.navigation_announced(url)
                tab.send("browsingContext.traverseHistory", delta=-steps)
                return
        self.close_newest_tab()

    def forget_history(self) -> None:
        self._shell.call("forgetHistory", self._tab.context)

    def replace_tabs(self) -> None:
        stuck = self._tabs
        for tab in stuck:
            self._shell.call("killRenderer", tab.context)
        for tab in stuck:
            self._drop(tab)
            with contextlib.suppress(CommandError):
                self._connection.call("browsingContext.close", context=tab.context)
        self.open_tab()
        self._profile.traffic.navigation_ended(new_document=True)

    def point(self, events: Sequence[Pointer]) -> None:
        self._perform(actions.pointer_sequence(events))
        if any(event.is_drag for event in events):
            self.evaluate(f"window.__guisweepInput?.finishDrag({events[-1].x}, {events[-1].y})")

    def wheel(self, x: float, y: float, distance: float) -> None:
        self._perform(actions.wheel_sequence(x, y, distance))

    def _paste(self, text: str) -> None:
        if not self.evaluate(call_expression("insertText", text), isolated=True):
            self.press(*text)

    def press(self, *keys: str) -> None:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            self._perform(actions.key_sequence(keys[start : start + _KEYS_AT_ONCE]))

    def set_file(self, element: str, file: Path) -> None:
        tab = self._tab
        if node := tab.evaluate(element, isolated=True).get("sharedId"):
            tab.call("input.setFiles", element={"sharedId": node}, files=[str(file)])

    def fill_file_chooser(self, file_for: Callable[[str], Path]) -> bool:
        tab = self._tab
        chooser, tab.chooser = tab.chooser, None
        element = chooser and {"sharedId": chooser["sharedId"]}
        if not element or (accept := plain(tab.call_on(element, ASK_CHOOSER))) is None:
            return False
        tab.call("input.setFiles", element=element, files=[str(file_for(accept))])
        return True

    def ensure_cookies(self, cookies: Mapping[str, str]) -> bool:
        stored = self._connection.call("storage.getCookies", partition=self._partition)["cookies"]
        absent = cookies.keys() - {cookie["name"] for cookie in stored if cookie["value"]["value"]}
        home = urlsplit(self._profile.scope.home)
        for name in absent:
            place = {"domain": home.hostname, "path": "/", "secure": home.scheme == "https"}
            self._set_cookie({"name": name, **place}, cookies[name])
        return bool(absent)

    def set_cookies(self, cookies: Sequence[Cookie]) -> None:
        for saved in cookies:
            cookie = saved.model_dump(by_alias=True, exclude={"expires"})
            cookie |= {"sameSite": saved.same_site.lower()}
            cookie |= {"expiry": int(saved.expires)} if saved.expires > 0 else {}
            self._set_cookie(cookie, saved.value)

    def _set_cookie(self, fields: Message, value: str) -> None:
        cookie = fields | {"value": {"type": "string", "value": value}}
        self._connection.call("storage.setCookie", cookie=cookie, partition=self._partition)

    @contextlib.contextmanager
    def preloading(self, script: str) -> Iterator[None]:
        undo, added = self._preload(script)
        try:
            yield
        finally:
            self._connection.call(undo, **added)

    def cookies(self) -> dict[str, str]:
        stored = self._connection.call("storage.getCookies", partition=self._partition)["cookies"]
        of_app = (cookie for cookie in stored if self._profile.scope.owns_cookie(cookie["domain"]))
        return {cookie["name"]: cookie["value"]["value"] for cookie in of_app}

    def inline_script(self, url: str, line: int, column: int) -> InlineScript | None:
        """Return nothing, since BiDi has no debugger."""
        return None

    def _capture(self) -> Message:
        jpeg = {"type": "image/jpeg", "quality": 0.5}
        return self._tab.call("browsingContext.captureScreenshot", format=jpeg)

    def close(self) -> None:
        self._connection.on_event = lambda event: None
        with contextlib.suppress(DriverError):
            self._shell.call("allow", ())
            for method, params in self._undo:
                with contextlib.suppress(CommandError):
                    self._connection.call(method, **params)

    def _set_up(self) -> None:
        call, in_profile = self._connection.call, {"userContexts": [self._user]}
        self._shell.call("allow", self._profile.scope.origins)
        call("browser.setDownloadBehavior", downloadBehavior={"type": "denied"}, **in_profile)
        call(
            "browsingContext.setViewport", viewport={"width": WIDTH, "height": HEIGHT}, **in_profile
        )
        call("emulation.setGeolocationOverride", coordinates=POSITION, **in_profile)
        if is_headed():
            self._undo.append(self._preload(private_clipboard_script()))
        events = call("session.subscribe", events=_EVENTS, **in_profile)["subscription"]
        self._undo.append(("session.unsubscribe", {"subscriptions": [events]}))
        intercept = call("network.addIntercept", phases=self._interceptor.phases)
        self._undo.append(("network.removeIntercept", intercept))
        channel = {"type": "channel", "value": {"channel": "guisweep"}}
        self._undo.append(self._preload(probe_script(_PARTS, _IS_PAGE), arguments=[channel]))
        reader = page_script(f"{IS_TOP_OR_FOREIGN} && {_IS_PAGE}")
        self._undo.append(self._preload(reader, sandbox=WORLD))

    def _preload(self, script: str, **options: object) -> tuple[str, Message]:
        """Run a script first in each new document. Return the command that undoes this."""
        # Only the probe is given an argument, with which it sends texts to its `Tab`.
        function = f"(channel) => {{\n{script}\n}}"
        options |= {"functionDeclaration": function, "userContexts": [self._user]}
        added = self._connection.call("script.addPreloadScript", **options)
        return "script.removePreloadScript", added

    def _perform(self, sequence: Message) -> None:
        self._tab.call("input.performActions", actions=[sequence])

    def open_tab(self) -> None:
        created = self._connection.call(
            "browsingContext.create", type="tab", userContext=self._user
        )
        self._await_tab(lambda tab: tab.context == created["context"])

    def _close(self, tabs: Sequence[Tab]) -> None:
        for tab in tabs:
            self._drop(tab)
            tab.send("browsingContext.close")

    def _drop(self, tab: Tab) -> None:
        self._remove(tab)
        with self._changing_contexts:
            self._tab_by_context = {
                id_: t for id_, t in self._tab_by_context.items() if t is not tab
            }

    def _on_event(self, event: Message) -> None:
        method, params = event["method"], event["params"]
        learn_from_bidi(self._profile.secrets, method, params)
        if intercept := self._interceptor.handlers.get(method):
            intercept(params)
        context = params.get("source", params).get("context")
        tab = self._tab_by_context.get(context)
        if method == "browsingContext.contextCreated":
            self._attach(params)
        elif tab and method == "browsingContext.contextDestroyed":
            self._detach(tab, params)
        elif tab and (handler := tab.handlers.get(method)):
            handler(params)

    def _attach(self, event: Message) -> None:
        context = event["context"]
        with self._changing_contexts:
            if parent := self._tab_by_context.get(event.get("parent", "")):
                self._tab_by_context[context] = parent
            if event.get("parent") or event["userContext"] != self._user:
                return
            tab = Tab(self._connection, self._shell, self._profile, context)
            self._tab_by_context[context] = tab
        self._add(tab)
        self._close(self._surplus())

    def _detach(self, tab: Tab, event: Message) -> None:
        if event["context"] == tab.context:
            self._drop(tab)
            return
        with self._changing_contexts:
            self._tab_by_context.pop(event["context"], None)
        for child in event["children"] or ():
            self._detach(tab, child)
