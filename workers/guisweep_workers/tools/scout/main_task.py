"""Rates what a candidate does for the app's main task, which the fitted priors cannot see."""

from functools import lru_cache

from guisweep_workers.core.dialog_forms import may_submit
from guisweep_workers.core.model import Kind, Screen
from guisweep_workers.core.normalizing import has_typed_input
from guisweep_workers.core.words import word_meanings
from guisweep_workers.tools.app_model.keys import is_sorting
from guisweep_workers.tools.scout.frontier import Appearance, Candidate
from guisweep_workers.tools.scout.history import History

_PRIMARY = 8.0  # for a first try; the buttons that stand out on one screen share it
_USUAL_PRIMARIES = 3
_TOUR, _IN_TOUR, _BANNER = 20.0, 0.05, 2.0
_MAX_TOUR_CONTROLS = 12
_ENABLING = 5.0  # for typing into an empty field, while a button that saves is disabled
_CREATES, _OUR_RECORD = 3.0, 1.5
_FREE_ROWS = 3  # tries of the fields in a list's rows, before further ones count for less
_USUAL_EFFECT = 0.8


class MainTask:
    """Gives the factor by which each candidate's expected gain is multiplied."""

    def __init__(self, history: History) -> None:
        self._history, self._model = history, history.model
        self._in_tours: set[Candidate] = set()
        self._offered_with: dict[Candidate, set[Candidate]] = {}  # by a button that may end a tour

    def note_try(self, tried: Candidate) -> None:
        """If a try has put a tour away and uncovered the page, never return to that tour."""
        before, here = self._offered_with.pop(tried, None), self._history.frontier.here
        if before and self._model.route == tried.route and len(here) > len(before):
            self._in_tours |= before - here.keys()

    def factor(self, candidate: Candidate) -> float:
        if candidate in self._in_tours and candidate not in self._history.frontier.here:
            return _IN_TOUR
        if candidate.url:
            return self._link_factor(candidate) * self._primary_factor(candidate)
        chance = self._model.effect_chance(candidate.choice.keys)
        # Where clicks seldom show an effect, as on a canvas, the lack of one says little.
        usual = min(self._model.effect_rates[Kind.CLICK].mean(1, 1), _USUAL_EFFECT)
        factor = min(chance / usual, 1) ** 2 if self._history.settings.learning else 1
        return factor * self._tour_factor(candidate) * self._control_factor(candidate)

    def _link_factor(self, link: Candidate) -> float:
        if is_sorting(link.url):
            is_known = link.route in self._model.novelty.widgets.routes
            return 1 / (2 + self._history.sortings) if is_known else 1
        if link.tries:
            return 1
        is_new_page = link.route not in self._model.novelty.widgets.routes
        if is_new_page and "create" in link.meanings | word_meanings(link.route.rpartition("/")[2]):
            return _CREATES
        widget = link.choice.widget
        return _OUR_RECORD if widget and has_typed_input(widget.text) else 1

    def _primary_factor(self, candidate: Candidate) -> float:
        widget, is_new = candidate.choice.widget, not candidate.tries
        is_pressed = candidate.choice.kind in (Kind.CLICK, Kind.SUBMIT)
        is_wanted = not candidate.meanings & {"delete", "cancel"}
        if not (widget and widget.is_primary and is_new and is_pressed and is_wanted):
            return 1
        is_here = candidate in self._history.frontier.here
        return 1 + _PRIMARY / (_primary_count(self._model.screen) if is_here else _USUAL_PRIMARIES)

    def _control_factor(self, candidate: Candidate) -> float:
        if not (widget := candidate.choice.widget):
            return 1
        if widget.form and candidate.choice.kind is Kind.CLICK and not widget.input:
            return 1  # Its `submit` does the same with input.
        factor, is_here = self._primary_factor(candidate), candidate in self._history.frontier.here
        if widget.repeated and widget.input:
            factor /= 1 + max(self._model.tries[candidate.choice.keys.group] - _FREE_ROWS, 0) / 2
        if is_here and not candidate.tries and widget.input and not widget.input.filled:
            is_text = candidate.choice.kind is Kind.TYPE and widget.input.type != "search"
            factor *= _ENABLING if is_text and _awaits_input(self._model.screen) else 1
        is_ours = is_here and not widget.in_menu and _shows_our_record(self._model.screen)
        return factor * (_OUR_RECORD if is_ours and not candidate.tries else 1)

    def _tour_factor(self, candidate: Candidate) -> float:
        """Favour a button that puts away what has come unasked with a page."""
        here, is_unasked = (
            self._history.frontier.here,
            candidate.batch.appearance is Appearance.PAGE,
        )
        if not (is_unasked and _dismisses(candidate) and not candidate.tries and candidate in here):
            return 1
        if len(here) > _MAX_TOUR_CONTROLS or any(c.choice.kind is Kind.TYPE for c in here):
            return _BANNER
        self._offered_with[candidate] = set(here)
        return _TOUR


def _dismisses(candidate: Candidate) -> bool:
    return candidate.choice.kind is Kind.CLICK and "dismiss" in candidate.meanings


@lru_cache(maxsize=1)
def _primary_count(screen: Screen) -> int:
    return len({w.text for w in screen.widgets if w.is_primary and w.clickable}) or 1


@lru_cache(maxsize=1)
def _awaits_input(screen: Screen) -> bool:
    return any(not w.clickable and not w.form and may_submit(w) for w in screen.widgets)


@lru_cache(maxsize=1)
def _shows_our_record(screen: Screen) -> bool:
    return any(w.tag in ("h1", "h2", "h3") and has_typed_input(w.text) for w in screen.widgets)
