"""The part of the referee through which a tool sends bare requests."""

from collections.abc import Callable

from guisweep_workers.core.model import Action, Kind, Screen
from guisweep_workers.core.moves import Move
from guisweep_workers.core.requests import Call, Reply, RequestAccess, method_and_url
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.referee.offers import Offers
from guisweep_workers.referee.scoreboard import Scoreboard
from guisweep_workers.referee.untraced_errors import UntracedErrors


class BareRequests:
    """Decides whether a request is offered and allowed, sends it, and has it counted."""

    def __init__(self, driver: Driver, board: Scoreboard) -> None:
        self._driver, self._board, self._offers = driver, board, Offers()
        self._untraced = UntracedErrors()

    def take_calls(self) -> list[Call]:
        calls = list(self._driver.browser_calls())
        for call in calls:
            self._offers.note_call(call)
        return calls

    def is_offered(self, request: Action) -> bool:
        method, url = method_and_url(request)
        return (method == "GET" and url in self._board.urls) or self._offers.has(request)

    def allow_goto(self, url: str) -> bool:
        if url not in self._board.urls and url in self._offers.links:
            self._board.note_link(url, self._offers.links[url])
        return url in self._board.urls

    def send(
        self, request: Action, page: str, observe: Callable[[], Screen], now: Callable[[], float]
    ) -> Reply:
        if request.kind is not Kind.REQUEST:
            raise ValueError(f"send takes a request, and '{request}' is none.")
        driver, document = self._driver, None
        is_offered = self.is_offered(request)
        if self._is_allowed(request, is_offered):
            document = driver.send_bare_request(request, page, is_offered)
        words = document.error_words if document else frozenset()
        faults = tuple(
            self._untraced.first_like(fault, request, words, is_offered=is_offered)
            for fault in driver.faults()
        )
        reply = Reply(document, tuple(driver.requests()), faults, (), is_offered)
        if document and is_offered and document.is_html and reply.requests:
            self._offers.note_document(document, document.url if reply.is_page else page)
        move = Move(page, request, page, is_offered=is_offered)
        return self._board.record_request(move, reply, observe(), now())

    def _is_allowed(self, request: Action, is_offered: bool) -> bool:
        if self._driver.request_access is RequestAccess.ALL:
            return is_offered or not self._offers.changes_excluded_field(request)
        is_read = is_offered and request.target.startswith("GET ")
        return is_read and self._driver.request_access is RequestAccess.READS
