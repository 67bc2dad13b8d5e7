"""Finds the controls that stay when the route changes, as those of a navigation bar do."""

from collections import Counter, defaultdict

from guisweep_compat.scout.action_classes import LINK
from guisweep_compat.scout.candidate import Candidate

_LINKS_TO_PERSIST = 2  # links after which it was still there


class PersistentControls:
    """The controls that stay when the route changes, by their action class."""

    def __init__(self) -> None:
        self.candidates: dict[str, Candidate] = {}
        self.stays: Counter[str] = Counter()
        self._arrivals: defaultdict[str, set[str]] = defaultdict(set)  # routes

    def note_persisted(self, candidate: Candidate) -> None:
        name = candidate.action_class.name
        # A key such as Menu, whose sort is only its verb, is always there and differs by page.
        if candidate.action_class.verb in (LINK, name) or len(self._arrivals.get(name, ())) > 1:
            return
        self.stays[name] += 1
        if self.stays[name] == _LINKS_TO_PERSIST:
            self.candidates[name] = candidate

    def note_arrival(self, candidate: Candidate, route: str) -> None:
        """Note where a control led.

        One that leads to several routes, as a Next button does, is not persistent.
        """
        arrivals = self._arrivals[candidate.action_class.name]
        arrivals.add(route)
        if len(arrivals) > 1:
            self.candidates.pop(candidate.action_class.name, None)
            del self.stays[candidate.action_class.name]
