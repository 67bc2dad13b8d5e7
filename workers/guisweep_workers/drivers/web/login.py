"""Logs in, and notices when the login has been lost."""

import logging
from collections.abc import Callable, Sequence

from guisweep_workers.apps.spec import Login
from guisweep_workers.core.errors import AppError
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.secrets import REFERENCE, Secrets, reference_for, reveal
from guisweep_workers.core.waiting import wait_until
from guisweep_workers.drivers.web.browser import Answered, Signal
from guisweep_workers.drivers.web.session import Session
from guisweep_workers.drivers.web.url_scope import page_name

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.1


class LoginSession:
    """Logs in to a web app, and logs in again when the login is lost."""

    def __init__(
        self, login: Login, steps: Sequence[Action], secrets: Secrets, expand: Callable[[str], str]
    ) -> None:
        self.steps = tuple(steps)  # once they have run, a literal password in them is a reference
        self.entries = 0
        self._login = login
        self._script = [step.rewritten(expand, reveal) for step in steps]
        self._secrets = secrets
        self._cookies = {name: reveal(value) for name, value in login.cookies.items()}
        self._password_fields: list[str] = []
        self._false_alarms: set[str] = set()

    def enter(self, session: Session) -> None:
        """Log in, and end on the start page."""
        self.entries += 1
        session.page.window.ensure_cookies(self._cookies)
        session.go_home()
        if self._script and session.scan.url:
            self._run_script(session)
            session.go_home()
        check = self._login.check
        if check and session.is_in_app and not self._waits_for(session, check):
            raise AppError(f"the login failed: '{check}' (login.check) is not on the start page.")

    def go_home(self, session: Session) -> bool:
        """Opens the start page, logging in again if need be. True if it did."""
        session.go_home()
        lost = self._is_logged_out(session)
        if lost:
            log.info("Logging in again, since the start page shows that the login is lost.")
            self.enter(session)
        return lost

    def keep(self, session: Session, signals: Sequence[Signal]) -> None:
        """After an action: if there is a sign that the login is lost, makes sure and redoes it."""
        if self._cookies and session.page.window.ensure_cookies(self._cookies):
            log.info("Logging in again, since the app has removed a cookie of the login.")
            self.enter(session)
            return
        if not self._script:
            return
        url = session.scan.url
        if mask_ids(url) in self._false_alarms or not self._looks_lost(session, signals):
            return
        log.info("The login looks lost on %s, so the start page is checked.", page_name(url))
        if not self.go_home(session):
            log.info("The login still holds.")
            self._false_alarms.add(mask_ids(url))
            session.perform(Action(Kind.GOTO, url))

    def is_shown_out(self, session: Session) -> bool:
        """Whether the page offers the login. Unlike `keep`, it needs no scan and moves nothing."""
        if self._cookies and session.page.window.ensure_cookies(self._cookies):
            return True
        if not self._script:
            return False
        first = self._script[0]
        if first.kind is Kind.GOTO:
            return any(map(session.shows, self._password_fields))
        return all(session.shows(name) for name in (first.target, *dict(first.fields)))

    def _looks_lost(self, session: Session, signals: Sequence[Signal]) -> bool:
        if any(isinstance(signal, Answered) and signal.status == 401 for signal in signals):
            return True
        if not session.is_in_app:
            return session.scan.url.startswith("http")  # sent to the sign-on service
        first = self._script[0]
        if first.kind is Kind.CLICK and session.shows(first.target):
            return True
        has_password = '"type":"password"' in session.scan.rows
        return has_password and any(session.shows(field) for field in self._password_fields)

    def _is_logged_out(self, session: Session) -> bool:
        """Say whether the start page, which is showing, is that of a visitor."""
        if not self._script or not session.scan.url:
            return False
        if self._login.check:
            return not session.shows(self._login.check)
        opens_page = self._script[0].kind is Kind.GOTO
        return (opens_page and not session.is_in_app) or self.is_shown_out(session)

    def _run_script(self, session: Session) -> None:
        session.gestures.passwords.clear()
        for number, step in enumerate(self._script, 1):
            named = [] if step.kind is Kind.GOTO else [*dict(step.fields), step.target]
            absent = next((n for n in named if n and not self._waits_for(session, n)), None)
            if absent or not session.perform(step):
                raise AppError(
                    f"the login failed at step {number}: '{absent or step.target}' is not on "
                    f"{session.scan.url.partition('?')[0]}."
                )
        self._keep_secret(session.gestures.passwords)
        if not self._login.check and any(map(session.shows, self._password_fields)):
            raise AppError("the login failed: the page still asks for the password.")

    def _keep_secret(self, passwords: dict[str, str]) -> None:
        """Replace each password that the script spells out by a reference."""
        self._password_fields = list(passwords)
        literal = dict.fromkeys(passwords.values())
        written = {text for s in self.steps for text in (s.value, *dict(s.fields).values())}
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

    def _waits_for(self, session: Session, locator: str) -> bool:
        patience = session.page.profile.patience
        return wait_until(lambda: session.shows(locator), patience, _RETRY_SECONDS)
