"""Records the links, buttons and forms that a trial saw but did not get through."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from guisweep_workers.core.events import UNREACHED_FORMAT, Artifact
from guisweep_workers.core.model import Action, Kind, Request, Screen, Widget
from guisweep_workers.core.normalizing import action_family, has_typed_input, mask_ids
from guisweep_workers.core.operations import Operations
from guisweep_workers.core.secrets import mask_text
from guisweep_workers.core.writes import refusal

MAX_FORMS, MAX_LINKS, MAX_BUTTONS = 1000, 2000, 2000
_MAX_FIELDS = 5


@dataclass(slots=True)
class _Form:
    url: str
    button: str
    names: list[str]  # of the fields that showed
    is_sent_by_enter: bool  # in a field, since no button could be pressed
    tries: int = 0
    is_taken: bool = False  # the app accepted it at least once
    complaint: str = ""  # the last error message; unreached.json stores it under this name
    fields: list[str] = field(default_factory=list)  # those that the error message was about


class Unreached:
    """What one trial opened and pressed, and whether the app accepted its forms."""

    def __init__(self, operations: Operations) -> None:
        self._operations = operations
        self._opened: set[str] = set()
        self._forms: dict[str, _Form] = {}
        self._buttons: dict[str, tuple[str, str]] = {}  # each with its page and its label
        self._pressed: set[str] = set()  # locators
        self._initial_errors: set[str] = set()  # error messages that the page had when it loaded

    def see(self, screen: Screen, *, is_new: bool) -> None:
        self._opened.add(Operations().page_operation(screen.url))
        for widget in screen.widgets if is_new else ():
            if _sends_form(widget):
                self._form(screen, widget)
            elif _is_button(widget) and len(self._buttons) < MAX_BUTTONS:
                label = widget.text or widget.locator
                self._buttons.setdefault(_key(widget.locator), (screen.url, label))

    def note(
        self, before: Screen, action: Action, after: Screen, requests: Sequence[Request]
    ) -> None:
        """Note a step that was taken."""
        widget = before.find(action.target)
        # A link that led elsewhere, or to a download, has been tried too.
        followed = action.target if action.kind is Kind.GOTO else ""
        followed = widget.link or widget.href if widget and action.kind is Kind.CLICK else followed
        urls = (followed, *(request.url for request in requests))
        self._opened.update(map(Operations().page_operation, urls))
        if action.kind is Kind.CLICK:
            self._pressed.add(action.target)
        if widget and (button := _submitter(before, widget, action)):
            self._note_submission(before, button, action, after, requests)
        elif before.url != after.url or action.kind is Kind.GOTO:
            self._initial_errors = set(_error_messages(after))

    def note_opened(self, url: str) -> None:
        self._opened.add(Operations().page_operation(url))

    def artifact(self, links: Mapping[str, str]) -> Artifact:
        """Write unreached.json. `links` has the link text of each URL that was seen."""
        unopened: dict[str, tuple[str, str]] = {}
        opened = set(map(self._operations.general, self._opened))
        for url, text in links.items():
            page = self._operations.page_operation(url)
            if page not in opened and len(unopened) < MAX_LINKS:
                unopened.setdefault(page, (mask_text(url), text))
        pressed = set(map(_key, self._pressed))
        unpressed = ((key, seen) for key, seen in self._buttons.items() if key not in pressed)
        record = {
            "format": UNREACHED_FORMAT,
            "opened": sorted(opened),
            "links": unopened,
            "pressed": sorted(pressed),
            "buttons": {key: (mask_text(url), label) for key, (url, label) in unpressed},
            "forms": {key: asdict(form) for key, form in self._forms.items()},
        }
        return Artifact("unreached.json", json.dumps(record).encode())

    def _form(self, screen: Screen, button: Widget) -> _Form:
        """Return a form's record. One with the same fields and button is one form on any page."""
        inputs = (w.input for w in screen.widgets if w.form == button.form and w.input)
        names = sorted({mask_ids(field.name or field.label) for field in inputs})
        key = " ".join([_key(button.locator), *names[:20]])
        form = _Form(
            mask_text(screen.url), button.text or button.locator, names, bool(button.input)
        )
        return self._forms.setdefault(key, form) if len(self._forms) < MAX_FORMS else form

    def _note_submission(
        self, before: Screen, button: Widget, action: Action, after: Screen, sent: Sequence[Request]
    ) -> None:
        form = self._form(before, button)
        form.tries += 1
        # If no request was sent, a message that was already there may be about another form.
        earlier = set() if sent else {t for t in _error_messages(before) if t not in form.complaint}
        fields = [w for w in after.widgets if w.input and w.form == button.form]
        marked = [w for w in fields if w.complaint]
        message = " ".join(
            text for text in _error_messages(after) if text not in self._initial_errors | earlier
        )
        failure = next((request for request in sent if request.status >= 400), None)
        if not ((failure or message or marked) and refusal(before, action, after, sent)):
            form.is_taken = True
        elif action.fields or not form.complaint:  # An empty form's error says the least.
            named = [w for w in fields if _is_named(w, message)]
            blamed = (w.input for w in (marked or named or fields) if w.input)
            names = filter(None, (field.name or field.label for field in blamed))
            form.fields = list(names)[:_MAX_FIELDS]
            response = failure and f"{failure.status} {failure.method} {failure.url.split('?')[0]}"
            form.complaint = message[:300] or response or "A field is marked as wrong."


def _key(locator: str) -> str:
    """Return the part of a locator that is the same in every row of a list."""
    return action_family(Action(Kind.CLICK, locator)).target


def _sends_form(widget: Widget) -> bool:
    submits = (action.kind is Kind.SUBMIT for action in widget.actions)
    return bool(widget.form) and widget.clickable and any(submits)


def _is_button(widget: Widget) -> bool:
    is_link = widget.link or widget.href
    if not widget.clickable or widget.input or is_link or has_typed_input(widget.text):
        return False
    if widget.tag == "a" and " >>> " in widget.locator:
        return False  # A link in a frame has no address here, and is no button.
    # Any other clickable text in a list is a row of data.
    is_control = bool(widget.text) and not widget.repeated and widget.tag != "label"
    clicks = (action.kind is Kind.CLICK for action in widget.actions)
    return (is_control or widget.tag in ("button", "input")) and any(clicks)


def _submitter(screen: Screen, widget: Widget, action: Action) -> Widget | None:
    """Return the button whose form an action sends. Enter in a field presses the first."""
    if action.kind is Kind.ENTER and widget.form:
        return next((w for w in screen.widgets if w.form == widget.form and _sends_form(w)), None)
    has_submit = Action(Kind.SUBMIT, widget.locator) in widget.actions
    return widget if has_submit and action.kind in (Kind.SUBMIT, Kind.CLICK) else None


def _error_messages(screen: Screen) -> list[str]:
    return [widget.text for widget in screen.widgets if widget.complaint and not widget.input]


def _is_named(field: Widget, message: str) -> bool:
    labels = field.text, field.input.name if field.input else ""
    names = (label.strip(" :*").lower() for label in labels)
    return any(len(name) > 2 and name in message.lower() for name in names)
