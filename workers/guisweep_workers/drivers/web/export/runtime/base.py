"""The steps and checks that Selenium and Playwright share. guisweep.ts has the same ones."""

import base64
import json
import os
import re
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote, urljoin, urlsplit

import pytest

from guisweep_workers.apps.storage_state import moved_state
from guisweep_workers.drivers.exported_secrets import env, reveal, reveal_locator
from guisweep_workers.drivers.web.oracles.property_page import PropertyPage, find_violation

Widget = TypeVar("Widget")  # the framework's locator


@dataclass(frozen=True)
class Settings:
    """What the tests know about the app. Secrets are references to environment variables."""

    folder: Path  # holds page_script.js and samples/
    log_in: Callable[[Any], None]
    url: str  # unless APP_URL is set
    origins: list[str]  # other origins that the browser may reach
    verify_tls: bool
    cookies: dict[str, str]
    headers: dict[str, str]
    storage_state: str  # the file in which Playwright has saved a login, or ""
    start_page: dict[str, Any]  # a property that holds there while the user is logged in
    missing_code: list[str]  # patterns of the scripts that were missing when the fault was found
    chosen_files: dict[str, str]  # the sample for a file chooser, by its `accept`
    seconds: dict[str, float]
    browser: dict[str, Any]

    def app_url(self) -> str:
        return os.environ.get("APP_URL") or reveal(self.url)

    def browser_environment(self) -> dict[str, str]:
        # Chrome does not start if the path of its temporary folder is long.
        is_long = len(tempfile.gettempdir()) > self.browser["max_tmpdir_length"]
        return {**os.environ, **({"TMPDIR": "/tmp"} if is_long else {})}

    def saved_login(self) -> dict[str, Any]:
        file, url = reveal(self.storage_state), self.app_url()
        state = moved_state(json.loads(Path(file).read_text("utf-8-sig")), url)
        for cookie in state["cookies"]:
            is_sent = f".{urlsplit(url).hostname}".endswith("." + cookie["domain"].lstrip("."))
            has_expired = cookie.get("httpOnly") and 0 <= cookie.get("expires", -1) < time.time()
            # Without a login check, the test could run logged out.
            if is_sent and has_expired and "element" not in self.start_page:
                message = f"The cookie {cookie['name']} in {file} has expired."
                pytest.exit(f"{message} Save the login again.", returncode=4)
        return state


def url_origin(url: str) -> str:
    origin = "{0.scheme}://{0.netloc}".format(urlsplit(url)).lower()
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


def url_path(url: str) -> str:
    return unquote(urlsplit(url).path)


class BaseApp(ABC, Generic[Widget]):
    """The app in a browser. Each step and check first waits for the page to settle."""

    def __init__(self, settings: Settings, title: str | None) -> None:
        self.settings, self.seconds = settings, settings.seconds
        self.title = title or "A check failed"
        url = urlsplit(settings.app_url())
        credentials, _, host = url.netloc.rpartition("@")
        self.url = url._replace(netloc=host).geturl()
        others = [reveal(origin).replace("{port}", str(url.port)) for origin in settings.origins]
        self.origins = [url_origin(origin) for origin in (self.url, *others)]
        self.headers = {name.lower(): reveal(value) for name, value in settings.headers.items()}
        if credentials:
            token = base64.b64encode(unquote(credentials).encode()).decode()
            self.headers["authorization"] = f"Basic {token}"
        self.page_script = (settings.folder / "page_script.js").read_text("utf-8")
        self.problems: list[str] = []  # such as "500 POST /cart" and "error TypeError: ..."
        self.missing_code: list[str] = []
        self.status = 0  # of the last page, or 0 if it got no response
        self.pending: set[object] = set()  # requests
        self.active_at = 0.0
        self.is_settled = False  # no step has been taken since the last wait

    def log_in(self) -> None:
        """Log in on the start page, which the framework has opened."""
        self.settle()
        if not self.status:
            pytest.exit(f"The app does not answer at {self.url}.", returncode=4)
        self.settings.log_in(self)
        self._expect_start_page()

    def settle(self, extra_seconds: float = 0) -> None:
        """Wait until no request has been under way for a moment."""
        start = time.monotonic() + extra_seconds
        while (now := time.monotonic()) < start + self.seconds["settle"]:
            if not self.pending and now > max(self.active_at, start) + self.seconds["quiet"]:
                break
            self._sleep(self.seconds["poll"])
        self.pending.clear()
        self.is_settled = True

    def _before_step(self) -> None:
        self._before_check()
        self.is_settled = False

    def _before_check(self, extra_seconds: float = 0) -> None:
        if not self.is_settled:
            self.settle(extra_seconds)

    def sample(self, name: str) -> Path:
        return self.settings.folder / "samples" / name

    # Steps

    def goto(self, path: str) -> None:
        self._before_step()
        url = reveal(path, quote)
        if "***" in path:
            url = self._ask("linkTo", url)
            assert url, f"No link to {path} is on {self._path()}"
        self._open(urljoin(self.url, url))

    def request(
        self,
        target: str,
        fields: Sequence[Sequence[str]] = (),
        body: str | None = None,
        content_type: str = "",
        headers: Sequence[Sequence[str]] = (),
    ) -> None:
        """Send a request such as "POST /cart" from the page, with its session and its tokens."""
        self._before_step()
        method, _, path = target.partition(" ")
        uploads = self.sample("").glob("*") if content_type.startswith("multipart/") else ()
        request = {
            "method": method,
            "url": self.origins[0] + reveal(path, quote),
            "fields": [(name, reveal(value)) for name, value in fields],
            "body": body and reveal(body),
            "contentType": content_type,
            "headers": [(name, reveal(value)) for name, value in headers],
            "files": {file.name: base64.b64encode(file.read_bytes()).decode() for file in uploads},
        }
        assert self._ask("sendRequest", request), f"{target} cannot be sent from {self._path()}"

    def reset(self) -> None:
        self.goto("about:blank")
        self._open(self.url)

    def back(self) -> None:
        self._before_step()
        self._back(closes_popup=not self._run("window.navigation?.canGoBack"))

    def press(self, shortcut: str) -> None:
        self._before_step()
        self._ask("prepareShortcut", shortcut)
        for chord in shortcut.split():
            self._send_input("press", chord)

    def answer_next_prompt(self, text: str) -> None:
        self._before_step()
        self._ask("answerNextDialog", reveal(text))

    def dismiss_next_dialog(self) -> None:
        self._before_step()
        self._ask("answerNextDialog", None)

    def fill(self, field: Widget, value: str) -> None:
        """Fill in any field, with the keys that a mask, an editor or a suggestion list needs."""
        self._gesture(field, "fill", value)

    def fill_if_shown(self, field: Widget, value: str) -> None:
        self._before_check()
        if self._shows(field):
            self.fill(field, value)

    def submit(self, button_or_field: Widget) -> None:
        self._gesture(button_or_field, "submit")

    def submit_twice(self, button_or_field: Widget) -> None:
        """Send a form, and send it again without waiting for the response."""
        self._gesture(button_or_field, "submitTwice")

    def long_click(self, widget: Widget) -> None:
        self._gesture(widget, "hold")

    def press_on(self, widget: Widget, keys: str) -> None:
        """Give a widget the focus and press keys, as in "ArrowUp ArrowUp"."""
        self._gesture(widget, "pressOn", keys)

    def paste(self, area: Widget, text: str) -> None:
        self._gesture(area, "paste", text)

    def drop(self, area: Widget, sample: str) -> None:
        self._give_file(area, "drop", sample)

    def _give_file(self, widget: Widget, gesture: str, sample: str) -> None:
        content = base64.b64encode(self.sample(sample).read_bytes()).decode()
        self._gesture(widget, gesture, sample, content)

    def draw(self, surface: Widget, corners: str) -> None:
        """Drag within a surface, as in "10% 50% 60% 50%"."""
        self._gesture(surface, "draw", corners)

    def scroll(self, area: Widget, until: Widget | None = None) -> None:
        self._gesture(area, "scroll", until=until)

    # Checks

    def expect_path(self, pattern: str) -> None:
        self._before_check()
        path = self._path()
        assert re.fullmatch(pattern, path), f"The test did not get to {pattern}, but to {path}"

    def expect_shown(self, locator: str) -> None:
        self._before_check()
        found = self._violations(self.seconds["timeout"], {"element": reveal_locator(locator)})
        assert not found, f"{locator} is not on {self._path()}"

    def expect_no_problem(self, pattern: str) -> None:
        """Fail if an error, or a response's status, method and path, matches the pattern."""
        self.settle(self.seconds["timer"])
        found = [problem for problem in self.problems if re.search(pattern, problem, re.DOTALL)]
        assert not found, f"{self.title}\nThe browser saw: {found[0]}"

    def expect(self, python: Callable[[PropertyPage], object] | None = None, **keys: Any) -> None:
        """Fail if the page violates a property, given by the keys that it has in an app file."""
        self.settle(self.seconds["timer"])
        if "accessible" in keys:
            axe = Path(env("AXE_JS", "node_modules/axe-core/axe.min.js")).read_text("utf-8")
            self._run(f"(function () {{{axe}\n}})()")
        keys = {key: reveal(v) if isinstance(v, str) else v for key, v in keys.items()}
        found = self._violations(self.seconds["property"], keys, python)
        assert not found, f"{self.title}\nOn {self._path()}: {found[0]}"

    def expect_healthy(self) -> None:
        """Fail if the fault may only be hidden: by a frozen or broken page, or a lost login."""
        self._before_check(self.seconds["timer"])
        self._run("true")  # This times out on a frozen page.
        status, known = self.status, self.settings.missing_code
        lost = [path for path in self.missing_code if not any(re.fullmatch(k, path) for k in known)]
        self.reset()
        self._expect_start_page()
        assert not lost, f"The test proves nothing, since {lost[0]} did not load"
        outcome = status or "no response"
        assert 0 < status < 500, f"The test proves nothing, since its last page gave {outcome}"

    def _expect_start_page(self) -> None:
        self._before_check()
        outcome = self.status or "no response"
        assert 0 < self.status < 500, f"The app went down: its start page gives {outcome}"
        assert self.status < 400, f"The start page gives {outcome}"
        found = self._violations(self.seconds["timeout"], self.settings.start_page)
        assert not found, f"The login failed, or the start page is empty: {found[0]}"

    def _violations(self, seconds: float, keys: dict[str, Any], python: Any = None) -> list[str]:
        """Return how the page violates a property, after giving it `seconds` to comply."""
        deadline = time.monotonic() + seconds
        while True:
            found: list[str] = self._ask("violations", keys)
            if python and not ("unless" in keys and self._ask("shows", keys["unless"])):
                page = PropertyPage(lambda what, locator: self._ask("readPage", what, locator))
                found += filter(None, [find_violation(python, page)])
            if not found or time.monotonic() > deadline:
                return found
            self._sleep(self.seconds["poll"])

    def _ask(self, function: str, *arguments: object) -> Any:
        return self._run(f"faultTest.{function}(...{json.dumps(arguments)})")

    def _path(self) -> str:
        return url_path(self._run("location.href"))

    def _gesture(self, widget: Widget, *call: Any, until: Widget | None = None) -> None:
        """Perform the inputs of one of the page script's gestures."""
        self._before_step()
        call = tuple(reveal(part) if isinstance(part, str) else part for part in call)
        deadline = time.monotonic() + self.seconds["timeout"]
        step = self._begin(widget, call)
        while step:
            match step:
                case ["blocked", reason]:
                    assert time.monotonic() < deadline, f"{widget} {reason}"
                    self._sleep(self.seconds["poll"])
                    step = self._begin(widget, call)
                    continue
                case ["settle"]:
                    self._before_step()
                case ["wait", seconds]:
                    self._sleep(seconds)
                case ["upload"]:
                    self._upload(widget, self.sample(call[1]))
                case [kind, *inputs]:
                    for event in inputs:
                        self._send_input(kind, event)
            is_done = until is not None and self._shows(until)
            step = None if is_done else self._run("window.faultTest?.nextInput()")

    # What the framework reports

    def on_request(self, request: object) -> None:
        self.pending.add(request)
        self.active_at = time.monotonic()

    def on_request_end(
        self, request: object, hops: list[tuple[str, str]], kind: str, status: int, error: str = ""
    ) -> None:
        """Record a response, or a failure with status 0. A hop is a method and a URL."""
        self.pending.discard(request)
        self.active_at = time.monotonic()
        url = hops[-1][1]
        is_ours = re.search("ABORTED|PROXY|TUNNEL|BLOCKED|HTTP_RESPONSE_CODE|CACHE_MISS", error)
        if is_ours or not url.startswith("http"):
            return
        # A redirect loop is known by its first URL.
        for method, hop in hops[-1:] if status else hops:
            self.problems.append(f"{status or 'failed'} {method} {url_path(hop)}")
        if kind == "page":
            self.status = status
        elif kind == "script" and not 0 < status < 400 and url_origin(url) == self.origins[0]:
            self.missing_code.append(url_path(url))

    def with_login_headers(self, paused: dict[str, Any]) -> dict[str, Any]:
        """Return the parameters with which DevTools continues a paused request to the app."""
        headers = {name.lower(): value for name, value in paused["request"]["headers"].items()}
        listed = [{"name": name, "value": v} for name, v in (headers | self.headers).items()]
        return {"requestId": paused["requestId"], "headers": listed}

    # What each framework provides. All of it applies to the newest tab.

    @abstractmethod
    def _run(self, expression: str) -> Any: ...
    @abstractmethod
    def _begin(self, widget: Widget, call: tuple[Any, ...]) -> Any: ...
    @abstractmethod
    def _shows(self, widget: Widget) -> bool: ...
    @abstractmethod
    def _sleep(self, seconds: float) -> None: ...
    @abstractmethod
    def _open(self, url: str) -> None: ...
    @abstractmethod
    def _back(self, closes_popup: bool) -> None: ...
    @abstractmethod
    def _send_input(self, kind: str, event: Any) -> None: ...
    @abstractmethod
    def _upload(self, field: Widget, file: Path) -> None: ...
