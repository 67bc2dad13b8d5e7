"""What the user asks of a comparison, where it is not the default."""

from dataclasses import dataclass

from guisweep_dashboards.measures import Measure


@dataclass(frozen=True, slots=True)
class Question:
    """The measure to rank by, the contender to test, and the order to show contenders in."""

    measure: Measure | None = None  # None for each app's gain
    focus: str = ""  # Only the pairs that hold this contender are tested.
    order: tuple[str, ...] = ()
