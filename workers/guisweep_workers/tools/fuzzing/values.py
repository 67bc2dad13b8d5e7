"""Mutates what an action types."""

from dataclasses import replace

from guisweep_workers.core.model import Action, Screen
from guisweep_workers.core.words import stems
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.forms.controls import is_typed
from guisweep_workers.tools.forms.seen_values import SeenValues


class ValueMutator:
    """Changes one value of an action: to a new draw, or to one that the app has shown."""

    def __init__(self, exploration: Exploration, shown_share: float = 0.0) -> None:
        self._exploration, self._rng, self._shown_share = exploration, exploration.rng, shown_share
        self._shown = SeenValues(self._rng)

    def read(self, screen: Screen) -> None:
        for widget in screen.widgets if self._shown_share else ():
            self._shown.read(widget, screen)

    def mutate(self, action: Action) -> Action:
        """Return the action with one value changed. Its screen must be showing."""
        is_shown = self._shown_share and self._rng.random() < self._shown_share
        if not action.fields:
            return replace(action, value=self._fitting(action.target) if is_shown else None)
        fields = dict(action.fields)
        drawn = self._exploration.complete(action.opened()).fields
        shown = [(name, own) for name, _ in drawn if is_shown and (own := self._fitting(name))]
        if changes := [(name, own) for name, own in shown or drawn if fields.get(name) != own]:
            fields.update([self._rng.choice(changes)])
        return replace(action, fields=tuple(fields.items()))

    def _fitting(self, locator: str) -> str | None:
        widget = self._exploration.screen.find(locator)
        if not (widget and widget.input and is_typed(widget.input)):
            return None
        return self._shown.fitting(stems(widget.input.name, widget.input.label), set())
