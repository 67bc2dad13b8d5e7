"""Decides when a step waits for a timer of up to 3 s. Most such timers only hide a message."""

import json
import logging
import time
from collections import Counter

from guisweep_workers.core.model import Kind
from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.drivers.web.acting.page import Page
from guisweep_workers.drivers.web.reading.page_script import Scan

log = logging.getLogger(__name__)

LONGEST_SECONDS = 3
_COMMANDS = {
    Kind.CLICK,
    Kind.DOUBLE_CLICK,
    Kind.ENTER,
    Kind.HOVER,
    Kind.KEY,
    Kind.PASTE,
    Kind.DROP,
    Kind.SELECT,
    Kind.SUBMIT,
}
_Shown = set[tuple[str, str, bool]]  # each widget's locator and text, and whether it can be used


class SlowTimers:
    """Waits for a slow timer if there is a sign that the page's reaction depends on it."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._useless_count: Counter[str] = Counter()  # each timer's runs since it last helped
        self._for_batch: list[str] = []

    def wait(self, before: Scan, scan: Scan, kind: Kind) -> Scan:
        """Return the page after the timers that `scan` lists, or `scan` if they added nothing."""
        has_typed = kind is Kind.TYPE
        if not scan.slow or not (has_typed or scan.busy or _awaits_reaction(before, scan, kind)):
            return scan
        latest, awaited = scan, set[str]()
        deadline = time.monotonic() + LONGEST_SECONDS
        # A countdown is one timer after another.
        while time.monotonic() < deadline and not _has_gained(scan, latest):
            keys = [key for key in latest.slow if key in awaited or self._is_due(key, has_typed)]
            if not keys:
                break
            log.info("Waiting for a slow timer, as the page may not have reacted yet.")
            awaited.update(keys)
            self._page.profile.traits.has_slow_timers = True
            self._page.ask("awaitSlow", keys)
            latest = self._page.settle()
        if not _has_gained(scan, latest):
            return scan  # which may show a message that the timer has hidden
        for key in awaited:
            del self._useless_count[key]
        return latest

    def await_next_batch(self) -> bool:
        """At the end of a list, have the next wait include the page's timers. False if none."""
        running = self._page.ask("slowTimers") or ()
        self._for_batch = [key for key in running if self._is_due(key, has_typed=False)]
        if self._for_batch:
            self._page.ask("awaitSlow", self._for_batch)
        return bool(self._for_batch)

    def note_batch(self) -> None:
        """Note that the list has grown, so that those timers are waited for again."""
        while self._for_batch:
            self._page.profile.traits.has_slow_timers = True
            del self._useless_count[self._for_batch.pop()]

    def _is_due(self, key: str, has_typed: bool) -> bool:
        """Say whether to wait for a timer: the first time, and after typing at 2, 4, 8, ... times.

        A timer that did nothing after one text may act after another.
        """
        self._useless_count[key] += 1
        count = self._useless_count[key]
        return count == 1 or (has_typed and count.bit_count() == 1)


def _shown(scan: Scan) -> _Shown:
    rows = map(json.loads, scan.rows.split("\n") if scan.rows else ())
    return {(mask_ids(row[0]), mask_ids(row[2]), row[3] if row[4] else True) for row in rows}


def _awaits_reaction(before: Scan, after: Scan, kind: Kind) -> bool:
    """Say whether a command has shown nothing new, or has disabled a control."""
    if kind not in _COMMANDS:
        return False
    added = _shown(after) - _shown(before)
    return not added or not all(is_usable for _, _, is_usable in added)


def _has_gained(before: Scan, after: Scan) -> bool:
    return after is not before and (after.url != before.url or bool(_shown(after) - _shown(before)))
