"""Follows up a try that tells only after some more steps."""

from collections import defaultdict
from dataclasses import replace

from guisweep_workers.core.model import Kind, Step
from guisweep_workers.tools.learning.arm import Arm
from guisweep_workers.tools.scout.frontier import Candidate
from guisweep_workers.tools.scout.search_history import History
from guisweep_workers.tools.scout.strokes import Strokes

_MAX_PAGES = 5  # of a wizard
_MAX_REPAIRS = 3  # in a row
_PANEL = 3  # candidates, that a stroke with a drawing tool brings up


class Sequences:
    """Mends a form, finishes a wizard, and draws with a tool."""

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
        if form and form.needs_repair:
            return self._repair(tried)
        if form and form.variation and form.variation.is_choice:
            return self._finish_wizard(tried.route)
        if kind is Kind.CLICK and tried.tries == 1 and not self._frontier.new:
            return self._draw(tried)
        return []

    def _repair(self, sent: Candidate) -> list[Candidate]:
        """Send a refused form again while it shows, also if it has come back on another route."""
        history, shown = self._history, []
        inputs, form = history.experience.inputs, history.form_of(sent)
        for _ in range(_MAX_REPAIRS):
            here = self._frontier.here
            again = next((c for c in here if here[c].actions[0] in sent.choice.actions), None)
            if not (inputs and form and form.needs_repair and again):
                break
            inputs.fillers[again.name] = form
            history.take(again, here[again].actions[0], is_try=True)
            shown += self._frontier.new
            if again.same_complaints > 1:
                break
        return shown

    def _finish_wizard(self, route: str) -> list[Candidate]:
        passed, shown = {route}, []
        while (route := self._history.experience.route) not in passed and len(passed) <= _MAX_PAGES:
            passed.add(route)
            if (button := self._onward.get(route)) and button in self._frontier.here:
                self._history.take(button, button.choice.actions[0])
                shown += self._frontier.new
        return shown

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
