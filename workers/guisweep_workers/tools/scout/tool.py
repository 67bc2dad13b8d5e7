"""Scout's loop: choose a candidate, go to it, try it, and follow up what it has begun."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from guisweep_workers.core.model import RESET, Action, Kind
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.states import route_of
from guisweep_workers.tools.forms.filler import FormFiller
from guisweep_workers.tools.recordings import follow_recordings
from guisweep_workers.tools.scout.action_classes import CONFIRMS, LINK
from guisweep_workers.tools.scout.candidate import Candidate
from guisweep_workers.tools.scout.executor import StepExecutor
from guisweep_workers.tools.scout.navigation import Edge
from guisweep_workers.tools.scout.settings import ScoutSettings

_MAX_ONWARD = 6
_MAX_REPAIRS_AT_ONCE = 3
_STEPS_BEFORE_RELOAD = 150
_STROKES_AFTER_BUTTONS = 10  # that may show nothing, as few buttons of a bar are tools
_CANDIDATES_OF_A_PANEL = 3


class Scout(ScoutSettings):
    """The explorer that tries the most promising link, form or control that it has seen."""

    REVISION: ClassVar[int] = 1

    def run(self, exploration: Exploration) -> None:
        _Search(self, exploration).run()


class _Search:
    def __init__(self, settings: ScoutSettings, exploration: Exploration) -> None:
        self._settings, self._exploration, self._rng = settings, exploration, exploration.rng
        self._executor = StepExecutor(settings, exploration)
        self._candidates, self._chooser = self._executor.candidates, self._executor.chooser

    def run(self) -> None:
        patience = _STEPS_BEFORE_RELOAD
        if self._settings.seeds:
            follow_recordings(self._exploration, self._settings.seeds, self._executor.take)
        while self._exploration.has_budget:
            candidate, path = self._chooser.choose(self._executor.screen)
            if self._reach(candidate, path):
                self._try(candidate)
            else:
                candidate.misses += 1
            if self._settings.sequences and self._executor.steps_in_page > patience:
                # A page that has been worked in for long may have stored something to restore.
                patience *= 3
                self._executor.take(RESET)

    def _reach(self, candidate: Candidate, path: Sequence[Edge]) -> bool:
        """Follow a path to a candidate.

        States change with the data, so a path holds as long as its widgets are there.
        """
        for edge in path:
            screen, action = self._executor.screen, edge.action
            if action.target and action.kind is not Kind.GOTO and not screen.find(action.target):
                return False
            self._executor.fill_and_take(action)
            if candidate in self._candidates.offers and (not candidate.tries or edge is path[-1]):
                return True
        return candidate in self._candidates.offers or self._chooser.is_addressable(candidate)

    def _try(self, candidate: Candidate) -> None:
        is_first, known = not candidate.tries, len(self._candidates.all)
        step = self._executor.fill_and_take(self._action_for(candidate), candidate)
        if candidate.form:
            self._repair(candidate, candidate.form)
        if not self._settings.sequences:
            return
        if candidate.form and candidate.form.variation and candidate.form.variation.is_choice:
            self._go_on(candidate.route)
        elif step.action.kind is Kind.SELECT:
            self._confirm(candidate)
        elif is_first and step.action.kind is Kind.CLICK and len(self._candidates.all) == known:
            self._use_tool(candidate)

    def _repair(self, candidate: Candidate, form: FormFiller) -> None:
        """Send a form again at once if it comes back with complaints, on whatever route."""
        for _ in range(_MAX_REPAIRS_AT_ONCE):
            offers = self._candidates.offers
            again = next(
                (
                    other
                    for other in offers
                    if other.action_class.name == candidate.action_class.name
                ),
                None,
            )
            if not (again and form.needs_repair):
                return
            again.form = form
            self._executor.fill_and_take(offers[again][0], again)

    def _go_on(self, route: str) -> None:
        """Go on to a wizard's last page, since a choice may tell only there."""
        passed = {route}
        while len(passed) < _MAX_ONWARD:
            if (route := route_of(self._executor.screen.url)[0]) in passed:
                return
            passed.add(route)
            if (candidate := self._executor.onward.get(route)) in self._candidates.offers:
                self._executor.fill_and_take(self._candidates.offers[candidate][0])

    def _confirm(self, choice: Candidate) -> None:
        """Press the button that came with a choice in a dialog, since only then it tells."""
        for candidate, (action, *_) in self._candidates.offers.items():
            widget = (
                self._executor.screen.find(action.target)
                if candidate.birth == choice.birth
                else None
            )
            if widget and action.kind is Kind.CLICK and CONFIRMS.match(widget.text):
                choice.is_confirmed = True
                self._executor.take(action)
                return

    def _use_tool(self, candidate: Candidate) -> None:
        """Draw a stroke after a click.

        A click that shows nothing new beside a drawing surface may have chosen a tool.
        """
        draw = next((a for a in self._executor.screen.actions if a.kind is Kind.DRAW), None)
        group, bandit = f"draw after {candidate.action_class.groups[-1]}", self._chooser.bandit
        patience = _STROKES_AFTER_BUTTONS if "button" in group else 1
        if not (
            draw and candidate.action_class.may_be_tool and bandit.is_worth_trying(group, patience)
        ):
            return
        click, offered, known = (
            self._executor.last_edge,
            self._candidates.offers,
            len(self._candidates.all),
        )
        self._executor.take(replace(draw, value=self._executor.strokes.fresh()))
        has_paid = len(self._candidates.offers.keys() - offered) >= _CANDIDATES_OF_A_PANEL
        bandit.learn([group], has_paid and len(self._candidates.all) > known)
        if has_paid:
            self._chooser.reveals.record(
                candidate, (click, self._executor.last_edge), offered, self._candidates.offers
            )

    def _action_for(self, candidate: Candidate) -> Action:
        actions = self._candidates.offers.get(candidate, [])
        if candidate.action_class.verb == LINK:
            # The newest is the likeliest to be a record of our own making.
            address = next(reversed(candidate.unopened), candidate.address)
            links = {w.locator for w in self._executor.screen.widgets if w.link == address}
            actions = [action for action in actions if action.target in links] or actions
            if self._chooser.is_addressable(candidate) and not links:
                return Action(Kind.GOTO, address)
        untried = [action for action in actions if action.target not in candidate.tried]
        return (
            self._rng.choice(untried or actions)
            if actions
            else Action(Kind.GOTO, candidate.address)
        )
