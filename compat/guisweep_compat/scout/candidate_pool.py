"""Everything that has been seen on offer."""

from collections.abc import Iterator

from guisweep_compat.scout.action_classes import classify_action, classify_link
from guisweep_compat.scout.candidate import Candidate, Offers
from guisweep_compat.scout.persistent_controls import PersistentControls
from guisweep_compat.scout.try_history import TryHistory
from guisweep_workers.core.model import Action, Kind, Screen, Widget
from guisweep_workers.referee.states import route_of
from guisweep_workers.tools.forms.controls import controls_of, name_of

MAX_CANDIDATES = 20_000
_MAX_PLACES = 6
_MAX_ADDRESSES = 20


class CandidatePool:
    """Every candidate that scout has seen, and those that the screen offers now."""

    def __init__(self, shares: bool, revisits: bool) -> None:
        self.all: dict[tuple[str, str], Candidate] = {}
        self.offers: Offers = {}  # on the screen that was last read
        self._shares, self._revisits = shares, revisits
        self._route = ""
        self._persistent = PersistentControls()
        self.history = TryHistory(self._persistent, shares, revisits)

    def read(self, screen: Screen, by_link: bool = False, by_post: bool = False) -> None:
        """Take in the candidates of a screen.

        `by_link` says that the step to it could not have depended on the last page.
        """
        route = route_of(screen.url)[0]
        has_moved = self._shares and by_link and route != self._route
        stayers = {candidate.action_class.name for candidate in self.offers} if has_moved else set()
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
            candidate = self._candidate(
                action, widget, forms[form], action.target in wrappers, screen.state
            )
            self.offers.setdefault(candidate, []).append(action)
        for candidate in self.offers:
            if candidate.action_class.name in stayers:
                self._persistent.note_persisted(candidate)
            if not candidate.birth:
                candidate.birth, candidate.is_unlocked = (
                    self.history.screens,
                    by_post and self._revisits,
                )
                candidate.needs_context = screen.is_popup
            candidate.places.pop(screen.state, None)
            candidate.places[screen.state] = None
            if len(candidate.places) > _MAX_PLACES:
                del candidate.places[next(iter(candidate.places))]
        while len(self.all) > MAX_CANDIDATES:
            del self.all[next(iter(self.all))]

    def note_arrival(self, candidate: Candidate, route: str) -> None:
        if candidate.action_class.verb == Kind.CLICK and route != self._route:
            self._persistent.note_arrival(candidate, route)

    def _open(self, screen: Screen) -> None:
        """Count a link to the page that shows as followed, however it was reached."""
        address = screen.url
        is_known = (classify_link(address).name, "") in self.all
        if self._shares and (is_known or not ("?" in address or screen.is_popup)):
            candidate = self._link(address, "")
            candidate.tries, candidate.changes = max(candidate.tries, 1), self.history.changes
            candidate.unopened.pop(address, None)

    def _link(self, address: str, scope: str) -> Candidate:
        action_class = classify_link(address)
        if (candidate := self.all.get((action_class.name, scope))) is None:
            candidate = self.all[action_class.name, scope] = Candidate(
                action_class, route_of(address)[0], address=address
            )
        if address not in self.history.opened:
            candidate.unopened[address] = None
            if len(candidate.unopened) > _MAX_ADDRESSES:
                del candidate.unopened[next(iter(candidate.unopened))]
        return candidate

    def _candidate(
        self, action: Action, widget: Widget | None, fields: str, wraps_field: bool, state: str
    ) -> Candidate:
        if widget and widget.link and action.kind is Kind.CLICK and not action.dismiss:
            return self._link(widget.link, "" if self._shares else state)
        action_class = classify_action(action, widget, fields, wraps_field)
        key = action_class.name, self._route if self._shares else state
        if action_class.name in self._persistent.candidates:
            return self._persistent.candidates[action_class.name]
        if key not in self.all:
            self.all[key] = Candidate(action_class, self._route)
        return self.all[key]


def _hosts_of(locator: str) -> Iterator[str]:
    """The shadow hosts and frames around it."""
    while locator := locator.rpartition(" >>> ")[0]:
        yield locator
