"""Chooses the lead that promises most for each unit of the budget."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from guisweep_workers.model import Kind, Screen
from guisweep_workers.tools.scout.history import FIRST
from guisweep_workers.tools.scout.lead import Lead
from guisweep_workers.tools.scout.leads import Leads
from guisweep_workers.tools.scout.odds import Costs, Odds
from guisweep_workers.tools.scout.openers import Approach, Openers
from guisweep_workers.tools.scout.sorts import LINK
from guisweep_workers.tools.scout.ways import Routes, Way, Ways

_MAX_WEIGHED = 600  # leads that are not on the screen, in one choice
_MAX_SHARERS = 9  # of one journey
_FLEETING = 2.0  # what few states offer is best tried now, or it will cost a journey
_FEW_STATES = 2
_AFTER_A_MISS = 0.4
_PAGES_THAT_HALVE = 3  # unvisited ones, that halve the worth of staying on this one


class Chooser:
    def __init__(self, leads: Leads, costs: Costs, rng: Random) -> None:
        self.odds, self.ways, self.openers = Odds(rng), Ways(), Openers()
        self._leads, self._costs, self._rng = leads, costs, rng

    def choose(self, screen: Screen) -> tuple[Lead, Sequence[Way]]:
        """With the way to it."""
        self.odds.redraw()
        routes = self.ways.routes_from(screen.state)
        _, lead, way = max(self._rates(screen, routes), key=lambda rate: rate[0])
        return lead, routes.to(way) if isinstance(way, str) else way.ways

    def is_addressable(self, lead: Lead) -> bool:
        return self.ways.has_addresses and lead.sort.verb == LINK and not lead.needs_context

    def learn(self, lead: Lead, occasion: str, reward: float) -> None:
        self.odds.learn((*_groups(lead, occasion), lead.sort.twins), reward)

    def _rates(self, here: Screen, routes: Routes) -> Iterator[tuple[float, Lead, str | Approach]]:
        """Each with the state in which to try the lead, or the way to open it."""
        offers, leads = self._leads.offers, list(self._leads.all.values())
        if len(leads) > _MAX_WEIGHED:
            untried = [lead for lead in leads if not lead.tries][-_MAX_WEIGHED:]
            leads = untried + self._rng.sample(leads, _MAX_WEIGHED)
        approaches = self.openers.approaches(offers)
        waiting = Counter(
            lead.birth for lead in leads if not lead.tries and lead.sort.verb == Kind.CLICK
        )
        unvisited = {lead.route for lead in leads if lead.sort.verb == LINK and not lead.tries}
        staying = 1 / (1 + len(unvisited - self._leads.history.routes) / _PAGES_THAT_HALVE)
        for lead in (*offers, *(lead for lead in leads if lead not in offers)):
            travel = 0.0
            way: str | Approach = here.state
            if lead not in offers and not self.is_addressable(lead):
                if not (journey := _journey(lead, routes, approaches.get(lead))):
                    continue
                travel, way = journey
                if not lead.tries and lead.sort.verb == Kind.CLICK:
                    travel /= math.sqrt(min(waiting[lead.birth], _MAX_SHARERS) or 1)
            worth = self._worth(lead, here if lead in offers else None)
            worth *= self._rng.uniform(0.9, 1) * (staying if lead.sort.stays else 1)
            yield worth / (travel + self._costs.of(lead.sort)), lead, way

    def _worth(self, lead: Lead, screen: Screen | None) -> float:
        share, occasion = self._leads.history.freshness(lead, screen, self._leads.offers)
        groups = _groups(lead, occasion)
        chance = math.prod(map(self.odds.chance, groups)) ** (1 / len(groups))
        worth: float = lead.sort.worth * share * chance
        if lead.sort.twins and not lead.options:
            worth *= self.odds.record_of(lead.sort.twins) ** 1.5
        if not screen:
            return worth * _AFTER_A_MISS**lead.misses
        is_fleeting = lead.sort.verb != LINK and len(lead.places) <= _FEW_STATES
        return worth * (_FLEETING if is_fleeting and occasion == FIRST else 1)


def _journey(
    lead: Lead, routes: Routes, approach: Approach | None
) -> tuple[float, str | Approach] | None:
    known = [state for state in lead.places if state in routes.last_ways]
    untried_in = [state for state in known if state not in lead.tried] if lead.tries else []
    state = min(untried_in or known, key=routes.costs.__getitem__, default=None)
    if approach and (state is None or approach.cost <= routes.costs[state]):
        return approach.cost, approach
    return None if state is None else (routes.costs[state], state)


def _groups(lead: Lead, occasion: str) -> tuple[str, ...]:
    if occasion == FIRST:
        return lead.sort.groups
    return f"{occasion} {lead.sort.name}", f"{occasion} {lead.sort.groups[0]}"
