"""Lets several scouts, each with its own copy of the app, work through one frontier."""

from typing import NamedTuple

from guisweep_workers.tools.learning.action_keys import parts_of
from guisweep_workers.tools.scout.frontier import Candidate
from guisweep_workers.tools.scout.search_history import History


class _Found(NamedTuple):
    address: str


class _Claim(NamedTuple):
    """An agent is about to try a candidate for the first time."""

    name: str
    route: str
    address: str


class SharedFrontier:
    """Tells the other agents of new links and first tries, and takes in theirs."""

    def __init__(self, history: History) -> None:
        self._history, self._frontier = history, history.frontier
        self._found: list[_Found] = []
        self._claimed: set[tuple[str, str]] = set()

    def note(self, shown: list[Candidate]) -> None:
        for candidate in shown:
            candidate.tries = max(
                candidate.tries, (candidate.name, candidate.route) in self._claimed
            )
            # What a write has made is in this copy of the app alone.
            if candidate.address and not (candidate.cause or candidate.needs_context):
                self._found.append(_Found(candidate.address))

    def claim(self, own: Candidate) -> list[Candidate]:
        """Claim a candidate, and return the links that are new. If it was taken, it has a try."""
        claims = [_Claim(own.name, own.route, own.address)] * (not own.tries)
        found, self._found = self._found, []
        links, experience = [], self._history.experience
        for message in self._history.exploration.exchange(*found, *claims):
            if isinstance(message, _Found):
                links.append(self._frontier.link(message.address))
            elif isinstance(message, _Claim):
                self._claimed.add((message.name, message.route))
                experience.tries[message.name] += 1
                if known := self._frontier.all.get(
                    (message.name, message.route * (not message.address))
                ):
                    known.tries = max(known.tries, 1)
                if message.address:
                    experience.address_parts.update(parts_of(message.address))
                    experience.reward.widgets.routes.add(message.route)
        return [link for link in links if not link.tries]
