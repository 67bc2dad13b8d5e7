"""Finds the controls that stay when the route changes, as those of a navigation bar do."""

from collections import Counter, defaultdict

from guisweep_workers.tools.scout.lead import Lead
from guisweep_workers.tools.scout.sorts import LINK

_STAYS_OF_A_FIXTURE = 2  # links after which it was still there


class Fixtures:
    """All of its tables are by sort."""

    def __init__(self) -> None:
        self.leads: dict[str, Lead] = {}
        self.stays: Counter[str] = Counter()
        self._arrivals: defaultdict[str, set[str]] = defaultdict(set)  # routes

    def note_stay(self, lead: Lead) -> None:
        name = lead.sort.name
        # A key such as Menu, whose sort is only its verb, is always there and differs by page.
        if lead.sort.verb in (LINK, name) or len(self._arrivals.get(name, ())) > 1:
            return
        self.stays[name] += 1
        if self.stays[name] == _STAYS_OF_A_FIXTURE:
            self.leads[name] = lead

    def note_arrival(self, lead: Lead, route: str) -> None:
        """What leads to several routes, as a Next button does, is no fixture wherever it stands."""
        arrivals = self._arrivals[lead.sort.name]
        arrivals.add(route)
        if len(arrivals) > 1:
            self.leads.pop(lead.sort.name, None)
            del self.stays[lead.sort.name]
