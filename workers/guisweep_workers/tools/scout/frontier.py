"""Scout's graph: every choice that was offered, and the choices that reveal it."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import inf

from guisweep_workers.core.model import BACK, RESET, Action, Field, Kind, Screen
from guisweep_workers.core.words import word_meanings
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.choices import Choice
from guisweep_workers.tools.app_model.keys import link_keys
from guisweep_workers.tools.app_model.model import AppModel, Stage
from guisweep_workers.tools.app_model.running_mean import RunningMean
from guisweep_workers.tools.app_model.similarity import control_similarity, link_similarity
from guisweep_workers.tools.forms.controls import form_controls
from guisweep_workers.tools.forms.filler import FormFiller

MAX_CANDIDATES = 10_000
_MAX_EDGES = 4  # that lead to one candidate
_SEEN, _GUESSED = 0.9, 0.4  # the chance of an edge that was observed, and of one that was not


@dataclass(slots=True)
class Edge:
    """The chance that one candidate reveals some others. They share it, so one miss lowers all."""

    chance: float


class Appearance(StrEnum):
    """How a step revealed candidates. The priors name these values."""

    PAGE = "with a page"
    IN_PLACE = "in place"  # as a menu's items do
    DIALOG = "in a dialog"  # which hid most other candidates


@dataclass(slots=True)
class Batch:
    """The candidates that one step revealed for the first time."""

    step: int = 0
    size: int = 1
    appearance: Appearance = Appearance.PAGE
    depth: int = 0  # steps since a page was loaded
    rewards: RunningMean = field(default_factory=RunningMean)


@dataclass(slots=True, eq=False)
class Candidate:
    """A link, or a control on one route. The app model holds its tries, stage and URL."""

    model: AppModel
    key: tuple[str, str]  # the model's `try_key`
    choice: Choice  # as it was last offered
    route: str  # where a link leads, or where a control is
    goto: Choice | None = None  # of a link
    batch: Batch = field(default_factory=Batch)
    fields: tuple[Field, ...] = ()  # of its form, as first seen
    control_keys: dict[str, str] = field(default_factory=dict)  # a control's similarity keys
    rate: float = inf  # its last expected gain per cost, without travel
    tried_at: int = 0
    tried_on: set[str] = field(default_factory=set)  # its recent URLs, states and locators
    write_episode: int = -1  # the episode of its last write
    misses: int = 0  # consecutive paths that did not lead to it
    needs_context: bool = False  # a `goto` lands on another page
    cause: "Candidate | None" = None  # the write after which it appeared
    revealed_by: dict["Candidate", Edge] = field(default_factory=dict)  # The first one found it.
    options: list[str] | None = None  # of a select, those not yet chosen
    error_message: str = ""  # from its last submit
    repeated_errors: int = 0

    @property
    def name(self) -> str:
        return self.key[0]

    @property
    def url(self) -> str:
        return self.goto.actions[0].target if self.goto else ""

    @property
    def tries(self) -> int:
        return self.model.route_tries.get(self.key, 0)

    @property
    def stage(self) -> Stage:
        return self.model.stage(*self.key)

    @property
    def form(self) -> FormFiller | None:
        return self.model.forms.fillers.get(self.name) if self.model.forms else None

    @property
    def similarity_keys(self) -> dict[str, str]:
        opened = self.model.links.opened_parts
        return link_similarity(self.url, opened) if self.goto else self.control_keys

    @property
    def meanings(self) -> frozenset[str]:
        return word_meanings(self.choice.widget.text[:40] if self.choice.widget else "")

    def add_edge(self, source: "Candidate", edge: Edge) -> None:
        edges = self.revealed_by
        if source is self or (edge.chance < _SEEN and source in edges):
            return
        if source not in edges and len(edges) == _MAX_EDGES:
            del edges[min(list(edges)[1:], key=lambda other: edges[other].chance)]
        edges[source] = edge


class Frontier:
    """All candidates, and which of them the current screen offers."""

    def __init__(self, model: AppModel) -> None:
        self.all: dict[tuple[str, str], Candidate] = {}
        self.here: dict[Candidate, Choice] = {}
        self.new: list[Candidate] = []  # first seen on this screen
        self.appearance = Appearance.PAGE  # of those
        self.episode = 0
        self._model, self._screen = model, Screen("", ())

    def is_addressable(self, candidate: Candidate) -> bool:
        """Return whether a `goto` can open the candidate now."""
        has_data = not candidate.cause or candidate.cause.write_episode == self.episode
        is_link = bool(candidate.goto) and not candidate.needs_context
        return self._model.links.can_open and is_link and has_data

    def is_available(self, candidate: Candidate) -> bool:
        return candidate in self.here or self.is_addressable(candidate)

    def choice_for(self, candidate: Candidate) -> Choice:
        """Return a candidate's choice on this screen, or else its `goto` if that works."""
        if candidate.goto and candidate not in self.here and self.is_addressable(candidate):
            return candidate.goto
        return candidate.choice

    def find(self, action: Action) -> Candidate | None:
        """Return the candidate that an action on this screen belongs to."""
        if action.kind is Kind.GOTO:
            return self.link(action.target)
        opened = action.opened()
        return next((c for c, choice in self.here.items() if opened in choice.actions), None)

    def link(self, url: str) -> Candidate:
        if (key := (link_keys(url).name, "")) not in self.all:
            goto = self._model.links.remember(url)
            self.all[key] = Candidate(self._model, key, goto, url_route(url)[0], goto)
        return self.all[key]

    def read(self, taken: Candidate | None, is_post_response: bool) -> None:
        """Add the screen that `taken` led to. The response to a POST cannot be opened by URL."""
        was, before, screen = self.here, self._screen, self._model.screen
        self._screen, self.new = screen, []
        self.here = {self._candidate(choice): choice for choice in self._model.here.values()}
        has_moved = screen.url != before.url
        is_covered = 2 * sum(candidate in self.here for candidate in was) < len(was)
        self.appearance = Appearance.DIALOG if is_covered else Appearance.IN_PLACE
        is_load = not taken or taken.goto or taken.choice.kind is Kind.RESET
        if is_load or self._model.route != url_route(before.url)[0]:
            self.appearance = Appearance.PAGE
        sources = [taken] if (taken and taken.choice.kind is not Kind.BACK) or not has_moved else []
        if has_moved and not (screen.is_popup or is_post_response):
            sources.append(page := self.link(screen.url))
            page.goto = self._model.links.remember(screen.url)
        if not taken:
            sources.insert(0, self.find(RESET))
        for source in filter(None, sources):
            edge = Edge(_SEEN)
            for candidate in self.here:
                if candidate not in was or (has_moved and source is not taken):
                    candidate.add_edge(source, edge)
        if taken:
            self._guess_undo([c for c in was if c not in self.here], taken, has_moved)
        if len(self.all) > MAX_CANDIDATES:
            self._forget()

    def _candidate(self, choice: Choice) -> Candidate:
        model, url = self._model, choice.url
        if (candidate := self.all.get(key := model.try_key(choice))) is None:
            route = url_route(url)[0] if url else model.route
            candidate = self.all[key] = Candidate(model, key, choice, route)
            candidate.needs_context = self._screen.is_popup
            self.new.append(candidate)
            if (widget := choice.widget) and not url:
                controls = form_controls(self._screen, widget.form) if widget.form else []
                candidate.fields = () if widget.input else tuple(field for _, field in controls)
                names = " ".join(sorted({control.name for control in controls}))
                candidate.control_keys = control_similarity(choice, route, names)
        candidate.choice, candidate.misses = choice, 0
        if url and len(choice.actions) > 1:
            # The last row of a list is the most likely to be a record that we created.
            links = (self._screen.find(action.target) for action in reversed(choice.actions))
            url = next((w.link for w in links if w and w.link not in candidate.tried_on), url)
        candidate.goto = model.links.remember(url, choice.widget) if url else None
        return candidate

    def _guess_undo(self, hidden: list[Candidate], taken: Candidate, has_moved: bool) -> None:
        """Guess what undoes a step that hid candidates: Back, the same toggle, Escape or Close."""
        if has_moved:
            guesses = [] if self._model.links.can_open else [self.find(BACK)]
        else:
            closers = [candidate for candidate in self.here if _closes(candidate)]
            closers.sort(key=lambda closer: closer not in self.new)
            guesses = [taken if taken in self.here else None, *closers[:1], self.find(BACK)]
        for guess in list(filter(None, guesses))[:2]:
            edge = Edge(_SEEN - 0.1 if has_moved else _GUESSED)
            for candidate in hidden:
                if not self.is_addressable(candidate):
                    candidate.add_edge(guess, edge)

    def _forget(self) -> None:
        """Drop the oldest quarter, and all references to it, so that its memory is freed."""
        oldest = [key for key, candidate in self.all.items() if candidate not in self.here]
        gone = {self.all.pop(key) for key in oldest[: MAX_CANDIDATES // 4]}
        for candidate in (*self.all.values(), *gone):
            candidate.revealed_by = {
                c: e for c, e in candidate.revealed_by.items() if c not in gone
            }
            candidate.cause = None if candidate.cause in gone else candidate.cause


def _closes(candidate: Candidate) -> bool:
    kind = candidate.choice.kind
    return kind is Kind.ESCAPE or (kind is Kind.CLICK and "cancel" in candidate.meanings)
