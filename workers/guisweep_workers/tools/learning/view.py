"""How a learner sees an app."""

from typing import Protocol

from guisweep_workers.core.model import Action, Screen, Step


class View(Protocol):
    """An `Exploration`, or something that takes its steps and reads more into its screens."""

    @property
    def screen(self) -> Screen: ...

    def step(self, action: Action) -> Step: ...
