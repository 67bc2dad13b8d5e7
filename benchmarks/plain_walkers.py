"""Replays a walk without guisweep's driver: in a bare browser, or with plain Selenium.

Each takes the action, waits for a page that it opens and for the next widget, and reads every
element's box. Neither waits for requests or timers, looks for faults or collects coverage.
"""

import contextlib
import json
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, ChromeOptions, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.samples import sample_file
from guisweep_workers.core.waiting import wait_until
from guisweep_workers.drivers.web.browsers.browser import HEIGHT, WIDTH
from guisweep_workers.drivers.web.browsers.chromium.browser import (
    BLANK_START,
    chromium_arguments,
    start_with_pipe,
)
from guisweep_workers.drivers.web.browsers.connection import CommandError, Message
from guisweep_workers.drivers.web.browsers.launch import BrowserProcess
from guisweep_workers.drivers.web.browsers.webdriver_server import start_selenium
from guisweep_workers.drivers.web.export.runtime_data import exported_script
from guisweep_workers.drivers.web.programs import Programs, find_programs

READ_ALL = Path(__file__).with_name("site").joinpath("read_all.js").read_text()
TIMEOUT = 2  # seconds for a widget to show. A wait that times out is left out of the total.
Point = Sequence[float]


class PlainWalker(ABC):
    def __init__(self, url: str, *, shell: bool) -> None:
        self.url, self.missed, self.wasted_seconds = url, 0, 0.0
        self.launch = BrowserProcess()
        host = urljoin(url, "/").rstrip("/")
        programs = find_programs("chromium", full=not shell)
        self.connect(programs, chromium_arguments(self.launch, programs, f"<-loopback>;{host}"))
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self.command("Emulation.setDeviceMetricsOverride", **size)
        script = exported_script()
        self.command("Page.addScriptToEvaluateOnNewDocument", source=script)

    def seconds_per_step(self, login: Sequence[Action], steps: Sequence[Action]) -> float:
        for action in (Action(Kind.RESET), *login, Action(Kind.RESET)):
            self.step(action)
        began = time.monotonic()
        for action in steps:
            self.step(action)
        return (time.monotonic() - began - self.wasted_seconds) / (len(steps) - self.missed)

    def step(self, action: Action) -> None:
        began = time.monotonic()
        if action.kind in (Kind.GOTO, Kind.RESET, Kind.RESTART):
            self.goto(urljoin(self.url, action.target))
        elif action.kind is Kind.BACK:
            self.back()
        elif action.kind is Kind.ESCAPE:
            self.press("Escape")
        elif wait_until(lambda: self.on(action.target, "true"), TIMEOUT, 0.005):
            self.act(action)
        else:
            self.missed += 1
            self.wasted_seconds += time.monotonic() - began
            return
        wait_until(lambda: self.run(READ_ALL) is not None, TIMEOUT, 0.005)

    def act(self, action: Action) -> None:
        kind, target = action.kind, action.target
        for field, value in action.fields:
            self.fill(field, value)
        is_field = "element.matches('input:not([type=submit], [type=image], [type=button])')"
        if kind in (Kind.TYPE, Kind.SELECT, Kind.UPLOAD):
            self.fill(target, action.value or "")
        elif kind is Kind.ENTER or (kind is Kind.SUBMIT and self.on(target, is_field)):
            self.fill(target, action.value) if action.value else self.on(target, "element.focus()")
            self.press("Enter")
        elif kind is Kind.SCROLL:
            self.on(target, "element.scrollBy(0, innerHeight)")
        elif kind is Kind.DRAW:
            shares = [float(share[:-1]) / 100 for share in (action.value or "").split()]
            self.point([self.spot(target, shares[:2]), self.spot(target, shares[2:])])
        elif kind is Kind.DRAG:
            self.point([self.spot(target), self.spot(action.value or "")])
        else:
            clicks = {Kind.HOVER: 0, Kind.DOUBLE_CLICK: 2}.get(kind, 1)
            self.point([self.spot(target)], clicks, "right" if kind is Kind.RIGHT_CLICK else "left")

    def fill(self, locator: str, value: str) -> None:
        how = self.on(locator, f"faultTest.prepare(element, {json.dumps(value)})")
        if how in ("click", "editor"):
            self.point([self.spot(locator)])
        if how in ("type", "keys", "editor"):
            self.type(value) if value else self.press("Backspace")
        elif how == "file":
            find = f"faultTest.locate({json.dumps(locator)})"
            handle = self.command("Runtime.evaluate", expression=find)["result"]["objectId"]
            self.command("DOM.setFileInputFiles", files=[str(sample_file(value))], objectId=handle)

    def spot(self, locator: str, shares: Point | None = None) -> Point:
        return self.on(locator, f"faultTest.pointOn(element, {json.dumps(shares)})") or (0, 0)

    def on(self, locator: str, expression: str) -> Any:
        element = f"window.faultTest?.locate({json.dumps(locator)})"
        return self.run(f"const element = {element}; return element && {expression};")

    def close(self) -> None:
        self.launch.close()

    @abstractmethod
    def connect(self, programs: Programs, arguments: list[str]) -> None: ...

    @abstractmethod
    def command(self, method: str, **params: object) -> Message: ...

    @abstractmethod
    def run(self, body: str) -> Any:
        """Run a function's body in the page, once that has loaded. None if the page has gone."""

    @abstractmethod
    def goto(self, url: str) -> None: ...

    @abstractmethod
    def back(self) -> None: ...

    @abstractmethod
    def point(self, path: Sequence[Point], clicks: int = 1, button: str = "left") -> None:
        """Press the mouse at the first point, and let go at the last."""

    @abstractmethod
    def press(self, key: str) -> None: ...

    @abstractmethod
    def type(self, text: str) -> None: ...


class BareBrowser(PlainWalker):
    """The headless shell over DevTools, with V8's precise coverage on."""

    def __init__(self, url: str) -> None:
        self._loaded = threading.Event()
        self._loaded.set()
        super().__init__(url, shell=True)

    def connect(self, programs: Programs, arguments: list[str]) -> None:
        self._socket = start_with_pipe(self.launch, [programs.browser, *arguments])[0]
        self._socket.on_event = self._on_event
        self._tab = self._socket.call("Target.createTarget", url="about:blank")["targetId"]
        attached = self._socket.call("Target.attachToTarget", targetId=self._tab, flatten=True)
        self._session = attached["sessionId"]
        self.command("Page.enable")
        self.command("Profiler.enable")
        self.command("Profiler.startPreciseCoverage", callCount=True, detailed=True)

    def command(self, method: str, **params: object) -> Message:
        return self._socket.send(method, self._session, **params).result(30)

    def run(self, body: str) -> Any:
        self._loaded.wait(30)
        with contextlib.suppress(CommandError):
            call = f"(() => {{{body}\n}})()"
            reply = self.command("Runtime.evaluate", expression=call, returnByValue=True)
            return reply["result"].get("value") if self._loaded.is_set() else None
        return None

    def goto(self, url: str) -> None:
        self.command("Page.navigate", url=url)

    def back(self) -> None:
        history = self.command("Page.getNavigationHistory")
        if (index := history["currentIndex"]) > 1:
            self.command("Page.navigateToHistoryEntry", entryId=history["entries"][index - 1]["id"])

    def point(self, path: Sequence[Point], clicks: int = 1, button: str = "left") -> None:
        def send(kind: str, at: Point, **more: object) -> None:
            event = {"type": f"mouse{kind}", "x": at[0], "y": at[1]} | more
            sent.append(self._socket.send("Input.dispatchMouseEvent", self._session, **event))

        sent: list[Any] = []
        send("Moved", path[0])
        for count in range(1, clicks + 1):
            send("Pressed", path[0], button=button, clickCount=count)
            for at in path[1:]:
                send("Moved", at, button=button)
            send("Released", path[-1], button=button, clickCount=count)
        sent[-1].exception(30)

    def press(self, key: str) -> None:
        code, text = {"Backspace": 8, "Enter": 13, "Escape": 27}[key], "\r" * (key == "Enter")
        names = {"key": key, "code": key, "windowsVirtualKeyCode": code}
        self.command("Input.dispatchKeyEvent", type="keyDown", text=text, **names)
        self.command("Input.dispatchKeyEvent", type="keyUp", **names)

    def type(self, text: str) -> None:
        self.command("Input.insertText", text=text)

    def _on_event(self, event: Message) -> None:
        method, params = event["method"].removeprefix("Page."), event.get("params", {})
        if method == "javascriptDialogOpening":
            self._socket.send("Page.handleJavaScriptDialog", self._session, accept=True)
        elif "frameId" in params and params["frameId"] == self._tab:
            if method in ("frameStartedLoading", "frameStartedNavigating"):
                self._loaded.clear()
            elif method == "frameStoppedLoading":
                self._loaded.set()


class PlainSelenium(PlainWalker):
    """Full Chromium over WebDriver."""

    def __init__(self, url: str) -> None:
        super().__init__(url, shell=False)

    def connect(self, programs: Programs, arguments: list[str]) -> None:
        options = ChromeOptions()
        options.binary_location = programs.browser
        options.add_experimental_option("prefs", BLANK_START)
        for argument in arguments:
            options.add_argument(argument)
        self.selenium = start_selenium(self.launch, [programs.driver], options)[0]
        executor: Any = self.selenium.command_executor
        executor.add_command("executeCdpCommand", "POST", "/session/$sessionId/goog/cdp/execute")

    def command(self, method: str, **params: object) -> Message:
        return dict(self.selenium.execute_cdp_cmd(method, params))

    def run(self, body: str) -> Any:
        with contextlib.suppress(WebDriverException):
            return self.selenium.execute_script(body)
        return None

    def goto(self, url: str) -> None:
        self.selenium.get(url)

    def back(self) -> None:
        self.selenium.back()

    def point(self, path: Sequence[Point], clicks: int = 1, button: str = "left") -> None:
        actions, number = ActionBuilder(self.selenium, duration=0), 2 * (button == "right")
        mouse: Any = actions.pointer_action
        mouse.move_to_location(*map(round, path[0]))
        for _ in range(clicks):
            mouse.pointer_down(number)
            for at in path[1:]:
                mouse.move_to_location(*map(round, at))
            mouse.pointer_up(number)
        with contextlib.suppress(WebDriverException):
            actions.perform()

    def press(self, key: str) -> None:
        ActionChains(self.selenium).send_keys(getattr(Keys, key.upper())).perform()

    def type(self, text: str) -> None:
        self.selenium.switch_to.active_element.send_keys(text)
