"""Plans the tries of a form that each change one thing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from guisweep_workers.inputs.values import MARK
from guisweep_workers.tools.scout.controls import Control, is_toggle, is_typed, name_of, safe

_MAX_CHOICES = 4  # of one field, that each get a try of their own
_HOSTILE = f'{MARK}\'s "é漢🙂" <b>(%[\\'
_LONG = f"{MARK} " + "x" * 300


class Variant(NamedTuple):
    """What a try does differently from the accepted one, and the share of its worth."""

    share: float
    name: str = ""  # of the field; none stands for every field that is empty
    value: str | None = None  # None: one that the app has shown
    is_choice: bool = False


def plan_variants(controls: Sequence[Control], sent: dict[str, str], rng: Random) -> list[Variant]:
    """`sent` is what the app took, by locator. The most promising comes last."""
    has_gaps = any(is_typed(f) and w.locator not in sent and not f.filled for w, f in controls)
    variants = [Variant(0.2)] * has_gaps
    by_name: defaultdict[str, list[Control]] = defaultdict(list)
    for control in controls:
        by_name[name_of(control)].append(control)
    for name, alike in rng.sample(list(by_name.items()), len(by_name)):
        # Each of many fields is less likely to matter than each of a few.
        scale = min(1.0, 3 / len(by_name)) ** 0.5
        for share, value, is_choice in _changes(alike, sent, rng):
            variants.append(Variant(share * scale, name, value, is_choice))
    return sorted(variants, key=lambda variant: variant.share)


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
