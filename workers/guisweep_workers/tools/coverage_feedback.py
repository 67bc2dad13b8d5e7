"""Scores steps by their new code, for as long as reading it is cheap."""

import math

from guisweep_workers.referee.exploration import Exploration

_UNITS_FOR_ONE = 200
_GRACE_SECONDS = 1.0


class CoverageFeedback:
    """Reads the main measure, until that has taken more than `max_share` of a timed budget.

    Reading a large page's JavaScript coverage can take longer than the step itself.
    """

    def __init__(
        self, exploration: Exploration, *, is_wanted: bool, max_share: float = 0.2
    ) -> None:
        self._exploration, self._max_share, self._reading_seconds = exploration, max_share, 0.0
        self._is_on = is_wanted and exploration.has_coverage
        self.score()  # The app's start-up earns no score.

    def score(self) -> float | None:
        """Return a score from 0 to 1 for the new code since the last call, or None if off."""
        if not self._is_on:
            return None
        exploration, began = self._exploration, self._exploration.seconds
        units = exploration.new_coverage(main=True)
        self._reading_seconds += exploration.seconds - began
        allowed = _GRACE_SECONDS + self._max_share * exploration.seconds
        self._is_on = not exploration.is_timed or self._reading_seconds < allowed
        return min(1.0, math.log1p(units) / math.log1p(_UNITS_FOR_ONE))
