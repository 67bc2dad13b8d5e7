"""Everything that has been seen on offer, and what another try of it is worth."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from guisweep_workers.model import Action, Kind, Screen, Widget
from guisweep_workers.states import route_of
from guisweep_workers.tools.scout.forms import Form, controls_of, name_of
from guisweep_workers.tools.scout.sorts import (
    LINK,
    Sort,
    query_of,
    sort_of_action,
    sort_of_link,
    stems,
)

FIRST, ELSEWHERE, AGAIN = "first", "elsewhere", "again"  # the occasions of a try
MAX_LEADS = 20_000
_MAX_PLACES = 6
_MAX_ADDRESSES = 20
_STAYS_OF_A_FIXTURE = 2  # links after which it was still there

# What a try is worth, as a share of the first, by what is new about it.
_OTHER_QUERY = 0.8
_OTHER_ROUTE = 0.7
_NEW_RECORD = 0.25
_OTHER_STATE = 0.12
_OTHER_INSTANCE = 0.06
_CHANGED_DATA = 0.04
_CHANGED_SUBJECT = 0.3  # a link whose address names what a form has since changed
_NOTHING_NEW = 0.01


@dataclass(slots=True, eq=False)
class Lead:
    """One sort of action on one route, or on all of them if it stays when the route changes."""

    sort: Sort
    route: str
    places: dict[str, Action] = field(default_factory=dict)  # by state, the latest last
    address: str = ""  # a link's
    unopened: dict[str, None] = field(default_factory=dict)  # its other addresses
    needs_context: bool = False  # its address alone has led elsewhere
    form: Form | None = None
    tries: int = 0
    misses: int = 0  # routes to it that did not hold
    tried: set[str] = field(default_factory=set)  # the states, addresses and locators of its tries
    changes: int = 0  # of the app's data, before its last try


Offers = dict[Lead, list[Action]]


class Leads:
    def __init__(self, shares: bool, revisits: bool) -> None:
        self.all: dict[tuple[str, str], Lead] = {}
        self.offers: Offers = {}  # on the screen that was last read
        self.routes: set[str] = set()
        self._shares, self._revisits = shares, revisits
        self._opened: set[str] = set()
        self._tries: Counter[str] = Counter()  # by sort
        self._fixtures: dict[str, Lead] = {}  # by sort: those of a navigation bar and its like
        self._queries: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)  # by route
        self._stays: Counter[str] = Counter()
        self._route = ""
        self._own_records: set[str] = set()  # the addresses that our forms have led to
        self._changes = 0
        self._subjects: dict[str, int] = {}  # by word, the last change that had to do with it

    def read(self, screen: Screen, by_link: bool = False) -> None:
        """`by_link` says that the step to it could not have depended on the last page."""
        route = route_of(screen.url)[0]
        has_moved = self._shares and by_link and route != self._route
        stayers = {lead.sort.name for lead in self.offers} if has_moved else set()
        self._route, self.offers = route, {}
        self.routes.add(route)
        self._open(screen)
        widgets = {widget.locator: widget for widget in screen.widgets}
        forms: dict[str, str] = {"": ""}
        for action in screen.actions:
            widget = widgets.get(action.target)
            if (form := widget.form if widget else "") not in forms:
                forms[form] = " ".join(sorted(set(map(name_of, controls_of(screen, form)))))
            lead = self._lead(action, widget, forms[form], screen.state)
            self.offers.setdefault(lead, []).append(action)
        for lead, actions in self.offers.items():
            if lead.sort.name in stayers and lead.sort.verb != LINK:
                self._stays[lead.sort.name] += 1
                if self._stays[lead.sort.name] == _STAYS_OF_A_FIXTURE:
                    self._fixtures[lead.sort.name] = lead
            lead.places.pop(screen.state, None)
            lead.places[screen.state] = actions[0]
            if len(lead.places) > _MAX_PLACES:
                del lead.places[next(iter(lead.places))]
        while len(self.all) > MAX_LEADS:
            del self.all[next(iter(self.all))]

    def freshness(self, lead: Lead, screen: Screen | None) -> tuple[float, str]:
        """The share of its worth that a try has, and its occasion.

        `screen` is the one that offers it now, if any.
        """
        if lead.sort.verb == LINK:
            return self._link_freshness(lead)
        if not lead.tries:
            if not (self._shares and self._tries[lead.sort.name]):
                return 1.0, FIRST
            return _OTHER_ROUTE / (1 + 10 * self._stays[lead.sort.name]), ELSEWHERE
        planned = lead.form.share if lead.form else 0.0
        states = [screen.state] if screen else lead.places
        if screen and screen.url in self._own_records and screen.url not in lead.tried:
            share = _NEW_RECORD
        elif any(state not in lead.tried for state in states):
            share = _OTHER_STATE
        elif screen and any(action.target not in lead.tried for action in self.offers[lead]):
            share = _OTHER_INSTANCE
        else:
            share = _NOTHING_NEW
        if planned:
            return planned, AGAIN if lead.form and lead.form.is_accepted else FIRST
        is_fixture = lead.sort.name in self._fixtures
        return share / (lead.tries**0.5 * (1 + 4 * is_fixture)), AGAIN

    def note_try(self, lead: Lead, screen: Screen, action: Action) -> None:
        lead.tries += 1
        lead.tried |= {screen.state, screen.url, action.target}
        lead.changes = self._changes
        self._tries[lead.sort.name] += 1
        widget = screen.find(action.target)
        if address := action.target if action.kind is Kind.GOTO else widget and widget.link:
            self._opened.add(address)
            self._queries[lead.route] |= query_of(address)
            lead.unopened.pop(address, None)

    def note_change(self, words: frozenset[str], arrival: str) -> None:
        """A form was taken, so pages about the same things may now show more."""
        if not self._revisits:
            return
        self._changes += 1
        self._subjects |= dict.fromkeys(words, self._changes)
        if arrival not in self._opened and route_of(arrival)[1]:
            self._own_records.add(arrival)

    def _link_freshness(self, lead: Lead) -> tuple[float, str]:
        query = query_of(lead.address)
        if not lead.tries:
            if lead.route not in self.routes or not self._shares:
                return 1.0, FIRST
            unseen = len(query - self._queries[lead.route])
            # One new pair of one is another view; one of ten is mostly another order of the rows.
            return _OTHER_INSTANCE + _OTHER_QUERY * unseen / max(len(query), 1) ** 1.5, FIRST
        share = _OTHER_INSTANCE if lead.unopened else _NOTHING_NEW
        if lead.changes < self._changes and len(query) < 2:
            share = max(share, _CHANGED_DATA)
            subject = stems(lead.route.rstrip("#/").rpartition("/")[2])
            if any(self._subjects.get(word, 0) > lead.changes for word in subject):
                share = _CHANGED_SUBJECT
        return share / lead.tries, AGAIN

    def _open(self, screen: Screen) -> None:
        """However it was reached, a link to the page that shows has been followed."""
        address = screen.url
        self._opened.add(address)
        self._queries[self._route] |= query_of(address)
        is_known = (sort_of_link(address).name, "") in self.all
        if self._shares and (is_known or not ("?" in address or screen.is_popup)):
            lead = self._link(address, "")
            lead.tries, lead.changes = max(lead.tries, 1), self._changes
            lead.unopened.pop(address, None)

    def _link(self, address: str, scope: str) -> Lead:
        sort = sort_of_link(address)
        if (lead := self.all.get((sort.name, scope))) is None:
            lead = self.all[sort.name, scope] = Lead(sort, route_of(address)[0], address=address)
        if address not in self._opened:
            lead.unopened[address] = None
            if len(lead.unopened) > _MAX_ADDRESSES:
                del lead.unopened[next(iter(lead.unopened))]
        return lead

    def _lead(self, action: Action, widget: Widget | None, fields: str, state: str) -> Lead:
        if widget and widget.link and action.kind is Kind.CLICK and not action.dismiss:
            return self._link(widget.link, "" if self._shares else state)
        sort = sort_of_action(action, widget, fields)
        key = sort.name, self._route if self._shares else state
        if sort.name in self._fixtures:
            return self._fixtures[sort.name]
        if key not in self.all:
            self.all[key] = Lead(sort, self._route)
        return self.all[key]
