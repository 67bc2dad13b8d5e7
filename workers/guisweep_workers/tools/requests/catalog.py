"""The templates of one trial, and which of them is tried next."""

import heapq
import re
from collections import Counter
from collections.abc import Callable
from itertools import count

from guisweep_workers.core.model import Action
from guisweep_workers.core.normalizing import has_typed_input, mask_ids
from guisweep_workers.core.operations import name_in_body
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.requests import Form, method_and_url, query_pairs, values_by_name
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.keys import link_keys
from guisweep_workers.tools.requests.plans import Task, Try
from guisweep_workers.tools.requests.templates import Effort, Template

MAX_TEMPLATES = 1500
_COMMAND = re.compile(r"[A-Za-z_ -]{1,30}")
_NUMBER = re.compile(r"\d+")
_ID = re.compile(r"(?i)(id|pk)s?\W*$")
_AGAIN = Try(1.5, Task.ESTABLISH)

_Key = tuple[object, ...]


class Catalog:
    """Keeps one template for all requests that probably run the same code.

    It stays with the first record that it was seen for. That is seldom one that the trial has
    created, so a replay finds it in a fresh app too.
    """

    def __init__(self) -> None:
        self.destructive: list[Template] = []  # They wait for a moment at which the app is reset.
        self._templates: dict[_Key, Template] = {}
        self._look_alikes: Counter[_Key] = Counter()
        self._queue: list[tuple[float, int, Template]] = []
        self._queued: set[Template] = set()
        self._by_browser = Recent[_Key, dict[str, list[str]]](MAX_TEMPLATES)
        self._efforts = Recent[_Key, Effort](MAX_TEMPLATES)
        self._numbers = count()
        self._typical_seconds = 1.0

    @property
    def writes(self) -> list[Template]:
        return [template for template in self._templates.values() if template.is_write]

    def add_request(
        self,
        request: Action,
        page: str,
        weight: float,
        prepare: Callable[[Template], object] = lambda template: None,
    ) -> None:
        """Add a link or a call. If its template is new, `prepare` gets it before it is queued."""
        method, url = method_and_url(request)
        names = frozenset(_NUMBER.sub("", name) for name, _ in request.fields)
        key = method, link_keys(url).name, names, name_in_body(request.value or "")
        if known := self._templates.get(key):
            self._revive(known, request, page, None)
        else:
            prepare(template := Template(request, page, weight))
            keys = names | {name for name, _ in query_pairs(url)}
            self._add(key, (method, keys or link_keys(url).group), template)

    def add_form(self, form: Form, page: str, errors: frozenset[str], *, is_fresh: bool) -> None:
        """Add a form. One that `is_fresh` comes from a GET, and so shows no input of ours."""
        names = frozenset(_NUMBER.sub("", field.field.name) for field in form.fields)
        hidden = (value for f in form.fields if f.field.type == "hidden" for value in f.values)
        commands = (value for value in hidden if _COMMAND.fullmatch(value))
        label = "" if has_typed_input(form.label) else mask_ids(form.label)
        command = frozenset(value for value in commands if not has_typed_input(value))
        key = form.method, link_keys(form.url).name, names, label, command
        if (known := self._templates.get(key)) is None:
            alike = (
                form.method,
                frozenset(f.field.name for f in form.fields if f.field.type != "hidden"),
            )
            template = Template(form.request(), page, 1.0, form, errors)
            self._add(key, alike if alike[1] else key, template)
        elif is_fresh and known.page == page and known.form and _is_same_record(known.form, form):
            before = [known.fields[slot].values for slot in known.hidden_slots]
            known.move_to(form.request(), page, form)
            known.is_versioned |= before != [known.fields[s].values for s in known.hidden_slots]
            self._revive(known, form.request(), page, form)
        elif is_fresh:
            self._revive(known, form.request(), page, form)

    def note_accepted(self, request: Action) -> None:
        """Note input that the app has accepted from the browser. Its forms can start from that."""
        method, url = method_and_url(request)
        self._by_browser[key := (method, url_route(url)[0])] = values_by_name(request.fields)
        for template in self.writes:
            is_stuck = template.form and template.attempts and not template.accepted
            if is_stuck and _target(template) == key and self.browser_input(template):
                template.attempts = 0
                template.plan([_AGAIN])
                self.push(template)

    def browser_input(self, template: Template) -> dict[str, list[str]]:
        sent = self._by_browser.get(_target(template), {})
        shared = sum(slot.key in sent for slot in template.fields)
        return sent if 2 * shared > len(template.fields) else {}

    def priority(self, typical_seconds: float) -> float:
        """Return that of the best template, or 0. Others of its route may have lowered it."""
        self._typical_seconds = typical_seconds
        while self._queue:
            stored, _, template = self._queue[0]
            if template.has_tries and template.priority(typical_seconds) >= -0.9 * stored:
                return -stored
            self.push(self.pop())
        return 0.0

    def pop(self) -> Template:
        self._queued.remove(template := heapq.heappop(self._queue)[2])
        return template

    def push(self, template: Template) -> None:
        if template.has_tries and template not in self._queued and template not in self.destructive:
            self._queued.add(template)
            priority = template.priority(self._typical_seconds)
            heapq.heappush(self._queue, (-priority, next(self._numbers), template))

    def note_restart(self) -> None:
        """Give each lost template another try, as its record may be back."""
        for template in self._templates.values():
            self._revive(template, template.parts.request, template.page, template.form)

    def _add(self, key: _Key, alike: _Key, template: Template) -> None:
        if len(self._templates) >= MAX_TEMPLATES:
            self._forget()
        self._look_alikes[alike] += 1
        template.weight /= self._look_alikes[alike] ** 0.5
        self._templates[key] = template
        route = _target(template)
        template.route_effort = self._efforts[route] = self._efforts.get(route) or Effort()
        self.destructive += [template] * template.is_destructive
        self.push(template)

    def _revive(self, template: Template, request: Action, page: str, form: Form | None) -> None:
        if template.is_lost:
            template.move_to(request, page, form)
            template.is_lost, template.attempts = False, 0
            template.plan([_AGAIN])
            self.push(template)

    def _forget(self) -> None:
        """Drop the quarter with the least promise."""
        ranked = sorted(self._templates.items(), key=lambda item: -_promise(item[1]))
        self._templates = dict(ranked[: 3 * MAX_TEMPLATES // 4])
        kept = set(self._templates.values())
        self._queue = sorted(entry for entry in self._queue if entry[2] in kept)
        self._queued &= kept
        self.destructive = [template for template in self.destructive if template in kept]
        self._look_alikes = Counter(dict(self._look_alikes.most_common(MAX_TEMPLATES)))


def _promise(template: Template) -> float:
    return template.weight * template.effort.interest(1) * (not template.is_lost)


def _target(template: Template) -> _Key:
    return template.parts.method, url_route(template.parts.url)[0]


def _is_same_record(one: Form, other: Form) -> bool:
    """A list may have a form for each row. They differ in their URL, or in a hidden id."""

    def ids(form: Form) -> list[tuple[str, ...]]:
        return [
            f.values for f in form.fields if f.field.type == "hidden" and _ID.search(f.field.name)
        ]

    return one.url == other.url and ids(one) == ids(other)
