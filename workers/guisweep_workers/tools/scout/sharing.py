"""Lets several scouts, each with its own copy of the app, work through one frontier."""

from typing import NamedTuple

from guisweep_workers.tools.learning.action_keys import parts_of
from guisweep_workers.tools.scout.frontier import Candidate
from guisweep_workers.tools.scout.search_history import History

_MANY = 10  # candidates with no address, that are worth a second agent's way to them


class _Found(NamedTuple):
    address: str


class _Claim(NamedTuple):
    """An agent is about to try a candidate for the first time."""

    key: tuple[str, str]
    address: str
    alike: tuple[str, ...]  # all keys that count its try


class _Release(NamedTuple):
    """A control leads to so much that the others should take it too, as a login does."""

    key: tuple[str, str]


class SharedFrontier:
    """Tells the other agents of new links and first tries, and takes in theirs."""

    def __init__(self, history: History) -> None:
        self._history, self._frontier = history, history.frontier
        self._outbox: list[_Found | _Claim | _Release] = []
        self._claims: dict[tuple[str, str], _Claim] = {}  # the others'

    def note(self, shown: list[Candidate], opener: Candidate | None) -> None:
        # What a write has made is in this copy of the app alone.
        found = [own for own in shown if own.address and not (own.cause or own.needs_context)]
        self._outbox += [_Found(link.address) for link in found]
        for candidate in shown:
            candidate.tries = max(candidate.tries, _key_of(candidate) in self._claims)
        if opener and not opener.address and sum(not c.tries for c in shown) - len(found) >= _MANY:
            self._outbox.append(_Release(_key_of(opener)))

    def claim(self, own: Candidate) -> list[Candidate]:
        """Claim a candidate, and return those to rate anew. If it was taken, it has a try."""
        if not own.tries:
            alike = (*own.choice.keys, *self._history.likenesses_of(own).values())
            self._outbox.append(_Claim(_key_of(own), own.address, alike))
        sent, self._outbox = self._outbox, []
        changed: list[Candidate | None] = []
        for message in self._history.exploration.exchange(*sent):
            if isinstance(message, _Found):
                changed.append(self._frontier.link(message.address))
            elif isinstance(message, _Claim):
                self._take_in(message)
            elif isinstance(message, _Release):
                changed.append(self._release(message.key))
        return [candidate for candidate in changed if candidate and not candidate.tries]

    def _take_in(self, claim: _Claim) -> None:
        experience, self._claims[claim.key] = self._history.experience, claim
        experience.tries.update(claim.alike)
        if claim.address:
            link = self._frontier.link(claim.address)
            experience.address_parts.update(parts_of(claim.address))
            experience.reward.widgets.routes.add(link.route)
        if known := self._frontier.all.get(claim.key):
            known.tries = max(known.tries, 1)

    def _release(self, key: tuple[str, str]) -> Candidate | None:
        if claim := self._claims.pop(key, None):
            tries = self._history.experience.tries
            tries.subtract(own for own in claim.alike if tries[own])
        if (known := self._frontier.all.get(key)) and not known.tried_on:
            known.tries = 0
        return known


def _key_of(candidate: Candidate) -> tuple[str, str]:
    return candidate.name, "" if candidate.address else candidate.route
