"""Turns a step of a recorded test into an action on the page that is showing."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from guisweep_workers.core.model import Action, Kind, Screen, Widget
from guisweep_workers.core.secrets import REFERENCE, Secrets, reference_for
from guisweep_workers.core.waiting import wait_until
from guisweep_workers.drivers.web.acting.session import Session
from guisweep_workers.scripts.recording import Finder, RecordedStep, UnmatchedError

# An ancestor's listener may handle these, so their target need not be a control.
_ON_ANY_WIDGET = (Kind.HOVER, Kind.RIGHT_CLICK)
_ON_THE_PAGE = (Kind.SCROLL, Kind.PASTE, Kind.DROP)  # These may have the target `html`.
_POLL_SECONDS = 0.1


class Matcher:
    """Matches the steps of recorded tests to the widgets of the page."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._passwords: dict[str, str] = {}
        self._references: set[str] = set()

    def learn_from(self, other: "Matcher") -> None:
        """Take over the secrets that recorded tests brought to another driver."""
        for password, reference in other._passwords.items():
            self._secrets.add(password, self._passwords.setdefault(password, reference))
        self._secrets.add_references(" ".join(other._references))

    def match(self, step: RecordedStep, session: Session, observe: Callable[[], Screen]) -> Action:
        def is_there() -> bool:
            return bool(self._identify(step, step.finders, session))

        if step.finders and not is_there() and wait_until(is_there, step.patience, _POLL_SECONDS):
            session.look_again()
        answer, screen = step.answer and self._typed(step.answer), observe()
        return replace(self._action(step, session, screen), dismiss=step.dismiss, answer=answer)

    def _action(self, step: RecordedStep, session: Session, screen: Screen) -> Action:
        if step.kind is Kind.GOTO:
            scope = session.page.profile.scope
            if not scope.explores(scope.home + (step.value or "")):
                raise UnmatchedError("the app's file excludes its address")
            return Action(Kind.GOTO, self._secrets.hide_name(step.value or ""))
        if step.kind is Kind.KEY:
            return Action(Kind.KEY, step.value or "")
        if step.kind in _ON_THE_PAGE and step.finders == (Finder("locator", "html"),):
            return Action(step.kind, "html", step.value and self._typed(step.value))
        widget = self._widget(step, step.finders, session, screen)
        if step.kind is Kind.DRAG:
            onto = self._widget(step, step.onto, session, screen, takes_drops=True)
            return Action(Kind.DRAG, widget.locator, onto.locator)
        value = None if step.value is None else self._value(step, widget, session)
        return Action(step.kind, widget.locator, value, twice=step.twice)

    def _widget(
        self,
        step: RecordedStep,
        finders: Sequence[Finder],
        session: Session,
        screen: Screen,
        takes_drops: bool = False,
    ) -> Widget:
        elements = self._identify(step, finders, session)
        widgets = [screen.find(self._secrets.hide_name(name)) for near in elements for name in near]
        is_excluded = None in widgets
        usable = [w for w in widgets if w and (w.takes_drops if takes_drops else w.clickable)]
        # As in a replay, a script's step goes to its element even if that is not clickable.
        is_exact = step.kind in _ON_ANY_WIDGET or (step.is_scripted and not usable)
        if found := widgets[0] if is_exact and widgets else next(iter(usable), None):
            return found
        if step.is_scripted and elements and not widgets:  # such as a container
            locator = self._secrets.restore_name(finders[0].what)
            if not (is_excluded := session.query("touchesExcluded", locator) is not False):
                return Widget(self._secrets.hide_name(locator), "")
        name = self._secrets.hide(finders[0].what) if finders else "it"
        if is_excluded:
            raise UnmatchedError(
                f"{name} logs out or leaves the app, or the app's file excludes it"
            )
        if elements:
            raise UnmatchedError(f"{name} is hidden, disabled or no control, on {screen.url}")
        raise UnmatchedError(f"nothing on {screen.url} fits {name}")

    def _identify(
        self, step: RecordedStep, finders: Sequence[Finder], session: Session
    ) -> list[list[str]]:
        """For each matching element, list the locators of the widgets that it may stand for."""
        plain = [
            (how, (self._secrets.restore_name if how == "locator" else self._secrets.restore)(what))
            for how, what in finders
        ]
        return session.query("identify", plain, step.frames) or []

    def _value(self, step: RecordedStep, widget: Widget, session: Session) -> str:
        value = step.value or ""
        if step.kind in (Kind.DRAW, Kind.PRESS, Kind.PASTE, Kind.DROP):
            return self._typed(value)
        if widget.input is None:
            raise UnmatchedError(f"{widget.locator} takes no input")
        if REFERENCE.search(value):
            return self._typed(value)
        if widget.input.options:
            option = session.query("optionValue", self._secrets.restore_name(widget.locator), value)
            if option is None or REFERENCE.search(option):
                raise UnmatchedError(f"{widget.locator} has no such option")
            value = option
        elif widget.input.type == "password" and value:
            return self.password(value, "seed_password")
        return self._secrets.hide(value)

    def _typed(self, text: str) -> str:
        if REFERENCE.search(text):
            self._references.add(text)
            self._secrets.add_references(text)
        return self._secrets.hide(text)

    def password(self, password: str, name: str) -> str:
        """Return the reference that stands for a recorded password from here on."""
        if password not in self._passwords:
            number = f"_{len(self._passwords) + 1}" if self._passwords else ""
            self._passwords[password] = reference_for(f"{name}{number}")
            self._secrets.add(password, self._passwords[password])
        return self._passwords[password]
