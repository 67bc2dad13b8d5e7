"""Decides how a refused field is filled in next."""

from collections.abc import Sequence
from enum import Enum, auto

from guisweep_workers.core.formats import spelled_out
from guisweep_workers.core.model import Kind
from guisweep_workers.core.words import word_meanings
from guisweep_workers.referee.inputs.values import as_typed, typical_moment
from guisweep_workers.tools.forms.controls import Control, is_typed, takes_numbers


class Fill(Enum):
    """How a field gets its value."""

    KEEP = auto()
    VALID = auto()
    OTHER = auto()  # valid, but different from the refused value
    EDIT = auto()  # its current text, with one word changed
    EMPTY = auto()
    SHOWN = auto()  # a value that the app has shown
    SPELLED = auto()  # in the format that an error message gives
    ENTER = auto()  # a text that the Enter key adds, as a tag
    PICKED = auto()  # from what the field opens, such as a calendar
    NUMBER = auto()
    WORD = auto()
    DATE = auto()
    LOCAL_DATE = auto()


def value_from_errors(control: Control, messages: Sequence[str]) -> str:
    """Return a value in the format that one of a field's error messages gives, or ""."""
    field = control.field
    if not is_typed(field) or field.type not in ("text", "number", "tel", "search", "textarea"):
        return ""
    values = (spelled_out(text, typical_moment(field), is_error=True) for text in messages)
    return as_typed(next(filter(None, values), ""), field)


def alternatives(
    control: Control,
    fill: Fill,
    meanings: frozenset[str],
    *,
    is_alone: bool,
    is_code: bool,
    has_shown: bool,
) -> list[Fill]:
    """Return the fills to try after `fill` was refused with a message of these `meanings`.

    Args:
        is_alone: The form has hardly any other field.
        is_code: The refused value is no free text, so another valid one may differ in its format.
        has_shown: The app has shown a value that may suit the field.
    """
    widget, field = control
    if not is_typed(field) or fill is Fill.EDIT:
        return [Fill.VALID, Fill.KEEP]
    order = [Fill.VALID] * (fill in (Fill.KEEP, Fill.EMPTY))
    # A field that is missing although it got a text does not take that text as its value.
    if "missing" in meanings and field.type in ("text", "search") and not takes_numbers(field):
        hears_enter = any(action.kind is Kind.ENTER for action in widget.actions)
        order += [Fill.ENTER] * (hears_enter and not is_code) + [Fill.PICKED] * field.has_popup
    order += [Fill.OTHER] * (fill is Fill.VALID and is_code)
    order += [Fill.NUMBER] * ("number" in meanings)
    if "date" in meanings and not takes_numbers(field):
        order += [Fill.PICKED] * field.has_popup
        order += [Fill.DATE] * ("date" not in word_meanings(f"{field.name} {field.label}"))
        order += [Fill.LOCAL_DATE]
    order += [Fill.SHOWN] * (has_shown and is_alone)
    order += [Fill.EMPTY] * (not field.required and not is_alone and "missing" not in meanings)
    if takes_numbers(field):
        return [*order, Fill.NUMBER, *[Fill.SHOWN] * has_shown]
    return [*order, Fill.WORD, *[Fill.SHOWN] * has_shown, Fill.NUMBER, Fill.DATE]
