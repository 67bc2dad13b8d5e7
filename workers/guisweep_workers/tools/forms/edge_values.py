"""The edge values that suit each type of field."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from guisweep_workers.core.model import Field
from guisweep_workers.core.normalizing import MARK

_FILLER = "x" * 300
_TABLES = tomllib.loads(Path(__file__).with_name("edge_values.toml").read_text("utf-8"))
_AS_TEXT = ("text", "textarea", "search", "tel")


class EdgeValue(NamedTuple):
    """A value that may break the code behind a field."""

    name: str
    weight: float  # from 0 to 1
    text: str


def _table(name: str) -> tuple[EdgeValue, ...]:
    return tuple(
        EdgeValue(key, weight, text.replace("{mark}", MARK).replace("{filler}", _FILLER))
        for key, (weight, text) in _TABLES.get(name, {}).items()
    )


HAND_MADE_VALUES = _table("hand_made")


def edge_values(field: Field) -> tuple[EdgeValue, ...]:
    """Return what a user can enter into a field, the most promising first."""
    if field.options:
        return ()
    kind = "text" if field.type in _AS_TEXT else field.type.replace("range", "number")
    return _within(kind, field.max_length, field.min, field.max)


@lru_cache(maxsize=1024)
def _within(kind: str, length: int | None, low: str, high: str) -> tuple[EdgeValue, ...]:
    limits = (EdgeValue(name, 0.4, text) for name, text in (("min", low), ("max", high)) if text)
    return (*(value._replace(text=value.text[:length]) for value in _table(kind)), *limits)
