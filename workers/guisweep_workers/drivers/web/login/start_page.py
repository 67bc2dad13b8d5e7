"""Opens the start page after a login script, unless the script has just loaded that very page."""

import contextlib
import logging
from typing import NamedTuple

from guisweep_workers.drivers.web.acting.session import Session
from guisweep_workers.drivers.web.browsers.browser import PageGoneError, PageStuckError
from guisweep_workers.drivers.web.browsers.signals import Response, Signal

log = logging.getLogger(__name__)


class _Shown(NamedTuple):
    url: str
    widgets: str
    text: str


class StartPage:
    """Remembers what the start page showed after a login, to save later logins a page load."""

    def __init__(self) -> None:
        self._shown: _Shown | None = None

    def open(self, session: Session, *, is_new_document: bool) -> None:
        """`is_new_document` says that the script's last step has loaded the current page."""
        window, profile = session.page.window, session.page.profile
        may_stay = is_new_document and window.tab_count == 1 and _was_loaded_by_get(session)
        if may_stay and self._shown and self._shown == _shown(session):
            log.info("The login has ended on the start page, so that is not loaded again.")
            window.forget_history()
            return
        earlier = set(profile.signals.copy())
        session.go_home()
        # A fault that takes a second load must show in each replay too.
        is_uneventful = all(map(_is_success, set(profile.signals.copy()) - earlier))
        self._shown = _shown(session) if may_stay and is_uneventful else None


def _was_loaded_by_get(session: Session) -> bool:
    """Going back to any other page would send the login's form again."""
    signals = session.page.profile.signals.copy()
    pages = [s for s in signals if isinstance(s, Response) and s.purpose == "page"]
    return bool(pages) and pages[-1].method == "GET"


def _is_success(signal: Signal) -> bool:
    return isinstance(signal, Response) and signal.status < 400


def _shown(session: Session) -> _Shown | None:
    with contextlib.suppress(PageGoneError, PageStuckError):
        text = session.page.window.evaluate("document.body?.innerText", isolated=True)
        return _Shown(session.scan.url, session.scan.rows, text)
    return None
