"""Tries, on a fresh app each time, whether some of a trial's moves still show a fault."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from guisweep_workers.core.findings import Move, Place
from guisweep_workers.core.model import (
    NOT_ON_A_WIDGET,
    RESTART,
    Action,
    Fault,
    Kind,
    Screen,
)
from guisweep_workers.core.normalizing import family_of, mask_ids
from guisweep_workers.drivers.driver import Driver, described
from guisweep_workers.triage.replay import replay

_PATIENCE_SECONDS = 0.5  # for a script's widget to show up


class OutOfTimeError(Exception):
    """The time for this fault is up."""


@dataclass(slots=True)
class ReplayedSteps:
    """What was really done in one attempt."""

    moves: list[Move] = field(default_factory=list)
    steps: list[Action] = field(default_factory=list)  # with a `goto` wherever one was needed
    place: Place | None = None  # These three are known only for a script that was followed.
    screenshot: bytes | None = None
    described: list[Mapping[str, Any]] = field(default_factory=list)


class FaultReplayer:
    """Replays moves on a fresh app, to see whether a fault shows.

    Any subset of a trial's moves can be tried: each is taken on the page where it was made.
    """

    def __init__(self, driver: Driver, has_addresses: bool = True) -> None:
        self.has_addresses = has_addresses  # else a move is taken wherever the one before led
        self.deadline = 0.0
        self.last_cost = 0.0  # seconds of the last attempt
        self.reached_end = False  # the last replay took its last step
        self.sibling: Fault | None = None  # what that step showed instead, with the same coarse id
        self._driver = driver
        self._is_fresh = True

    def attempt(self, moves: Sequence[Move], fault: Fault) -> ReplayedSteps | None:
        """The moves up to the one that showed the fault, or None if none did."""
        started = self._begin()
        replayed = ReplayedSteps()
        renamed: dict[str, str] = {}  # ids shift when the moves that made earlier records are cut
        shown, self.reached_end = self._is_among(self._driver.faults(), fault), not moves
        for move in moves:
            if shown:
                break
            self._check_time()
            taken, self.sibling = len(replayed.moves), None
            shown = self._take(move, replayed, renamed, fault)
            self.reached_end = len(replayed.moves) > taken
        self.last_cost = time.monotonic() - started
        return replayed if shown else None

    def confirm(self, steps: Sequence[Action], fault: Fault) -> bool:
        """Say whether the script, as it will be written, shows the fault."""
        return self.follow(steps, fault) is not None

    def follow(self, steps: Sequence[Action], fault: Fault) -> ReplayedSteps | None:
        """Take a script's steps as they are. Return those up to the fault, if it showed."""
        self._begin()
        done, before = ReplayedSteps(), self._driver.observe()
        for step in replay(self._driver, steps, _PATIENCE_SECONDS):
            after, self.reached_end = self._driver.observe(), step.performed
            if step.action:
                done.moves.append(Move.between(before, step.action, after))
                done.steps.append(step.action)
            if fault in step.faults:
                done.place = Place.of(before, step.action) if step.action else None
                done.screenshot = self._driver.screenshot()
                return done
            before = after
            done.described += [described(self._driver, own) for own in steps[len(done.steps) :][:1]]
            self._check_time()
        return None

    def _begin(self) -> float:
        self._check_time()
        started = time.monotonic()
        if not self._is_fresh:
            self._driver.faults()
            self._driver.perform(RESTART)
        self._is_fresh = False
        return started

    def _take(
        self, move: Move, replayed: ReplayedSteps, renamed: dict[str, str], fault: Fault
    ) -> bool:
        for url in self._places(move, renamed):
            visit = [] if url == self._driver.observe().url else [Action(Kind.GOTO, url)]
            if visit and self._shows(visit[0], fault):
                replayed.moves.append(
                    Move(replayed.moves[-1].next_url if replayed.moves else url, visit[0], url)
                )
                replayed.steps += visit
                return True
            before = self._driver.observe()
            if (action := _retargeted(move.action, before)) is None:
                continue
            shown = self._shows(action, fault)
            arrival = self._driver.observe().url
            renamed[move.next_url] = renamed[mask_ids(arrival)] = arrival
            # After a detour that led nowhere, the script must still get here from its last page.
            here = replayed.moves[-1].next_url if replayed.moves else renamed[""]
            needs_visit = before.url != here and action.kind is not Kind.GOTO
            replayed.steps += [Action(Kind.GOTO, before.url), action] if needs_visit else [action]
            replayed.moves.append(replace(move, url=before.url, action=action, next_url=arrival))
            return shown
        return False

    def _places(self, move: Move, renamed: dict[str, str]) -> list[str]:
        """Where to look for the move's widget: its own page, the latest one like it, then this."""
        screen = self._driver.observe()
        here = screen.url
        renamed.setdefault("", here)
        if move.action.kind in (Kind.GOTO, Kind.RESET) or not self.has_addresses:
            return [here]
        own = renamed.get(move.url, move.url)
        # The page that answers a refused form may not open by its address.
        is_offered = all(map(screen.find, (move.action.target, *dict(move.action.fields))))
        alike = renamed.get(mask_ids(move.url), own)
        return list(dict.fromkeys((own, alike, here if is_offered else own)))

    def _shows(self, action: Action, fault: Fault) -> bool:
        self._driver.perform(action)
        return self._is_among(self._driver.faults(), fault)

    def _is_among(self, shown: Sequence[Fault], fault: Fault) -> bool:
        coarse_id = fault.coarse_id or fault.id
        self.sibling = next((own for own in shown if own.answers_to(coarse_id)), None)
        return fault in shown

    def _check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTimeError


def _retargeted(action: Action, screen: Screen) -> Action | None:
    """The action, or its like on another row, if this screen has either."""
    needs_no_widget = action.kind in NOT_ON_A_WIDGET
    if needs_no_widget or action in screen.actions or screen.find(action.target):
        return action

    def nearest(locator: str) -> str:
        family = family_of(Action(action.kind, locator))
        locators = (widget.locator for widget in screen.widgets)
        alike = (name for name in locators if family_of(Action(action.kind, name)) == family)
        return locator if screen.find(locator) else next(alike, locator)

    moved = action.rewritten(nearest, str)
    return moved if screen.find(moved.target) else None
