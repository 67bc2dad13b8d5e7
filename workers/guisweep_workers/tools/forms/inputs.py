"""Fills in and submits the forms of one trial."""

from collections.abc import Callable
from dataclasses import replace

from guisweep_workers.core.model import Action, Screen, Step
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.forms.controls import form_controls
from guisweep_workers.tools.forms.filler import FormFiller
from guisweep_workers.tools.forms.seen_values import SeenValues


class FormInputs:
    """Keeps a filler for each form, by the name of the action that submits it."""

    def __init__(self, exploration: Exploration) -> None:
        self._exploration = exploration
        self.seen_values = SeenValues(exploration.rng)
        self.fillers: dict[str, FormFiller] = {}

    def send(
        self, name: str, action: Action, screen: Screen, take: Callable[[Action], Step], vary: bool
    ) -> tuple[Step, bool]:
        """Submit a form by `take`, and return the step and whether the app accepted the form.

        With `vary`, the form gets its next planned variation, and otherwise valid input.
        """
        button = screen.find(action.target)
        controls = form_controls(screen, button.form) if button else []
        filler = self.fillers.setdefault(name, FormFiller(self._exploration, self.seen_values))
        values = filler.next_values(controls) if vary else filler.valid_values(controls)
        # An action with neither fields nor a value would get its input from the referee.
        action = replace(action, fields=tuple(values.items()), value=None if values else "")
        step = take(replace(action, twice=bool(filler.variation and filler.variation.twice)))
        return step, filler.learn(controls, screen, step)
