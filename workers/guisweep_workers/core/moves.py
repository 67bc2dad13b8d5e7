"""The history of a trial, from which its faults are replayed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from guisweep_workers.core.model import Action, Kind, Screen
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.secrets import MASK

_LAST_REQUESTS, _MAX_REQUESTS = 20, 80  # in the history of one fault


@dataclass(frozen=True, slots=True)
class Move:
    """An action that was performed, with the URL and the state before and after it."""

    url: str
    action: Action
    next_url: str
    next_state: str = ""
    is_link: bool = False  # the action followed a link to another URL
    state: str = ""
    is_offered: bool | None = None  # whether its page offers a bare request, if that is known

    @property
    def is_request(self) -> bool:
        return self.action.kind is Kind.REQUEST

    @property
    def is_hand_made(self) -> bool:
        return self.is_offered is False

    @classmethod
    def between(cls, before: Screen, action: Action, after: Screen) -> Self:
        widget = before.find(action.target) if before.url != after.url else None
        # A link that carries a session token changes data, as a form does.
        is_link = bool(widget and widget.tag == "a" and MASK not in widget.link + widget.href)
        return cls(before.url, action, after.url, after.state, is_link, before.state)


def may_have_written(request: Action, statuses: Iterable[int]) -> bool:
    """Say whether a bare request may have changed data. A link with a session token may."""
    is_read = request.target.startswith("GET ") and MASK not in request.target
    return not is_read and not 400 <= next(iter(statuses), 0) < 500


def worth_replaying(moves: Sequence[Move]) -> tuple[Move, ...]:
    """Keep the last bare requests, and the last of each kind. No replay has time for thousands."""
    kept: list[Move] = []
    kinds: set[str] = set()
    requests = 0
    for move in reversed(moves):
        if move.is_offered is not None:
            if requests >= _MAX_REQUESTS:
                continue
            kind = mask_ids(move.action.target)
            if requests >= _LAST_REQUESTS and kind in kinds:
                continue
            kinds.add(kind)
            requests += 1
        kept.append(move)
    return tuple(reversed(kept))


def as_script(moves: Iterable[Move]) -> tuple[Action, ...]:
    """Return the moves' actions. A bare request may belong to a page that was not showing."""
    steps: list[Action] = []
    here, is_away = "", False
    for move in moves:
        is_bare = move.is_offered is not None
        is_opening = move.action.kind in (Kind.GOTO, Kind.RESET)
        if (is_bare or is_away) and move.url != here and not is_opening:
            steps.append(Action(Kind.GOTO, move.url))
        steps.append(move.action)
        here, is_away = move.next_url, is_bare
    return tuple(steps)
