"""Turns the driver's true screen into the one that a tool sees."""

from dataclasses import replace
from functools import lru_cache
from random import Random

from guisweep_workers.model import BACK, Screen, Widget
from guisweep_workers.perception.sources import Source


class Perception:
    def __init__(self, source: Source, noise: float, rng: Random) -> None:
        self._source = source
        self._noise = noise
        self._rng = rng

    def perceive(self, truth: Screen) -> Screen:
        answers = self._source(truth.widgets)
        if self._noise:
            answers = [answer != (self._rng.random() < self._noise) for answer in answers]
        widgets = tuple(
            widget if widget.clickable == answer else _flipped(widget)
            for widget, answer in zip(truth.widgets, answers, strict=True)
        )
        offered = [action for widget in widgets if widget.clickable for action in widget.actions]
        return Screen(truth.url, widgets, (*offered, *truth.actions, BACK), truth.state)


@lru_cache(maxsize=4096)
def _flipped(widget: Widget) -> Widget:
    return replace(widget, clickable=not widget.clickable)
