"""Draws the changes of the tries that cannot be planned ahead."""

from collections.abc import Mapping
from itertools import combinations
from string import ascii_lowercase

from guisweep_workers.core.model import Action, Widget
from guisweep_workers.core.normalizing import MARK
from guisweep_workers.core.requests import NO_FILE, FormField
from guisweep_workers.core.secrets import MASK
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.forms.controls import is_typed, takes_prose
from guisweep_workers.tools.forms.edge_values import edge_values
from guisweep_workers.tools.requests.parts import Changes, Place, Slot, Values
from guisweep_workers.tools.requests.plans import choices, random_hand_made
from guisweep_workers.tools.requests.templates import Template
from guisweep_workers.tools.requests.vocabulary import Vocabulary

_UNSET = ((), ("",), (NO_FILE,))
_NO_CHOICE = (*_UNSET, ("-1",))
_LEFT_TO_SCRIPTS = ("", "null", "0", "[]", "{}")  # what a hidden field has before a script fills it
_USUALLY_WANTED = ("file", "select", "radio", "textarea")
_DRAWS, _COMBINED, _MAX_PAIRS = 6, 4, 600
_NAMES_AT_ONCE, _MAX_ADDED = 12, 400
FILL_ATTEMPTS = 5


class Drawer:
    """Draws input for the templates of one trial."""

    def __init__(self, exploration: Exploration, vocabulary: Vocabulary, *, mutates: bool) -> None:
        self._mutates = mutates
        self._exploration, self._vocabulary, self._rng = exploration, vocabulary, exploration.rng

    def request(self, template: Template, changes: Changes) -> Action:
        """Return the request with its base and these changes. A typed name is made unique."""
        values = {**template.base, **changes}
        if template.parts.method == "POST":
            unique = MARK + "".join(self._rng.choices(ascii_lowercase, k=3))
            for slot, sent in {**template.parts.values, **values}.items():
                field, text = template.fields.get(slot), sent[0] if len(sent) == 1 else None
                is_ours = _is_open_text(field) if field else slot.place is Place.JSON
                if isinstance(text, str) and MARK in text and is_ours:
                    renamed = text.replace(MARK, unique, 1)
                    values[slot] = (renamed,) if not field or field.admits(renamed) else sent
        return template.parts.changed(values)

    def fills(self, template: Template, by_browser: Mapping[str, list[str]]) -> dict[Slot, Values]:
        """Return input that a form may accept, of another kind for each attempt.

        `by_browser` is what the browser sent when the app accepted this form, if it has.
        """
        fields = {s: f for s, f in template.fields.items() if f.field.type != "hidden"}
        attempt = template.attempts % FILL_ATTEMPTS
        kept = {slot: field.values for slot, field in fields.items()}  # A write may change them.
        empty = [
            s for s, f in fields.items() if f.values in (_NO_CHOICE if f.field.options else _UNSET)
        ]
        first = next((slot for slot, field in fields.items() if takes_prose(field.field)), None)
        required = [slot for slot in empty if fields[slot].field.required or slot == first]
        # A copy needs other names than its original has.
        named = [s for s, f in fields.items() if f.field.type == "text" and s not in empty]
        wanted = [
            [*required, *(slot for slot in empty if fields[slot].field.type in _USUALLY_WANTED)],
            required,
            [slot for slot in empty if fields[slot].field.type != "checkbox"] or named,
            [*required, *named],
            [*required, *(slot for slot in empty if self._rng.random() < 0.6)],
        ][attempt]
        fills = kept | {slot: self._valid(fields[slot]) for slot in wanted}
        # A script may have to fill in a hidden field, as with the id of a chosen record.
        for slot in template.hidden_slots if self._mutates and attempt > 2 else ():
            seen, hidden = self._vocabulary.values(slot.name), template.fields[slot]
            if seen and hidden.values == ("",) and not hidden.is_excluded:
                fills[slot] = (seen[0],)
        for name, values in by_browser.items() if attempt == 0 else ():
            field = template.fields.get(slot := Slot(Place.FORM, name))
            is_hidden = field and field.field.type == "hidden"
            is_open = not (field and is_hidden) or "".join(field.values) in _LEFT_TO_SCRIPTS
            if is_open and MASK not in values and not (field and _is_file(field)):
                fills[slot] = tuple(values)
        return fills

    def combination(self, template: Template) -> dict[Slot, Values]:
        """Return valid choices with many untried pairs, or none if no such pair was found."""
        fields = template.fields
        slots = [
            s for s, f in fields.items() if choices(f) or _is_optional(f, template.base.get(s))
        ]
        if len(slots) < 2 or len(template.pairs) > _MAX_PAIRS:
            return {}
        best: tuple[set[int], dict[Slot, Values]] = set(), {}
        for _ in range(_DRAWS):
            size = self._rng.randint(
                2, min(len(slots), _COMBINED * (1 if template.is_write else 2))
            )
            changes = {slot: self._valid(fields[slot]) for slot in self._rng.sample(slots, size)}
            items = [(s, v * (not is_typed(fields[s].field))) for s, v in changes.items()]
            pairs = {hash(frozenset(pair)) for pair in combinations(items, 2)} - template.pairs
            best = max(best, (pairs, changes), key=lambda drawn: len(drawn[0]))
        template.pairs |= best[0]
        return best[1]

    def examples(self, template: Template) -> dict[Slot, Values]:
        """Return the app's own markup for a form's long texts, or else for one of its lines."""
        texts = {slot: f for slot, f in template.fields.items() if _takes_text(f)}
        areas = [slot for slot, field in texts.items() if field.field.type == "textarea"]
        if not (texts and (example := self._vocabulary.examples.draw(is_one_line=not areas))):
            return {}
        return dict.fromkeys(areas or [self._rng.choice(list(texts))], (example,))

    def additions(self, template: Template) -> list[dict[Slot, Values]]:
        """Return some parameters that the request lacks: with plausible values, and with a word."""
        template.added.update(slot.name for slot in template.slots)
        if len(template.added) > _MAX_ADDED:
            return []
        names = self._vocabulary.names_for(template.parts.path, template.added, _NAMES_AT_ONCE)
        template.added.update(names)
        slots = [Slot(template.parts.parameter_place, name) for name in names]
        plausible: dict[Slot, Values] = {
            slot: (self._rng.choice(self._vocabulary.values(slot.name) or ["1"]),) for slot in slots
        }
        return [dict.fromkeys(slots, (MARK,)), plausible] * bool(slots)

    def stack(self, template: Template) -> dict[Slot, Values]:
        """Return a few random changes, perhaps on top of one that has run new code."""
        rng, mutates, changes = self._rng, self._mutates, dict[Slot, Values]()
        if template.effective and rng.random() < 0.6:
            earlier = rng.choice(template.effective).items()
            changes |= {s: v for s, v in earlier if s.place is not Place.JSON}
        slots = [
            slot
            for slot in dict.fromkeys((*template.slots, *changes))
            for field in [template.fields.get(slot)]
            if mutates or (field and field.field.type != "hidden")
            if MASK not in template.parts.values.get(slot, ()) and not (field and field.is_excluded)
        ]
        for slot in rng.sample(slots, min(len(slots), rng.randint(1, 3))):
            field = template.fields.get(slot)
            if field and field.field.type != "hidden" and not (mutates and rng.random() < 0.2):
                changes[slot] = self._any_user_value(field)
            elif rng.random() < 0.5:
                changes[slot] = (self._vocabulary.any_value(slot.name),)
            else:
                changes[slot] = random_hand_made(slot, template.parts.values.get(slot, ()), rng)
        return changes

    def _any_user_value(self, field: FormField) -> Values:
        edges = [value.text for value in edge_values(field.field) if field.admits(value.text)]
        seen = self._vocabulary.any_value(field.field.name)
        draw = self._rng.random()
        if edges and draw < 0.5:
            return (self._rng.choice(edges),)
        return (
            (seen,)
            if draw < 0.75 and _takes_text(field) and field.admits(seen)
            else self._valid(field)
        )

    def _valid(self, field: FormField) -> Values:
        if field.field.options:
            others = [values for values in choices(field) if values not in _NO_CHOICE]
            return self._rng.choice(others or [field.values])
        if _is_file(field) and field.values != (NO_FILE,):
            return field.values  # Its form cannot send a file.
        value = self._exploration.value_for(Widget(field.field.name, "input", input=field.field))
        return (value,) if field.admits(value) else field.values


def _is_file(field: FormField) -> bool:
    return field.field.type == "file"


def _takes_text(field: FormField) -> bool:
    return field.field.type in ("text", "textarea", "search")


def _is_optional(field: FormField, base: Values | None) -> bool:
    is_open = field.field.type != "hidden" and not field.field.options
    return is_open and (_is_file(field) or (base or field.values) in _UNSET)


def _is_open_text(field: FormField) -> bool:
    return is_typed(field.field) and field.field.type != "hidden"
