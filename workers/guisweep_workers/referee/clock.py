"""A trial's time, as both referees keep it."""

import time


class Clock:
    """A trial's clock.

    Stands at zero until it is started, so that loading and training are free.
    """

    def __init__(self, limit: float | None) -> None:
        self._limit = limit
        self._started: float | None = None

    def start(self) -> None:
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return 0.0 if self._started is None else time.monotonic() - self._started

    def has_time(self) -> bool:
        return self._limit is None or self.seconds < self._limit
