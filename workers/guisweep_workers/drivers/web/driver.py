"""A web app and a browser window, as the referee's driver."""

import base64
import contextlib
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.errors import AppError
from guisweep_workers.core.model import ONLY_ON_ANDROID, Action, Fault, Kind, Markup, Screen, Widget
from guisweep_workers.core.secrets import Secrets, reveal
from guisweep_workers.coverage.meter import Meter
from guisweep_workers.coverage.server import MeasuredApp
from guisweep_workers.drivers.web.browser import Browser, Profile, Signal
from guisweep_workers.drivers.web.export import WebExporter
from guisweep_workers.drivers.web.harness import WebHarness
from guisweep_workers.drivers.web.login import LoginSession
from guisweep_workers.drivers.web.matching import Matcher
from guisweep_workers.drivers.web.oracle import Oracle
from guisweep_workers.drivers.web.page import Page
from guisweep_workers.drivers.web.session import Session
from guisweep_workers.drivers.web.url_scope import UrlScope
from guisweep_workers.drivers.web.widgets import ScreenReader
from guisweep_workers.scripts.recording import RecordedStep

log = logging.getLogger(__name__)

_LEAVES_PAGE = {Kind.BACK, Kind.GOTO, Kind.RESET}


class WebDriver:
    """The driver of a web app in one browser window."""

    has_addresses = True

    def __init__(self, browser: Browser, spec: AppSpec, folder: Path) -> None:
        """Starts the app and logs in. `folder` holds the app's file."""
        self.browser = browser
        self.spec = spec
        self.app = MeasuredApp(spec, folder)
        steps = spec.login_steps(folder)
        self.secrets = Secrets(spec, steps)
        for name, value in (spec.login.cookies | spec.login.headers).items():
            self.secrets.add_literal(value, name)
        self._scope = UrlScope.of(spec, self.app.expand)
        self.login_session = LoginSession(spec.login, steps, self.secrets, self.app.expand)
        self._oracle = Oracle(spec, self._scope, self.secrets.hide)
        self._reader = ScreenReader(self._scope, self.secrets, spec.exclude.logout)
        self.matcher = Matcher(self.secrets)
        javascript = spec.coverage.javascript
        self._meter = browser.javascript_meter(self._scope, javascript.omit) if javascript else None
        self._faults: list[Fault] = []
        self._window = contextlib.ExitStack()
        try:
            self.app.start()
            self.session = self._open()
        except BaseException:
            self.close()
            raise

    @property
    def meters(self) -> Sequence[Meter]:
        return [*self.app.meters, *([self._meter] if self._meter else [])]

    def observe(self) -> Screen:
        return self._reader.read(self.session.scan)

    def markup(self, widgets: Sequence[Widget]) -> list[Markup]:
        locators = [self.secrets.restore(widget.locator) for widget in widgets]
        found = self.session.query("markup", locators) or [None] * len(widgets)
        return [
            self._reader.markup(own) if own else Markup(widget.tag, text=widget.text)
            for widget, own in zip(widgets, found, strict=True)
        ]

    def labelled(self) -> list[tuple[Markup, bool, bool]]:
        """Every element that is shown, whether it is clickable, and whether it is a widget."""
        found = self.session.query("labelled", self.spec.exclude.selectors) or []
        return [(self._reader.markup(own), clickable, widget) for own, clickable, widget in found]

    def match(self, step: RecordedStep) -> Action:
        return self.matcher.match(step, self.session, self.observe())

    def perform(self, action: Action) -> bool:
        if action.kind in ONLY_ON_ANDROID:
            return False
        if action.kind is Kind.RESTART:
            self._restart()
            return True
        session, performed = self.session, True
        if action.kind is Kind.RESET:
            self._go_home()
        else:
            performed = session.perform(action.rewritten(self.secrets.restore, self._reveal))
            if session.page.profile.dialogs.asked:
                self._reader.note_question(action)
        signals = self._judge(session, interrupted=action.kind in _LEAVES_PAGE)
        self._check_server()  # or its absence would pass for faults, or for a page that does little
        self._stay_in_app(signals)
        return performed

    def watch(self) -> None:
        """Judges what an outside tool has caused. It may have left a page at any time."""
        self._judge(self.session, interrupted=True)
        self._check_server()

    def reopen(self) -> None:
        """Open a new window on the app as it is."""
        self._window.close()
        self.session = self._open()

    def faults(self) -> list[Fault]:
        faults, self._faults = self._faults, []
        return faults

    def screenshot(self) -> bytes | None:
        return self.session.page.window.screenshot()

    def tags(self) -> Mapping[str, str]:
        tags = {
            "browser_version": f"{self.browser.name} {self.browser.version}",
            "blocked_origins": " ".join(sorted(self._oracle.blocked_origins)),
        }
        if errors := sorted(self._oracle.set_aside):
            tags["warning/set_aside"] = (
                "Errors that may come from blocked requests were not counted as faults, such as: "
                + errors[0]
            )
        if trouble := self.session.page.scan_trouble:
            reason = self.secrets.hide(trouble.partition("\n")[0])
            tags["warning/unreadable_page"] = f"A page could not be read and was left: {reason}"
        return tags

    def exporter(self) -> WebExporter:
        return WebExporter(self.spec, self.login_session.steps, self.browser.name)

    def harness(self) -> WebHarness:
        return WebHarness(self)

    def learn_from(self, other: "WebDriver") -> None:
        self.matcher.learn_from(other.matcher)

    def close(self) -> None:
        try:
            self._window.close()
        finally:
            self.app.stop()

    def _open(self) -> Session:
        spec = self.spec
        start_url, headers = _split_credentials(self.app.url)
        headers |= {name: reveal(value) for name, value in spec.login.headers.items()}
        profile = Profile(self._scope, spec.wait_seconds, spec.verify_tls, headers)
        window = self.browser.open(profile, self._meter)
        self._window.callback(window.close)
        session = Session(Page(window, profile), start_url, spec.exclude.selectors)
        session.check_locators([*spec.exclude.selectors, *filter(None, [spec.login.check])])
        try:
            self.login_session.enter(session)
            if not session.is_in_app:
                raise AppError(self._why_no_start_page(session))
        except AppError as error:
            self._judge(session)
            raise AppError(self.secrets.hide(f"{error}{self._blocking_advice()}")) from None
        self._judge(session)
        return session

    def _restart(self) -> None:
        self._window.close()
        self.app.restart()
        self.session = self._open()

    def _go_home(self) -> None:
        try:
            self.login_session.go_home(self.session)
        except AppError as error:
            self._start_over(error)

    def _stay_in_app(self, signals: Sequence[Signal]) -> None:
        try:
            self.login_session.keep(self.session, signals)
            if not self.session.return_to_app():
                self.login_session.go_home(self.session)
            if not self.session.is_in_app:
                raise AppError(self._why_no_start_page(self.session))
        except AppError as error:
            self._start_over(error)
        self._judge(self.session, interrupted=True)

    def _start_over(self, error: AppError) -> None:
        """Go on with a fresh app, if one can be had.

        The explorer may have broken the app or changed its password. A fresh app mends that.
        """
        self._check_server()
        if not (self.spec.start or self.spec.restart):
            raise AppError(self.secrets.hide(str(error))) from None
        log.info("Going on with a fresh app, since %s", error)
        self._judge(self.session, interrupted=True)
        self._restart()

    def _check_server(self) -> None:
        if not self.app.alive():
            raise AppError(f"the app's server has stopped.\n{self.app.log_tail()}".strip())

    def _judge(self, session: Session, *, interrupted: bool = False) -> list[Signal]:
        signals = session.take_signals()
        self._faults += self._oracle.judge(signals, interrupted=interrupted)
        stalls, session.stalls = session.stalls, []
        self._faults += self._oracle.unignored(
            identity.stall(kind, what, self.secrets.hide(urlsplit(url).path))
            for kind, what, url in stalls
        )
        return signals

    def _reveal(self, text: str) -> str:
        return reveal(self.secrets.restore(text))

    def _why_no_start_page(self, session: Session) -> str:
        if session.stalls:
            return f"the start page cannot be shown. {session.stalls[-1][1]}."
        if session.scan.url.startswith("http"):
            return f"the start page leads out of the app, to {session.scan.url.partition('?')[0]}."
        return f"the browser could not load {session.start_url}."

    def _blocking_advice(self) -> str:
        blocked = ", ".join(sorted(self._oracle.blocked_origins))
        advice = (
            f" Blocked on the way: {blocked}. Use that as the url, or allow it under 'origins'."
        )
        return advice if blocked else ""


def _split_credentials(url: str) -> tuple[str, dict[str, str]]:
    """Move an address's credentials into a header.

    A page that is opened as user:password@host cannot fetch, so they travel as a header.
    """
    parts = urlsplit(url)
    credentials, _, host = parts.netloc.rpartition("@")
    if not credentials:
        return url, {}
    token = base64.b64encode(unquote(credentials).encode()).decode()
    return parts._replace(netloc=host).geturl(), {"Authorization": f"Basic {token}"}
