"""Joins the folders of this package into the driver that the referee uses."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.events import Artifact
from guisweep_workers.core.model import Action, Fault, Markup, Request, Screen, Widget
from guisweep_workers.core.requests import Call, Document, method_and_url
from guisweep_workers.coverage.meter import Meter
from guisweep_workers.coverage.server import MeasuredApp
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.drivers.web.acting.bare_requests import user_action
from guisweep_workers.drivers.web.acting.session import Session
from guisweep_workers.drivers.web.browsers.browser import Browser
from guisweep_workers.drivers.web.export.exporter import WebExporter
from guisweep_workers.drivers.web.harness import WebHarness
from guisweep_workers.drivers.web.oracles.detector import FaultDetector
from guisweep_workers.drivers.web.oracles.diagnosis.stacks import StackReader
from guisweep_workers.drivers.web.oracles.properties import UnlinkedPage
from guisweep_workers.drivers.web.reading.naming import names_for
from guisweep_workers.drivers.web.recording.matching import Matcher
from guisweep_workers.drivers.web.stepping.app_window import AppWindow
from guisweep_workers.drivers.web.stepping.bare_stepper import BareStepper
from guisweep_workers.drivers.web.stepping.observer import Observer
from guisweep_workers.drivers.web.stepping.stepper import Stepper
from guisweep_workers.drivers.web.stepping.watcher import Watcher
from guisweep_workers.scripts.recording import RecordedStep


class WebDriver(Driver):
    """The driver of a web app. It starts the app, opens a window on it, and logs in.

    `folder` holds the app's file. `started` is a fresh, running copy of the app, if there is one.
    `unlinked` has the pages that only other roles link to, by their path.
    """

    def __init__(
        self,
        browser: Browser,
        spec: AppSpec,
        folder: Path,
        started: MeasuredApp | None = None,
        unlinked: Mapping[str, UnlinkedPage] | None = None,
    ) -> None:
        self.browser, self.spec, self._folder = browser, spec, folder
        self.first_addresses = tuple(unlinked or ())
        app = self.app = started or MeasuredApp(spec, folder)
        self.secrets, self._matcher = app.secrets, Matcher(app.secrets)
        window = self._window = AppWindow(browser, app, folder)
        self._observer = Observer(window)
        self.operations, self.reach = self._observer.operations, self._observer.reach
        try:
            if not started:
                app.start()
            stacks = StackReader(window.sources, window.inline_script)
            self._detector = FaultDetector(app, folder, stacks, self.operations, unlinked or {})
            self._stepper = Stepper(window, self._observer, self._detector)
            self._bare = BareStepper(window, self._observer, self._detector, self._stepper)
            self.request_access = self._bare.access
            self._stepper.recovery.reopen()
        except BaseException:
            self.close()
            raise

    @property
    def session(self) -> Session:
        return self._window.session

    @property
    def meters(self) -> Sequence[Meter]:
        return [*self.app.meters, *filter(None, [self._window.meter])]

    def observe(self) -> Screen:
        return self._observer.observe()

    def markup(self, widgets: Sequence[Widget]) -> list[Markup]:
        return self._observer.reader.markup(widgets, self.session.query)

    def labelled(self) -> list[tuple[Markup, bool, bool]]:
        """Return each visible element, whether it is clickable, and whether it is a widget."""
        return self._observer.reader.labelled(self.spec.exclude.selectors, self.session.query)

    def describe(self, action: Action) -> dict[str, Any]:
        """Return what an exported test needs to know of an action that is about to be taken."""
        names = names_for(action, self.session.query, self.secrets)
        return {"names": names, "tabs": self.session.page.window.tab_count}

    def user_action(self, request: Action) -> Action | None:
        secrets = self.secrets
        found = user_action(self.session.page, request.rewritten(str, secrets.restore))
        return found and found.rewritten(secrets.hide_name, secrets.hide)

    def match(self, step: RecordedStep) -> Action:
        return self._matcher.match(step, self.session, self.observe)

    def perform(self, action: Action) -> bool:
        self._bare.hand_back()
        return self._stepper.perform(action)

    def send_bare_request(self, request: Action, page: str, is_offered: bool) -> Document | None:
        document, (method, url) = self._bare.send(request, page), method_and_url(request)
        if document and is_offered and method == "GET" and "?" not in url:
            self.reach.note_link(page, url, document.status)
        return document

    def browser_calls(self) -> list[Call]:
        return self._bare.take_calls()

    def faults(self) -> list[Fault]:
        return self._detector.take_faults()

    def requests(self) -> list[Request]:
        requests, self._stepper.requests = self._stepper.requests, []
        return requests

    def await_late_responses(self) -> None:
        self._stepper.await_late_responses()

    def screenshot(self) -> bytes | None:
        return self._detector.outage_screenshot or self.session.page.window.screenshot()

    def tags(self) -> Mapping[str, str]:
        tags = {"browser_version": f"{self.browser.name} {self.browser.version}"}
        window = self._window
        for part in (self._detector, self._observer, self._stepper, window.pacer, window.guard):
            tags |= part.tags() if part else {}
        return tags | window.warnings

    def artifacts(self) -> list[Artifact]:
        held_back = self._window.guard.artifacts() if self._window.guard else []
        return [self.reach.artifact(), *self._detector.artifacts(), *held_back]

    def exporter(self) -> WebExporter:
        login, missing_code = self._window.login, tuple(self.reach.missing_code)
        details = self._window.traits, self._folder, login.names
        return WebExporter(self.spec, login.steps, self.browser.name, missing_code, *details)

    def harness(self) -> WebHarness:
        password = partial(self._matcher.password, name="tool_password")
        watcher = Watcher(self._window, self._observer, self._detector, self._stepper, password)
        return WebHarness(self._window, self._stepper, watcher)

    def lift_guard(self) -> None:
        """Stop holding back writes, since the steps that follow come from the user."""
        self._window.guard = self.session.page.profile.holds_back = self._observer.cache = None

    def learn_from(self, other: "WebDriver") -> None:
        self._matcher.learn_from(other._matcher)
        self.operations.values |= other.operations.values
        self.operations.keys |= other.operations.keys
        self._window.pacer.rate = other._window.pacer.rate
        if self._window.guard and other._window.guard:
            self._window.guard.learn_from(other._window.guard)

    def close(self) -> None:
        try:
            self._window.close()
        finally:
            self.app.stop()
