"""The input of the forms that a learner sends."""

from dataclasses import replace

from guisweep_workers.core.model import Action, Screen, Step
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.forms.controls import controls_of
from guisweep_workers.tools.forms.filler import FormFiller
from guisweep_workers.tools.forms.seen_values import SeenValues
from guisweep_workers.tools.learning.view import View


class FormInputs:
    """Keeps a filler for each form, by the name of the action that sends it."""

    def __init__(self, exploration: Exploration, view: View | None = None) -> None:
        self._exploration, self._view = exploration, view or exploration
        self._shown = SeenValues(exploration.rng)
        self.fillers: dict[str, FormFiller] = {}

    def read(self, screen: Screen) -> None:
        for widget in screen.widgets:
            self._shown.read(widget, screen)

    def send(self, name: str, action: Action, *, as_usual: bool = False) -> tuple[Step, bool]:
        """Send a form with the next input that is planned, and say whether the app took it.

        `as_usual` asks for input of the kind that it took before.
        """
        before = self._view.screen
        button = before.find(action.target)
        controls = controls_of(before, button.form) if button else []
        filler = self.fillers.setdefault(name, FormFiller(self._exploration, self._shown))
        values = filler.usual(controls) if as_usual else filler.next_try(controls)
        # With no fields, the referee would draw its own.
        action = replace(action, fields=tuple(values.items()), value=None if values else "")
        step = self._view.step(action)
        return step, filler.learn(controls, before, step.screen)
