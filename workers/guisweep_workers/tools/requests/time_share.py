"""Divides the budget between the browser and bare requests, by what each has found lately."""

from dataclasses import dataclass

_MIN_SHARE, _MAX_SHARE = 0.04, 0.85  # of the time, for requests
_REQUESTS_FACTOR = 1.3  # their weight against the browser's, while both keep finding things
_PATIENCE_SECONDS, _PATIENCE_SHARE = 3.0, 0.1
_MIN_SECONDS, _OVERDUE_SECONDS = 1.0, 6.0  # of one burst
_STEPS_PER_DULL_STEP, _MIN_STEPS = 0.5, 10


@dataclass(slots=True)
class _Side:
    seconds: float = 0.0
    gained_at: float = 0.0

    def spend(self, seconds: float, *, has_gained: bool) -> None:
        self.seconds += seconds
        self.gained_at = self.seconds if has_gained else self.gained_at

    @property
    def promise(self) -> float:
        """Falls from 1 while nothing is found, and more slowly after a long time of finds."""
        patience = _PATIENCE_SECONDS + _PATIENCE_SHARE * self.gained_at
        return 1 / (1 + ((self.seconds - self.gained_at) / patience) ** 2)


class TimeShare:
    """Keeps the credit that bare requests may spend, in seconds or else in steps.

    If steps are limited, a request costs as much as any other step. It then gets only a part of
    those in which the browser has found nothing, and no clock affects the walk.
    """

    def __init__(self, *, counts_steps: bool) -> None:
        self.counts_steps, self.credit = counts_steps, 0.0 if counts_steps else _MIN_SECONDS
        self._browser, self._requests = _Side(), _Side()

    def is_due(self, *, is_good_moment: bool) -> bool:
        least = _MIN_STEPS if self.counts_steps else _MIN_SECONDS
        return self.credit >= least * (1 if is_good_moment else _OVERDUE_SECONDS / _MIN_SECONDS)

    def note_browser_step(self, seconds: float, *, has_gained: bool) -> None:
        if self.counts_steps:
            self.credit += _STEPS_PER_DULL_STEP * (not has_gained)
            return
        self._browser.spend(seconds, has_gained=has_gained)
        weight = _REQUESTS_FACTOR * self._requests.promise
        share = min(max(weight / (weight + self._browser.promise), _MIN_SHARE), _MAX_SHARE)
        self.credit += seconds * share / (1 - share)

    def note_request(self, seconds: float, *, has_gained: bool) -> None:
        self.credit -= 1 if self.counts_steps else seconds
        self._requests.spend(seconds, has_gained=has_gained)
