"""Scout's loop: choose a lead, go to it, try it, and follow up what it has begun."""

from collections.abc import Sequence
from dataclasses import replace

from guisweep_workers.exploration import Exploration
from guisweep_workers.model import RESET, Action, Kind
from guisweep_workers.seeds.following import follow_seeds
from guisweep_workers.states import route_of
from guisweep_workers.tools.scout.forms import Form
from guisweep_workers.tools.scout.lead import Lead
from guisweep_workers.tools.scout.parts import Parts
from guisweep_workers.tools.scout.sorts import CONFIRMS, LINK
from guisweep_workers.tools.scout.walker import Walker
from guisweep_workers.tools.scout.ways import Way

_MAX_ONWARD = 6
_MAX_REPAIRS_AT_ONCE = 3
_STEPS_BEFORE_RELOAD = 150
_STROKES_AFTER_BUTTONS = 10  # that may show nothing, as few buttons of a bar are tools
_LEADS_OF_A_PANEL = 3


class Scout(Parts):
    def run(self, exploration: Exploration) -> None:
        _Search(self, exploration).run()


class _Search:
    def __init__(self, parts: Parts, exploration: Exploration) -> None:
        self._parts, self._exploration, self._rng = parts, exploration, exploration.rng
        self._walker = Walker(parts, exploration)
        self._leads, self._chooser = self._walker.leads, self._walker.chooser

    def run(self) -> None:
        patience = _STEPS_BEFORE_RELOAD
        if self._parts.seeds:
            follow_seeds(self._exploration, self._parts.seeds, self._walker.take)
        while self._exploration.has_budget:
            lead, route = self._chooser.choose(self._walker.screen)
            if self._reach(lead, route):
                self._try(lead)
            else:
                lead.misses += 1
            if self._parts.sequences and self._walker.steps_in_page > patience:
                # A page that has been worked in for long may have stored something to restore.
                patience *= 3
                self._walker.take(RESET)

    def _reach(self, lead: Lead, route: Sequence[Way]) -> bool:
        """States change with the data, so a route holds as long as its widgets are there."""
        for way in route:
            screen, action = self._walker.screen, way.action
            if action.target and action.kind is not Kind.GOTO and not screen.find(action.target):
                return False
            self._walker.fill_and_take(action)
            if lead in self._leads.offers and (not lead.tries or way is route[-1]):
                return True
        return lead in self._leads.offers or self._chooser.is_addressable(lead)

    def _try(self, lead: Lead) -> None:
        is_first, known = not lead.tries, len(self._leads.all)
        step = self._walker.fill_and_take(self._action_for(lead), lead)
        if lead.form:
            self._repair(lead, lead.form)
        if not self._parts.sequences:
            return
        if lead.form and lead.form.variant and lead.form.variant.is_choice:
            self._go_on(lead.route)
        elif step.action.kind is Kind.SELECT:
            self._confirm(lead)
        elif is_first and step.action.kind is Kind.CLICK and len(self._leads.all) == known:
            self._use_tool(lead)

    def _repair(self, lead: Lead, form: Form) -> None:
        """A form that comes back with complaints is sent again at once, on whatever route."""
        for _ in range(_MAX_REPAIRS_AT_ONCE):
            offers = self._leads.offers
            again = next((other for other in offers if other.sort.name == lead.sort.name), None)
            if not (again and form.needs_repair):
                return
            again.form = form
            self._walker.fill_and_take(offers[again][0], again)

    def _go_on(self, route: str) -> None:
        """A choice on one page of a wizard may tell only after the last."""
        passed = {route}
        while len(passed) < _MAX_ONWARD:
            if (route := route_of(self._walker.screen.url)[0]) in passed:
                return
            passed.add(route)
            if (lead := self._walker.onward.get(route)) in self._leads.offers:
                self._walker.fill_and_take(self._leads.offers[lead][0])

    def _confirm(self, choice: Lead) -> None:
        """A choice in a dialog tells only once a button that came with it is pressed."""
        for lead, (action, *_) in self._leads.offers.items():
            widget = self._walker.screen.find(action.target) if lead.birth == choice.birth else None
            if widget and action.kind is Kind.CLICK and CONFIRMS.match(widget.text):
                choice.is_confirmed = True
                self._walker.take(action)
                return

    def _use_tool(self, lead: Lead) -> None:
        """A click that shows nothing new beside a drawing surface may have chosen a tool."""
        draw = next((a for a in self._walker.screen.actions if a.kind is Kind.DRAW), None)
        group, odds = f"draw after {lead.sort.groups[-1]}", self._chooser.odds
        patience = _STROKES_AFTER_BUTTONS if "button" in group else 1
        if not (draw and lead.sort.may_be_tool and odds.is_worth_trying(group, patience)):
            return
        click, offered, known = self._walker.last_way, self._leads.offers, len(self._leads.all)
        self._walker.take(replace(draw, value=self._walker.strokes.fresh()))
        has_paid = len(self._leads.offers.keys() - offered) >= _LEADS_OF_A_PANEL
        odds.learn([group], has_paid and len(self._leads.all) > known)
        if has_paid:
            self._chooser.openers.record(
                lead, (click, self._walker.last_way), offered, self._leads.offers
            )

    def _action_for(self, lead: Lead) -> Action:
        actions = self._leads.offers.get(lead, [])
        if lead.sort.verb == LINK:
            # The newest is the likeliest to be a record of our own making.
            address = next(reversed(lead.unopened), lead.address)
            links = {w.locator for w in self._walker.screen.widgets if w.link == address}
            actions = [action for action in actions if action.target in links] or actions
            if self._chooser.is_addressable(lead) and not links:
                return Action(Kind.GOTO, address)
        untried = [action for action in actions if action.target not in lead.tried]
        return self._rng.choice(untried or actions) if actions else Action(Kind.GOTO, lead.address)
