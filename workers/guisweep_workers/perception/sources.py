"""Clickability sources. Each judges all of a screen's widgets at once."""

from collections.abc import Callable, Sequence

from guisweep_workers.model import Widget

Source = Callable[[Sequence[Widget]], list[bool]]

CLICKABLE_TAGS = frozenset({"a", "button", "input", "select", "summary", "textarea"})


def by_listeners(widgets: Sequence[Widget]) -> list[bool]:
    return [widget.clickable for widget in widgets]


def by_tags(widgets: Sequence[Widget]) -> list[bool]:
    return [widget.tag in CLICKABLE_TAGS for widget in widgets]


def everything(widgets: Sequence[Widget]) -> list[bool]:
    return [True] * len(widgets)


SOURCES: dict[str, Source] = {"listeners": by_listeners, "tags": by_tags, "none": everything}
