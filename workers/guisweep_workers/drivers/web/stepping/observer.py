"""Makes the screen that a tool sees, and learns the app's operations from each step."""

from collections.abc import Sequence
from dataclasses import replace

from guisweep_workers.core.dialog_forms import with_dialog_forms
from guisweep_workers.core.model import Action, Request, Screen
from guisweep_workers.core.writes import is_certainly_saved
from guisweep_workers.drivers.web.browsers.signals import Response, Signal
from guisweep_workers.drivers.web.reading.operation_learning import OperationLearner
from guisweep_workers.drivers.web.reading.page_script import Scan
from guisweep_workers.drivers.web.reading.widgets import ScreenReader
from guisweep_workers.drivers.web.stepping.app_window import AppWindow
from guisweep_workers.drivers.web.stepping.reach import Reach

_TOO_MANY_WIDGETS = "A page has over 5,000 widgets, and those past that cap were not offered."


class Observer:
    """Reads each scan of a window once, and caches its screen."""

    def __init__(self, window: AppWindow) -> None:
        self._window, self._learner = window, OperationLearner()
        self.operations = self._learner.operations
        self.reader = ScreenReader(window.scope, window.secrets, window.spec.exclude.logout)
        self.reach = Reach(window.scope, window.secrets.hide, self.operations, window.has_login)
        self.cache: tuple[Scan, Screen] | None = None

    def observe(self) -> Screen:
        session = self._window.session
        if self.cache is None or self.cache[0] is not session.scan:
            self.cache = session.scan, self.read(session.scan, session.page.profile.page_status)
        return self.cache[1]

    def read(self, scan: Scan, status: int) -> Screen:
        """Make the screen of a page that came with this HTTP status, and learn from it."""
        screen, guard = self.reader.read(scan), self._window.guard
        screen = replace(screen, operation=self._learner.read(screen, is_good=status < 400))
        self.reach.note_links(screen)
        if scan.capped:
            self._window.warnings["warning/widgets"] = _TOO_MANY_WIDGETS
        # The guard sees only the forms that the markup shows, as a guess is no evidence for it.
        return with_dialog_forms(guard.offered(screen) if guard else screen)

    def learn(self, signals: Sequence[Signal], step: tuple[Screen, Action] | None = None) -> None:
        """Learn operations from the current page, and from the action that led to it, if given."""
        if step:
            url = self._window.session.scan.url
            responses = [signal for signal in signals if isinstance(signal, Response)]
            self._learner.note_input(*step, [url, *(response.url for response in responses)])
            posts = (r for r in responses if r.method == "POST" and r.purpose != "other")
            if any(300 <= post.status < 400 for post in posts):
                self._learner.note_write(url)
        self.observe()

    def clear_errors_if_saved(
        self, before: Screen, action: Action, requests: Sequence[Request]
    ) -> None:
        """If a write was seen to be saved, count no message as an error, however it is styled."""
        screen = self.observe()
        if any(w.complaint for w in screen.widgets) and is_certainly_saved(
            before, action, screen, requests
        ):
            widgets = (replace(w, complaint=False) if w.complaint else w for w in screen.widgets)
            self.cache = self._window.session.scan, replace(screen, widgets=tuple(widgets))

    def tags(self) -> dict[str, str]:
        if not (error := self._window.session.page.scan_error):
            return {}
        reason = self._window.secrets.hide(error.partition("\n")[0])
        return {"warning/unreadable_page": f"A page could not be read and was left: {reason}"}
