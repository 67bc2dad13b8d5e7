"""Scout's loop: choose a lead, go to it, try it, and learn from every step on the way."""

import math
from collections.abc import Iterator
from dataclasses import replace

from guisweep_workers.exploration import Exploration
from guisweep_workers.model import RESET, Action, Kind, Screen, Step
from guisweep_workers.seeds.files import SeedFiles
from guisweep_workers.seeds.following import follow_seeds
from guisweep_workers.settings import Settings
from guisweep_workers.states import describe, news, route_of
from guisweep_workers.tools.scout.forms import Form, controls_of
from guisweep_workers.tools.scout.leads import FIRST, Lead, Leads
from guisweep_workers.tools.scout.odds import Costs, Odds
from guisweep_workers.tools.scout.shown import Shown
from guisweep_workers.tools.scout.sorts import LINK, sort_of_link, stems
from guisweep_workers.tools.scout.strokes import Strokes
from guisweep_workers.tools.scout.ways import Routes, Way, Ways

_MAX_WEIGHED = 600  # leads that are not on the screen, in one choice
_MAX_ONWARD = 6
_MAX_REPAIRS_AT_ONCE = 3
_LEAST_COST = 0.03  # seconds; so that nothing seems free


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
        self._odds, self._costs, self._ways = Odds(self._rng), Costs(), Ways()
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
        self._ways.record(self._screen, RESET, self._screen, 2 * self._cost_of_loading())
        if self._parts.seeds:
            follow_seeds(self._exploration, self._parts.seeds, self._take)
        while self._exploration.has_budget:
            lead, route = self._choose()
            if self._reach(lead, route):
                self._try(lead)
            else:
                lead.misses += 1

    def _choose(self) -> tuple[Lead, list[Way]]:
        self._odds.redraw()
        routes = self._ways.routes_from(self._screen.state)
        _, lead, state = max(self._rates(routes), key=lambda rate: rate[0])
        return lead, routes.to(state)

    def _rates(self, routes: Routes) -> Iterator[tuple[float, Lead, str]]:
        """Worth for each unit of the budget, with the state in which to try the lead."""
        here, offers = self._screen, self._leads.offers
        leads = list(self._leads.all.values())
        if len(leads) > _MAX_WEIGHED:
            untried = [lead for lead in leads if not lead.tries][-_MAX_WEIGHED:]
            leads = untried + self._rng.sample(leads, _MAX_WEIGHED)
        for lead in (*offers, *(lead for lead in leads if lead not in offers)):
            travel, state = 0.0, here.state
            if lead not in offers and not self._is_addressable(lead):
                known = [s for s in lead.places if s in routes.last_ways]
                if not known:
                    continue
                untried_in = [s for s in known if s not in lead.tried] if lead.tries else []
                state = min(untried_in or known, key=routes.costs.__getitem__)
                travel = routes.costs[state]
            worth = self._worth(lead, here if lead in offers else None)
            yield worth * self._rng.uniform(0.9, 1) / (travel + self._cost(lead)), lead, state

    def _worth(self, lead: Lead, screen: Screen | None) -> float:
        share, occasion = self._leads.freshness(lead, screen)
        groups = _groups(lead, occasion)
        chance = math.prod(map(self._odds.chance, groups)) ** (1 / len(groups))
        return lead.sort.worth * share * chance * (1 if screen else 0.4**lead.misses)

    def _cost(self, lead: Lead) -> float:
        if not (self._exploration.is_timed and self._parts.learning):
            return 1.0
        return self._costs.of(lead.sort.name, *lead.sort.groups, lead.sort.verb) + _LEAST_COST

    def _cost_of_loading(self) -> float:
        is_timed = self._exploration.is_timed and self._parts.learning
        return self._costs.of(LINK) + _LEAST_COST if is_timed else 1.0

    def _is_addressable(self, lead: Lead) -> bool:
        return self._ways.has_addresses and lead.sort.verb == LINK and not lead.needs_context

    def _reach(self, lead: Lead, route: list[Way]) -> bool:
        """States change with the data, so a route holds as long as its widgets are there."""
        for way in route:
            screen, action = self._screen, way.action
            if action.target and action.kind is not Kind.GOTO and not screen.find(action.target):
                return False
            self._take(self._filled(action, is_try=False))
            if lead in self._leads.offers and (not lead.tries or way is route[-1]):
                return True
        return lead in self._leads.offers or self._is_addressable(lead)

    def _try(self, lead: Lead) -> None:
        is_first, known = not lead.tries, len(self._leads.all)
        step = self._take(self._filled(self._action_for(lead), is_try=True), lead)
        if lead.form:
            self._repair(lead, lead.form)
        if not self._parts.sequences:
            return
        if lead.form and lead.form.variant and lead.form.variant.is_choice:
            self._go_on(lead.route)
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

    def _use_tool(self, lead: Lead) -> None:
        """A click that shows nothing new beside a drawing surface may have chosen a tool."""
        draw = next((a for a in self._screen.actions if a.kind is Kind.DRAW), None)
        group = f"draw after {lead.sort.groups[0]}"
        if draw and self._rng.random() < 2 * self._odds.chance(group):
            seen = len(self._seen)
            self._take(replace(draw, value=self._strokes.fresh()))
            self._odds.learn([group], len(self._seen) > seen)

    def _action_for(self, lead: Lead) -> Action:
        actions = self._leads.offers.get(lead, [])
        if lead.sort.verb == LINK:
            # The newest is the likeliest to be a record of our own making.
            address = next(reversed(lead.unopened), lead.address)
            links = {w.locator for w in self._screen.widgets if w.link == address}
            actions = [action for action in actions if action.target in links] or actions
            if self._is_addressable(lead) and not links:
                return Action(Kind.GOTO, address)
        untried = [action for action in actions if action.target not in lead.tried]
        return self._rng.choice(untried or actions) if actions else Action(Kind.GOTO, lead.address)

    def _filled(self, action: Action, *, is_try: bool) -> Action:
        widget, lead = self._screen.find(action.target), self._lead_of(action)
        if action.kind is Kind.DRAW and is_try and self._parts.sequences:
            return replace(action, value=self._strokes.any())
        if action.kind is not Kind.SUBMIT or not (widget and lead and self._parts.forms):
            return action
        lead.form = lead.form or Form(self._exploration, self._shown)
        controls = controls_of(self._screen, widget.form)
        values = (lead.form.next_try if is_try else lead.form.usual)(controls)
        # With no fields, the referee would draw its own.
        return replace(action, fields=tuple(values.items()), value=None if values else "")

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
            self._costs.learn((lead.sort.name, *lead.sort.groups, lead.sort.verb), spent)
            if is_try and self._parts.learning:
                self._odds.learn(_groups(lead, occasion), reward)
        self._map(before, step, spent)
        self._leads.read(
            step.screen, by_link=bool(lead and lead.sort.verb == LINK) or action == RESET
        )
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
        return float(is_taken and not was_accepted)

    def _map(self, before: Screen, step: Step, spent: float) -> None:
        is_timed = self._exploration.is_timed and self._parts.learning
        if step.performed:
            cost = spent + _LEAST_COST if is_timed else 1.0
            self._ways.record(before, step.action, step.screen, cost)
        elif step.action.kind is Kind.GOTO:
            self._ways.give_up_addresses()
        else:
            self._ways.forget(before.state, step.action)
        if step.screen.url != before.url:
            self._ways.assume_address(before, self._cost_of_loading())
            self._ways.assume_address(step.screen, self._cost_of_loading())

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


def _groups(lead: Lead, occasion: str) -> tuple[str, ...]:
    if occasion == FIRST:
        return lead.sort.groups
    return f"{occasion} {lead.sort.name}", f"{occasion} {lead.sort.groups[0]}"
