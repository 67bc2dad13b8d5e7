"""A request that is tried in many forms, with what its tries have shown."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from guisweep_workers.core.model import Action
from guisweep_workers.core.requests import Form, FormField, Reply
from guisweep_workers.core.secrets import MASK
from guisweep_workers.core.words import word_meanings
from guisweep_workers.tools.app_model.running_mean import RunningMean
from guisweep_workers.tools.requests.parts import Changes, Parts, Place, Slot, Values
from guisweep_workers.tools.requests.plans import Task, Try

_FIRST_PRIORITY = 3.0
_PATIENCE, _ROUTE_PATIENCE = 10, 60
_MAX_PLANNED, _MAX_OUTCOMES = 400, 200


class Outcome(NamedTuple):
    """A response without its data. Two requests with equal outcomes probably ran the same code."""

    statuses: tuple[int, ...]
    layout: int
    has_errors: bool
    faults: tuple[str, ...]


@dataclass(slots=True)
class Effort:
    """How many requests have been spent on something, and what they have gained."""

    sent: int = 0
    gains: float = 0.0

    def interest(self, patience: int) -> float:
        """Halves after `patience` requests, unless they gain something."""
        return min((1 + self.gains) / (1 + self.sent / patience), 1.5)


class Template:
    """A link, a form or a script's call.

    Args:
        page: The URL of the page that offers it.
        weight: Its share of the effort, which is lower if it has many look-alikes.
        page_errors: The error messages that the form's page has before anything is sent.
    """

    def __init__(
        self,
        request: Action,
        page: str,
        weight: float,
        form: Form | None = None,
        page_errors: frozenset[str] = frozenset(),
    ) -> None:
        self.weight, self.page_errors = weight, page_errors
        self.base: dict[Slot, Values] = {}  # the changes with which the app accepts it
        self.usual: Outcome | None = None  # of the base
        self.accepted: Action | None = None  # the last request that the app accepted
        self.attempts = 0  # to find a base
        self.is_planned = False
        self.is_lost = False  # its record is gone, so it waits for another
        self.is_versioned = False  # a hidden field changes with each write
        self.effort = Effort()
        self.route_effort = Effort()  # shared by the templates of one route
        self.unusual = 0  # refusals in a row
        self.seconds = RunningMean()
        self.effective: list[Changes] = []  # changes that ran new code
        self.added: set[str] = set()  # the parameters that have been tried
        self.pairs: set[int] = set()  # hashes of the pairs of choices that have been tried
        self._outcomes: set[Outcome] = set()
        self._planned: list[tuple[float, int, Try]] = []
        self._numbers = count()
        self.move_to(request, page, form)
        self.plan([Try(_FIRST_PRIORITY, Task.ESTABLISH)])

    def move_to(self, request: Action, page: str, form: Form | None) -> None:
        """Go on with another record, or with the same form as its page now has it."""
        self.parts, self.page, self.form = Parts(request), page, form
        place = Place.FORM if self.is_write else Place.QUERY
        ordered = sorted(form.fields if form else (), key=lambda f: f.field.type != "hidden")
        self.fields: dict[Slot, FormField] = {Slot(place, f.field.name): f for f in ordered}
        self.base = {
            slot: values
            for slot, values in self.base.items()
            if slot.place is not Place.JSON or slot in self.parts.values
        }

    @property
    def is_write(self) -> bool:
        return self.parts.method != "GET"

    @property
    def is_destructive(self) -> bool:
        """Whether it deletes or disables something. A plain link only asks to confirm that."""
        parts = self.parts
        if not (self.is_write or MASK in parts.url):
            return False
        fields = self.form.fields if self.form else ()
        hidden = [field for field in fields if field.field.type == "hidden"]
        commands = [value for field in hidden for value in field.values if value.isalpha()]
        # A button's name is the last of its form.
        commands += [field.field.name for field in fields[-1:] if field in hidden]
        label = self.form.label if self.form else ""
        meanings = word_meanings(" ".join([parts.method, parts.url, label, *commands]))
        return not meanings.isdisjoint(("delete", "disable"))

    @property
    def hidden_slots(self) -> list[Slot]:
        return [slot for slot, field in self.fields.items() if field.field.type == "hidden"]

    @property
    def slots(self) -> list[Slot]:
        return list(dict.fromkeys((*self.parts.values, *self.fields)))

    @property
    def has_tries(self) -> bool:
        return bool(self._planned) and not self.is_lost

    def priority(self, typical_seconds: float) -> float:
        slowness = max(self.seconds.mean(typical_seconds, 1) / typical_seconds, 0.7)
        interest = self.effort.interest(_PATIENCE) * min(
            self.route_effort.interest(_ROUTE_PATIENCE), 1
        )
        return -self._planned[0][0] * self.weight * interest / slowness

    def plan(self, tries: Iterable[Try]) -> None:
        for planned in tries:
            heapq.heappush(self._planned, (-planned.priority, next(self._numbers), planned))
        if len(self._planned) > _MAX_PLANNED:
            self._planned = sorted(self._planned)[: _MAX_PLANNED // 2]

    def next_try(self) -> Try:
        return heapq.heappop(self._planned)[2]

    def outcome(self, reply: Reply) -> Outcome:
        document = reply.document
        return Outcome(
            tuple(request.status for request in reply.requests),
            hash(document and document.layout),
            bool(document and document.errors - self.page_errors),
            tuple(fault.id for fault in reply.faults),
        )

    def is_accepted(self, reply: Reply) -> bool:
        """An error in a page that a write has led to does not undo the write."""
        outcome = self.outcome(reply)
        if not outcome.statuses or outcome.statuses[0] >= 400:
            return False
        return not (self.is_write and outcome.has_errors)

    def is_new(self, outcome: Outcome) -> bool:
        """Say whether no earlier try had this outcome, and remember it."""
        is_new = outcome not in self._outcomes and len(self._outcomes) < _MAX_OUTCOMES
        self._outcomes.update([outcome] * is_new)
        return is_new
