"""Follows up a try that tells only after some more steps."""

from collections import defaultdict
from dataclasses import replace

from guisweep_workers.core.model import Kind, Step
from guisweep_workers.tools.forms.words import meanings_of
from guisweep_workers.tools.learning.arm import Arm
from guisweep_workers.tools.scout.frontier import Candidate
from guisweep_workers.tools.scout.search_history import History
from guisweep_workers.tools.scout.strokes import Strokes

_MAX_PAGES = 5  # of a wizard
_PANEL = 3  # candidates, that a stroke with a drawing tool brings up


class Sequences:
    """Finishes a wizard, confirms a dialog's option, and draws with a tool."""

    def __init__(self, history: History) -> None:
        self.strokes = Strokes(history.exploration.rng)
        self._history, self._frontier = history, history.frontier
        self._onward: dict[str, Candidate] = {}  # by route, the button that first led to a new one
        self._draws: defaultdict[str, Arm] = defaultdict(Arm)  # by the group of the click before

    def follow_up(self, tried: Candidate, step: Step) -> list[Candidate]:
        """Take the steps that a try calls for, and return the candidates that they showed."""
        history, form, kind = self._history, self._history.form_of(tried), step.action.kind
        has_moved = history.experience.route != tried.route
        if has_moved and not tried.address and history.written_at == history.exploration.steps:
            self._onward.setdefault(tried.route, tried)
        if form and form.variation and form.variation.is_choice:
            return self._finish_wizard(tried.route)
        if kind is Kind.SELECT:
            return self._confirm(tried)
        if kind is Kind.CLICK and tried.tries == 1 and not self._frontier.new:
            return self._draw(tried)
        return []

    def _finish_wizard(self, route: str) -> list[Candidate]:
        passed, shown = {route}, []
        while (route := self._history.experience.route) not in passed and len(passed) <= _MAX_PAGES:
            passed.add(route)
            if (button := self._onward.get(route)) and button in self._frontier.here:
                self._history.take(button, button.choice.actions[0])
                shown += self._frontier.new
        return shown

    def _confirm(self, select: Candidate) -> list[Candidate]:
        for candidate, choice in self._frontier.here.items():
            is_beside = candidate.seen_at == select.seen_at and choice.kind is Kind.CLICK
            if is_beside and choice.widget and "confirm" in meanings_of(choice.widget.text[:12]):
                self._history.take(candidate, choice.actions[0])
                return self._frontier.new
        return []

    def _draw(self, click: Candidate) -> list[Candidate]:
        """Draw a stroke, since a click that shows nothing new may have chosen a tool."""
        here, widget = self._frontier.here, click.choice.widget
        surface = next((c for c, choice in here.items() if choice.kind is Kind.DRAW), None)
        if not (surface and widget) or widget.form or widget.link or len(widget.actions) > 1:
            return []
        # Few buttons of a bar are tools.
        arm, patience = self._draws[click.choice.keys.group], 10 if "button" in widget.tag else 1
        if arm.tries >= patience + 3 * arm.total:
            return []
        self._history.take(surface, replace(surface.choice.actions[0], value=self.strokes.fresh()))
        arm.add(len(self._frontier.new) >= _PANEL)
        return self._frontier.new
