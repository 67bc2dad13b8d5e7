"""Our fuzzer, which has a power schedule and skips the replay of a path where it can."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from pydantic import PositiveFloat

from guisweep_workers.core.model import BACK, RESET, RESTART, Action, Kind
from guisweep_workers.core.recent import trim
from guisweep_workers.core.settings import Probability
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.app_model.choices import Choice
from guisweep_workers.tools.app_model.keys import ActionKeys
from guisweep_workers.tools.app_model.model import AppModel, Stage
from guisweep_workers.tools.coverage_feedback import CoverageFeedback
from guisweep_workers.tools.fuzzing import (
    BaseFuzzer,
    CorpusEntry,
    Node,
    ValueMutator,
    dump_corpus,
    is_possible,
)
from guisweep_workers.tools.recordings import follow_recordings
from guisweep_workers.tools.requests.explorer import request_explorer

_SAMPLE = 24  # One pick rates this many of the newest entries, of the older ones, and of the forms.
_KEPT_NAMES, _RATED_NAMES = 30, 8  # of the untried actions at the end of a path
_PATIENCE = 2  # consecutive generated steps that may score nothing
_SPLICED_STEPS, _MAX_CORPUS = 4, 2000
_VALUE_ENERGY = 0.3
_MIN_WEIGHT = 1e-12
_RARITY_EXPONENT = 0.25
_DISCOUNT = 0.7  # the share of an action's energy that goes to the action that reveals it
_MAX_SUCCESSORS = 6


class Fuzzer(BaseFuzzer):
    """Unlike `PaperFuzzer`, it mutates where rarely run actions can be reached most quickly."""

    REVISION: ClassVar[int] = 2
    NO_EFFECT: ClassVar = {
        ("value_share", 0): ("shown_share",),
        ("requests", False): ("mutate_requests",),
    }

    score: Literal["screens", "coverage", "both"] = "both"
    power: PositiveFloat = 6.0  # the exponent of the energy; a higher one is greedier
    jump: bool = True  # a mutant starts from the current screen or a URL, and not the start page
    forms: bool = True  # it corrects the input of refused forms, and varies that of accepted ones
    shown_share: Probability = 0.5  # of value mutations, those that type what the app has shown
    requests: bool = True  # it also opens links and sends forms by bare requests
    mutate_requests: bool = True  # and sends requests that no page offers

    def run(self, exploration: Exploration) -> None:
        campaign = _Campaign(self, exploration)
        try:
            campaign.run()
        finally:
            exploration.save("corpus.yaml", dump_corpus(campaign.corpus))


@dataclass(slots=True)
class _Entry(CorpusEntry):
    """A path in the corpus, with the screen at its end, where its mutations begin."""

    state: str = ""
    route: str = ""
    url: str = ""  # as in `Node`
    names: list[str] = field(default_factory=list)  # of the untried actions on that screen


class _Campaign:
    def __init__(self, settings: Fuzzer, exploration: Exploration) -> None:
        self._settings, self._exploration, self._rng = settings, exploration, exploration.rng
        keys = {"requests": settings.requests, "mutate_requests": settings.mutate_requests}
        self._model = AppModel(
            exploration,
            addresses=settings.jump,
            forms=settings.forms,
            requests=request_explorer(exploration, **keys),
        )
        self._values = ValueMutator(exploration, settings.shown_share)
        self._path: list[Node] = []  # from the start page to the current screen
        self._url = ""
        self._offered: set[Action] = set()  # at the last pick
        self._feedback = CoverageFeedback(exploration, is_wanted=settings.score != "screens")
        self._tails: defaultdict[str, list[list[Node]]] = defaultdict(list)  # by first state
        # By a form's name: the path to it, and the input with which it last scored.
        self._forms: dict[str, tuple[_Entry, Action]] = {}
        self.corpus = [self._entry(1)]

    def run(self) -> None:
        if self._settings.seeds:
            follow_recordings(self._exploration, self._settings.seeds, self._take_seed)
            self._take(RESTART)
        while self._exploration.has_budget:
            if action := self._model.send_requests().next_action:
                self._take(action)
            entry, form = self._pick()
            entry.mutants += 1
            if self._reach(entry) and not form:
                self._splice(entry.state)
            if form and is_possible(form, self._exploration.screen):
                self._take(self._values.mutate(form))
            self._generate()

    def _pick(self) -> tuple[_Entry, Action | None]:
        """Draw where to mutate, and any input to mutate there, weighted by energy per second."""
        self._offered = set(self._exploration.screen.actions)
        older, forms = self.corpus[:-_SAMPLE], list(self._forms.values())
        entries = [*self.corpus[-_SAMPLE:], *self._rng.sample(older, min(len(older), _SAMPLE))]
        picks: list[tuple[_Entry, Action | None]] = [(entry, None) for entry in entries]
        picks += self._rng.sample(forms, min(len(forms), _SAMPLE))
        rates = [self._rate(entry, form) for entry, form in picks]
        if self._settings.jump:  # A mutation can then also start on the current screen.
            picks.append((self._entry(0), None))
            rates.append(max(map(self._energy_rate, self._model.choices())))
        weights = [rate**self._settings.power + _MIN_WEIGHT for rate in rates]
        return self._rng.choices(picks, weights)[0]

    def _rate(self, entry: _Entry, form: Action | None) -> float:
        entry.names = self._untried(entry.names, entry.route)
        energy = self._best_energy(entry.names[:_RATED_NAMES], entry.route)
        energy = self._settings.value_share * _VALUE_ENERGY if form else energy
        steps, typical = self._steps_to(entry), self._model.costs.typical_seconds
        loads = [action for action in steps[:1] if action.kind in (Kind.GOTO, Kind.RESET)]
        seconds = sum(self._model.costs.estimate(self._model.choice_for(a), 0) for a in loads)
        return energy / (seconds + typical * (2 + len(steps) - len(loads))) / (1 + entry.mutants)

    def _energy_rate(self, choice: Choice) -> float:
        """Return the energy per second of a choice, or of the best action that it reveals."""
        revealed = self._best_energy(self._model.revealed_by(choice.keys.name)[:_MAX_SUCCESSORS])
        seconds = self._model.costs.estimate(choice)
        revealed_rate = _DISCOUNT * revealed / (seconds + self._model.costs.typical_seconds)
        return max(self._energy(choice.keys) / seconds, revealed_rate)

    def _best_energy(self, names: list[str], route: str | None = None) -> float:
        return max((self._energy(self._model.known[name], route) for name in names), default=0.0)

    def _energy(self, keys: ActionKeys, route: str | None = None) -> float:
        """As in AFLFast's power schedule, what has seldom run gets the most energy."""
        rarity: float = (1 + self._model.tries[keys.group]) ** _RARITY_EXPONENT
        return self._model.expected_reward(keys, route) / rarity

    def _steps_to(self, entry: _Entry) -> list[Action]:
        """Return the actions that lead from here to the end of an entry's path."""
        if not self._settings.jump:
            return [RESET, *(node.action for node in entry.nodes)]
        here, steps = self._exploration.screen.state, list[Action]()
        # An editor's states never repeat, but its buttons do the same in all of them.
        offered = self._offered if entry.route == self._model.route else ()
        if offered and entry.names and entry.names[0] in self._model.here:
            return []
        for node in (Node(entry.state, RESET, url=entry.url), *reversed(entry.nodes)):
            steps.append(node.action)
            if node.state == here or (node.action.target and node.action.opened() in offered):
                return steps[:0:-1]
            if node.url and self._model.links.can_open:
                return [Action(Kind.GOTO, node.url), *steps[:0:-1]]
        return [RESET, *steps[:0:-1]]

    def _reach(self, entry: _Entry) -> bool:
        """Go to the end of a path. Steps that are not offered are skipped."""
        for action in self._steps_to(entry):
            if action == RESET or is_possible(action, self._exploration.screen):
                self._take(action)
        return self._exploration.screen.state == entry.state

    def _splice(self, state: str) -> None:
        """Continue as another path did from this screen, now that the app's data has changed."""
        if self._tails[state] and self._rng.random() < self._settings.splice_share:
            for node in self._rng.choice(self._tails[state]):
                if is_possible(node.action, self._exploration.screen):
                    self._take(node.action)

    def _generate(self) -> None:
        """Take rare actions for as long as they score."""
        unscored = 0
        for _ in range(self._settings.generated_steps):
            choices = self._model.choices()
            sizes = Counter(choice.keys.group for choice in choices)
            weights = [
                self._energy_rate(c) ** self._settings.power / sizes[c.keys.group] + _MIN_WEIGHT
                for c in choices
            ]
            (choice,) = self._rng.choices(choices, weights)
            unscored = 0 if self._take(self._rng.choice(choice.actions), choice) else unscored + 1
            if unscored >= _PATIENCE:
                return

    def _take_seed(self, action: Action) -> None:
        """Keep every step of a recorded test, whether or not it scores."""
        if not self._take(action) and self._path:
            self._keep(1)

    def _take(self, action: Action, choice: Choice | None = None) -> float:
        """Take a step, and keep the path so far if it scores."""
        before, choice = self._exploration.screen, choice or self._model.choice_for(action)
        origin = _Entry(self._path, 0, 0, before.state, self._model.route, self._url)
        step, stage, _, score, *_ = self._model.take(choice, action)
        if (by_code := self._feedback.score()) is not None:
            score = by_code if self._settings.score == "coverage" else (score + by_code) / 2
        self._model.learn(choice, stage, score)
        if step.performed:
            self._extend_path(Node(before.state, step.action, url=self._url))
            is_loaded = bool(choice.url) or step.screen.url != before.url
            self._url = step.screen.url if is_loaded and not step.screen.is_popup else ""
        if score and step.action.kind in (Kind.SUBMIT, Kind.ENTER) and _has_input(step.action):
            # Otherwise a form that only echoes its input would regain energy with every mutant.
            origin.mutants = self._model.tries[choice.keys.name] - 1
            self._forms[choice.keys.name] = origin, step.action
        if score:
            self._values.seen_values.read(step.screen)
            self._keep(math.ceil(10 * score))
        return score

    def _extend_path(self, node: Node) -> None:
        """Keep the path short: drop a loop, unless the step that closes it has input."""
        state, path = self._exploration.screen.state, [*self._path, node]
        earlier = next((at for at, visited in enumerate(path) if visited.state == state), None)
        if node.action in (RESET, RESTART):
            path = []
        elif earlier is not None and (node.action == BACK or not _has_input(node.action)):
            path = path[:earlier]
        elif node.action.kind is Kind.GOTO:
            path = [node._replace(state="", url="")]
        self._path = path[-self._settings.max_length :]

    def _keep(self, score: int) -> None:
        self.corpus.append(self._entry(score))
        if len(self.corpus) > _MAX_CORPUS:
            older = sorted(self.corpus[1:-_SAMPLE], key=lambda entry: -entry.energy)
            self.corpus[1:-_SAMPLE] = older[: 3 * _MAX_CORPUS // 4]
        trim(self._tails, _MAX_CORPUS)
        if len(tail := self._path[-_SPLICED_STEPS:]) > 1 and _has_input(tail[-1].action):
            self._tails[tail[0].state].append(tail)
        self._exploration.log("corpus_size", len(self.corpus) - 1)

    def _entry(self, score: int) -> _Entry:
        """Make an entry of the path to the current screen."""
        here, route = self._model.here, self._model.route
        # A link needs no path, if the fuzzer can jump to its address.
        names = self._untried([n for n in here if not (here[n].url and self._settings.jump)], route)
        self._rng.shuffle(names)
        names.sort(key=self._model.stage)
        state = self._exploration.screen.state
        return _Entry(self._path, score, 0, state, route, self._url, names[:_KEPT_NAMES])

    def _untried(self, names: list[str], route: str) -> list[str]:
        return [name for name in names if self._model.stage(name, route) < Stage.TRIED]


def _has_input(action: Action) -> bool:
    return action != action.opened()
