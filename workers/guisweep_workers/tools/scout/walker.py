"""Takes scout's steps, and learns from each, whether it is a try or only on the way to one."""

from dataclasses import replace

from guisweep_workers.exploration import Exploration
from guisweep_workers.model import RESET, Action, Kind, Screen, Step, Widget
from guisweep_workers.states import news, route_of
from guisweep_workers.tools.scout.choice import Chooser
from guisweep_workers.tools.scout.controls import controls_of, safe
from guisweep_workers.tools.scout.forms import Form
from guisweep_workers.tools.scout.history import FIRST
from guisweep_workers.tools.scout.lead import Lead
from guisweep_workers.tools.scout.leads import Leads
from guisweep_workers.tools.scout.novelty import Novelty
from guisweep_workers.tools.scout.odds import Costs
from guisweep_workers.tools.scout.parts import Parts
from guisweep_workers.tools.scout.shown import Shown
from guisweep_workers.tools.scout.sorts import LINK, sort_of_link, stems
from guisweep_workers.tools.scout.strokes import Strokes
from guisweep_workers.tools.scout.ways import Way

MAX_OPTIONS = 6  # of a select with no form, that each get a try


class Walker:
    def __init__(self, parts: Parts, exploration: Exploration) -> None:
        self._parts, self._exploration, self._rng = parts, exploration, exploration.rng
        self._costs = Costs(in_seconds=exploration.is_timed and parts.learning)
        self._novelty = Novelty(exploration, parts.coverage)
        self._shown = Shown(self._rng)
        self._queries: dict[str, Form] = {}  # by sort
        self.leads = Leads(parts.sharing, parts.sequences)
        self.chooser = Chooser(self.leads, self._costs, self._rng)
        self.strokes = Strokes(self._rng)
        self.onward: dict[str, Lead] = {}  # by route, the button that first led to a new one
        self.last_way = Way(RESET, self.screen.state, 2 * self._costs.of_loading())
        self.steps_in_page = 0
        if not parts.addresses:
            self.chooser.ways.give_up_addresses()
        self._look(Step(RESET, self.screen))
        self.leads.read(self.screen)
        self.chooser.ways.record(self.screen, self.last_way)

    @property
    def screen(self) -> Screen:
        return self._exploration.screen

    def take(self, action: Action, tried: Lead | None = None) -> Step:
        """`tried` is given if the action is that lead's try."""
        before, lead = self.screen, tried or self._lead_of(action)
        occasion = self.leads.history.freshness(lead, None, {})[1] if lead else FIRST
        began = self._exploration.seconds
        step = self._exploration.step(action)
        spent = self._exploration.seconds - began
        reward = self._look(step)
        if lead and _has_bounced(lead, step, before, self.leads.history.routes):
            lead.needs_context = True
        elif lead and (step.performed or action.kind is not Kind.GOTO):
            is_first = not lead.tries
            self.leads.history.note_try(lead, before, step.action)
            reward = max(reward, self._review(lead, before, step, is_first))
            self._costs.learn(lead.sort, spent)
            if tried and self._parts.learning:
                self.chooser.learn(lead, occasion, reward)
        self.last_way = Way(step.action, step.screen.state, self._costs.of_seconds(spent))
        self._map(before, step)
        self._read(before, step, lead)
        return step

    def fill_and_take(self, action: Action, tried: Lead | None = None) -> Step:
        """A try gets the next input that is planned, and a step on the way the usual one."""
        return self.take(self._filled(action, is_try=tried is not None), tried)

    def _filled(self, action: Action, *, is_try: bool) -> Action:
        if action.kind is Kind.DRAW and is_try and self._parts.sequences:
            return replace(action, value=self.strokes.any())
        if action.kind not in (Kind.SELECT, Kind.SUBMIT):
            return action
        widget, lead = self.screen.find(action.target), self._lead_of(action)
        if action.kind is Kind.SELECT and is_try and widget and lead and not widget.form:
            return replace(action, value=self._next_option(lead, widget))
        if action.kind is not Kind.SUBMIT or not (widget and lead and self._parts.forms):
            return action
        lead.form = lead.form or self._form_for(lead, widget)
        controls = controls_of(self.screen, widget.form)
        values = (lead.form.next_try if is_try else lead.form.usual)(controls)
        # With no fields, the referee would draw its own.
        return replace(action, fields=tuple(values.items()), value=None if values else "")

    def _form_for(self, lead: Lead, button: Widget) -> Form:
        """A form that only asks, such as a search box, is the same on every route."""
        form = Form(self._exploration, self._shown)
        is_shared = self._parts.sharing and not button.posts
        return self._queries.setdefault(lead.sort.name, form) if is_shared else form

    def _next_option(self, lead: Lead, widget: Widget) -> str | None:
        if lead.options is None and widget.input and self._parts.forms:
            others = safe(o for o in widget.input.options if o != widget.input.value)
            lead.options = self._rng.sample(others, min(len(others), MAX_OPTIONS))
        return lead.options.pop() if lead.options else None

    def _lead_of(self, action: Action) -> Lead | None:
        if action.kind is Kind.GOTO:
            return self.leads.all.get((sort_of_link(action.target).name, ""))
        offered = action.opened()
        return next((lead for lead, own in self.leads.offers.items() if offered in own), None)

    def _review(self, lead: Lead, before: Screen, step: Step, is_first: bool) -> float:
        """Learns from a form or a button. A form that is taken for the first time pays in full."""
        widget, after = before.find(step.action.target), step.screen
        if not widget or widget.link or not step.performed:
            return 0.0
        route = route_of(after.url)[0]
        self.leads.note_arrival(lead, route)
        was_accepted, is_taken = True, after.url != before.url
        if lead.form and step.action.kind is Kind.SUBMIT:
            was_accepted = lead.form.is_accepted
            is_taken = lead.form.learn(controls_of(before, widget.form), before, after)
        if not is_taken:
            return 0.0
        if route not in self.leads.history.routes:
            self.onward.setdefault(route_of(before.url)[0], lead)
        messages = [w.text for w in news(before, after) if w.salient and not w.clickable]
        if not (messages or widget.posts or step.action.kind is Kind.SUBMIT):
            return 0.0
        if is_first or not was_accepted:
            last = route_of(before.url)[0].split("/")[-2:]
            self.leads.history.note_change(stems(widget.text, *last, *messages), after.url)
        else:
            self.leads.history.note_change(frozenset(), after.url)
        return float(not was_accepted and (widget.posts or not lead.sort.twins))

    def _map(self, before: Screen, step: Step) -> None:
        ways = self.chooser.ways
        if step.performed:
            ways.record(before, self.last_way)
        elif step.action.kind is Kind.GOTO:
            ways.give_up_addresses()
        else:
            ways.forget(before.state, step.action)
        if step.screen.url != before.url:
            if step.new_state and step.action.kind is Kind.CLICK and not ways.has_addresses:
                ways.assume_back(before, self.last_way)
            for screen in (before, step.screen):
                ways.assume_address(screen, self._costs.of_loading())

    def _read(self, before: Screen, step: Step, lead: Lead | None) -> None:
        widget, offered = before.find(step.action.target), self.leads.offers
        by_link = bool(lead and lead.sort.verb == LINK) or step.action == RESET
        self.leads.read(step.screen, by_link, by_post=bool(widget and widget.posts))
        has_stayed = not by_link and route_of(before.url) == route_of(step.screen.url)
        self.steps_in_page = self.steps_in_page + 1 if has_stayed else 0
        if lead and has_stayed and not lead.form and step.action.kind is not Kind.DRAW:
            self.chooser.openers.record(lead, (self.last_way,), offered, self.leads.offers)

    def _look(self, step: Step) -> float:
        """Gives the step's reward."""
        unseen = self._novelty.count(step.screen)
        if unseen or step.new_state:
            for widget in step.screen.widgets:
                self._shown.read(widget, step.screen)
        return self._novelty.reward(step, unseen)


def _has_bounced(lead: Lead, step: Step, before: Screen, known: set[str]) -> bool:
    """An address that gives another page may need what came before it, as a checkout does."""
    if step.action.kind is not Kind.GOTO or lead.tries or not lead.places or lead.needs_context:
        return False
    route = route_of(step.screen.url)[0]
    return route != lead.route and route in known and step.screen.url != before.url
