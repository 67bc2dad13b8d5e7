"""Logs in, and notices when the login has been lost."""

import contextlib
import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from guisweep_workers.apps.spec import Login
from guisweep_workers.apps.storage_state import StorageState
from guisweep_workers.core import credentials
from guisweep_workers.core.errors import AppError
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.secrets import REFERENCE, Secrets, reference_for, reveal
from guisweep_workers.core.waiting import wait_until
from guisweep_workers.drivers.web.acting.session import Session
from guisweep_workers.drivers.web.browsers.browser import PageGoneError, PageStuckError
from guisweep_workers.drivers.web.browsers.connection import CommandError
from guisweep_workers.drivers.web.browsers.launch import is_headed
from guisweep_workers.drivers.web.browsers.signals import PageLoaded, Response, Signal
from guisweep_workers.drivers.web.login.hints import error_message_on, hints_for
from guisweep_workers.drivers.web.login.start_page import StartPage
from guisweep_workers.drivers.web.reading.naming import Names, names_for
from guisweep_workers.drivers.web.reading.page_script import in_one_scope, script_source
from guisweep_workers.drivers.web.url_scope import page_name

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.1
_EMPTY_CLIPBOARD = "void navigator.clipboard?.writeText('').catch(() => {})"
REFUSALS = (401, 403, 419, 440)  # Laravel and IIS give the last two for a session that has expired.


class LoginSession:
    """The login of one trial: a script, a storage state, cookies or headers."""

    def __init__(
        self,
        login: Login,
        steps: Sequence[Action],
        secrets: Secrets,
        expand: Callable[[str], str],
        state: StorageState | None = None,
    ) -> None:
        self.steps = tuple(steps)  # once they have run, a literal password in them is a reference
        self._as_written = self.steps
        self.names: Names = {}  # of the script's widgets
        self.count = 0  # of logins so far
        self.start_problem = ""  # the start page's error before the last login, if it had one
        self._login, self._state = login, state
        secrets.add_references(repr(steps))
        for name, value in (login.cookies | login.headers).items():
            secrets.add_literal(value, name)
        self._script = [step.rewritten(expand, reveal) for step in steps]
        for step in self._script:
            for text in (step.value or "", *dict(step.fields).values()):
                secrets.note_typed(text)
        self._first_widget = [s.target for s in self._script[:1] if s.kind is not Kind.GOTO]
        self._secrets = secrets
        self._cookies = {name: reveal(value) for name, value in login.cookies.items()}
        secrets.learn(state.tokens() if state else ())
        for name, value in self._cookies.items():
            secrets.learn(credentials.in_cookie(name, value, is_secret=True))
        for name, value in login.headers.items():
            secrets.learn(credentials.in_header(name, reveal(value), is_secret=True))
        self._password_fields: list[str] = []
        self._false_alarms: Counter[str] = Counter()
        self._checked_routes: set[str] = set()  # the routes on which `check` has shown
        self._last_url = ""
        self._start_page = StartPage()
        self._error_message = ""  # of the page that the script ended on

    @property
    def user_names(self) -> list[str]:
        """The texts that the script types, other than passwords and checkbox values."""
        typed = (pair for s in self._script for pair in (*s.fields, (s.target, s.value or "")))
        names = (text for field, text in typed if field not in self._password_fields)
        return [name for name in names if len(name) > 1 and name.lower() not in ("true", "false")]

    def enter(self, session: Session) -> None:
        """Log in, and end on the start page."""
        self.count += 1
        session.page.window.ensure_cookies(self._cookies)
        if self._state:
            self._open_with(self._state, session)
        else:
            session.go_home()
        status = session.page.profile.page_status
        is_blank = session.is_in_app and not session.scan.rows
        self.start_problem = f"status {status}" if status >= 400 else "an empty page" * is_blank
        if self._script and session.scan.url:
            self._start_page.open(session, is_new_document=self._run_script(session))
        check = self._login.check
        if check and session.is_in_app and not session.shows(check):
            if not self._wait_for(session, check):
                problem = f"'{check}' (login.check) is not on the start page"
                raise AppError(
                    f"the login failed: {problem}.{self._error_message}{hints_for(check, session)}"
                )
            session.look_again()
        status = session.page.profile.page_status
        if (self._script or self._state) and status in REFUSALS:
            raise AppError(f"the login failed: the start page answers {status}.")
        if self._state and not check and session.scan.has_password_field:
            raise AppError("the login failed: the start page asks for a password. Save it again.")
        self._checked_routes.add(_route(session.scan.url))
        self._begin_session(session)

    def go_home(self, session: Session) -> bool:
        """Open the start page, and log in again if the login is lost. True if it was lost."""
        session.go_home()
        lost = self._is_logged_out(session)
        if lost:
            log.info("Logging in again, since the start page shows that the login is lost.")
            status = session.page.profile.page_status
            if status in REFUSALS and not all(map(session.shows, self._first_widget)):
                raise AppError(f"the start page answers {status}, and offers no login.")
            self.enter(session)
        return lost

    def renew_if_lost(self, session: Session, signals: Sequence[Signal]) -> None:
        """After an action, check any sign that the login is lost, and log in again if it is."""
        if self._cookies and session.page.window.ensure_cookies(self._cookies):
            log.info("Logging in again, since the app has removed a cookie of the login.")
            self.enter(session)
            return
        if not (self._script or self._state or self._login.check):
            return
        url, sign = session.scan.url, self._sign_of_loss(session, signals)
        if not sign:
            return
        # A false alarm may come true later, so it is still checked, but less and less often.
        self._false_alarms[sign] += 1
        if self._false_alarms[sign] not in (1, 4, 16) and self._false_alarms[sign] % 64:
            return
        log.info("The login looks lost, since %s. The start page is checked.", sign)
        if not session.check_start_page(lambda: self._is_logged_out(session)):
            log.info("The login still holds.")
        elif self.go_home(session):
            del self._false_alarms[sign]
        else:
            log.info("The login holds in this tab alone, so %s is opened again.", page_name(url))
            session.perform(Action(Kind.GOTO, url))

    def looks_logged_out(self, session: Session) -> bool:
        """Say whether the page offers the login. This needs no scan and does not navigate."""
        if self._cookies and session.page.window.ensure_cookies(self._cookies):
            return True
        if not self._script or (self._login.check and session.shows(self._login.check)):
            return False
        first = self._script[0]
        if first.kind is Kind.GOTO:
            return any(map(session.shows, self._password_fields))
        return all(session.shows(name) for name in (first.target, *dict(first.fields)))

    def _open_with(self, state: StorageState, session: Session) -> None:
        """Open the start page, with the state in place before its scripts run.

        A browser drops an invalid cookie silently, and the trial would then explore logged out.
        """
        window, host = session.page.window, urlsplit(session.start_url).hostname or ""
        if not self._login.check and (reason := state.why_expired(session.start_url)):
            raise AppError(f"the login failed: {reason}")
        cookies = [cookie for cookie in state.cookies if not cookie.has_expired]
        try:
            window.set_cookies(cookies)
        except CommandError as error:
            raise AppError(f"the login failed: the browser refuses a cookie: {error}") from None
        needed = {cookie.name for cookie in cookies if cookie.may_log_in and cookie.goes_to(host)}
        if dropped := sorted(needed - window.cookies().keys()):
            raise AppError(f"the login failed: the browser refuses the cookie '{dropped[0]}'.")
        call = f"restoreStorage({json.dumps(state.model_dump(by_alias=True)['origins'])});"
        with window.preloading(in_one_scope("true", [script_source("storage_state"), call])):
            session.go_home()

    def _begin_session(self, session: Session) -> None:
        """Learn the tokens that the login has stored, and empty the clipboard."""
        window, profile = session.page.window, session.page.profile
        # No tool may repeat the login's own writes, which have its password.
        profile.sent.extend([sent for sent in profile.take_sent() if sent.method == "GET"])
        with contextlib.suppress(PageGoneError, PageStuckError):
            for name, value in window.evaluate(script_source("read_storage"), isolated=True) or ():
                self._secrets.learn(credentials.in_storage(name, value))
            if not is_headed():
                window.evaluate(_EMPTY_CLIPBOARD, isolated=True)

    def _sign_of_loss(self, session: Session, signals: Sequence[Signal]) -> str:
        """Return the sign that the login may be lost, or "" if there is none."""
        url, check, scope = session.scan.url, self._login.check, session.page.profile.scope
        is_new_page, self._last_url = url != self._last_url or PageLoaded() in signals, url
        for response in (signal for signal in signals if isinstance(signal, Response)):
            if response.status in REFUSALS and scope.belongs_to_app(response.url):
                return f"{_route(response.url)} responds with {response.status}"
        if not session.is_in_app:
            return f"the app leads to {_route(url)}" if url.startswith("http") else ""
        offers_login = self._offers_login(session)
        if check and (is_new_page or offers_login):
            if session.shows(check):
                self._checked_routes.add(_route(url))
                return ""
            if _route(url) in self._checked_routes:
                return f"{_route(url)} no longer shows login.check"
        return f"{_route(url)} seems to offer the login" if offers_login else ""

    def _offers_login(self, session: Session) -> bool:
        if any(step.kind is Kind.CLICK and session.shows(step.target) for step in self._script[:1]):
            return True
        is_saved_login = bool(self._state) and not self._script
        has_password = session.scan.has_password_field
        return has_password and (is_saved_login or any(map(session.shows, self._password_fields)))

    def _is_logged_out(self, session: Session) -> bool:
        """Say whether the start page, which must be open, is that of a logged-out user."""
        if not session.scan.url:
            return False
        if self._login.check:
            return not self._shows_check_in_time(session, self._login.check)
        is_refused = session.page.profile.page_status in REFUSALS
        if not self._script:
            return bool(self._state) and (is_refused or session.scan.has_password_field)
        is_sent_away = self._script[0].kind is Kind.GOTO and not session.is_in_app
        return is_sent_away or is_refused or self.looks_logged_out(session)

    def _shows_check_in_time(self, session: Session, check: str) -> bool:
        """Give a page that is still starting the time to show either `check` or the login."""
        if session.shows(check):
            return True
        profile = session.page.profile
        if self._first_widget and session.is_in_app and not session.is_error_page:
            signs = [*self._first_widget, check, *self._password_fields]
            wait_until(lambda: any(map(session.shows, signs)), profile.timeout, _RETRY_SECONDS)
        if is_shown := session.shows(check):
            session.look_again()
        return is_shown

    def _run_script(self, session: Session) -> bool:
        """Take the script's steps. True if the last of them has loaded a page."""
        session.gestures.passwords.clear()
        traffic, documents = session.page.profile.traffic, 0
        for number, step in enumerate(self._script, 1):
            named = [] if step.kind is Kind.GOTO else [*dict(step.fields), step.target]
            absent = next((n for n in named if n and not self._wait_for(session, n)), None)
            if not absent and not self.names.keys() >= set(named):
                self.names |= names_for(step, session.query, self._secrets)
            documents = traffic.documents
            if absent or not session.perform(step):
                raise AppError(
                    f"the login failed at step {number}: '{absent or step.target}' is not on "
                    f"{page_name(session.scan.url)}."
                    f"{error_message_on(session)}{hints_for(absent or step.target, session)}"
                )
        self._replace_secrets(session.gestures.passwords)
        self._error_message = error_message_on(session)
        if not self._login.check and any(map(session.shows, self._password_fields)):
            raise AppError(
                f"the login failed: the page still asks for the password.{self._error_message}"
            )
        return traffic.documents > documents

    def _replace_secrets(self, passwords: dict[str, str]) -> None:
        """Replace each password or key that the script spells out by a reference."""
        self._password_fields = list(passwords)
        typed = [pair for s in self._as_written for pair in (*s.fields, (s.target, s.value or ""))]
        keys = (text for field, text in typed if _is_api_key(field, text))
        literal = dict.fromkeys([*passwords.values(), *keys])
        written = {text for _, text in typed}
        references = {
            password: reference_for("password" if number == 1 else f"password_{number}")
            for number, password in enumerate(literal, 1)
            if password in written and not REFERENCE.search(password)
        }
        for password, reference in references.items():
            self._secrets.add(password, reference)
        self.steps = tuple(
            step.rewritten(str, lambda text: references.get(text, text)) for step in self.steps
        )

    def _wait_for(self, session: Session, locator: str) -> bool:
        timeout = session.page.profile.timeout
        return wait_until(lambda: session.shows(locator), timeout, _RETRY_SECONDS)


def _is_api_key(locator: str, text: str) -> bool:
    """Say whether text that is typed into a plain field is a secret, such as an API token."""
    name = re.sub(r"^\W+|\W+$", "", locator)
    return credentials.is_secret_variable(name, text) and not credentials.is_ordinary(text)


def _route(url: str) -> str:
    return mask_ids(urlsplit(url).path)
