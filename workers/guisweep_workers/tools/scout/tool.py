"""Scout's loop: choose a candidate, go to it, try it, and follow up what it has begun."""

from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from guisweep_workers.core.model import RESET, RESTART, Action, Kind
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.scripts.recording import UnmatchedError, opening
from guisweep_workers.tools.forms.controls import safe
from guisweep_workers.tools.recordings import follow_recordings
from guisweep_workers.tools.scout.chooser import Chooser
from guisweep_workers.tools.scout.features import features_of
from guisweep_workers.tools.scout.frontier import Candidate
from guisweep_workers.tools.scout.memory import Memory, memory_of
from guisweep_workers.tools.scout.paths import AFTER_A_MISS, path_to
from guisweep_workers.tools.scout.priors import SHIPPED, Priors
from guisweep_workers.tools.scout.samples import MAX_SAMPLES, Sample, Samples
from guisweep_workers.tools.scout.search_history import History
from guisweep_workers.tools.scout.sequences import Sequences
from guisweep_workers.tools.scout.settings import ScoutSettings
from guisweep_workers.tools.scout.sharing import SharedFrontier

_MAX_OPTIONS = 6  # of a select with no form, that each get a try
_MAX_CAUSES = 3  # writes that are made again, each for the next
_STEPS_IN_A_PAGE = 100


class Scout(ScoutSettings):
    """The explorer that tries the most promising link, form or control that it has seen."""

    REVISION: ClassVar[int] = 2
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
        self._note(self._frontier.new)
        self._samples, self._shown_by = Samples(), dict[Candidate, int]()

    def run(self) -> None:
        exploration, began, patience = self._exploration, 0, _STEPS_IN_A_PAGE
        if self._memory:
            self._recall(self._memory)
        if self._settings.seeds:
            follow_recordings(exploration, self._settings.seeds, self._take_action)
        while exploration.has_budget:
            if 0 < self._settings.episode_steps <= exploration.steps - began:
                self._take_action(RESTART)
                began = exploration.steps
            if exploration.steps - self._history.loaded_at > patience and self._settings.sequences:
                # A page that has been worked in for long may have stored something to restore.
                self._take_action(RESET)
                patience *= 2
            candidate = self._choose()
            if self._reach(candidate, _MAX_CAUSES):
                self._take(candidate, is_try=True)
            else:
                candidate.misses += 1

    def save(self) -> None:
        memory = memory_of(self._history.experience, self._frontier, self._memory)
        self._exploration.save("model.json", memory.dump())
        if self._settings.samples:
            self._exploration.save("samples.json", self._samples.model_dump_json())

    def _note(self, shown: list[Candidate], opener: Candidate | None = None) -> None:
        self._chooser.add(shown)
        if self._shared:
            self._shared.note(shown, opener)

    def _choose(self) -> Candidate:
        while True:
            candidate = self._chooser.choose()
            tries = candidate.tries
            if self._shared:
                self._chooser.add(self._shared.claim(candidate))
            if candidate.tries == tries:
                return candidate

    def _recall(self, memory: Memory) -> None:
        memory.restore(self._history.experience)
        steps = (opening("", address, "/") for address in memory.unopened)
        for step in (step for step in steps if self._settings.addresses and not step.problem):
            with suppress(UnmatchedError):  # The app's file may forbid it by now.
                _, action = self._exploration.match(step)
                self._chooser.add([self._frontier.link(action.target)])

    def _reach(self, target: Candidate, causes: int) -> bool:
        """Go to where a candidate is on offer. If its data is gone, make that again first."""
        frontier, cause = self._frontier, target.cause
        if cause and causes and target not in frontier.here and self._settings.sequences:
            is_gone = cause.done_in != frontier.episode or target.misses == 1
            if is_gone and self._reach(cause, causes - 1):
                self._take(cause)
        path = path_to(target, frontier, self._history.cost_of)
        steps = list(path.steps) if path else []
        while len(steps) > 1 and target not in frontier.here:
            edge = steps[1].openers.get(steps[0])
            self._take(steps.pop(0))
            if not (steps[0] in frontier.here or frontier.is_addressable(steps[0])):
                if edge:
                    edge.chance = max(edge.chance * AFTER_A_MISS, 1e-3)
                break
        return target in frontier.here or frontier.is_addressable(target)

    def _take_action(self, action: Action) -> None:
        self._history.take(self._frontier.find(action), action)
        self._note(self._frontier.new)

    def _take(self, candidate: Candidate, *, is_try: bool = False) -> None:
        """Try a candidate and follow it up, or take it on the way to another."""
        history, samples = self._history, self._samples.tries
        is_kept = self._settings.samples and len(samples) < MAX_SAMPLES
        described = features_of(candidate, history) if is_kept else None
        code, faults = history.code, history.faults
        step = history.take(candidate, self._action_for(candidate, is_try), is_try=is_try)
        shown = self._frontier.new
        if is_try and self._settings.sequences:
            shown = [*shown, *self._sequences.follow_up(candidate, step)]
        self._note(shown, candidate)
        if described:
            features = {name: round(x, 3) for name, x in described[1].items() if x}
            opener, gained = self._shown_by.pop(candidate, None), history.code - code
            self._shown_by |= dict.fromkeys(shown, len(samples))
            samples.append(Sample(described[0], features, opener, gained, history.faults - faults))

    def _action_for(self, candidate: Candidate, is_try: bool) -> Action:
        actions, screen = self._history.choice_of(candidate).actions, self._history.screen
        if candidate.address:
            links = {w.locator for w in screen.widgets if w.link == candidate.address}
            return next((action for action in actions if action.target in links), actions[0])
        untried = [action for action in actions if action.target not in candidate.tried_on]
        action = self._rng.choice(untried if untried and is_try else actions)
        if action.kind is Kind.DRAW and is_try and self._settings.sequences:
            return replace(action, value=self._sequences.strokes.any())
        widget = candidate.choice.widget
        if action.kind is Kind.SELECT and is_try and widget and widget.input and not widget.form:
            if candidate.options is None:
                others = safe(o for o in widget.input.options if o != widget.input.value)
                candidate.options = self._rng.sample(others, min(len(others), _MAX_OPTIONS))
            return replace(action, value=candidate.options.pop() if candidate.options else None)
        return action
