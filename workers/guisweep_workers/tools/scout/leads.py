"""Everything that has been seen on offer."""

from collections.abc import Iterator

from guisweep_workers.model import Action, Kind, Screen, Widget
from guisweep_workers.states import route_of
from guisweep_workers.tools.scout.controls import controls_of, name_of
from guisweep_workers.tools.scout.fixtures import Fixtures
from guisweep_workers.tools.scout.history import History
from guisweep_workers.tools.scout.lead import Lead, Offers
from guisweep_workers.tools.scout.sorts import sort_of_action, sort_of_link

MAX_LEADS = 20_000
_MAX_PLACES = 6
_MAX_ADDRESSES = 20


class Leads:
    def __init__(self, shares: bool, revisits: bool) -> None:
        self.all: dict[tuple[str, str], Lead] = {}
        self.offers: Offers = {}  # on the screen that was last read
        self._shares, self._revisits = shares, revisits
        self._route = ""
        self._fixtures = Fixtures()
        self.history = History(self._fixtures, shares, revisits)

    def read(self, screen: Screen, by_link: bool = False, by_post: bool = False) -> None:
        """`by_link` says that the step to it could not have depended on the last page."""
        route = route_of(screen.url)[0]
        has_moved = self._shares and by_link and route != self._route
        stayers = {lead.sort.name for lead in self.offers} if has_moved else set()
        self._route, self.offers = route, {}
        self.history.note_screen(screen.url, route)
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
            if lead.sort.name in stayers:
                self._fixtures.note_stay(lead)
            if not lead.birth:
                lead.birth, lead.is_unlocked = self.history.screens, by_post and self._revisits
                lead.needs_context = screen.is_popup
            lead.places.pop(screen.state, None)
            lead.places[screen.state] = None
            if len(lead.places) > _MAX_PLACES:
                del lead.places[next(iter(lead.places))]
        while len(self.all) > MAX_LEADS:
            del self.all[next(iter(self.all))]

    def note_arrival(self, lead: Lead, route: str) -> None:
        if lead.sort.verb == Kind.CLICK and route != self._route:
            self._fixtures.note_arrival(lead, route)

    def _open(self, screen: Screen) -> None:
        """However it was reached, a link to the page that shows has been followed."""
        address = screen.url
        is_known = (sort_of_link(address).name, "") in self.all
        if self._shares and (is_known or not ("?" in address or screen.is_popup)):
            lead = self._link(address, "")
            lead.tries, lead.changes = max(lead.tries, 1), self.history.changes
            lead.unopened.pop(address, None)

    def _link(self, address: str, scope: str) -> Lead:
        sort = sort_of_link(address)
        if (lead := self.all.get((sort.name, scope))) is None:
            lead = self.all[sort.name, scope] = Lead(sort, route_of(address)[0], address=address)
        if address not in self.history.opened:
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
        if sort.name in self._fixtures.leads:
            return self._fixtures.leads[sort.name]
        if key not in self.all:
            self.all[key] = Lead(sort, self._route)
        return self.all[key]


def _hosts_of(locator: str) -> Iterator[str]:
    """The shadow hosts and frames around it."""
    while locator := locator.rpartition(" >>> ")[0]:
        yield locator
