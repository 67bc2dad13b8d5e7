"""Orders a sweep's trials, so that changes in a machine's speed affect all tools alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from guisweep.config.sweep import PlannedTrial, Variant

_Seeded = tuple[Variant, Sequence[int]]  # a variant and its random seeds


def interleaved(seeded: Sequence[_Seeded]) -> tuple[PlannedTrial, ...]:
    """Order the trials in rounds: each variant runs once before any runs twice.

    Within a round, the trials of one app are adjacent, so an interrupted sweep is balanced.
    """
    by_app = defaultdict[str, list[_Seeded]](list)
    for variant, seeds in seeded:
        by_app[variant.base.app.name].append((variant, seeds))
    blocks = (_rotated_blocks(variants, offset) for offset, variants in enumerate(by_app.values()))
    rounds = zip_longest(*blocks, fillvalue=())
    return tuple(trial for row in rounds for block in row for trial in block)


def _rotated_blocks(seeded: Sequence[_Seeded], offset: int) -> Iterator[Sequence[PlannedTrial]]:
    """Yield one app's trials for each round. Each round starts with another tool."""
    by_variant = ([PlannedTrial(variant, seed) for seed in seeds] for variant, seeds in seeded)
    rows = [list(filter(None, row)) for row in zip_longest(*by_variant)]
    for number, trials in enumerate(rows):
        # With fewer rounds than tools, a longer stride still gives each tool early and late turns.
        stride = max(1, len(trials) // len(rows))
        start = (offset + number * stride) % len(trials)
        yield trials[start:] + trials[:start]
