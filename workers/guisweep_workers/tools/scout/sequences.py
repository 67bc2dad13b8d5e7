"""Follows up a try whose effect shows only after more steps."""

from collections import defaultdict
from dataclasses import replace
from random import Random

from guisweep_workers.core.dialog_forms import may_submit
from guisweep_workers.core.model import BACK, Kind, Screen, Step
from guisweep_workers.tools.app_model.running_mean import RunningMean
from guisweep_workers.tools.forms.controls import takes_prose
from guisweep_workers.tools.scout.frontier import Appearance, Candidate
from guisweep_workers.tools.scout.history import History

_MAX_PAGES = 5  # of a wizard
_MAX_RETRIES = 3  # of a refused form, in a row
_MAX_CONFIRMATIONS = 3  # buttons in a row, as in Publish and then Publish in a panel
_MAX_SAVES = 3  # by one button, that follow an edit at once
_PANEL = 3  # If a stroke reveals this many candidates, a drawing tool was active.


class Sequences:
    """Retries a refused form, saves an edit, finishes a wizard, and draws with a drawing tool."""

    def __init__(self, history: History) -> None:
        self.strokes = Strokes(history.exploration.rng)
        self._history, self._frontier = history, history.frontier
        self._next_buttons: dict[str, Candidate] = {}  # by route: the first write that left it
        self._draws: defaultdict[str, RunningMean] = defaultdict(RunningMean)  # by a click's group

    def follow_up(self, tried: Candidate, before: Screen, step: Step) -> list[Candidate]:
        """Take the steps that a try calls for, and return the candidates that they revealed."""
        history, form, kind = self._history, tried.form, step.action.kind
        has_written = history.model.last_write_step == history.exploration.rendered_steps
        if has_written and history.model.route != tried.route and not tried.url:
            self._next_buttons.setdefault(tried.route, tried)
        if has_written and tried.tries == 1 and "delete" in tried.meanings:
            return self._repeat_on_stale_page(tried, before)
        if form and form.needs_repair:
            return self._retry(tried)
        if form and form.variation and form.variation.is_choice:
            return self._finish_wizard(tried.route)
        if saves := self._next_confirmations(tried, before):
            return self._save(saves)
        if field := self._field_to_begin_with():
            return self._begin_edit(field)
        if kind is Kind.CLICK and tried.tries == 1 and not self._frontier.new:
            return self._draw(tried)
        return []

    def _repeat_on_stale_page(self, delete: Candidate, before: Screen) -> list[Candidate]:
        """Go back to the page of a record that is gone, and delete it again if that is offered."""
        history, frontier = self._history, self._frontier
        if history.model.screen.url == before.url or not (back := frontier.find(BACK)):
            return []
        history.take(back, BACK)
        revealed = frontier.new
        if history.model.screen.url == before.url and delete in frontier.here:
            history.take(delete, frontier.here[delete].actions[0])
            revealed = [*revealed, *frontier.new]
        return revealed

    def _retry(self, sent: Candidate) -> list[Candidate]:
        """Resubmit a refused form while it shows, even if it came back on another route."""
        history, revealed = self._history, []
        inputs, form = history.model.forms, sent.form
        for _ in range(_MAX_RETRIES):
            here = self._frontier.here
            again = next((c for c in here if here[c].actions[0] in sent.choice.actions), None)
            if not (inputs and form and form.needs_repair and again):
                break
            inputs.fillers[again.name] = form
            history.take(again, here[again].actions[0], is_try=True)
            revealed += self._frontier.new
            if again.repeated_errors > 1:
                break
        return revealed

    def _next_confirmations(self, tried: Candidate, before: Screen) -> list[Candidate]:
        """Return the buttons such as Save that a try has enabled, or that ask to confirm it."""
        model, frontier = self._history.model, self._frontier
        if tried.url or model.route != tried.route:
            return []
        if _confirms(tried) and model.last_write_step < self._history.exploration.rendered_steps:
            return list(filter(_confirms, frontier.new))
        disabled = _disabled_savers(before) - {w.text for w in before.widgets if w.clickable}
        here = frontier.here if disabled else ()
        return [c for c in here if _confirms(c, disabled) and c.tries < _MAX_SAVES]

    def _field_to_begin_with(self) -> Candidate | None:
        """Return the first empty text of a new editor, which is a page that cannot be saved yet."""
        frontier = self._frontier
        if frontier.appearance is Appearance.IN_PLACE or not frontier.new:
            return None
        if not _disabled_savers(self._history.model.screen):
            return None
        return next(filter(_is_empty_text, frontier.new), None)

    def _begin_edit(self, field: Candidate) -> list[Candidate]:
        history, before, widget = self._history, self._history.model.screen, field.choice.widget
        assert widget
        text = history.exploration.value_for(widget)
        history.take(field, replace(field.choice.actions[0], value=text), is_try=True)
        return [*self._frontier.new, *self._save(self._next_confirmations(field, before))]

    def _save(self, buttons: list[Candidate]) -> list[Candidate]:
        """Press the likeliest of the buttons, and then those that ask to confirm it."""
        history, revealed = self._history, []
        for _ in range(_MAX_CONFIRMATIONS):
            if not buttons:
                break
            button, shown = max(buttons, key=_rank_as_confirmation), set(self._frontier.here)
            history.take(button, self._frontier.here[button].actions[0], is_try=True)
            revealed += self._frontier.new
            if history.model.route != button.route:
                break
            buttons = [c for c in self._frontier.here if c not in shown and _confirms(c)]
        return revealed

    def _finish_wizard(self, route: str) -> list[Candidate]:
        passed, revealed = {route}, []
        while (route := self._history.model.route) not in passed and len(passed) <= _MAX_PAGES:
            passed.add(route)
            if (button := self._next_buttons.get(route)) and button in self._frontier.here:
                self._history.take(button, button.choice.actions[0])
                revealed += self._frontier.new
        return revealed

    def _draw(self, click: Candidate) -> list[Candidate]:
        """Draw a stroke, since a click that revealed nothing may have selected a drawing tool."""
        here, widget = self._frontier.here, click.choice.widget
        surface = next((c for c, choice in here.items() if choice.kind is Kind.DRAW), None)
        if not (surface and widget) or widget.form or widget.link or len(widget.actions) > 1:
            return []
        # Few of a toolbar's buttons are drawing tools, so give up on a group after some misses.
        hits, patience = self._draws[click.choice.keys.group], 10 if "button" in widget.tag else 1
        if hits.count >= patience + 3 * hits.total:
            return []
        stroke = replace(surface.choice.actions[0], value=self.strokes.new_shape())
        self._history.take(surface, stroke)
        hits.add(len(self._frontier.new) >= _PANEL)
        return self._frontier.new


def _disabled_savers(screen: Screen) -> set[str]:
    return {w.text for w in screen.widgets if not w.clickable and may_submit(w)}


def _is_empty_text(candidate: Candidate) -> bool:
    """Say whether it types into an empty editor. An `input` is left to its form."""
    widget = candidate.choice.widget
    if candidate.choice.kind is not Kind.TYPE or not (widget and widget.input):
        return False
    return widget.tag != "input" and takes_prose(widget.input) and not widget.input.filled


def _confirms(candidate: Candidate, texts: set[str] | None = None) -> bool:
    """Say whether a candidate presses a button such as Save, with one of `texts` if given."""
    widget = candidate.choice.widget
    if not widget or candidate.choice.kind not in (Kind.CLICK, Kind.SUBMIT):
        return False
    is_meant = "confirm" in candidate.meanings if texts is None else widget.text in texts
    return is_meant and may_submit(widget)


def _rank_as_confirmation(button: Candidate) -> tuple[bool, int, bool]:
    widget = button.choice.widget
    return bool(widget and widget.is_primary), -button.tries, button.choice.kind is Kind.SUBMIT


class Strokes:
    """Strokes on a drawing surface. Some start on the last shape, to select, move or resize it."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._last = (20, 20, 60, 60)

    def new_shape(self) -> str:
        x, y = self._rng.randrange(25, 60), self._rng.randrange(25, 55)
        self._last = (x, y, x + self._rng.randrange(8, 20), y + self._rng.randrange(8, 20))
        return _text(*self._last)

    def any(self) -> str:
        left, top, right, bottom = self._last
        x, y = (left + right) // 2, (top + bottom) // 2
        far = self._rng.randrange(25, 75), self._rng.randrange(25, 75)
        strokes = [(x, y, x, y), (x, y, *far), (right, bottom, *far), (*far, *far), (8, 8, 92, 92)]
        return self.new_shape() if self._rng.random() < 0.3 else _text(*self._rng.choice(strokes))


def _text(*percents: int) -> str:
    return " ".join(f"{percent}%" for percent in percents)
