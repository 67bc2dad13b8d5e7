"""Fills in a form until the app accepts it, and then varies its input."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from guisweep_workers.core.model import ENTER, OPTION, Screen, Step, Widget
from guisweep_workers.core.normalizing import MARK, has_typed_input
from guisweep_workers.core.secrets import REFERENCE
from guisweep_workers.core.words import stems, word_meanings
from guisweep_workers.core.writes import first_write
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.inputs.filler import confirmed_by
from guisweep_workers.tools.forms.controls import (
    Control,
    form_controls,
    is_toggle,
    is_typed,
    safe_choices,
)
from guisweep_workers.tools.forms.error_messages import is_error, refused_fields
from guisweep_workers.tools.forms.repairs import Fill, alternatives, value_from_errors
from guisweep_workers.tools.forms.seen_values import SeenValues
from guisweep_workers.tools.forms.variations import FormVariation, plan_variations, postponed

MAX_REPAIRS = 5  # refusals after which a form is varied, although it was never accepted
_MAX_TICKS = 2  # checkboxes that the variation which fills all empty fields ticks
_DRAWS = 8  # attempts to draw a second, different valid value
_NO_CHOICE = ("", "-1")  # the values of a select's placeholder option


class FormFiller:
    """Learns how to fill in one form, and then plans its variations."""

    def __init__(self, exploration: Exploration, shown: SeenValues) -> None:
        self.is_accepted = False
        self.variation: FormVariation | None = None  # of the last try
        self._exploration, self._shown, self._rng = exploration, shown, exploration.rng
        self._fills: dict[str, Fill] = {}
        self._failed_fills: defaultdict[str, set[Fill]] = defaultdict(set)
        self._used: defaultdict[str, set[str]] = defaultdict(set)
        self._refusals = 0
        self._dates = count()
        self._spelled: dict[str, str] = {}  # by name, the value that an error message asks for
        self._has_filled_rest = False
        self._codes: dict[tuple[str, Fill], str] = {}
        self._variations: list[FormVariation] | None = None
        self._sent: dict[str, str] = {}

    @property
    def next_share(self) -> float:
        """The next try's expected gain, relative to a first try. 0 if none is planned."""
        if self._variations is None:
            return 0.7**self._refusals
        return self._variations[-1].share if self._variations else 0.0

    @property
    def plans_a_choice(self) -> bool:
        """Whether the next try takes another option, box or radio button."""
        return bool(self._variations and self._variations[-1].is_choice)

    @property
    def needs_repair(self) -> bool:
        return self._variations is None and self._refusals > 0

    def next_values(self, controls: Sequence[Control]) -> dict[str, str]:
        """Return the values of the next planned try, by locator."""
        values = self.valid_values(controls)
        if self._variations:
            self.variation = self._variations.pop()
            values |= self._varied(controls, self.variation)
        elif self._variations is not None and controls and self._rng.random() < 0.7:
            widget = self._rng.choice(controls).widget
            self.variation = FormVariation(0.0)
            values[widget.locator] = self._exploration.value_for(widget, odd=True)
        self._sent = values
        return values

    def valid_values(self, controls: Sequence[Control]) -> dict[str, str]:
        """Return new values of the kind that the app accepted, or is expected to accept."""
        if not self._fills:
            self._fills = self._first_fills(controls)
        values: dict[str, str] = {}
        groups: set[str] = set()
        for place, control in enumerate(controls):
            (widget, field), name = control, control.name
            fill = self._fills.get(name, Fill.VALID if field.required else Fill.KEEP)
            if original := confirmed_by(field, list(controls[:place])):
                if original.locator in values:
                    values[widget.locator] = values[original.locator]
            elif is_toggle(field):
                if fill is Fill.VALID and name not in groups:
                    groups.add(name)
                    boxes = [control.widget for control in controls if control.name == name]
                    values[self._rng.choice(boxes).locator] = "true"
            elif (value := self._value(control, fill)) is not None:
                values[widget.locator] = value
        self.variation, self._sent = None, values
        return values

    def learn(self, controls: Sequence[Control], before: Screen, step: Step) -> bool:
        """Learn from the app's response, and return whether it accepted the last input."""
        names, after = {control.name for control in controls}, step.screen
        again = [control for control in form_controls(after) if control.name in names]
        errors = [w for w in after.widgets if is_error(w)]
        is_refused = bool(errors) and (bool(again) or after.url == before.url)
        # A form may refuse without a word, as with a button that stays disabled.
        is_kept = any(has_typed_input(field.value) for _, field in again)
        is_ignored = bool(again) and not step.requests and (is_kept or after.state == before.state)
        if not (is_refused or self.is_accepted) and is_ignored and self._fill_rest(again):
            self._refusals += 1
            return False
        if not is_refused:
            self._remember(controls, before)
            if self.variation and self._variations:
                self._variations = postponed(self._variations, self.variation)
        elif self.variation is None:
            self._refusals += 1
            plan = dict(self._fills), dict(self._spelled)
            self._repair(controls, refused_fields(again, errors, after, self._sent), errors)
            if plan == (self._fills, self._spelled):
                self._refusals += 2 if any(is_typed(f) for _, f in controls) else MAX_REPAIRS
        if self._variations is None and (not is_refused or self._refusals >= MAX_REPAIRS):
            writes = not is_refused and first_write(step.requests) is not None
            self._variations = plan_variations(controls, self._sent, self._rng, writes=writes)
        self.is_accepted |= not is_refused and self.variation is None
        return not is_refused

    def _fill_rest(self, controls: Sequence[Control]) -> bool:
        """Plan to fill in the fields that were left empty. This is done once, if there are any."""
        left = [
            c.name for c in controls if self._fills.get(c.name) is Fill.KEEP and not c.field.filled
        ]
        if self._has_filled_rest or self.variation or not left:
            return False
        self._has_filled_rest = True
        self._fills |= dict.fromkeys(left, Fill.VALID)
        return True

    def _first_fills(self, controls: Sequence[Control]) -> dict[str, Fill]:
        """Choose each field's first fill. If some are marked required, the rest may stay empty."""
        first = next((c for c in controls if is_typed(c.field)), None)
        is_edit = first is not None and first.field.filled
        marks_required = is_edit or any(field.required for _, field in controls)
        filled = {control.name for control in controls if control.field.filled}
        fills = {}
        for control in controls:
            name, field = control.name, control.field
            if field.type == "checkbox":
                is_list = control.widget.repeated and len(controls) > 1 and first is None
                wanted = field.required or (is_list and "delete" not in word_meanings(name))
            elif field.options:
                is_unchosen = field.value in _NO_CHOICE or field.value == field.options[0]
                wanted = is_unchosen or len(field.options) < 10
            elif field.filled or (field.type == "radio" and name in filled):
                wanted = control is first and field.type != "password"
            else:
                is_main = control is first or field.type in ("textarea", "file", "radio")
                wanted = field.required or is_main or not marks_required
            is_edited = control is first and field.value and field.type in ("text", "textarea")
            fills[name] = Fill.EDIT if is_edited else Fill.VALID if wanted else Fill.KEEP
        return fills

    def _value(self, control: Control, fill: Fill) -> str | None:
        widget, field = control
        if fill is Fill.KEEP or (fill is Fill.EMPTY and not (field.filled and is_typed(field))):
            return None
        if field.options:
            options = safe_choices(field.options, *_NO_CHOICE, field.value)
            is_given = len(field.options) > 20 or not options
            return self._exploration.value_for(widget) if is_given else self._rng.choice(options)
        if fill is Fill.EDIT:
            return self._edited(field.value)
        if not is_typed(field):
            return self._exploration.value_for(widget)
        if fill in (Fill.VALID, Fill.OTHER):
            return self._valid(control, fill)
        if fill is Fill.SHOWN:
            return self._seen_value(control, may_repeat=self.is_accepted)
        if fill is Fill.SPELLED:
            return self._spelled[control.name]
        number, word = self._rng.randint(1, 9), f"{MARK}{self._rng.randrange(1000)}"
        # Each date is later than the last, so that an end date follows its start date.
        year = 2030 + next(self._dates) % 60
        dates = {Fill.DATE: f"{year}-06-06", Fill.LOCAL_DATE: f"06/06/{year} 10:30"}
        marked = {Fill.ENTER: word + ENTER, Fill.PICKED: OPTION.format(number)}
        return (dates | marked | {Fill.WORD: word, Fill.NUMBER: str(number), Fill.EMPTY: ""})[fill]

    def _valid(self, control: Control, fill: Fill) -> str:
        """Draw a valid value. Free text is new, in case it must be unique. A code is kept."""
        drawn = (self._exploration.value_for(control.widget) for _ in range(_DRAWS))
        value = next(drawn)
        if has_typed_input(value):
            return value
        first = self._codes.setdefault((control.name, Fill.VALID), value)
        other = next((text for text in drawn if text != first), first)
        return self._codes.setdefault((control.name, fill), other)

    def _edited(self, text: str) -> str | None:
        """Change one word and keep the structure, as the text may be a table or a program."""
        words = list(re.finditer(r"[^\W\d_]{3,}", text))
        if not words or REFERENCE.search(text):
            return None
        end = self._rng.choice(words[len(words) // 2 :]).end()
        return f"{text[:end]}{MARK}{text[end:]}"

    def _seen_value(self, control: Control, *, may_repeat: bool = False) -> str | None:
        used, words = self._used[control.name], stems(control.field.name, control.field.label)
        value = self._shown.matching(words, set() if may_repeat else used)
        used.update(filter(None, [value]))
        return value

    def _repair(
        self, controls: Sequence[Control], refused: dict[str, list[str]], errors: Sequence[Widget]
    ) -> None:
        """Change the fills of the refused fields. `refused` has the messages about each."""
        texts = [widget.text for widget in errors if not widget.input]
        is_incomplete = "missing" in word_meanings(" ".join(texts))
        if is_incomplete and not refused and len(controls) > 1 and self._fill_rest(controls):
            return
        first = next((c.name for c in controls if is_typed(c.field)), "")
        for name, control in {control.name: control for control in controls}.items():
            fill, field = self._fills.get(name, Fill.KEEP), control.field
            if name in refused or len(controls) == 1 or (fill is Fill.EDIT and not is_incomplete):
                messages = refused.get(name) or texts
                self._fills[name] = self._next_fill(control, fill, messages, len(controls) <= 2)
            elif name in self._failed_fills or field.required or name == first or is_incomplete:
                continue
            elif fill is Fill.VALID and field.type in ("text", "tel", "file"):
                # An app may name one bad field at a time, so the other optional fields are emptied.
                self._fills[name] = Fill.EMPTY if self._refusals > 1 or not refused else fill
            elif not refused and fill is not Fill.VALID and self._refusals % 2 == 0:
                self._fills[name] = Fill.VALID

    def _next_fill(
        self, control: Control, fill: Fill, messages: Sequence[str], is_alone: bool
    ) -> Fill:
        name, field, meanings = control.name, control.field, word_meanings(" ".join(messages))
        self._failed_fills[name].add(fill)
        spelled = value_from_errors(control, messages)
        if spelled and spelled not in (
            self._spelled.get(name),
            self._sent.get(control.widget.locator),
        ):
            self._spelled[name] = spelled
            return Fill.SPELLED
        order = alternatives(
            control,
            fill,
            meanings,
            is_alone=is_alone,
            is_code=(name, fill) in self._codes and "date" not in meanings,
            has_shown=self._shown.matching(stems(field.name, field.label), set()) is not None,
        )
        return next((other for other in order if other not in self._failed_fills[name]), Fill.VALID)

    def _remember(self, controls: Sequence[Control], screen: Screen) -> None:
        for widget, field in controls:
            value = self._sent.get(widget.locator, "")
            if field.type in ("text", "email") and self.variation is None:
                self._shown.add(value, stems(field.name, field.label, screen.url.partition("?")[0]))

    def _varied(self, controls: Sequence[Control], variation: FormVariation) -> dict[str, str]:
        if variation.twice:
            return {}
        if not variation.names:
            empty = [w for w, f in controls if is_typed(f) and not f.filled]
            boxes = [w for w, f in controls if f.type == "checkbox" and not f.filled]
            ticks = self._rng.sample(boxes, min(len(boxes), _MAX_TICKS))
            values = {w.locator: self._exploration.value_for(w) for w in empty}
            return values | self._sent | {widget.locator: "true" for widget in ticks}
        varied = [control for control in controls if control.name in variation.names]
        if variation.is_combination:
            return {widget.locator: self._exploration.value_for(widget) for widget, _ in varied}
        if variation.is_example:
            example = self._shown.examples.draw(is_one_line=False)
            return {widget.locator: example for widget, _ in varied if example}
        if len(variation.names) > 1 and variation.value:
            return {widget.locator: variation.value for widget, _ in varied}
        for control in varied:
            widget, field = control
            if not is_toggle(field):
                value = self._seen_value(control) if variation.value is None else variation.value
                return {} if value is None else {widget.locator: value}
            if widget.locator == variation.value:
                is_on = field.type == "checkbox" and field.filled
                return {widget.locator: "false" if is_on else "true"}
        return {}
