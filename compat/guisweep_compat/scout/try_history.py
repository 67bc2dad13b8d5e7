"""What has been seen, tried and changed so far, and so what another try is worth."""

from collections import Counter, defaultdict

from guisweep_compat.scout.action_classes import LINK, query_of
from guisweep_compat.scout.candidate import Candidate, Offers
from guisweep_compat.scout.persistent_controls import PersistentControls
from guisweep_workers.core.model import Action, Kind, Screen
from guisweep_workers.core.words import stems
from guisweep_workers.referee.states import route_of

FIRST, ELSEWHERE, AGAIN = "first", "elsewhere", "again"  # the occasions of a try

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


class TryHistory:
    """What scout has seen, tried and changed, which sets the worth of another try."""

    def __init__(self, persistent: PersistentControls, shares: bool, revisits: bool) -> None:
        self.screens = 0
        self.changes = 0  # of the app's data
        self.routes: set[str] = set()
        self.opened: set[str] = set()  # addresses
        self._persistent, self._shares, self._revisits = persistent, shares, revisits
        self._sections: set[str] = set()
        self._tries: Counter[str] = Counter()  # by sort
        self._queries: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)  # by route
        self._query_tries: Counter[str] = Counter()  # by route
        self._sent: set[str] = set()  # forms, by their fields
        self._own_records: set[str] = set()  # the addresses that our forms have led to
        self._subjects: dict[str, int] = {}  # by word, the last change that had to do with it

    def note_screen(self, address: str, route: str) -> None:
        self.screens += 1
        self.routes.add(route)
        self.opened.add(address)
        self._sections.add(route.partition("/")[0])
        self._queries[route] |= query_of(address)

    def freshness(
        self, candidate: Candidate, screen: Screen | None, offers: Offers
    ) -> tuple[float, str]:
        """The share of its worth that a try has, and its occasion.

        `screen` is the one that offers it now, if any.
        """
        if candidate.action_class.verb == LINK:
            return self._link_freshness(candidate)
        if not candidate.tries:
            if not (self._shares and self._tries[candidate.action_class.name]):
                is_sent = self._shares and candidate.action_class.groups[0] in self._sent
                return _OTHER_BUTTON if is_sent else 1.0, FIRST
            return _OTHER_ROUTE / (
                1 + 10 * self._persistent.stays[candidate.action_class.name]
            ), ELSEWHERE
        planned = candidate.form.share if candidate.form else 0.0
        if candidate.options:
            return _OTHER_COMMAND if candidate.is_confirmed else _OTHER_OPTION, FIRST
        states = [screen.state] if screen else candidate.places
        if screen and screen.url in self._own_records and screen.url not in candidate.tried:
            share = _NEW_RECORD
        elif any(state not in candidate.tried for state in states):
            share = _OTHER_STATE
        elif screen and any(action.target not in candidate.tried for action in offers[candidate]):
            share = _OTHER_INSTANCE
        else:
            share = _NOTHING_NEW
        if planned:
            return planned, AGAIN if candidate.form and candidate.form.is_accepted else FIRST
        is_persistent = candidate.action_class.name in self._persistent.candidates
        return share / (candidate.tries**0.8 * (1 + 4 * is_persistent)), AGAIN

    def note_try(self, candidate: Candidate, screen: Screen, action: Action) -> None:
        candidate.tries += 1
        candidate.tried |= {screen.state, screen.url, action.target}
        candidate.changes = self.changes
        self._tries[candidate.action_class.name] += 1
        if action.kind is Kind.SUBMIT:
            self._sent.add(candidate.action_class.groups[0])
        widget = screen.find(action.target)
        if address := action.target if action.kind is Kind.GOTO else widget and widget.link:
            self.opened.add(address)
            self._queries[candidate.route] |= query_of(address)
            self._query_tries[candidate.route] += bool(query_of(address))
            candidate.unopened.pop(address, None)

    def note_change(self, words: frozenset[str], arrival: str) -> None:
        """Note that a form was taken, so pages about the same things may show more."""
        if not self._revisits:
            return
        self.changes += 1
        self._subjects |= dict.fromkeys(words, self.changes)
        if arrival not in self.opened and route_of(arrival)[1]:
            self._own_records.add(arrival)

    def _link_freshness(self, candidate: Candidate) -> tuple[float, str]:
        query = query_of(candidate.address)
        if not candidate.tries:
            if candidate.route not in self.routes or not self._shares:
                is_new = candidate.route.partition("/")[0] not in self._sections
                is_next = candidate.is_unlocked and candidate.birth == self.screens
                return (
                    _NEW_SECTION**is_new * _UNLOCKED**candidate.is_unlocked * _NEXT**is_next,
                    FIRST,
                )
            unseen = len(query - self._queries[candidate.route])
            # One new pair of one is another view; one of ten is mostly another order of the rows.
            share = _OTHER_INSTANCE + _OTHER_QUERY * unseen / max(len(query), 1) ** 1.5
            return share / (1 + self._query_tries[candidate.route] / 8), FIRST
        share = _OTHER_INSTANCE if candidate.unopened else _NOTHING_NEW
        if candidate.changes < self.changes and len(query) < 2:
            share = max(share, _CHANGED_DATA)
            subject = stems(candidate.route.rstrip("#/").rpartition("/")[2])
            if any(self._subjects.get(word, 0) > candidate.changes for word in subject):
                share = _CHANGED_SUBJECT
        return share / candidate.tries, AGAIN
