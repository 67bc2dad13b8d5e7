"""Plans the tries of a form that follow the one that the app took."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from guisweep_workers.core.normalizing import MARK, is_echo
from guisweep_workers.tools.forms.controls import Control, is_toggle, is_typed, name_of, safe

_MAX_CHOICES = 4  # of one field, that each get a try of their own
_HOSTILE = f'{MARK}\'s "é漢🙂" <b>(%[\\'
_LONG = f"{MARK} " + "x" * 300
_AFTER_TOLERANCE = 0.2  # of its share, for a value that the field has taken along with others


class FormVariation(NamedTuple):
    """What a try does differently from the accepted one, and the share of its worth."""

    share: float
    names: tuple[str, ...] = ()  # of the fields; none stands for every field that is empty
    value: str | None = None  # None: one that the app has shown
    is_choice: bool = False


def plan_variations(
    controls: Sequence[Control], sent: dict[str, str], rng: Random
) -> list[FormVariation]:
    """Plan the variations of a form.

    `sent` is what the app took, by locator. The most promising comes last.
    """
    has_gaps = any(is_typed(f) and w.locator not in sent and not f.filled for w, f in controls)
    variations = [FormVariation(0.2)] * has_gaps
    by_name: defaultdict[str, list[Control]] = defaultdict(list)
    for control in controls:
        by_name[name_of(control)].append(control)
    for name, alike in rng.sample(list(by_name.items()), len(by_name)):
        # Each of many fields is less likely to matter than each of a few.
        scale = min(1.0, 3 / len(by_name)) ** 0.5
        for share, value, is_choice in _changes(alike, sent, rng):
            variations.append(FormVariation(share * scale, (name,), value, is_choice))
    free = tuple(name_of(c) for c in controls if _is_free_text(c, sent))
    if free:
        # One try clears all the fields that take anything. If it is refused, each gets its own.
        variations = [v for v in variations if v.names != free or v.value not in (_HOSTILE, _LONG)]
        variations += [FormVariation(0.3, free, _LONG), FormVariation(0.4, free, _HOSTILE)]
    return _by_share(variations)


def after_tolerance(
    variations: Iterable[FormVariation], taken: FormVariation
) -> list[FormVariation]:
    """Puts off the tries that repeat a part of one that the app took."""
    return _by_share(
        v._replace(share=v.share * _AFTER_TOLERANCE)
        if v.value == taken.value and v.names and set(v.names) < set(taken.names)
        else v
        for v in variations
    )


def _by_share(variations: Iterable[FormVariation]) -> list[FormVariation]:
    return sorted(variations, key=lambda variation: variation.share)


def _is_free_text(control: Control, sent: dict[str, str]) -> bool:
    widget, field = control
    return field.type in ("text", "textarea", "search") and is_echo(sent.get(widget.locator, ""))


def _changes(
    alike: Sequence[Control], sent: dict[str, str], rng: Random
) -> Iterator[tuple[float, str | None, bool]]:
    widget, field = alike[0]
    if is_toggle(field) or field.options:
        choices = [w.locator for w, _ in alike] if is_toggle(field) else list(field.options)
        unsent = safe(c for c in choices if c not in (sent.get(widget.locator), *sent))
        for choice in rng.sample(unsent, min(len(unsent), _MAX_CHOICES)):
            yield 0.25 / len(choices) ** 0.5, choice, True
    elif field.type in ("number", "range") or sent.get(widget.locator, "").isdigit():
        yield from ((0.15, "0", False), (0.15, "-1", False), (0.05, "9" * 20, False))
    elif is_typed(field):
        yield from ((0.15, _HOSTILE, False), (0.1, "", False), (0.1, _LONG, False))
        yield 0.12, None, False
