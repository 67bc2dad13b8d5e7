"""Plans the variations of a form, which are tried after the app has accepted it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from guisweep_workers.core.normalizing import MARK, has_typed_input
from guisweep_workers.tools.forms.controls import Control, is_toggle, is_typed, safe_choices

_MAX_CHOICES = 4  # the most options of one field that are tried
_HOSTILE = f'{MARK}\'s "é漢🙂" <b>(%[\\'
_LONG = f"{MARK} " + "x" * 300
_ACCEPTED_FACTOR = 0.2  # lowers a variation that was already accepted as part of a larger one


class FormVariation(NamedTuple):
    """How a try differs from the accepted input."""

    share: float  # its expected gain, relative to the form's first try
    names: tuple[str, ...] = ()  # of the fields; if there are none, every empty field is filled
    value: str | None = None  # None stands for a value that the app has shown
    is_choice: bool = False  # it picks another option, checkbox or radio button
    twice: bool = False  # it sends the accepted input twice, without waiting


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
    if free:
        # One try tests all free-text fields. If it is refused, each field gets a separate try.
        variations = [v for v in variations if v.names != free or v.value not in (_HOSTILE, _LONG)]
        variations += [FormVariation(0.3, free, _LONG), FormVariation(0.4, free, _HOSTILE)]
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
    elif field.type in ("number", "range") or sent.get(widget.locator, "").isdigit():
        yield from ((0.15, "0", False), (0.15, "-1", False), (0.05, "9" * 20, False))
    elif is_typed(field):
        yield from ((0.15, _HOSTILE, False), (0.1, "", False), (0.1, _LONG, False))
        yield 0.12, None, False
