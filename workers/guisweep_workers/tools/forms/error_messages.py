"""Finds the fields that an app's error messages refer to."""

from collections.abc import Sequence

from guisweep_workers.core.model import Screen, Widget
from guisweep_workers.core.words import plain_words, stems, word_meanings
from guisweep_workers.tools.forms.controls import Control

_REACH = 2  # the most widgets between a field and its error message


def is_error(widget: Widget) -> bool:
    if widget.input or widget.clickable:
        return widget.complaint and widget.input is not None
    return widget.complaint or (widget.salient and "refusal" in word_meanings(widget.text))


def refused_fields(
    controls: Sequence[Control], errors: Sequence[Widget], screen: Screen, sent: dict[str, str]
) -> dict[str, list[str]]:
    """Return the messages about each field that is marked, or is named, quoted or next to one."""
    places = {widget: place for place, widget in enumerate(screen.widgets)}
    refused: dict[str, list[str]] = {c.name: [] for c in controls if c.widget.complaint}
    for error in (widget for widget in errors if not widget.input):
        named = [control for control in controls if _mentions(error.text, control, sent)]
        # Of two fields that are equally near, a message belongs to the one above it.
        near = sorted(controls, key=lambda c: abs(places[c.widget] - places[error] + 0.1))
        beside = [c for c in near[:1] if abs(places[c.widget] - places[error]) <= _REACH]
        is_heading = bool(controls) and places[error] < places[controls[0].widget]
        is_summary = is_heading and len(errors) > 1
        for control in named or ([] if is_summary else beside):
            refused.setdefault(control.name, []).append(error.text)
    return refused


def _mentions(message: str, control: Control, sent: dict[str, str]) -> bool:
    words, value = f" {plain_words(message)} ", sent.get(control.widget.locator, "")
    names = filter(None, (control.field.name, control.field.label))
    is_named = any(f" {plain_words(name)} " in words for name in names)
    # "Add at least one tag" is about the field "Tags".
    is_named |= control.field.label.endswith("s") and {*stems(control.field.label)} in (
        {stem} for stem in stems(message)
    )
    return is_named or (len(value) > 3 and value in message)
