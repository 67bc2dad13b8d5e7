"""Fills in and submits the forms of one trial."""

from collections.abc import Callable
from dataclasses import replace

from guisweep_workers.core.model import Action, Field, Screen, Step
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.forms.controls import form_controls, takes_prose
from guisweep_workers.tools.forms.edge_values import edge_values
from guisweep_workers.tools.forms.filler import FormFiller
from guisweep_workers.tools.forms.seen_values import SeenValues

_ORDINARY_SHARE, _EXAMPLE_SHARE = 0.3, 0.6


class FormInputs:
    """Keeps a filler for each form, by the name of the action that submits it."""

    def __init__(self, exploration: Exploration) -> None:
        self._exploration = exploration
        self.seen_values = SeenValues(exploration.rng)
        self.fillers: dict[str, FormFiller] = {}

    def unusual_text(self, field: Field) -> str | None:
        """Draw the app's own markup or an edge value for a field, or None for an ordinary text."""
        rng, edges = self._exploration.rng, edge_values(field)
        if not edges or rng.random() < _ORDINARY_SHARE:
            return None
        is_one_line = field.type != "textarea"
        example = takes_prose(field) and self.seen_values.examples.draw(is_one_line=is_one_line)
        edge = rng.choices(edges, [value.weight for value in edges])[0].text
        return example if example and rng.random() < _EXAMPLE_SHARE else edge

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
