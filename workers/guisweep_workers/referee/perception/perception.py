"""Turns the driver's true screen into the one that a tool sees."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

from guisweep_workers.core.model import BACK, Markup, Screen, Widget
from guisweep_workers.referee.perception.sources import Source, View


class Perception:
    """Applies a clickability source and the noise to each screen."""

    def __init__(
        self,
        source: Source,
        noise: float,
        rng: Random,
        markup: Callable[[Sequence[Widget]], list[Markup]],
        has_time: Callable[[], bool],
    ) -> None:
        self.source = source
        self._markup = markup
        self._has_time = has_time
        self._judged = 0
        self._agreed = 0
        self._noise = noise
        self._rng = rng

    def perceive(self, truth: Screen) -> Screen:
        answers = self.source.judge(View(truth.widgets, self._markup, self._has_time))
        self._judged += len(answers)
        self._agreed += sum(w.clickable == a for w, a in zip(truth.widgets, answers, strict=True))
        if self._noise:
            answers = [answer != (self._rng.random() < self._noise) for answer in answers]
        widgets = tuple(
            widget if widget.clickable == answer else _flipped(widget)
            for widget, answer in zip(truth.widgets, answers, strict=True)
        )
        offered = [action for widget in widgets if widget.clickable for action in widget.actions]
        return replace(truth, widgets=widgets, actions=(*offered, *truth.actions, BACK))

    def metrics(self) -> dict[str, float]:
        """Return the source's metrics, and its agreement with the truth before any noise."""
        agreement = {"clickability/agreement": self._agreed / self._judged} if self._judged else {}
        return agreement | self.source.metrics()


@lru_cache(maxsize=4096)
def _flipped(widget: Widget) -> Widget:
    return replace(widget, clickable=not widget.clickable)
