"""Finds a short script for a fault: cheap guesses first, then delta debugging."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge
from itertools import takewhile

from guisweep_workers.core.model import Action, Fault, Kind
from guisweep_workers.core.moves import Move
from guisweep_workers.core.normalizing import action_family, mask_ids
from guisweep_workers.core.operations import parse
from guisweep_workers.core.secrets import MASK
from guisweep_workers.triage.replayer import FaultReplayer, ReplayedSteps

_ONLY_NAVIGATES = {Kind.BACK, Kind.RESET}
_MAX_FORMS_ALONE = 8
_SHORT_GUESS = 4  # A guess of fewer moves comes before all others.
_REQUEST_FACTOR = 3  # A guess with requests comes after others of up to this times its length.
MAX_VISIT = 40  # moves on one page


@dataclass(slots=True)
class Reproduction:
    """Replayed steps that show a fault, and whether they can be shrunk further."""

    replayed: ReplayedSteps
    is_minimal: bool = False  # no single move can be left out

    @property
    def needs_requests(self) -> bool:
        return has_requests(self.replayed.moves)


def has_requests(moves: Sequence[Move]) -> bool:
    return any(move.is_request for move in moves)


def guesses(moves: Sequence[Move]) -> Iterator[Sequence[Move]]:
    """Yield parts of a history that may cause the fault: short ones first, all of it last."""
    # A tool's bare requests seldom matter to what it does in the browser.
    rendered = [move for move in moves if move.is_offered is None]
    if not moves or len(rendered) == len(moves) or moves[-1].is_request:
        yield from _guesses(moves)
        return
    with_requests = [guess for guess in _guesses(moves) if has_requests(guess)]
    yield from merge(
        _guesses(rendered),
        with_requests,
        key=lambda guess: len(guess) * (_REQUEST_FACTOR if has_requests(guess) else 1),
    )


def _guesses(moves: Sequence[Move]) -> Iterator[Sequence[Move]]:
    if not moves:
        yield ()
        return
    *before, last = moves
    if last.action.kind is Kind.BACK:
        yield [Move(last.url, Action(Kind.GOTO, last.next_url), last.next_url)]
    changes = [move for move in before if may_change_data(move)]
    parts = [[], *(changes[-(3**power) :] for power in range(1, len(changes).bit_length() + 1))]
    parts += [_latest(changes, 1), _latest(changes, 3), _first_and_recent(changes), before[-8:]]
    # Many faults need one form sent long ago, and are hidden by sending it twice.
    sent = _latest([m for m in changes[:-2] if m.action.kind in (Kind.SUBMIT, Kind.REQUEST)], 1)
    parts += [[form] for form in reversed(sent[-_MAX_FORMS_ALONE:]) if _is_related(form, last)]
    parts += [[form, *changes[-2:]] for form in reversed(sent[-_MAX_FORMS_ALONE:])]
    seen = set()
    # Most faults need only what was done on their own page, such as opening a dialog.
    visit = list(takewhile(lambda move: move.url == last.url, reversed(before[-MAX_VISIT:])))[::-1]
    parts.sort(key=len)
    parts.insert(sum(len(part) < min(len(visit), _SHORT_GUESS) for part in parts), visit)
    for part in [*parts, changes, before]:
        if (key := tuple(map(id, part))) not in seen:
            seen.add(key)
            yield [*part, last]
            if not part and (oldest := _oldest_similar(last.url, before)) != last.url:
                # The explorer may have created that record, so try one that existed before.
                yield [replace(last, url=oldest)]


def may_change_data(move: Move) -> bool:
    """Say whether a move may have changed the app. Opening a URL with a session token may."""
    if move.action.kind is Kind.GOTO or move.action.target.startswith("GET /"):
        return MASK in move.action.target
    return not move.is_link and move.action.kind not in _ONLY_NAVIGATES


def _is_related(request: Move, last: Move) -> bool:
    """Say whether a bare request is about a record that the last move names."""
    if request.is_offered is None:
        return False
    ids, others = (
        {value for url in (m.url, m.action.target.partition(" ")[2]) for _, value in parse(url).ids}
        for m in (request, last)
    )
    return not ids.isdisjoint(others)


def _oldest_similar(url: str, moves: Sequence[Move]) -> str:
    page = mask_ids(url)
    return next((move.next_url for move in moves if mask_ids(move.next_url) == page), url)


def guesses_without_urls(moves: Sequence[Move]) -> Iterator[Sequence[Move]]:
    """Like `guesses`, for an app without URLs, where moves must lead to each screen."""
    changes = [n for n, move in enumerate(moves) if move.action.kind is not Kind.BACK][:-1]
    # A switch or a field often matters, though it leaves the state as it was.
    inputs = [n for n in changes if moves[n].state == moves[n].next_state]
    kinds = {(moves[n].state, moves[n].action.opened()): n for n in changes}
    stops = [[], *(inputs[-size:] for size in (2, 8)), *(changes[-size:] for size in (3, 10, 30))]
    paths = [_without_loops(moves, kept) for kept in (*stops, sorted(kinds.values()))]
    yield from dict.fromkeys(map(tuple, [*sorted(paths, key=len), moves]))


def _without_loops(moves: Sequence[Move], stops: Sequence[int]) -> list[Move]:
    """Return the moves at `stops` and the last one, with the loops between them cut out."""
    walk: list[Move] = []
    fixed, kept = 0, {*stops, len(moves) - 1}
    for number, move in enumerate(moves):
        walk.append(move)
        if number in kept:
            fixed = len(walk)
        else:
            starts = (n for n in range(fixed, len(walk)) if walk[n].state == move.next_state)
            del walk[next(starts, len(walk)) :]
    return walk


def shrink(reproduction: Reproduction, fault: Fault, replayer: FaultReplayer) -> None:
    """Shorten `reproduction` by delta debugging, in place, so that a timeout loses nothing."""
    failed: set[tuple[Move, ...]] = set()

    def keeps_fault(moves: Sequence[Move]) -> bool:
        if tuple(moves) in failed:
            return False
        replayed = replayer.attempt(moves, fault)
        if replayed is None or len(replayed.moves) >= len(reproduction.replayed.moves):
            failed.add(tuple(moves))
            return False
        reproduction.replayed = replayed
        return True

    if not replayer.has_addresses:
        _cut_loops(reproduction, keeps_fault)
    size = max(len(reproduction.replayed.moves) // 2, 1)
    while True:
        length = len(reproduction.replayed.moves)
        # From the end, because a late move seldom makes an earlier one possible.
        end = length - 1
        while end > 0:
            moves = reproduction.replayed.moves
            start = max(end - size, 0)
            keeps_fault(moves[:start] + moves[end:])
            end = min(start, len(reproduction.replayed.moves) - 1)
        if size == 1 and len(reproduction.replayed.moves) == length:
            break
        size = max(min(size, len(reproduction.replayed.moves)) // 2, 1)
    _remove_races(reproduction, fault, replayer)
    if len(reproduction.replayed.moves) > length:
        shrink(reproduction, fault, replayer)
    reproduction.is_minimal = True


def _remove_races(reproduction: Reproduction, fault: Fault, replayer: FaultReplayer) -> None:
    """Send a `twice` form once, or two times in turn, if that shows the fault.

    A race may end differently on the machine that runs the exported test.
    """
    for times in (1, 2):
        moves = reproduction.replayed.moves
        if not any(move.action.twice for move in moves):
            return
        in_turn = [
            replace(move, action=replace(move.action, twice=False))
            for move in moves
            for _ in range(times if move.action.twice else 1)
        ]
        reproduction.replayed = replayer.attempt(in_turn, fault) or reproduction.replayed


def _cut_loops(reproduction: Reproduction, keeps_fault: Callable[[Sequence[Move]], bool]) -> None:
    """Cut out detours that return to their first state. Each can only go as a whole."""
    start = 0
    while start < len(moves := reproduction.replayed.moves) - 1:
        ends = [n for n in range(start + 2, len(moves)) if moves[n].state == moves[start].state]
        tried = dict.fromkeys([*ends[-1:], *ends[:1]])
        if not any(keeps_fault(moves[:start] + moves[end:]) for end in tried):
            start += 1


def _similarity_key(move: Move) -> tuple[Action, str]:
    return action_family(move.action), mask_ids(move.next_url.partition("?")[0])


def _latest(moves: Sequence[Move], count: int) -> list[Move]:
    """Return the last `count` moves of each kind. The app's data mostly depends on these."""
    kept: Counter[tuple[Action, str]] = Counter()
    latest = []
    for move in reversed(moves):
        kept[_similarity_key(move)] += 1
        if kept[_similarity_key(move)] <= count:
            latest.append(move)
    return latest[::-1]


def _first_and_recent(moves: Sequence[Move]) -> list[Move]:
    """Return the first move of each kind and outcome, whose order works, and the last of each."""
    first = {(_similarity_key(move), move.next_state): move for move in reversed(moves)}
    chosen = {id(move) for move in (*first.values(), *_latest(moves, 1))}
    return [move for move in moves if id(move) in chosen]
