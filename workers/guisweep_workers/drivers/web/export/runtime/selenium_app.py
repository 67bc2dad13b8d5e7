"""The `app` fixture for Selenium."""

import contextlib
import json
import os
import re
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.common import WebDriverException

from guisweep_workers.drivers.exported_secrets import reveal, reveal_locator
from guisweep_workers.drivers.web.export.runtime.base import BaseApp, Settings
from guisweep_workers.drivers.web.export.runtime.devtools import DevTools


@pytest.fixture
def app(app_settings: Settings, request: pytest.FixtureRequest) -> Iterator["App"]:
    """The app on its start page, logged in, in a new browser."""
    with contextlib.ExitStack() as cleanup:
        app = App(app_settings, request.function.__doc__)
        app.start(cleanup)
        yield app


class App(BaseApp[str]):
    """The app in Chrome. A locator is CSS with guisweep's additions, or a name from `by_role`."""

    def start(self, cleanup: contextlib.ExitStack) -> None:
        dead_proxy = cleanup.enter_context(socket.socket())
        dead_proxy.bind(("127.0.0.1", 0))
        # Not `tmp_path`, whose teardown fails after `pytest.exit` and changes the exit status.
        profile = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        options = self._options(profile, dead_proxy.getsockname()[1])
        environment = self.settings.browser_environment()
        service = webdriver.ChromeService(shutil.which("chromedriver"), env=environment)
        self._driver = driver = cleanup.enter_context(webdriver.Chrome(options, service))
        self._devtools = DevTools(self, driver.caps["goog:chromeOptions"]["debuggerAddress"])
        cleanup.callback(self._devtools.send, "Browser.close")  # `quit` hangs on a frozen page.
        self._tab = ""
        # The timeouts begin only now, so that a slow start of the browser does not fail the test.
        driver.set_page_load_timeout(self.seconds["timeout"])
        executor: Any = driver.command_executor
        executor.client_config.timeout = 2 * self.seconds["timeout"]
        for name in self.settings.browser["context"]["permissions"]:
            self._cdp("Browser.setPermission", permission={"name": name}, setting="granted")
        for name, value in self.settings.cookies.items():
            self._cdp("Network.setCookie", name=name, value=reveal(value), url=self.origins[0])
        with self._restoring_login() if self.settings.storage_state else contextlib.nullcontext():
            self._open(self.url)
        self.log_in()

    @property
    def browser(self) -> webdriver.Chrome:
        """Selenium's driver, switched to the newest tab."""
        handles = self._driver.window_handles
        newest = [tab for tab in self._devtools.tabs if tab in handles][-1]
        if newest != self._tab:
            self._driver.switch_to.window(newest)
            self._tab = newest
        return self._driver

    def by_role(self, role: str, name: str, exact: bool = False) -> str:
        return "@" + json.dumps({"by": "role", "role": role, "name": name, "exact": exact})

    def by_label(self, name: str, exact: bool = False) -> str:
        return "@" + json.dumps({"by": "label", "name": name, "exact": exact})

    def by_placeholder(self, name: str) -> str:
        return "@" + json.dumps({"by": "placeholder", "name": name})

    def by_test_id(self, name: str) -> str:
        return "@" + json.dumps({"by": "test_id", "name": name})

    def click(self, locator: str) -> None:
        self._gesture(locator, "click")

    def double_click(self, locator: str) -> None:
        self._gesture(locator, "click", 2)

    def right_click(self, locator: str) -> None:
        self._gesture(locator, "click", 1, "right")

    def hover(self, locator: str) -> None:
        self._gesture(locator, "click", 0)

    def enter(self, field: str) -> None:
        self._gesture(field, "enter")

    def drag(self, source: str, target: str) -> None:
        self._gesture(target, "markDropTarget")
        self._gesture(source, "drag", True)

    def _options(self, profile: str, dead_port: int) -> webdriver.ChromeOptions:
        options = webdriver.ChromeOptions()
        names = ("chromium", "chromium-browser", "google-chrome")
        options.binary_location = next(filter(None, map(shutil.which, names)), "")
        options.accept_insecure_certs = not self.settings.verify_tls
        options.page_load_strategy = "eager"
        options.add_experimental_option("prefs", self.settings.browser["preferences"])
        # As when the fault was found, the browser reaches the app's origins and no others.
        urls, ports = map(urlsplit, self.origins), {"http": ":80", "https": ":443"}
        hosts = [url.netloc + ("" if url.port else ports.get(url.scheme, "")) for url in urls]
        options.arguments.extend(self.settings.browser["arguments"])
        options.add_argument(f"--proxy-server=127.0.0.1:{dead_port}")
        options.add_argument(f"--proxy-bypass-list=<-loopback>;{';'.join(hosts)}")
        options.add_argument(f"--user-data-dir={profile}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        return options

    @contextlib.contextmanager
    def _restoring_login(self) -> Iterator[None]:
        state = self.settings.saved_login()
        self._cdp("Network.setCookies", cookies=state["cookies"])
        source = f"{self.page_script}faultTest.restoreStorage({json.dumps(state['origins'])})"
        script = self._cdp("Page.addScriptToEvaluateOnNewDocument", source=source)
        yield
        self._cdp("Page.removeScriptToEvaluateOnNewDocument", **script)

    def _cdp(self, command: str, **parameters: object) -> Any:
        return self.browser.execute_cdp_cmd(command, parameters)

    def _element(self, locator: str) -> str:
        return f"faultTest.locate({json.dumps(reveal_locator(locator))})"

    def _run(self, expression: str) -> Any:
        return self.browser.execute_script(f"return {expression}")

    def _begin(self, widget: str, call: tuple[Any, ...]) -> Any:
        return self._ask("beginAt", reveal_locator(widget), call)

    def _shows(self, widget: str) -> bool:
        return bool(self._ask("shows", reveal_locator(widget)))

    def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def _open(self, url: str) -> None:
        try:
            self.browser.get(url)
        except WebDriverException as error:
            if "net::ERR" not in str(error):  # DevTools reports these.
                raise

    def _back(self, closes_popup: bool) -> None:
        is_popup = len(self.browser.window_handles) > 1
        self.browser.close() if closes_popup and is_popup else self.browser.back()

    def _send_input(self, kind: str, event: Any) -> None:
        if kind == "mouse":
            self._cdp("Input.dispatchMouseEvent", **event)
        elif kind == "insert":
            self._cdp("Input.insertText", text=event)
        else:
            names, actions = (
                re.split(r"(?<=[^+])\+(?=.)", event),
                webdriver.ActionChains(self.browser),
            )
            # Selenium's name for "ArrowDown" is `Keys.ARROW_DOWN`.
            constants = [re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper() for name in names]
            keys = list(map(vars(webdriver.Keys).get, constants, names))
            for key in keys:
                actions.key_down(key)
            for key in reversed(keys):
                actions.key_up(key)
            actions.perform()

    def _upload(self, field: str, file: Path) -> None:
        element = self._cdp("Runtime.evaluate", expression=self._element(field))["result"]
        if handle := element.get("objectId"):
            self._cdp("DOM.setFileInputFiles", files=[str(file)], objectId=handle)
        else:  # It is in a frame of another origin.
            self._give_file(field, "giveFile", file.name)
