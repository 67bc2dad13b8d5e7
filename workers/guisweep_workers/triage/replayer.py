"""Tests whether some of a trial's moves still cause a fault on a fresh app."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from guisweep_workers.core.findings import ClickPath
from guisweep_workers.core.model import (
    NOT_ON_A_WIDGET,
    RESET,
    RESTART,
    Action,
    Fault,
    Kind,
    Screen,
)
from guisweep_workers.core.moves import Move
from guisweep_workers.core.normalizing import action_family, mask_ids
from guisweep_workers.core.operations import has_token, parse
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.triage.replay import replay

_PATIENCE_SECONDS = 0.5  # for a script's widget to show up
_MAX_DETOUR = 3  # If a link is missing, this many pages before it are reached by clicks too.


class OutOfTimeError(Exception):
    """The time for this fault is up."""


@dataclass(slots=True)
class ReplayedSteps:
    """The moves that one attempt really made."""

    moves: list[Move] = field(default_factory=list)
    steps: list[Action] = field(default_factory=list)  # with a `goto` wherever one was needed
    last_url: str = ""  # These three are known only for a script that was followed.
    screenshot: bytes | None = None
    described: list[Mapping[str, Any]] = field(default_factory=list)


class FaultReplayer:
    """Replays any subset of a trial's moves, each on the page where it was first made."""

    def __init__(self, driver: Driver) -> None:
        self.has_addresses = driver.has_addresses  # If not, a move is taken on the current screen.
        self.deadline = 0.0
        self.last_cost = 0.0  # seconds of the last attempt
        self.reached_end = False  # the last replay took its last step
        self.sibling: Fault | None = None  # a similar fault that the last step showed instead
        self.paths: Mapping[str, ClickPath] = {}  # to the URLs that `goto` must not open
        self.took_shortcut = False  # the last attempt found no way to click to its address
        self.since_fresh = ReplayedSteps()  # all that attempts have done since the last restart
        self.is_fresh = True
        self._driver = driver
        # The state of the current attempt:
        self._fault: Fault
        self._done: ReplayedSteps
        self._renamed: dict[str, str]  # recorded URL -> URL now; ids shift when moves are cut
        self._clicks_to: ClickPath | None = None
        self._walking: set[str] = set()
        self._as_user = False

    def attempt(
        self,
        moves: Sequence[Move],
        fault: Fault,
        *,
        clicks_to: str = "",
        restarts: bool = True,
        as_user: bool = False,
    ) -> ReplayedSteps | None:
        """Return the moves up to the one that showed the fault, or None if none did.

        The URL `clicks_to` is reached by clicks, and not by `goto`. Without `restarts`, the app
        keeps the data of the earlier attempts. With `as_user`, each bare request is replaced by
        the click or submit that sends it, and is left out if its page has none.
        """
        started = self._begin(restarts)
        self._fault, self._done, self._as_user = fault, ReplayedSteps(), as_user
        self._renamed = {"": self._driver.observe().url}
        self._clicks_to, self.took_shortcut, self._walking = self.paths.get(clicks_to), False, set()
        shown, self.reached_end = self._is_among(self._driver.faults()), not moves
        for move in moves:
            if shown:
                break
            self._check_time()
            self.reached_end, self.sibling = False, None
            shown = self._take(move)
        self.last_cost = time.monotonic() - started
        return self._done if shown else None

    def follow(self, steps: Sequence[Action], fault: Fault) -> ReplayedSteps | None:
        """Take a script's steps as they are. Return those up to the fault, if it showed."""
        self._begin()
        done, before = ReplayedSteps(), self._driver.observe()
        for step in replay(self._driver, steps, _PATIENCE_SECONDS):
            after, self.reached_end = self._driver.observe(), step.performed
            if step.action:
                done.moves.append(Move.between(before, step.action, after))
                done.steps.append(step.action)
            if any(shown == fault and not shown.excuse for shown in step.faults):
                done.last_url = before.url if step.action else ""
                done.screenshot = self._driver.screenshot()
                return done
            before = after
            done.described += [self._driver.describe(a) for a in steps[len(done.steps) :][:1]]
            self._check_time()
        return None

    def _begin(self, restarts: bool = True) -> float:
        self._check_time()
        started = time.monotonic()
        if not self.is_fresh:
            self._driver.faults()
            self._perform(RESTART if restarts else RESET)
            self.since_fresh = ReplayedSteps() if restarts else self.since_fresh
        self.is_fresh = False
        return started

    def _take(self, move: Move) -> bool:
        """Make a move on its page. Return whether the fault showed, there or on the way."""
        if move.action.kind is Kind.GOTO:
            if (shown := self._click_if_required(move.action.target)) is not None:
                self._renamed[move.next_url] = self._driver.observe().url
                return shown
            return self._do(move, move.action)
        for url in self._candidate_pages(move):
            if self._open(url):
                return True
            self.reached_end = False
            if self._as_user and move.action.kind is Kind.REQUEST:
                action = self._driver.user_action(move.action)
            else:
                action = _retargeted(move.action, self._driver.observe())
            if action:
                return self._do(move, action)
        return False

    def _open(self, url: str) -> bool:
        """Navigate to a page, and return whether that showed the fault."""
        if url == self._driver.observe().url:
            return False
        if (shown := self._click_if_required(url)) is not None:
            return shown
        visit = Action(Kind.GOTO, url)
        if not self._shows(visit):
            return False
        here = self._done.moves[-1].next_url if self._done.moves else url
        self._done.moves.append(Move(here, visit, url))
        self._done.steps.append(visit)
        return True

    def _do(self, move: Move, action: Action) -> bool:
        before = self._driver.observe()
        shown, self.reached_end = self._shows(action), True
        arrival = self._driver.observe().url
        if move.action.kind is not Kind.REQUEST:  # A request stays on its page; its link does not.
            self._renamed[move.next_url] = self._renamed[mask_ids(arrival)] = arrival
        # After a detour that led nowhere, the script must still get here from its last page.
        here = self._done.moves[-1].next_url if self._done.moves else self._renamed[""]
        needs_visit = before.url != here and action.kind is not Kind.GOTO
        self._done.steps += [Action(Kind.GOTO, before.url), action] if needs_visit else [action]
        self._done.moves.append(replace(move, url=before.url, action=action, next_url=arrival))
        return shown

    def _click_if_required(self, address: str) -> bool | None:
        """Click to a URL that `goto` must not open. None if `goto` may, or no path is found."""
        path = self.paths.get(address)
        if not (path and (path == self._clicks_to or path.opens_popup or has_token(address))):
            return None
        shown = self._click_to(address, _MAX_DETOUR)
        self.took_shortcut |= shown is None and path == self._clicks_to
        return shown

    def _click_to(self, address: str, depth: int) -> bool | None:
        path = self.paths.get(address)
        if path is None or address in self._walking:
            return None
        self._walking.add(address)
        try:
            page = self._renamed.get(path.page, path.page)
            shown = self._open(page) or self._click_from_page(address)
            if shown is not None or not depth or path.page not in self.paths:
                return shown
            # What a page offers may depend on the way there, such as a view that was chosen.
            if (shown := self._click_to(path.page, depth - 1)) is None:
                shown = self._open(page)
            return shown or self._click_from_page(address)
        finally:
            self._walking.remove(address)

    def _click_from_page(self, address: str) -> bool | None:
        """Follow a click path whose page is showing. None if its last widget is absent."""
        path = self.paths[address]
        for step in path.steps:
            self._check_time()
            screen = self._driver.observe()
            if last := _leading_to(self._renamed.get(address, address), path, screen):
                move = Move(screen.url, last, address, is_link=path.is_link)
                return self._do(move, last)
            if step is not path.steps[-1] and (reveals := _retargeted(step, screen)):
                move = Move(screen.url, reveals, screen.url)
                if self._do(move, reveals):
                    return True
        return None

    def _candidate_pages(self, move: Move) -> list[str]:
        """List where to look for a move's widget: its page, a similar page, the current one."""
        screen = self._driver.observe()
        here = screen.url
        if move.action.kind is Kind.RESET or not self.has_addresses:
            return [here]
        recorded = self._renamed.get(move.url, move.url)
        # The page that shows a form's errors may not open by its URL.
        is_offered = all(map(screen.find, (move.action.target, *dict(move.action.fields))))
        similar = self._renamed.get(mask_ids(move.url), recorded)
        return list(dict.fromkeys((recorded, similar, here if is_offered else recorded)))

    def _shows(self, action: Action) -> bool:
        self._perform(action)
        return self._is_among(self._driver.faults())

    def _perform(self, action: Action) -> None:
        before = self._driver.observe()
        if self._driver.perform(action) and action != RESTART:
            self.since_fresh.moves.append(Move.between(before, action, self._driver.observe()))
            self.since_fresh.steps.append(action)

    def _is_among(self, shown: Sequence[Fault]) -> bool:
        real = [fault for fault in shown if not fault.excuse]
        self.sibling = next((fault for fault in real if _is_sibling(fault, self._fault)), None)
        return self._fault in real

    def _check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTimeError


def _is_sibling(shown: Fault, fault: Fault) -> bool:
    """Say whether two faults differ only in the code that was found behind them."""
    is_same_request = fault.operation in ("", shown.operation)
    return is_same_request and shown.coarse_id == (fault.coarse_id or fault.id)


def _leading_to(address: str, path: ClickPath, screen: Screen) -> Action | None:
    """Return the action on this screen that ends a click path, if it is on offer."""
    if not path.is_link:
        return _retargeted(path.steps[-1], screen)
    links = {
        w.link or w.href: w for w in reversed(screen.widgets) if w.clickable and (w.link or w.href)
    }
    similar = [link for link in links if mask_ids(link) == mask_ids(address)]
    # If the link's token or record id has changed, the newest record is the likeliest match.
    newest = max(similar, key=lambda link: [(len(n), n) for _, n in parse(link).ids], default="")
    widget = links.get(address) or links.get(newest)
    return Action(Kind.CLICK, widget.locator) if widget else None


def _retargeted(action: Action, screen: Screen) -> Action | None:
    """Return the action, or the same action on another row, if this screen has either."""
    needs_no_widget = action.kind in NOT_ON_A_WIDGET
    if needs_no_widget or action in screen.actions or screen.find(action.target):
        return action

    def nearest(locator: str) -> str:
        family = action_family(Action(action.kind, locator))
        locators = (widget.locator for widget in screen.widgets)
        similar = (name for name in locators if action_family(Action(action.kind, name)) == family)
        return locator if screen.find(locator) else next(similar, locator)

    moved = action.rewritten(nearest, str)
    return moved if screen.find(moved.target) else None
