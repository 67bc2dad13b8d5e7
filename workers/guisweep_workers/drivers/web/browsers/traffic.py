"""Knows which of the page's requests a step should wait for."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote_plus

from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.core.operations import Operations, name_in_body
from guisweep_workers.drivers.web.url_scope import page_name

log = logging.getLogger(__name__)

_MAX_NAMED = 3
POLLS = 4  # the same request this often in one step is polling
POLL_GAP = 0.02  # seconds; requests closer together than this are one batch
ANNOUNCEMENT_SECONDS = 1.0  # for an announced navigation or tab to begin


@dataclass(frozen=True, slots=True)
class Navigation:
    """A page load that has been announced, or has begun."""

    url: str
    expires: float | None  # set while it is only announced, as it may yet be cancelled


class Call(NamedTuple):
    """A request without the counters by which one poll differs from the next."""

    operation: str
    base_url: str  # without its query, as /item/1 and /item/2 are different requests
    data: str


class Traffic:
    """Tracks the requests and the navigation that a step waits for.

    The browser's events come in on one thread, while the driver waits on another.
    """

    def __init__(self) -> None:
        self.changes = 0  # counts what would make an observation stale
        self.last_page = ""  # what this action navigated to
        self.arrivals = 0  # at a page, or at another route of a single-page app
        self.documents = 0  # the arrivals at a page that was loaded anew
        self._timed_out: list[tuple[str, str, str]] = []
        self._sent: dict[str, tuple[str, str, str]] = {}  # in this step: method, URL and body
        self._open: set[str] = set()  # those of them that have not ended, awaited or not
        self._changed = threading.Condition()
        self._pending: dict[str, Call] = {}
        self._navigation: Navigation | None = None
        self._repeats: Counter[Call] = Counter()
        self._last_seen: dict[Call, float] = {}
        self._background: set[Call] = set()

    def begin_action(self) -> None:
        with self._changed:
            self.last_page = ""
            self._pending.clear()
            self._sent.clear()
            self._open.clear()
            self.forget_repeats()

    def forget_repeats(self) -> None:
        with self._changed:
            self._repeats.clear()
            self._last_seen.clear()

    def request_started(self, request: str, method: str, url: str, body: str = "") -> None:
        base_url, _, query = url.partition("?")
        operation = Operations().request_operation(method, url, name_in_body(body))
        key = Call(operation, base_url, mask_ids(unquote_plus(f"{query[:200]} {body[:200]}")))
        now = time.monotonic()
        with self._changed:
            self._sent[request] = method, url, body
            self._open.add(request)
            if now - self._last_seen.get(key, 0) > POLL_GAP:
                self._repeats[key] += 1
                self._last_seen[key] = now
            if self._repeats[key] >= POLLS:
                self._ignore({key})
            if key not in self._background:
                self._pending[request] = key
                self.changes += 1

    def request_body(self, method: str, url: str) -> str:
        """Return the body of this step's latest such request, or "" if it is not known."""
        with self._changed:
            sent = reversed(self._sent.values())
            return next((request[2] for request in sent if request[:2] == (method, url)), "")

    def take_timeouts(self) -> list[tuple[str, str, str]]:
        """Return the method, URL and name of each request that has outlasted a step."""
        with self._changed:
            timed_out, self._timed_out = self._timed_out, []
        return timed_out

    def is_pending(self, request: str) -> bool:
        return request in self._pending

    def request_ended(self, request: str) -> None:
        with self._changed:
            self._open.discard(request)
            self.changes += self._pending.pop(request, None) is not None
            self._changed.notify_all()

    def navigation_announced(self, url: str) -> None:
        with self._changed:
            self._navigation = self._navigation or Navigation(
                url, time.monotonic() + ANNOUNCEMENT_SECONDS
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
            self.arrivals, self.documents = self.arrivals + 1, self.documents + new_document
            if new_document:
                self._pending.clear()
                self._open.clear()
            self._changed.notify_all()

    @property
    def awaited_page(self) -> str | None:
        """The URL of the page that has been requested and has not arrived."""
        navigation = self._navigation
        return navigation.url if navigation and navigation.expires is None else None

    @property
    def awaited(self) -> str:
        """What a step would wait for now, in words for the log. Empty if there is nothing."""
        with self._changed:
            names = [f"the page {page_name(self._navigation.url)}"] if self._navigation else []
            return ", ".join([*names, *_names(self._pending.values())][:_MAX_NAMED])

    def await_page(self, deadline: float) -> bool:
        """Wait for a navigation to end. False if the server has not responded in time."""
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

        Those still open at the deadline count as long polls, and are not awaited again.
        """
        with self._changed:
            if not self._changed.wait_for(lambda: not self._pending, deadline - time.monotonic()):
                late = map(self._sent.__getitem__, self._pending)
                self._timed_out += [(method, url, name_in_body(body)) for method, url, body in late]
                self._ignore(set(self._pending.values()))

    def await_late_requests(self, seconds: float) -> None:
        """Wait for all of the step's requests, including those that count as polling."""
        with self._changed:
            self._changed.wait_for(lambda: not self._open, seconds)

    def _ignore(self, keys: set[Call]) -> None:
        for name in _names(keys - self._background):
            log.info("Taking %s for polling. Steps no longer wait for it.", name)
        self._background |= keys
        self._pending = {id_: key for id_, key in self._pending.items() if key not in keys}
        self._changed.notify_all()


def _names(calls: Iterable[Call]) -> list[str]:
    return sorted({call.operation for call in calls})
