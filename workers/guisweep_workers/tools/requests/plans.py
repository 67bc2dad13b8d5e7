"""Plans the changes that are tried on one request."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from guisweep_workers.core.normalizing import MARK, has_typed_input
from guisweep_workers.core.requests import FormField
from guisweep_workers.core.secrets import MASK
from guisweep_workers.core.words import word_meanings
from guisweep_workers.tools.forms.edge_values import HAND_MADE_VALUES, edge_values
from guisweep_workers.tools.requests.parts import Changes, Parts, Place, Slot, Values

_MAX_OPTIONS = 8  # of one field, that are tried by plan
_FEW_SLOTS = 2  # So few are changed one by one from the start.
_JSON_VALUES: Sequence[tuple[float, object]]
_JSON_VALUES = ((0.9, None), (0.55, []), (0.5, {}), (0.45, -1), (0.4, 10**20), (0.3, True))
_IN_PATH = ("word", "huge", "negative", "absent", "zero", "nul", "hostile")


class Task(Enum):
    """What a try does. All but the first have changes that are drawn when their turn comes."""

    CHANGE = auto()
    ESTABLISH = auto()  # looks for input that the app accepts
    REPEAT = auto()  # sends accepted input again, whose names are then taken
    COMBINE = auto()  # makes choices in pairs that no earlier try had
    EXAMPLE = auto()  # types markup that the app has shown
    ADD = auto()  # adds parameters that the app uses elsewhere
    OTHER_METHOD = auto()
    STACK = auto()  # makes several random changes


class Try(NamedTuple):
    """One planned request."""

    priority: float
    task: Task = Task.CHANGE
    slots: tuple[Slot, ...] = ()
    values: tuple[Values, ...] = ()

    @classmethod
    def making(cls, priority: float, changes: Changes) -> "Try":
        return cls(priority, Task.CHANGE, tuple(changes), tuple(changes.values()))

    @property
    def changes(self) -> dict[Slot, Values]:
        return dict(zip(self.slots, self.values, strict=True))

    def halves(self, factor: float) -> list["Try"]:
        """Split the changes, since one that the app refuses hides the effect of all others."""
        middle = len(self.slots) // 2
        parts = (slice(middle), slice(middle, None)) if middle else ()
        return [
            Try(self.priority * factor, Task.CHANGE, self.slots[p], self.values[p]) for p in parts
        ]


def choices(field: FormField) -> list[Values]:
    """Return the other choices that a select or a group of boxes allows, but none that deletes."""
    options = [o for o in field.field.options if "delete" not in word_meanings(o)]
    if "delete" in word_meanings(field.field.name):
        return []
    several: list[Values] = [(), tuple(options)] if field.is_multiple else []
    others = (*((option,) for option in options), *several)
    return [values for values in dict.fromkeys(others) if values != field.values]


def user_changes(fields: Mapping[Slot, FormField], base: Changes, rng: Random) -> Iterator[Try]:
    """Plan what a user can enter. One try gives one kind of value to all fields that take it."""
    groups: defaultdict[tuple[str, bool], dict[Slot, Values]] = defaultdict(dict)
    priorities: dict[str, float] = {}
    for slot, field in fields.items():
        is_prose = any(has_typed_input(value) for value in base.get(slot, ()))
        for name, weight, text in edge_values(field.field):
            if field.admits(text) and (text,) != base.get(slot):
                groups[name, is_prose][slot], priorities[name] = (text,), weight
        others = choices(field)
        for number, values in enumerate(rng.sample(others, min(len(others), _MAX_OPTIONS))):
            groups[f"choice {number}", False][slot] = values
            priorities[f"choice {number}"] = 0.95 * 0.85**number
    for (name, _), changes in groups.items():
        yield from _grouped(priorities[name], changes)


def hand_made_changes(
    parts: Parts, fields: Mapping[Slot, FormField], slots: Sequence[Slot]
) -> Iterator[Try]:
    """Plan values that the page does not allow in these slots, and changes to their structure."""
    groups: defaultdict[tuple[str, str], dict[Slot, Values]] = defaultdict(dict)
    priorities: dict[str, float] = {}
    for slot in slots:
        field = fields.get(slot)
        if MASK in parts.values.get(slot, ()) or (field and field.is_excluded):
            continue
        is_fixed = field is None or field.field.type == "hidden"
        # A visible field has been tried by a user's values, and is usually validated.
        factor, group = (1, slot.place.value) if is_fixed else (0.6, "visible")
        if slot.place is Place.PATH or any(map(_is_container, parts.values.get(slot, ()))):
            group = str(slot)
        for name, weight, values in _hand_made_values(slot, parts.values.get(slot, ("1",))):
            if is_fixed or len(values) != 1 or not (field and field.admits(values[0])):
                groups[name, group][slot], priorities[f"{name} {group}"] = values, weight * factor
    for (name, group), changes in groups.items():
        yield from _grouped(priorities[f"{name} {group}"], changes)
    named = [s for s in slots if s.place in (Place.QUERY, Place.FORM) and s not in fields]
    if named := [slot for slot in named if MASK not in parts.values.get(slot, ())]:
        # PHP, Rails and Express make a list of such a name.
        as_lists = {Slot(slot.place, f"{slot.key}[]"): (MARK,) for slot in named}
        yield Try.making(0.3, {**dict.fromkeys(named, ()), **as_lists})


def random_hand_made(slot: Slot, current: Values, rng: Random) -> Values:
    return rng.choice(list(_hand_made_values(slot, current or ("1",))))[2]


def _hand_made_values(slot: Slot, current: Values) -> Iterator[tuple[str, float, Values]]:
    if slot.place is Place.PATH:
        # A route's pattern refuses most of them.
        usable = (value for value in HAND_MADE_VALUES if value.name in _IN_PATH)
        yield from ((name, 0.7 * weight, (text,)) for name, weight, text in usable)
        return
    yield "missing", 0.75, ()
    if slot.place is Place.JSON:
        yield from ((repr(value), weight, (value,)) for weight, value in _JSON_VALUES)
    else:
        yield "twice", 0.5, current * 2
    yield from ((name, weight, (text,)) for name, weight, text in HAND_MADE_VALUES)


def _is_container(value: object) -> bool:
    return isinstance(value, dict | list)


def _grouped(priority: float, changes: Changes) -> Iterator[Try]:
    if len(changes) > _FEW_SLOTS:
        yield Try.making(priority, changes)
    else:
        yield from (Try.making(priority, {slot: values}) for slot, values in changes.items())
