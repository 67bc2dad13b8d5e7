"""Scout's loop: choose a candidate, go to it, try it, and follow up on it."""

from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from guisweep_workers.core.model import RESET, RESTART, Action, Kind
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.scripts.recording import UnmatchedError, opening
from guisweep_workers.tools.forms.controls import safe_choices
from guisweep_workers.tools.recordings import follow_recordings
from guisweep_workers.tools.scout.chooser import Chooser
from guisweep_workers.tools.scout.features import candidate_features
from guisweep_workers.tools.scout.frontier import Candidate
from guisweep_workers.tools.scout.history import History
from guisweep_workers.tools.scout.memory import Memory
from guisweep_workers.tools.scout.paths import MISS_FACTOR, path_to
from guisweep_workers.tools.scout.priors import SHIPPED, Priors
from guisweep_workers.tools.scout.samples import MAX_SAMPLES, Sample, Samples
from guisweep_workers.tools.scout.sequences import Sequences
from guisweep_workers.tools.scout.settings import ScoutSettings
from guisweep_workers.tools.scout.sharing import SharedFrontier

_MAX_OPTIONS = 6  # that are tried, of a select outside a form
_MAX_CAUSES = 3  # the longest chain of writes that is repeated to recreate data
_RELOAD_STEPS = 100  # without a page load, after which the page is reloaded


class Scout(ScoutSettings):
    """Tries the most promising link, form or control seen so far. `ScoutSettings` has its keys."""

    REVISION: ClassVar[int] = 5
    COOPERATES: ClassVar[bool] = True

    def run(self, exploration: Exploration) -> None:
        search = _Search(self, exploration)
        try:
            search.run()
        finally:
            search.save()


class _Search:
    def __init__(self, settings: ScoutSettings, exploration: Exploration) -> None:
        self._settings, self._exploration, self._rng = settings, exploration, exploration.rng
        self._history = History(settings, exploration)
        self._frontier, self._sequences = self._history.frontier, Sequences(self._history)
        self._memory = Memory.read(settings.model) if settings.model else None
        priors = Priors.read(settings.priors or SHIPPED)
        self._chooser = Chooser(self._history, priors, self._memory)
        self._shared = SharedFrontier(self._history) if settings.agents > 1 else None
        self._add(self._frontier.new)
        self._samples, self._revealing_sample = Samples(), dict[Candidate, int]()

    def run(self) -> None:
        exploration, began, patience = self._exploration, 0, _RELOAD_STEPS
        if self._memory:
            self._recall(self._memory)
        if self._settings.seeds:
            follow_recordings(exploration, self._settings.seeds, self._take_action)
        while exploration.has_budget:
            burst = self._history.model.send_requests()
            self._add([self._frontier.link(url) for url in burst.new_pages])
            if burst.next_action == RESET:
                self._take_action(RESET)
            has_ended = 0 < self._settings.episode_steps <= exploration.rendered_steps - began
            if has_ended or burst.next_action == RESTART:
                self._take_action(RESTART)
                began = exploration.rendered_steps
            if (
                exploration.rendered_steps - self._history.loaded_at > patience
                and self._settings.sequences
            ):
                # After long use, a page may restore stored work when it loads.
                self._take_action(RESET)
                patience *= 2
            candidate = self._choose()
            if self._reach(candidate, _MAX_CAUSES):
                self._take(candidate, is_try=True)
            else:
                candidate.misses += 1

    def save(self) -> None:
        memory = Memory.from_frontier(self._history.model, self._frontier, self._memory)
        self._exploration.save("model.json", memory.dump())
        if self._settings.samples:
            self._exploration.save("samples.json", self._samples.model_dump_json())

    def _add(self, revealed: list[Candidate], source: Candidate | None = None) -> None:
        self._chooser.add(revealed)
        if self._shared:
            self._shared.announce(revealed, source)

    def _choose(self) -> Candidate:
        while True:
            candidate = self._chooser.choose()
            tries = candidate.tries
            if self._shared:
                self._chooser.add(self._shared.claim(candidate))
            if candidate.tries == tries:
                return candidate

    def _recall(self, memory: Memory) -> None:
        memory.restore(self._history.model)
        steps = (opening("", url, "/") for url in memory.unopened)
        for step in (step for step in steps if self._settings.addresses and not step.problem):
            with suppress(UnmatchedError):  # The app file may exclude it by now.
                _, action = self._exploration.match(step)
                self._chooser.add([self._frontier.link(action.target)])

    def _reach(self, target: Candidate, causes: int) -> bool:
        """Go to where a candidate is offered. If its data is gone, repeat the write first."""
        frontier, cause = self._frontier, target.cause
        if cause and causes and target not in frontier.here and self._settings.sequences:
            is_gone = cause.write_episode != frontier.episode or target.misses == 1
            if is_gone and self._reach(cause, causes - 1):
                self._take(cause)
        path = path_to(target, frontier, self._history.cost)
        steps = list(path.steps) if path else []
        while len(steps) > 1 and target not in frontier.here:
            edge = steps[1].revealed_by.get(steps[0])
            self._take(steps.pop(0))
            if not frontier.is_available(steps[0]):
                if edge:
                    edge.chance = max(edge.chance * MISS_FACTOR, 1e-3)
                break
        return frontier.is_available(target)

    def _take_action(self, action: Action) -> None:
        self._history.take(self._frontier.find(action), action)
        self._add(self._frontier.new)

    def _take(self, candidate: Candidate, *, is_try: bool = False) -> None:
        """Try a candidate and follow it up, or take it on the path to another."""
        history, samples = self._history, self._samples.tries
        is_kept = self._settings.samples and len(samples) < MAX_SAMPLES
        described = candidate_features(candidate, history) if is_kept else None
        code, faults, before = history.code, history.faults, history.model.screen
        step = history.take(candidate, self._action_for(candidate, is_try), is_try=is_try)
        revealed = self._frontier.new
        self._chooser.main_task.note_try(candidate)
        if is_try and self._settings.sequences:
            revealed = [*revealed, *self._sequences.follow_up(candidate, before, step)]
        self._add(revealed, candidate)
        if described:
            features = {name: round(x, 3) for name, x in described[1].items() if x}
            source, gained = self._revealing_sample.pop(candidate, None), history.code - code
            self._revealing_sample |= dict.fromkeys(revealed, len(samples))
            samples.append(Sample(described[0], features, source, gained, history.faults - faults))

    def _action_for(self, candidate: Candidate, is_try: bool) -> Action:
        actions, screen = self._frontier.choice_for(candidate).actions, self._history.model.screen
        if candidate.url:
            links = {w.locator for w in screen.widgets if w.link == candidate.url}
            return next((action for action in actions if action.target in links), actions[0])
        untried = [action for action in actions if action.target not in candidate.tried_on]
        action = self._rng.choice(untried if untried and is_try else actions)
        if action.kind is Kind.DRAW and is_try and self._settings.sequences:
            return replace(action, value=self._sequences.strokes.any())
        widget = candidate.choice.widget
        is_retyped = action.kind in (Kind.TYPE, Kind.ENTER) and is_try and candidate.tries
        if is_retyped and widget and widget.input and (forms := self._history.model.forms):
            return replace(action, value=forms.unusual_text(widget.input))
        if action.kind is Kind.SELECT and is_try and widget and widget.input and not widget.form:
            if candidate.options is None:
                others = safe_choices(widget.input.options, widget.input.value)
                candidate.options = self._rng.sample(others, min(len(others), _MAX_OPTIONS))
            return replace(action, value=candidate.options.pop() if candidate.options else None)
        return action
