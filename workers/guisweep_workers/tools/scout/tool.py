"""Scout's loop: choose a lead, go to it, try it, and learn from every step on the way."""

import math
from collections.abc import Sequence
from dataclasses import replace

from guisweep_workers.exploration import Exploration
from guisweep_workers.model import RESET, Action, Kind, Screen, Step, Widget
from guisweep_workers.secrets import REFERENCE
from guisweep_workers.seeds.files import SeedFiles
from guisweep_workers.seeds.following import follow_seeds
from guisweep_workers.settings import Settings
from guisweep_workers.states import describe, news, route_of
from guisweep_workers.tools.scout.choice import Chooser
from guisweep_workers.tools.scout.forms import Form, controls_of
from guisweep_workers.tools.scout.leads import FIRST, MAX_OPTIONS, Lead, Leads
from guisweep_workers.tools.scout.odds import Costs
from guisweep_workers.tools.scout.shown import Shown
from guisweep_workers.tools.scout.sorts import CONFIRMS, LINK, sort_of_link, stems
from guisweep_workers.tools.scout.strokes import Strokes
from guisweep_workers.tools.scout.ways import Way

_MAX_ONWARD = 6
_PATIENCE_WITH_BUTTONS = 10
_STEPS_BEFORE_RELOAD = 150
_LEADS_OF_A_PANEL = 3
_MAX_REPAIRS_AT_ONCE = 3


class Scout(Settings):
    """Each part can be switched off, to see what it pays."""

    coverage: bool = False  # new code is the reward too
    seeds: SeedFiles = ()
    sharing: bool = True
    addresses: bool = True
    learning: bool = True
    forms: bool = True
    sequences: bool = True

    def run(self, exploration: Exploration) -> None:
        _Search(self, exploration).run()


class _Search:
    def __init__(self, parts: Scout, exploration: Exploration) -> None:
        self._parts, self._exploration, self._rng = parts, exploration, exploration.rng
        self._leads = Leads(parts.sharing, parts.sequences)
        self._costs = Costs(in_seconds=exploration.is_timed and parts.learning)
        self._chooser = Chooser(self._leads, self._costs, self._rng)
        self._ways = self._chooser.ways
        self._last_way: Way | None = None
        self._steps_in_page, self._patience = 0, _STEPS_BEFORE_RELOAD
        self._shown, self._strokes = Shown(self._rng), Strokes(self._rng)
        self._seen: set[str] = set()
        self._onward: dict[str, Lead] = {}  # by route, the button that first led to a new one
        if not parts.addresses:
            self._ways.give_up_addresses()

    @property
    def _screen(self) -> Screen:
        return self._exploration.screen

    def run(self) -> None:
        self._reward(Step(RESET, self._screen))
        self._leads.read(self._screen)
        self._ways.record(self._screen, RESET, self._screen, 2 * self._costs.of_loading())
        if self._parts.seeds:
            follow_seeds(self._exploration, self._parts.seeds, self._take)
        while self._exploration.has_budget:
            lead, route = self._chooser.choose(self._screen)
            if self._reach(lead, route):
                self._try(lead)
            else:
                lead.misses += 1
            if self._parts.sequences and self._steps_in_page > self._patience:
                # A page that has been worked in for long may have stored something to restore.
                self._patience *= 3
                self._take(RESET)

    def _reach(self, lead: Lead, route: Sequence[Way]) -> bool:
        """States change with the data, so a route holds as long as its widgets are there."""
        for way in route:
            screen, action = self._screen, way.action
            if action.target and action.kind is not Kind.GOTO and not screen.find(action.target):
                return False
            self._take(self._filled(action, is_try=False))
            if lead in self._leads.offers and (not lead.tries or way is route[-1]):
                return True
        return lead in self._leads.offers or self._chooser.is_addressable(lead)

    def _try(self, lead: Lead) -> None:
        is_first, known = not lead.tries, len(self._leads.all)
        step = self._take(self._filled(self._action_for(lead), is_try=True), lead)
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
            self._take(self._filled(offers[again][0], is_try=True), again)

    def _go_on(self, route: str) -> None:
        """A choice on one page of a wizard may tell only after the last."""
        passed = {route}
        while (route := route_of(self._screen.url)[0]) not in passed and len(passed) < _MAX_ONWARD:
            passed.add(route)
            if (lead := self._onward.get(route)) in self._leads.offers:
                self._take(self._filled(self._leads.offers[lead][0], is_try=False))

    def _confirm(self, choice: Lead) -> None:
        """A choice in a dialog tells only once a button that came with it is pressed."""
        for lead, (action, *_) in self._leads.offers.items():
            widget = self._screen.find(action.target) if lead.birth == choice.birth else None
            if widget and action.kind is Kind.CLICK and CONFIRMS.match(widget.text):
                choice.is_confirmed = True
                self._take(action)
                return

    def _use_tool(self, lead: Lead) -> None:
        """A click that shows nothing new beside a drawing surface may have chosen a tool."""
        draw = next((a for a in self._screen.actions if a.kind is Kind.DRAW), None)
        group, odds = f"draw after {lead.sort.groups[-1]}", self._chooser.odds
        patience = _PATIENCE_WITH_BUTTONS if "button" in group else 1
        if not (draw and lead.sort.may_be_tool and odds.is_worth_trying(group, patience)):
            return
        click, offered, known = self._last_way, self._leads.offers, len(self._leads.all)
        self._take(replace(draw, value=self._strokes.fresh()))
        has_paid = len(self._leads.offers.keys() - offered) >= _LEADS_OF_A_PANEL
        odds.learn([group], has_paid and len(self._leads.all) > known)
        if has_paid and click and self._last_way:
            self._chooser.openers.record(lead, (click, self._last_way), offered, self._leads.offers)

    def _action_for(self, lead: Lead) -> Action:
        actions = self._leads.offers.get(lead, [])
        if lead.sort.verb == LINK:
            # The newest is the likeliest to be a record of our own making.
            address = next(reversed(lead.unopened), lead.address)
            links = {w.locator for w in self._screen.widgets if w.link == address}
            actions = [action for action in actions if action.target in links] or actions
            if self._chooser.is_addressable(lead) and not links:
                return Action(Kind.GOTO, address)
        untried = [action for action in actions if action.target not in lead.tried]
        return self._rng.choice(untried or actions) if actions else Action(Kind.GOTO, lead.address)

    def _filled(self, action: Action, *, is_try: bool) -> Action:
        widget, lead = self._screen.find(action.target), self._lead_of(action)
        if action.kind is Kind.DRAW and is_try and self._parts.sequences:
            return replace(action, value=self._strokes.any())
        if action.kind is Kind.SELECT and is_try and widget and lead and not widget.form:
            return replace(action, value=self._next_option(lead, widget))
        if action.kind is not Kind.SUBMIT or not (widget and lead and self._parts.forms):
            return action
        lead.form = lead.form or Form(self._exploration, self._shown)
        controls = controls_of(self._screen, widget.form)
        values = (lead.form.next_try if is_try else lead.form.usual)(controls)
        # With no fields, the referee would draw its own.
        return replace(action, fields=tuple(values.items()), value=None if values else "")

    def _next_option(self, lead: Lead, widget: Widget) -> str | None:
        if lead.options is None and widget.input and self._parts.forms:
            others = [o for o in widget.input.options if o != widget.input.value]
            safe = [option for option in others if not REFERENCE.search(option)]
            lead.options = self._rng.sample(safe, min(len(safe), MAX_OPTIONS))
        return lead.options.pop() if lead.options else None

    def _lead_of(self, action: Action) -> Lead | None:
        if action.kind is Kind.GOTO:
            return self._leads.all.get((sort_of_link(action.target).name, ""))
        offered = action.opened()
        return next((lead for lead, own in self._leads.offers.items() if offered in own), None)

    def _take(self, action: Action, lead: Lead | None = None) -> Step:
        """`lead` is given if the action is its try, and not a step on the way to another."""
        before, is_try = self._screen, lead is not None
        lead = lead or self._lead_of(action)
        occasion = self._leads.freshness(lead, None)[1] if lead else FIRST
        began = self._exploration.seconds
        step = self._exploration.step(action)
        spent = self._exploration.seconds - began
        reward = self._reward(step)
        if lead and _has_bounced(lead, step, before, self._leads.routes):
            lead.needs_context = True
        elif lead:
            is_first = not lead.tries
            self._leads.note_try(lead, before, step.action)
            reward = max(reward, self._review(lead, before, step, is_first))
            self._costs.learn(lead.sort, spent)
            if is_try and self._parts.learning:
                self._chooser.learn(lead, occasion, reward)
        self._map(before, step, spent)
        widget = before.find(action.target)
        by_link = bool(lead and lead.sort.verb == LINK) or action == RESET
        offered = self._leads.offers
        self._leads.read(step.screen, by_link, by_post=bool(widget and widget.posts))
        has_stayed = not by_link and route_of(before.url) == route_of(step.screen.url)
        self._steps_in_page = self._steps_in_page + 1 if has_stayed else 0
        self._last_way = Way(step.action, step.screen.state, self._costs.of_seconds(spent))
        if lead and has_stayed and not lead.form and action.kind is not Kind.DRAW:
            self._chooser.openers.record(lead, (self._last_way,), offered, self._leads.offers)
        return step

    def _review(self, lead: Lead, before: Screen, step: Step, is_first: bool) -> float:
        """Learns from a form or a button. A form that is taken for the first time pays in full."""
        widget, after = before.find(step.action.target), step.screen
        if not widget or widget.link or not step.performed:
            return 0.0
        route = route_of(after.url)[0]
        was_accepted, is_taken = True, after.url != before.url
        if lead.form and step.action.kind is Kind.SUBMIT:
            was_accepted = lead.form.is_accepted
            is_taken = lead.form.learn(controls_of(before, widget.form), before, after)
        if is_taken and route not in self._leads.routes:
            self._onward.setdefault(route_of(before.url)[0], lead)
        if is_taken and (is_first or not was_accepted):
            messages = [w.text for w in news(before, after) if w.salient and not w.clickable]
            last = route_of(before.url)[0].split("/")[-2:]
            self._leads.note_change(stems(widget.text, *last, *messages), after.url)
        elif is_taken:
            self._leads.note_change(frozenset(), after.url)
        return float(is_taken and not was_accepted and (widget.posts or not lead.sort.twins))

    def _map(self, before: Screen, step: Step, spent: float) -> None:
        if step.performed:
            self._ways.record(before, step.action, step.screen, self._costs.of_seconds(spent))
        elif step.action.kind is Kind.GOTO:
            self._ways.give_up_addresses()
        else:
            self._ways.forget(before.state, step.action)
        if step.screen.url != before.url:
            self._ways.assume_address(before, self._costs.of_loading())
            self._ways.assume_address(step.screen, self._costs.of_loading())

    def _reward(self, step: Step) -> float:
        """From 0 to 1, by how many widgets are of a shape or a wording that was never seen."""
        route, is_record = route_of(step.screen.url)
        fresh = {describe(widget, is_record) for widget in step.screen.widgets} - self._seen
        self._seen |= fresh
        unseen = len(fresh) + (route not in self._leads.routes)
        if unseen or step.new_state:
            for widget in step.screen.widgets:
                self._shown.read(widget, step.screen)
        reward = 1.0 if step.new_faults else min(1.0, math.log2(1 + unseen) / 3)
        if self._parts.coverage:
            lines = self._exploration.new_coverage()
            reward = max(reward / 2, min(1.0, math.log2(1 + lines) / 6))
        return reward


def _has_bounced(lead: Lead, step: Step, before: Screen, known: set[str]) -> bool:
    """An address that gives another page may need what came before it, as a checkout does."""
    if step.action.kind is not Kind.GOTO or lead.tries or not lead.places or lead.needs_context:
        return False
    route = route_of(step.screen.url)[0]
    return route != lead.route and route in known and step.screen.url != before.url
