"""The fields of a form."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from guisweep_workers.core.model import Field, Screen, Widget
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.secrets import REFERENCE

_ROW_NUMBER = re.compile(r"(?<![^\W_])\d+")


class Control(NamedTuple):
    """A widget that takes input."""

    widget: Widget
    field: Field

    @property
    def name(self) -> str:
        """The field's name without its row number: `item-3-qty` is `item-#-qty`; `line2` stays."""
        return _ROW_NUMBER.sub("#", self.field.name) or mask_ids(field_title(self.widget))


def field_title(widget: Widget) -> str:
    """Return what stands for a field that has no name: its label, or else its locator."""
    is_labelled = widget.input and widget.input.label and not is_toggle(widget.input)
    return widget.text if is_labelled and widget.text else widget.locator


def form_controls(screen: Screen, form: str | None = None) -> list[Control]:
    """Return the controls of one form, or else of the whole screen."""
    return [Control(w, w.input) for w in screen.widgets if w.input and form in (None, w.form)]


def is_toggle(field: Field) -> bool:
    return field.type in ("checkbox", "radio")


def takes_numbers(field: Field) -> bool:
    return field.type in ("number", "range") or field.label.endswith(" numeric")


def takes_prose(field: Field) -> bool:
    return is_typed(field) and not takes_numbers(field) and not re.match("date|time", field.type)


def is_typed(field: Field) -> bool:
    return not (is_toggle(field) or field.options or field.type in ("file", "select"))


def safe_choices(choices: Iterable[str], *excluded: str | None) -> list[str]:
    """Drop `excluded`, and texts like `${oc.env:KEY}` that would let an app read our secrets."""
    return [text for text in choices if text not in excluded and not REFERENCE.search(text)]
