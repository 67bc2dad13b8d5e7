"""Divides what happens in a lent browser into the steps of the program that drives it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from guisweep_workers.core.model import Action, Fault, Kind, Screen
from guisweep_workers.core.secrets import REFERENCE, Secrets
from guisweep_workers.drivers.web.browsers.signals import Input, Signal
from guisweep_workers.drivers.web.reading.page_script import Scan
from guisweep_workers.drivers.web.recording.recorder import Recorded, StepRecorder
from guisweep_workers.drivers.web.url_scope import UrlScope, url_path


@dataclass(eq=False, slots=True)
class OpenStep:
    """A step whose effects may still come. Without an action, it holds an earlier step's."""

    action: Action | None
    before: Screen
    after: Screen
    url: str  # of `after`, in full
    triggers: Sequence[str] = ()  # those of the properties' locators that its element fits
    signals: list[Signal] = field(default_factory=list)
    checked: int = 0  # how many of the signals the oracles have seen
    faults: list[Fault] = field(default_factory=list)
    changed_at: float = field(default_factory=time.monotonic)


class ProgramsSteps:
    """Gives each signal to the step that came before it, and each step its two screens.

    Args:
        read: Makes a screen of a scan and its page's status.
        password: Makes a text a secret, and returns its reference.
    """

    def __init__(
        self,
        scope: UrlScope,
        start_url: str,
        secrets: Secrets,
        read: Callable[[Scan, int], Screen],
        password: Callable[[str], str],
    ) -> None:
        self.open: list[OpenStep] = []
        self.latest: OpenStep  # even if it is no longer open
        self.action_count = 0  # without those that only open the start page
        self.scan = Scan()  # the last one that a page reported
        self._scope, self._secrets, self._read, self._password = scope, secrets, read, password
        self._start = Action(Kind.GOTO, url_path(start_url))
        self._recorder = StepRecorder(scope, self._note_password)
        self._last_in_tab: dict[str, OpenStep] = {}
        self._secret_fields: set[str] = set()

    def start_over(self, action: Action | None, screen: Screen, url: str) -> None:
        """Go on from a screen that the driver has opened, by `action` unless it is the first."""
        self._last_in_tab.clear()
        self._add(OpenStep(action, self.latest.after if action else screen, screen, url))

    def note(self, signal: Signal) -> None:
        current = self.current()
        if not isinstance(signal, Input):
            current.signals.append(signal)
            return
        previous = self._last_in_tab.get(signal.tab, current)
        if signal.kind not in ("loaded", "requested"):
            self._note_page(previous, signal)
        if recorded := self._recorder.read(signal):
            self.action_count += recorded.action != self._start
            self._last_in_tab[signal.tab] = self._begin(recorded, previous, signal)

    def current(self) -> OpenStep:
        """Return the step that an effect belongs to now."""
        if not self.open:
            last = self.latest
            self._add(OpenStep(None, last.after, last.after, last.url, last.triggers))
            self._last_in_tab = {t: s for t, s in self._last_in_tab.items() if s is not last}
        return self.latest

    def take(self, count: int) -> list[OpenStep]:
        """Close the first steps, and hide the secrets in their actions."""
        taken, self.open = self.open[:count], self.open[count:]
        return [replace(step, action=step.action and self._hidden(step.action)) for step in taken]

    def _note_page(self, step: OpenStep, event: Input) -> None:
        if not self._scope.explores(event.url):
            return
        if event.scan:
            status = event.scan["status"]
            self.scan = Scan(**{key: value for key, value in event.scan.items() if key != "status"})
            step.after = self._read(self.scan, status)
        elif event.is_new or event.url != step.url:
            step.after = self._unread(event.url)
        step.url = event.url

    def _begin(self, recorded: Recorded, previous: OpenStep, event: Input) -> OpenStep:
        action, before = recorded.action, previous.after
        step = OpenStep(action, before, before, previous.url, event.fits)
        if event.kind == "requested":  # Its page is the one that it names as its referrer.
            page = event.url if self._scope.explores(event.url) else previous.url
            step.before = step.after = self._unread(page)
        elif action.kind in (Kind.GOTO, Kind.REQUEST):
            step.after, step.url = self._unread(event.target), event.target
        for _ in range(recorded.replaces):
            if self.open and self.open[-1].action:
                begun = self.open.pop()
                step.before, step.checked = begun.before, begun.checked + step.checked
                step.signals, step.faults = begun.signals + step.signals, begun.faults + step.faults
        self._add(step)
        return step

    def _add(self, step: OpenStep) -> None:
        self.open.append(step)
        self.latest = step

    def _unread(self, url: str) -> Screen:
        return Screen(self._secrets.hide_name(url_path(url)), ())

    def _note_password(self, locator: str, text: str) -> str:
        # It becomes a secret when its step closes, as each key would otherwise add one.
        self._secret_fields.add(locator)
        return text

    def _hidden(self, action: Action) -> Action:
        def typed(locator: str, text: str) -> str:
            self._secrets.note_typed(text)
            hidden = self._secrets.hide(text)
            is_password = locator in self._secret_fields and not REFERENCE.fullmatch(hidden)
            return self._password(text) if text and is_password else hidden

        hide, hide_name = self._secrets.hide, self._secrets.hide_name
        if action.kind is Kind.REQUEST:
            return action.rewritten(hide_name, hide)
        value = action.value
        if value and action.kind is Kind.TYPE:
            value = typed(action.target, value)
        fields = tuple((locator, typed(locator, text)) for locator, text in action.fields)
        return replace(action, value=value, fields=fields).rewritten(hide_name, hide)
