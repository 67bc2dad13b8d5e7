"""Completes open actions: chooses what to type, pick and fill in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from guisweep_workers.core.formats import text_to_confirm
from guisweep_workers.core.model import CHOOSE, DATE, ENTER, Action, Field, Kind, Screen, Widget
from guisweep_workers.core.normalizing import MARK
from guisweep_workers.core.samples import sample_for
from guisweep_workers.core.secrets import REFERENCE
from guisweep_workers.core.words import plain_words
from guisweep_workers.referee.inputs.values import odd_value, valid_value

ODD_SHARE = 0.3  # of typed values that are edge cases, and of forms that get one such value
OPTIONAL_SHARE = 0.7  # of optional fields that a form fills in
CHANGED_SHARE = 0.3  # of fields that hold a value already
DROP_ZONE_SHARE = 0.85  # of drags. The others go to anything that takes drops, as in sorting.
SUGGESTED_SHARE = 0.8  # of the valid values of a field that suggests some
TWICE_SHARE = 0.05  # of forms, which are sent twice without waiting

_ARROWS = ("ArrowRight", "ArrowDown", "ArrowLeft", "ArrowUp")
_PASTED = (
    f"{MARK} pasted",
    f"name\tamount\n{MARK}\t1\n{MARK} two\t2",
    f"name,amount\n{MARK},1",
    f"https://example.com/{MARK}",
)
_DROPPED = (".png", ".csv", ".json", ".txt", ".pdf")
_SAYS_ENTER = re.compile(
    r"\b(press|hit|then|and|with|mit) (the )?(enter|return)\b|\benter to\b|[↵⏎]|回车"
)
_COMMON_LETTERS = "aeinor"
_CONFIRMATION = re.compile(r"\b(confirm\w*|repeat\w*|again|re ?(type|enter)|verif\w+)\b")


class Filler:
    """Draws the input of open actions: text, choices and whole forms."""

    def __init__(self, rng: Random, given: Mapping[str, Sequence[str]] | None = None) -> None:
        """`given` holds the `inputs` of the app's file, by field name, label or locator."""
        self._rng = rng
        self._given = {
            plain_words(name): values for name, values in (given or {}).items() if values
        }

    def complete(self, action: Action, widget: Widget, screen: Screen) -> Action:
        """Draw the input of an action on `widget`, unless the action has its input already."""
        if action.value is not None or action.fields or action.twice:
            return action
        if action.kind is Kind.SUBMIT:
            fields = self._fill_form(widget.form, screen)
            # Only a web page has an operation, and only there can two requests race.
            twice = bool(screen.operation) and self._rng.random() < TWICE_SHARE
            return replace(action, fields=fields, twice=twice)
        is_empty_entry = action.kind is Kind.ENTER and widget.input and not widget.input.filled
        if is_empty_entry or action.kind in (Kind.TYPE, Kind.SELECT, Kind.UPLOAD):
            return replace(action, value=self.value(widget, self._rng.random() < ODD_SHARE))
        if action.kind is Kind.DRAG:
            return replace(action, value=self._drop_target(widget, screen).locator)
        if action.kind is Kind.DRAW:
            corners = (self._rng.randrange(5, 96) for _ in range(4))
            return replace(action, value=" ".join(f"{percent}%" for percent in corners))
        if action.kind is Kind.PRESS:
            keys = [self._rng.choice(_ARROWS)] * self._rng.randint(1, 3)
            return replace(action, value=" ".join(keys))
        if action.kind is Kind.PASTE:
            return replace(action, value=self._rng.choice(_PASTED))
        if action.kind is Kind.DROP:
            named = [end for end in _DROPPED if end[1:] in plain_words(widget.text).split()]
            return replace(action, value=sample_for(self._rng.choice(named or _DROPPED)))
        return action

    def _drop_target(self, dragged: Widget, screen: Screen) -> Widget:
        places = [w for w in screen.widgets if w.takes_drops and w is not dragged]
        zones = [w for w in places if w.is_drop_zone]
        is_to_zone = zones and self._rng.random() < DROP_ZONE_SHARE
        return self._rng.choice(zones if is_to_zone else places or [dragged])

    def _fill_form(self, form: str, screen: Screen) -> tuple[tuple[str, str], ...]:
        fields = self._one_radio_per_group(
            [(w, w.input) for w in screen.widgets if w.form == form and w.input]
        )
        odd = self._rng.choice(fields)[0] if fields and self._rng.random() < ODD_SHARE else None
        values: dict[str, str] = {}
        earlier: list[tuple[Widget, Field]] = []
        for widget, field in fields:
            original = confirmed_by(field, earlier)
            if original and widget is not odd:
                if original.locator in values:
                    values[widget.locator] = values[original.locator]
            elif widget is odd or self._wants_value(widget, field):
                values[widget.locator] = self.value(widget, widget is odd)
            earlier.append((widget, field))
        return tuple(values.items())

    def _one_radio_per_group(
        self, fields: list[tuple[Widget, Field]]
    ) -> list[tuple[Widget, Field]]:
        groups: dict[str, list[tuple[Widget, Field]]] = {}
        for widget, field in fields:
            group = f"radio {field.name}" if field.type == "radio" else widget.locator
            groups.setdefault(group, []).append((widget, field))
        return [self._rng.choice(group) for group in groups.values()]

    def _wants_value(self, widget: Widget, field: Field) -> bool:
        if self._given_values(widget, field) or (field.required and not field.filled):
            return True
        if field.filled or field.type == "file":
            return self._rng.random() < CHANGED_SHARE
        # Many forms leave `required` to the server, so empty text fields are always filled.
        is_choice = bool(field.options) or field.type == "checkbox"
        return not is_choice or self._rng.random() < OPTIONAL_SHARE

    def value(self, widget: Widget, odd: bool) -> str:
        field = widget.input or Field()
        given = self._given_values(widget, field)
        if given and not odd:
            return self._rng.choice(given) + CHOOSE * field.suggests
        if field.suggests and not odd and self._rng.random() < SUGGESTED_SHARE:
            letter, text = self._rng.choice(_COMMON_LETTERS), valid_value(field, self._rng)
            # In a calendar, a letter would match the name of a month.
            return text if text.endswith(DATE) else letter + CHOOSE + text
        value = (odd_value if odd else valid_value)(field, self._rng)
        # Options and patterns come from the app, which must not be able to read our environment.
        return "" if REFERENCE.search(value) else value + ENTER * _adds_by_enter(widget, field)

    def _given_values(self, widget: Widget, field: Field) -> Sequence[str]:
        if not self._given:
            return ()
        names = (plain_words(name) for name in (widget.locator, field.name, field.label))
        return next((self._given[name] for name in names if name in self._given), ())


def _adds_by_enter(widget: Widget, field: Field) -> bool:
    """Say whether a form's field tells the user to press Enter, as one for tags does."""
    hears_enter = any(action.kind is Kind.ENTER for action in widget.actions)
    says_so = _SAYS_ENTER.search(f"{field.label} {field.hint}".lower())
    return bool(widget.form and hears_enter and says_so)


def confirmed_by(field: Field, earlier: list[tuple[Widget, Field]]) -> Widget | None:
    """Return the earlier field whose value `field` repeats, as in "Confirm password"."""
    if field.options or field.type in ("checkbox", "radio", "file"):
        return None
    name = plain_words(field.name)
    same_type = [(w, f) for w, f in reversed(earlier) if f.type == field.type]
    if field.type in ("password", "email") and name.endswith(" 2") and same_type:
        return same_type[0][0]
    words = plain_words(field.name, field.label)
    if not _CONFIRMATION.search(words) or "code" in words or text_to_confirm(field.label):
        return None
    subject = set(_CONFIRMATION.sub("", words).split())
    named = [w for w, f in same_type if subject & set(plain_words(f.name, f.label).split())]
    return next(iter(named or [w for w, _ in same_type]), None)
