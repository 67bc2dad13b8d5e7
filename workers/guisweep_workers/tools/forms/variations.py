"""Plans the variations of a form, which are tried after the app has accepted it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from guisweep_workers.core.model import Field
from guisweep_workers.core.normalizing import has_typed_input
from guisweep_workers.tools.forms.controls import (
    Control,
    is_toggle,
    is_typed,
    safe_choices,
    takes_numbers,
    takes_prose,
)
from guisweep_workers.tools.forms.edge_values import edge_values

_MAX_CHOICES = 4  # the most options of one field that are tried
_MAX_EDGES, _EDGE_SHARE = 7, 0.17  # the edge values of one field, and the share of its best
_TOGETHER = {"hostile": 0.4, "long": 0.3}  # These go into all free-text fields at once.
_COMBINATION_SHARES, _EXAMPLE_SHARES = (0.2, 0.14, 0.1), (0.2, 0.12)
_ACCEPTED_FACTOR = 0.2  # lowers a variation that was already accepted as part of a larger one


class FormVariation(NamedTuple):
    """How a try differs from the accepted input."""

    share: float  # its expected gain, relative to the form's first try
    names: tuple[str, ...] = ()  # of the fields; if there are none, every empty field is filled
    value: str | None = None  # None stands for a value that the app has shown
    is_choice: bool = False  # it picks another option, checkbox or radio button
    twice: bool = False  # it sends the accepted input twice, without waiting
    is_combination: bool = False  # it draws all of the named choices and uploads anew
    is_example: bool = False  # it types markup that the app has shown


def plan_variations(
    controls: Sequence[Control], sent: dict[str, str], rng: Random, *, writes: bool = False
) -> list[FormVariation]:
    """Return the variations, with the best last. `sent` is the accepted input, by locator."""
    has_gaps = any(is_typed(f) and w.locator not in sent and not f.filled for w, f in controls)
    variations = [FormVariation(0.2)] * has_gaps + [FormVariation(0.15, twice=True)] * writes
    by_name: defaultdict[str, list[Control]] = defaultdict(list)
    for control in controls:
        by_name[control.name].append(control)
    for name, group in rng.sample(list(by_name.items()), len(by_name)):
        # Each of many fields is less likely to matter than each of a few.
        scale = min(1.0, 3 / len(by_name)) ** 0.5
        for share, value, is_choice in _changes(group, sent, rng):
            variations.append(FormVariation(share * scale, (name,), value, is_choice))
    free = tuple(c.name for c in controls if _is_free_text(c, sent))
    for name, _, text in edge_values(Field()) if free else ():
        # One try tests all free-text fields. If it is refused, each field gets a separate try.
        if name in _TOGETHER:
            variations = [v for v in variations if (v.names, v.value) != (free, text)]
            variations.append(FormVariation(_TOGETHER[name], free, text))
    chosen = tuple(name for name, group in by_name.items() if not is_typed(group[0].field))
    for share in _COMBINATION_SHARES[: max(len(chosen) - 1, 0)]:
        variations.append(FormVariation(share, chosen, is_combination=True))
    areas = tuple(c.name for c in controls if c.field.type == "textarea")
    variations += [
        FormVariation(share, areas, is_example=True) for share in _EXAMPLE_SHARES if areas
    ]
    return _by_share(variations)


def postponed(variations: Iterable[FormVariation], accepted: FormVariation) -> list[FormVariation]:
    """Postpone the variations that repeat a part of an accepted one."""
    return _by_share(
        v._replace(share=v.share * _ACCEPTED_FACTOR)
        if v.value == accepted.value and v.names and set(v.names) < set(accepted.names)
        else v
        for v in variations
    )


def _by_share(variations: Iterable[FormVariation]) -> list[FormVariation]:
    return sorted(variations, key=lambda variation: variation.share)


def _is_free_text(control: Control, sent: dict[str, str]) -> bool:
    widget, field = control
    return field.type in ("text", "textarea", "search") and has_typed_input(
        sent.get(widget.locator, "")
    )


def _changes(
    group: Sequence[Control], sent: dict[str, str], rng: Random
) -> Iterator[tuple[float, str | None, bool]]:
    widget, field = group[0]
    if is_toggle(field) or field.options:
        choices = [w.locator for w, _ in group] if is_toggle(field) else list(field.options)
        unsent = safe_choices(choices, sent.get(widget.locator), *sent)
        for choice in rng.sample(unsent, min(len(unsent), _MAX_CHOICES)):
            yield 0.25 / len(choices) ** 0.5, choice, True
        return
    is_number = sent.get(widget.locator, "").isdigit() and not takes_numbers(field)
    edges = edge_values(Field("number") if is_number else field)
    # The last few are drawn, so that all kinds are tried across an app's forms.
    usual, rare = edges[: _MAX_EDGES - 2], edges[_MAX_EDGES - 2 :]
    for _, weight, text in (*usual, *rng.sample(rare, min(len(rare), 2))):
        yield _EDGE_SHARE * weight, text, False
    if takes_prose(field) and not is_number:
        yield 0.12, None, False
