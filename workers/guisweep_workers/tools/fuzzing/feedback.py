"""Scores a step by the code that it ran first, where that can be had."""

import math

from guisweep_workers.referee.exploration import Exploration

_UNITS_IN_FULL = 200
# A heavy page's JavaScript can take longer to read than the step took to run.
_MAX_READING_SHARE, _GRACE_SECONDS = 0.2, 1.0


class CoverageFeedback:
    """Reads the main measure after each step, until that proves too slow for a timed budget."""

    def __init__(self, exploration: Exploration, *, is_wanted: bool) -> None:
        self._exploration, self._reading = exploration, 0.0
        self._is_on = is_wanted and exploration.has_coverage
        self.score()  # What the app's start covered is nobody's find.

    def score(self) -> float | None:
        """Return a score from 0 to 1 for the code since the last call, if it is read."""
        if not self._is_on:
            return None
        exploration, began = self._exploration, self._exploration.seconds
        units = exploration.new_coverage(main=True)
        self._reading += exploration.seconds - began
        allowed = _GRACE_SECONDS + _MAX_READING_SHARE * exploration.seconds
        self._is_on = not exploration.is_timed or self._reading < allowed
        return min(1.0, math.log1p(units) / math.log1p(_UNITS_IN_FULL))
