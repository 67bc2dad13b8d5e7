"""Sends bursts of bare requests: opens links, tries templates, and revisits what has changed."""

from functools import partial

from guisweep_workers.core.model import RESET, RESTART, Action, Screen, Step
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.requests import (
    Call,
    Document,
    RequestAccess,
    link_request,
    method_and_url,
    query_pairs,
)
from guisweep_workers.core.secrets import MASK
from guisweep_workers.core.words import word_meanings
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.app_model.bursts import Burst
from guisweep_workers.tools.requests.catalog import Catalog
from guisweep_workers.tools.requests.crawl import Crawl, Link
from guisweep_workers.tools.requests.dependents import Dependents, Read, topics
from guisweep_workers.tools.requests.sender import Result, Sender
from guisweep_workers.tools.requests.templates import Template
from guisweep_workers.tools.requests.tries import Trier
from guisweep_workers.tools.requests.vocabulary import Vocabulary

_FIRST_EPISODE, _EPISODE_GROWTH, _LONGEST_EPISODE = 400, 1.3, 2500  # requests
_DELETES, _STALE_WRITES, _TRIES_AFTER_DELETE = 8, 2, 3  # in each episode, and after each delete
_AFTER_WRITE, _AFTER_DELETE, _AFTER_ALL_DELETES = 2, 6, 40  # pages that are revisited
_REVISIT_SHARE = 0.1  # of later writes that found nothing, which are followed by one revisit
_FORM_REVISIT_SHARE = 0.25  # of later writes that redirect, whose form is opened again
_MAX_SCRIPTS, _MAX_CONTENTS = 20, 5000
_AFTER_WRITE_FACTOR, _FROM_SCRIPT_FACTOR = 2.0, 0.15  # for a link's priority
_PAGE_WRITE_WEIGHT = 0.25  # Its form usually has a template too.


def request_explorer(
    exploration: Exploration, *, requests: bool, mutate_requests: bool = False
) -> "RequestExplorer | None":
    """Return the explorer that a tool's keys ask for, if the app takes bare requests."""
    access = exploration.request_access
    if not (requests and access):
        return None
    return RequestExplorer(exploration, mutates=mutate_requests and access is RequestAccess.ALL)


class RequestExplorer:
    """Follows a tool's steps in the browser, and spends a share of its budget on bare requests.

    Without `mutates`, it sends only what a user could send. See docs/methods/requests.md.
    """

    def __init__(self, exploration: Exploration, *, mutates: bool) -> None:
        self._exploration, self._rng, self._mutates = exploration, exploration.rng, mutates
        self._writes = exploration.request_access is RequestAccess.ALL
        self._sender, self._vocabulary = Sender(exploration, mutates=mutates), Vocabulary(self._rng)
        self._crawl, self._catalog, self._dependents = Crawl(), Catalog(), Dependents(self._rng)
        self._trier = Trier(
            exploration, self._catalog, self._vocabulary, self._send, mutates=mutates
        )
        self._burst, self._revisits = Burst(), list[Read]()
        self._contents = Recent[int, None](_MAX_CONTENTS)
        self._scripts: set[str] = set()
        self._written = Recent[frozenset[str], None](_MAX_CONTENTS)  # the topics of browser writes
        self._episode, self._episode_end = float(_FIRST_EPISODE), float(_FIRST_EPISODE)
        self._source_read_at = 50
        self._start, self._is_good_moment = exploration.screen.url, True
        self._read_screen(exploration.screen, self._start)
        self._read_calls(self._start, self._start, is_accepted=False)

    def observe(
        self, before: Screen, step: Step, seconds: float, *, is_accepted: bool, has_gained: bool
    ) -> None:
        """Learn from a step in the browser."""
        screen = step.screen
        self._sender.share.note_browser_step(seconds, has_gained=has_gained)
        # Requests may spoil a dialog or a half-filled form, but a page that has just come has none.
        self._is_good_moment = screen.url != before.url or step.action in (RESET, RESTART)
        if step.new_state or self._is_good_moment:
            self._read_screen(screen, before.url)
        self._read_calls(before.url, screen.url, is_accepted=is_accepted)
        if step.action == RESTART:
            self._sender.writes, self._revisits = 0, []
            self._catalog.note_restart()

    def run(self) -> Burst:
        """Send requests, if it is their turn."""
        sender, share, self._burst = self._sender, self._sender.share, Burst()
        if not share.is_due(is_good_moment=self._is_good_moment):
            return self._burst
        sender.begin()
        while share.credit > 0 and not sender.has_left_page:
            if sender.sent >= self._episode_end and self._end_episode():
                self._burst.next_action = RESTART
                return self._burst
            if not self._take_next():
                share.credit = 0
        self._burst.next_action = RESET if sender.has_left_page else None
        return self._burst

    def _take_next(self) -> bool:
        """Send the most promising request. False if there is none."""
        sender, catalog = self._sender, self._catalog
        if self._mutates and sender.sent >= self._source_read_at:
            self._source_read_at *= 3
            has_source = self._exploration.has_server_coverage
            self._vocabulary.note_source(self._exploration.source_words() if has_source else ())
        by_link, by_template = self._crawl.priority(), catalog.priority(sender.typical_seconds)
        if self._revisits:
            read = self._revisits.pop()
            self._send(read.request, read.page)
        elif by_link > by_template:
            self._open(*self._crawl.pop())
        elif by_template:
            self._try(catalog.pop())
        else:
            return False
        return True

    def _open(self, link: Link, is_new_kind: bool) -> None:
        url, request = link.url, link_request(link.url)
        if MASK in url and "delete" in word_meanings(url):
            if self._writes:
                self._catalog.add_request(request, link.page, 1.0)
            return
        weight = self._crawl.expected_gain(url)
        result = self._send(request, link.page, reads_all=True)
        document, sender = result.reply.document, self._sender
        cheapness = min(sender.typical_seconds * 3 / (result.seconds or 1), 1)
        self._crawl.learn(url, cheapness if result.gain else 0)
        if document is None or url in self._scripts or not 0 < document.status < 400:
            self._burst.known_pages += [url] * bool(document and not document.needs_rendering)
            return
        self._vocabulary.note_parameters(query_pairs(url), url.partition("?")[0])
        if is_new_kind or result.gain:
            self._dependents.add(url, request, link.page)
            if self._mutates:
                adopt = partial(self._trier.adopt, result=result)
                self._catalog.add_request(request, link.page, 1.0 if result.gain else weight, adopt)
        # A single-page app sends the same HTML for each of its pages.
        is_shell = document.is_html and document.content in self._contents
        self._contents[document.content] = None
        if not (
            is_shell or (document.is_html and (result.has_new_layout or document.needs_rendering))
        ):
            self._burst.known_pages.append(url)

    def _try(self, template: Template) -> None:
        was_accepted = template.accepted
        result = self._trier.take_next(template) if template.has_tries else None
        if result and template.is_write and template.accepted is not was_accepted:
            self._after_write(template, result, is_first=was_accepted is None)
        self._catalog.push(template)

    def _after_write(self, template: Template, result: Result, *, is_first: bool) -> None:
        """Plan to revisit what shows the record. Its form comes first, for its hidden fields."""
        is_drawn = bool(result.gain) or self._rng.random() < _REVISIT_SHARE
        count = _AFTER_WRITE if is_first else int(is_drawn)
        self._revisits += self._dependents.related(_topics(template), count) if count else []
        is_redrawn = self._rng.random() < _FORM_REVISIT_SHARE and result.reply.is_page
        if template.form and (is_first or template.is_versioned or is_redrawn):
            page = self._dependents.page_with_link(template.page) or self._start
            self._revisits.append(Read(link_request(template.page), page, frozenset()))

    def _end_episode(self) -> bool:
        """Delete some records, and revisit what depends on them. True if a restart is due."""
        sender, deletes = self._sender, self._catalog.destructive
        self._episode = min(self._episode * _EPISODE_GROWTH, _LONGEST_EPISODE)
        self._episode_end = sender.sent + self._episode
        self._rng.shuffle(deletes)
        chosen = sorted(deletes, key=lambda template: template.effort.sent / template.weight)[
            :_DELETES
        ]
        has_deleted = sum(map(self._delete, chosen)) > 0
        for read in self._dependents.oldest(_AFTER_ALL_DELETES * has_deleted):
            self._send(read.request, read.page)
        return has_deleted or sender.writes > _LONGEST_EPISODE // 2

    def _delete(self, template: Template) -> bool:
        template.is_lost = False
        result = self._trier.establish(template)
        if not (template.is_accepted(result.reply) and template.accepted):
            return False
        changed = _topics(template)
        for read in self._dependents.related(changed, _AFTER_DELETE):
            self._send(read.request, read.page)
        # These come from pages that still show the record, as in another tab.
        writes = [t for t in self._catalog.writes if t.accepted and t is not template]
        writes.sort(key=lambda other: -len(changed & _topics(other)))
        for stale in (template, *writes[:_STALE_WRITES]):
            self._send(stale.accepted or stale.parts.request, stale.page)
        for _ in range(_TRIES_AFTER_DELETE):
            if template.has_tries:
                self._trier.take_next(template)
        return True

    def _send(self, request: Action, page: str, *, reads_all: bool = False) -> Result:
        """Send a request, and take the links and forms of its response if they may be new."""
        result = self._sender.send(request, page)
        reply, document = result.reply, result.reply.document
        if document is None or not 0 < document.status < 400:
            return result
        self._vocabulary.note_document(document)
        is_write = not request.target.startswith("GET ")
        is_fresh = reply.is_offered and reply.is_page
        here = document.url if is_fresh else page
        if not document.is_html:
            self._read_script(document, page)
        elif reply.is_offered or result.has_new_layout:
            for form in document.forms if self._writes else ():
                self._catalog.add_form(form, here, document.errors, is_fresh=is_fresh)
        if reply.is_offered and document.is_html and (reads_all or result.gain or is_write):
            self._read_links(document, here, _AFTER_WRITE_FACTOR if is_write else 1.0)
        if is_fresh and document.is_html and result.has_new_layout:
            self._burst.new_pages.append(document.url)
        return result

    def _read_links(self, document: Document, page: str, factor: float) -> None:
        for url in document.links:
            self._crawl.add(url, page, factor)
        for url in document.scripts if self._mutates else ():
            if len(self._scripts) < _MAX_SCRIPTS and self._crawl.add(
                url, page, _FROM_SCRIPT_FACTOR
            ):
                self._scripts.add(url)

    def _read_script(self, document: Document, page: str) -> None:
        if document.url in self._scripts:
            self._vocabulary.note_parameters(document.values, document.url)
            for url in document.links:
                self._crawl.guess(url, page, _FROM_SCRIPT_FACTOR)

    def _read_screen(self, screen: Screen, earlier_url: str) -> None:
        if not screen.is_popup:
            self._crawl.add(screen.url, earlier_url)
        for widget in screen.widgets:
            if url := widget.link or widget.href:
                self._crawl.add(url, screen.url)
        self._vocabulary.examples.read(screen)

    def _read_calls(self, before: str, after: str, *, is_accepted: bool) -> None:
        for call in self._exploration.browser_calls():
            method, url = method_and_url(call.request)
            if method != "GET":
                self._read_write(call, before, is_accepted=is_accepted)
            elif not call.is_page:
                self._vocabulary.note_parameters(query_pairs(url), url.partition("?")[0])
                self._dependents.add(url, call.request, after)
                if self._mutates:
                    self._catalog.add_request(call.request, after, 1.0)

    def _read_write(self, call: Call, page: str, *, is_accepted: bool) -> None:
        request, changed = call.request, topics(page, method_and_url(call.request)[1])
        if self._mutates:
            self._catalog.add_request(request, page, _PAGE_WRITE_WEIGHT if call.is_page else 1.0)
        if is_accepted and request.fields:
            self._catalog.note_accepted(request)
        if is_accepted and changed not in self._written:
            self._written[changed] = None
            self._revisits += self._dependents.related(changed, _AFTER_WRITE)


def _topics(template: Template) -> frozenset[str]:
    return topics(template.page, template.parts.url)
