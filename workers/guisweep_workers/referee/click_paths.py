"""Remembers the clicks that lead to each URL, so that a replay can do without a `goto`."""

from collections.abc import Iterable

from guisweep_workers.core.findings import ClickPath
from guisweep_workers.core.model import NOT_ON_A_WIDGET, Action, Kind, Screen
from guisweep_workers.core.moves import Move
from guisweep_workers.core.operations import has_token
from guisweep_workers.core.recent import Recent

_MAX_ADDRESSES = 15_000
_MAX_STEPS = 6  # steps on one page that may have revealed a link
_MAX_KEPT = 300  # paths stored with one finding


class ClickPaths:
    """The click paths of one trial, and whether the current page was reached by clicks."""

    def __init__(self, start: Screen) -> None:
        self.shortcut: str | None = None  # the URL of the `goto` that led to the current page
        self.is_orphan_popup = False  # the page belongs in a pop-up, but was opened by its URL
        self._start = start.url
        self._paths = Recent[str, ClickPath](_MAX_ADDRESSES)  # A path in use stays recent.
        self._steps: list[Action] = []  # since the page was opened
        self._popups: set[str] = set()  # operations that have only shown in a pop-up
        self._pages: set[str] = set()  # and those that clicks have opened in the main window
        self._see(start)

    def note(self, before: Screen, action: Action, after: Screen) -> None:
        is_click = action.kind not in NOT_ON_A_WIDGET or action.kind is Kind.KEY
        has_moved = before.url != after.url
        if action.kind is Kind.GOTO:
            is_known = action.target in self._paths
            self.shortcut = action.target if is_known else None
            if is_known:  # It may redirect.
                self._paths.move_to_end(action.target)
                self._add(after.url, self._paths[action.target])
        elif has_moved or action.kind in (Kind.RESET, Kind.RESTART):
            stays = self.is_orphan_popup and _path(before) == _path(after)
            self.shortcut = self.shortcut if stays else None
        if is_click and has_moved:
            is_opened = after.is_popup and not before.is_popup
            steps = (*self._steps[-_MAX_STEPS:], action)
            self._add(after.url, ClickPath(before.url, steps, False, after.is_popup))
            if is_opened or not (after.is_popup or self.shortcut):
                (self._popups if is_opened else self._pages).add(after.operation)
        self._note_orphan_popup(after)
        self._steps = [*self._steps[-_MAX_STEPS:], action] if is_click and not has_moved else []
        self._see(after)

    def note_link(self, address: str, page: str) -> None:
        """Note a link in a page's HTML. A replay finds it by its URL, and needs no locator."""
        self._add(address, ClickPath(page, (Action(Kind.CLICK, "a"),)))

    def for_replaying(self, moves: Iterable[Move]) -> dict[str, ClickPath]:
        """Return the paths to `shortcut`, and to each URL of the moves that `goto` cannot open."""
        visited = dict.fromkeys(url for move in moves for url in _urls(move))
        known = [url for url in visited if url in self._paths]
        waiting = [url for url in known if has_token(url) or self._paths[url].opens_popup]
        del waiting[:-_MAX_KEPT]
        if self.shortcut and self.shortcut in self._paths:
            path = self._paths[self.shortcut]
            waiting += [self.shortcut, *(url for url in known if self._paths[url] is path)]
        paths: dict[str, ClickPath] = {}
        while waiting:
            if (address := waiting.pop()) in self._paths and address not in paths:
                paths[address] = self._paths[address]
                waiting.append(paths[address].page)
        return paths

    def _note_orphan_popup(self, screen: Screen) -> None:
        is_for_popups = screen.operation in self._popups and screen.operation not in self._pages
        self.is_orphan_popup = is_for_popups and not screen.is_popup and screen.url in self._paths
        if self.is_orphan_popup and not self.shortcut:
            self.shortcut = screen.url

    def _see(self, screen: Screen) -> None:
        for widget in screen.widgets:
            if address := widget.link or widget.href:
                if known := self._paths.get(address):
                    self._paths.move_to_end(address)
                if known is None or (len(known.steps) > 1 and not self._steps):
                    steps = (*self._steps, Action(Kind.CLICK, widget.locator))
                    self._add(address, ClickPath(screen.url, steps), replaces=True)

    def _add(self, address: str, path: ClickPath, *, replaces: bool = False) -> None:
        if address != self._start and (replaces or address not in self._paths):
            page = path.page
            while page != address and page in self._paths:
                page = self._paths[page].page
            if page != address:  # Otherwise the path would be a cycle.
                self._paths[address] = path


def _path(screen: Screen) -> str:
    return screen.url.partition("?")[0]


def _urls(move: Move) -> tuple[str, str, str]:
    return move.url, move.next_url, move.action.target if move.action.kind is Kind.GOTO else ""
