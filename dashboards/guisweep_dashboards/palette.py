"""Gives each contender one look for the whole report."""

from collections.abc import Sequence
from dataclasses import dataclass

# Grey for the baseline, Okabe and Ito's colours without the yellow, and Tol's indigo.
COLOURS = ("#5f6368", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (8, 2), (2, 3))


@dataclass(frozen=True, slots=True)
class Look:
    colour: str
    dash: tuple[float, ...] = ()  # in line widths

    def variation(self, index: int) -> "Look":
        """The same colour with another dash, for one contender under several conditions."""
        return Look(self.colour, DASHES[index % len(DASHES)])


def looks_of(contenders: Sequence[str]) -> dict[str, Look]:
    """When the colours run out, they come again with a dash."""
    return {
        name: Look(COLOURS[index % len(COLOURS)]).variation(index // len(COLOURS))
        for index, name in enumerate(contenders)
    }
