"""The fields of a form."""

import re
from collections.abc import Iterable

from guisweep_workers.core.model import Field, Screen, Widget
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.secrets import REFERENCE

_ROW_NUMBER = re.compile(r"(?<![^\W_])\d+")

Control = tuple[Widget, Field]


def controls_of(screen: Screen, form: str) -> list[Control]:
    return [(w, w.input) for w in screen.widgets if w.form == form and w.input]


def name_of(control: Control) -> str:
    """Name a field. The same in every row of a table. The digit of `line2` is no row's."""
    name = control[1].name
    return _ROW_NUMBER.sub("#", name) if name else mask_ids(control[0].locator)


def is_toggle(field: Field) -> bool:
    return field.type in ("checkbox", "radio")


def is_typed(field: Field) -> bool:
    return not (is_toggle(field) or field.options or field.type in ("file", "select"))


def safe(texts: Iterable[str]) -> list[str]:
    """Drop the texts by which an app would get to read our environment."""
    return [text for text in texts if not REFERENCE.search(text)]
