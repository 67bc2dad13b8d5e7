"""Knows which of the page's requests a step should wait for."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.drivers.web.url_scope import page_name

log = logging.getLogger(__name__)

_MAX_NAMED = 3
POLLS = 4  # the same request this often in one step is polling
POLL_GAP = 0.02  # seconds; requests closer together than this are one batch
PROMISE_SECONDS = 1.0  # for an announced navigation or tab to begin


@dataclass(frozen=True, slots=True)
class Navigation:
    """A page load that has been announced, or has begun."""

    url: str
    expires: float | None  # set while it is only announced, as it may yet be cancelled


class Traffic:
    """Tracks the requests and the navigation that a step waits for.

    The browser's events come in on one thread, while the driver waits on another.
    """

    def __init__(self) -> None:
        self.changes = 0  # counts what would make an observation stale
        self.last_page = ""  # what this action navigated to
        self.timed_out: set[str] = set()  # the addresses of requests that outlasted a step
        self._changed = threading.Condition()
        self._pending: dict[str, str] = {}
        self._navigation: Navigation | None = None
        self._repeats: Counter[str] = Counter()
        self._last_seen: dict[str, float] = {}
        self._background: set[str] = set()

    def begin_action(self) -> None:
        with self._changed:
            self.last_page = ""
            self._pending.clear()
            self._repeats.clear()
            self._last_seen.clear()

    def request_started(self, request: str, method: str, url: str, body: str = "") -> None:
        address, _, query = url.partition("?")
        # Only the query and the body hold counters; /item/1 and /item/2 are different requests.
        key = f"{method} {address} {mask_ids(query[:200])} {mask_ids(body[:200])}"
        now = time.monotonic()
        with self._changed:
            if now - self._last_seen.get(key, 0) > POLL_GAP:
                self._repeats[key] += 1
                self._last_seen[key] = now
            if self._repeats[key] >= POLLS:
                self._ignore({key})
            if key not in self._background:
                self._pending[request] = key
                self.changes += 1

    def is_pending(self, request: str) -> bool:
        return request in self._pending

    def request_ended(self, request: str) -> None:
        with self._changed:
            if self._pending.pop(request, None):
                self.changes += 1
                self._changed.notify_all()

    def navigation_announced(self, url: str) -> None:
        with self._changed:
            self._navigation = self._navigation or Navigation(
                url, time.monotonic() + PROMISE_SECONDS
            )
            self.changes += 1

    def navigation_started(self, url: str) -> None:
        with self._changed:
            self._navigation = Navigation(url, None)
            self.last_page = url
            self.changes += 1

    def navigation_ended(self, *, new_document: bool = False) -> None:
        with self._changed:
            if self._navigation or new_document:
                self.changes += 1
            self._navigation = None
            if new_document:
                self._pending.clear()
            self._changed.notify_all()

    @property
    def awaited_page(self) -> str | None:
        """The address that the browser has asked for and not got."""
        navigation = self._navigation
        return navigation.url if navigation and navigation.expires is None else None

    @property
    def awaited(self) -> str:
        """What a step would wait for now, in words for the log. Empty if there is nothing."""
        with self._changed:
            names = [f"the page {page_name(self._navigation.url)}"] if self._navigation else []
            return ", ".join([*names, *_names(self._pending.values())][:_MAX_NAMED])

    def await_page(self, deadline: float) -> bool:
        """Wait for a navigation to end. False if the server has not answered in time."""
        with self._changed:
            while navigation := self._navigation:
                left = min(deadline, navigation.expires or deadline) - time.monotonic()
                if left > 0:
                    self._changed.wait(left)
                elif navigation.expires:
                    self._navigation = None
                else:
                    return False
        return True

    def await_requests(self, deadline: float) -> None:
        """Wait for the open requests.

        Those still open at the deadline are taken for long polls, and not awaited again.
        """
        with self._changed:
            if not self._changed.wait_for(lambda: not self._pending, deadline - time.monotonic()):
                self.timed_out |= {key.split(" ")[1] for key in self._pending.values()}
                self._ignore(set(self._pending.values()))

    def _ignore(self, keys: set[str]) -> None:
        for name in _names(keys - self._background):
            log.info("Taking %s for polling. Steps no longer wait for it.", name)
        self._background |= keys
        self._pending = {id_: key for id_, key in self._pending.items() if key not in keys}
        self._changed.notify_all()


def _names(keys: Iterable[str]) -> list[str]:
    """Return the method and the address of each request, without its query and its body."""
    return sorted({" ".join(key.split(" ")[:2]) for key in keys})
