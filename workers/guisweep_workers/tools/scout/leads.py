"""Everything that has been seen on offer, and what another try of it is worth."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from guisweep_workers.model import Action, Kind, Screen, Widget
from guisweep_workers.states import route_of
from guisweep_workers.tools.scout.controls import controls_of, name_of
from guisweep_workers.tools.scout.forms import Form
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
_NEW_SECTION = 2.0  # a link to a route whose first segment is new
_UNLOCKED = 2.0
_NEXT = 4.0  # unlocked just now, so it may be the next page of a wizard
_OTHER_COMMAND = 2.0  # another option of a select that a button then acts on
_OTHER_BUTTON = 0.3  # of a form that has been sent
_OTHER_OPTION = 0.6
_OTHER_QUERY = 0.6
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
    places: dict[str, None] = field(default_factory=dict)  # states that offer it, the latest last
    address: str = ""  # a link's
    unopened: dict[str, None] = field(default_factory=dict)  # its other addresses
    needs_context: bool = False  # its address alone has led elsewhere
    is_unlocked: bool = False  # it was first seen in the answer to a POST
    birth: int = 0  # the number of the screen on which it was first seen
    form: Form | None = None
    options: list[str] | None = None  # those of a select that are yet to be tried
    is_confirmed: bool = False  # a button acts on that select's choice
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
        self._arrivals: defaultdict[str, set[str]] = defaultdict(set)  # routes, by sort
        self._route = ""
        self._sections: set[str] = set()
        self._query_tries: Counter[str] = Counter()  # by route
        self._screens = 0
        self._sent: set[str] = set()  # forms, by their fields
        self._own_records: set[str] = set()  # the addresses that our forms have led to
        self._changes = 0
        self._subjects: dict[str, int] = {}  # by word, the last change that had to do with it

    def read(self, screen: Screen, by_link: bool = False, by_post: bool = False) -> None:
        """`by_link` says that the step to it could not have depended on the last page."""
        route = route_of(screen.url)[0]
        has_moved = self._shares and by_link and route != self._route
        stayers = {lead.sort.name for lead in self.offers} if has_moved else set()
        self._route, self.offers = route, {}
        self.routes.add(route)
        self._sections.add(route.partition("/")[0])
        self._screens += 1
        self._open(screen)
        widgets = {widget.locator: widget for widget in screen.widgets}
        forms: dict[str, str] = {"": ""}
        wrappers = {host for w in screen.widgets if w.input for host in _hosts_of(w.locator)}
        for action in screen.actions:
            widget = widgets.get(action.target)
            if (form := widget.form if widget else "") not in forms:
                forms[form] = " ".join(sorted(set(map(name_of, controls_of(screen, form)))))
            lead = self._lead(action, widget, forms[form], action.target in wrappers, screen.state)
            self.offers.setdefault(lead, []).append(action)
        for lead in self.offers:
            if lead.sort.name in stayers and self._may_be_fixture(lead.sort):
                self._stays[lead.sort.name] += 1
                if self._stays[lead.sort.name] == _STAYS_OF_A_FIXTURE:
                    self._fixtures[lead.sort.name] = lead
            if not lead.birth:
                lead.birth, lead.is_unlocked = self._screens, by_post and self._revisits
                lead.needs_context = screen.is_popup
            lead.places.pop(screen.state, None)
            lead.places[screen.state] = None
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
                is_sent = self._shares and lead.sort.groups[0] in self._sent
                return _OTHER_BUTTON if is_sent else 1.0, FIRST
            return _OTHER_ROUTE / (1 + 10 * self._stays[lead.sort.name]), ELSEWHERE
        planned = lead.form.share if lead.form else 0.0
        if lead.options:
            return _OTHER_COMMAND if lead.is_confirmed else _OTHER_OPTION, FIRST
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
        return share / (lead.tries**0.8 * (1 + 4 * is_fixture)), AGAIN

    def note_try(self, lead: Lead, screen: Screen, action: Action) -> None:
        lead.tries += 1
        lead.tried |= {screen.state, screen.url, action.target}
        lead.changes = self._changes
        self._tries[lead.sort.name] += 1
        if action.kind is Kind.SUBMIT:
            self._sent.add(lead.sort.groups[0])
        widget = screen.find(action.target)
        if address := action.target if action.kind is Kind.GOTO else widget and widget.link:
            self._opened.add(address)
            self._queries[lead.route] |= query_of(address)
            self._query_tries[lead.route] += bool(query_of(address))
            lead.unopened.pop(address, None)

    def note_arrival(self, lead: Lead, route: str) -> None:
        """What leads to several routes, as a Next button does, is no fixture wherever it stands."""
        if lead.sort.verb != Kind.CLICK or route == self._route:
            return
        arrivals = self._arrivals[lead.sort.name]
        arrivals.add(route)
        if len(arrivals) > 1:
            self._fixtures.pop(lead.sort.name, None)
            del self._stays[lead.sort.name]

    def note_change(self, words: frozenset[str], arrival: str) -> None:
        """A form was taken, so pages about the same things may now show more."""
        if not self._revisits:
            return
        self._changes += 1
        self._subjects |= dict.fromkeys(words, self._changes)
        if arrival not in self._opened and route_of(arrival)[1]:
            self._own_records.add(arrival)

    def _may_be_fixture(self, sort: Sort) -> bool:
        """A key such as Menu, whose sort is only its verb, is always there and differs by page."""
        return sort.verb not in (LINK, sort.name) and len(self._arrivals.get(sort.name, ())) < 2

    def _link_freshness(self, lead: Lead) -> tuple[float, str]:
        query = query_of(lead.address)
        if not lead.tries:
            if lead.route not in self.routes or not self._shares:
                is_new = lead.route.partition("/")[0] not in self._sections
                is_next = lead.is_unlocked and lead.birth == self._screens
                return _NEW_SECTION**is_new * _UNLOCKED**lead.is_unlocked * _NEXT**is_next, FIRST
            unseen = len(query - self._queries[lead.route])
            # One new pair of one is another view; one of ten is mostly another order of the rows.
            share = _OTHER_INSTANCE + _OTHER_QUERY * unseen / max(len(query), 1) ** 1.5
            return share / (1 + self._query_tries[lead.route] / 8), FIRST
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

    def _lead(
        self, action: Action, widget: Widget | None, fields: str, wraps_field: bool, state: str
    ) -> Lead:
        if widget and widget.link and action.kind is Kind.CLICK and not action.dismiss:
            return self._link(widget.link, "" if self._shares else state)
        sort = sort_of_action(action, widget, fields, wraps_field)
        key = sort.name, self._route if self._shares else state
        if sort.name in self._fixtures:
            return self._fixtures[sort.name]
        if key not in self.all:
            self.all[key] = Lead(sort, self._route)
        return self.all[key]


def _hosts_of(locator: str) -> Iterator[str]:
    """The shadow hosts and frames around it."""
    while locator := locator.rpartition(" >>> ")[0]:
        yield locator
