"""The fuzzer with a power schedule, which spends its budget where mutations begin."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from guisweep_workers.core.model import BACK, RESET, RESTART, Action, Kind
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.fuzzing.corpus import CorpusEntry, Node, is_possible
from guisweep_workers.tools.fuzzing.energy import Energy
from guisweep_workers.tools.fuzzing.feedback import CoverageFeedback
from guisweep_workers.tools.fuzzing.settings import FuzzerSettings
from guisweep_workers.tools.fuzzing.values import ValueMutator
from guisweep_workers.tools.learning.choices import Choice
from guisweep_workers.tools.learning.experience import Experience, Stage
from guisweep_workers.tools.recordings import follow_recordings

_WEIGHED = 24  # of the newest entries, and as many others, in one pick
_NAMES = 30  # of a screen's actions, that its entry keeps
_PATIENCE = 2  # generated steps in a row that may score nothing
_SPLICED_STEPS = 4
_LOOKED_AT = 8
_VALUE_ENERGY = 0.3
_LEAST_WEIGHT = 1e-12


@dataclass(slots=True)
class EntryWithScreen(CorpusEntry):
    """A path in the corpus, with the screen at its end, where its mutations begin."""

    state: str = ""
    route: str = ""
    address: str = ""  # as a node's
    names: list[str] = field(default_factory=list)  # of the actions there that were untried


class RareCampaign:
    """One trial of the fuzzer under the schedule `rare`."""

    def __init__(self, settings: FuzzerSettings, exploration: Exploration) -> None:
        self._settings, self._exploration, self._rng = settings, exploration, exploration.rng
        self._experience = Experience(
            exploration, addresses=settings.jump, forms=settings.forms, traffic=settings.traffic
        )
        self._energy = Energy(self._experience)
        self._values = ValueMutator(exploration, settings.shown_share)
        self._path: list[Node] = []  # from the start page to the screen that shows
        self._address = ""
        self._offered: set[Action] = set()  # at the last pick
        self._has_addresses = settings.jump
        self._feedback = CoverageFeedback(exploration, is_wanted=settings.score != "screens")
        self._tails: defaultdict[str, list[list[Node]]] = defaultdict(list)  # by first state
        # By a form's name, the way to it and the input with which it last scored.
        self._forms: dict[str, tuple[EntryWithScreen, Action]] = {}
        self.corpus = [self._entry(1)]

    def run(self) -> None:
        if self._settings.seeds:
            follow_recordings(self._exploration, self._settings.seeds, self._take_seed)
            self._take(RESTART)
        while self._exploration.has_budget:
            entry, form = self._pick()
            entry.mutants += 1
            if self._reach(entry) and not form:
                self._splice(entry.state)
            if form and is_possible(form, self._exploration.screen):
                self._take(self._values.mutate(form))
            self._generate()

    def _pick(self) -> tuple[EntryWithScreen, Action | None]:
        """Draw where to mutate, and any input to mutate there, by energy for each second."""
        self._offered = set(self._exploration.screen.actions)
        older, forms = self.corpus[:-_WEIGHED], list(self._forms.values())
        entries = [*self.corpus[-_WEIGHED:], *self._rng.sample(older, min(len(older), _WEIGHED))]
        picks: list[tuple[EntryWithScreen, Action | None]] = [(entry, None) for entry in entries]
        picks += self._rng.sample(forms, min(len(forms), _WEIGHED))
        rates = [self._rate(entry, form) for entry, form in picks]
        if self._settings.jump:  # Then the screen that shows is a place to begin, and the nearest.
            picks.append((self._entry(0), None))
            rates.append(max(map(self._energy.rate_of, self._experience.choices())))
        weights = [rate**self._settings.power + _LEAST_WEIGHT for rate in rates]
        return self._rng.choices(picks, weights)[0]

    def _rate(self, entry: EntryWithScreen, form: Action | None) -> float:
        entry.names = self._untried(entry.names, entry.route)
        energy = self._energy.best_of(entry.names[:_LOOKED_AT], entry.route)
        energy = self._settings.value_share * _VALUE_ENERGY if form else energy
        way, usual = self._way(entry), self._experience.times.usual
        loads = [action for action in way[:1] if action.kind in (Kind.GOTO, Kind.RESET)]
        seconds = sum(self._experience.times.of(self._experience.choice_of(a)) for a in loads)
        return energy / (seconds + usual * (2 + len(way) - len(loads))) / (1 + entry.mutants)

    def _way(self, entry: EntryWithScreen) -> list[Action]:
        """Return the actions that lead from here to the end of an entry's path."""
        if not self._settings.jump:
            return [RESET, *(node.action for node in entry.nodes)]
        here, way = self._exploration.screen.state, list[Action]()
        # An editor's states never repeat, while its buttons open the same things in all of them.
        offered = self._offered if entry.route == self._experience.route else ()
        if offered and entry.names and entry.names[0] in self._experience.here:
            return []
        for node in (Node(entry.state, RESET, address=entry.address), *reversed(entry.nodes)):
            way.append(node.action)
            if node.state == here or (node.action.target and node.action.opened() in offered):
                return way[:0:-1]
            if node.address and self._has_addresses:
                return [Action(Kind.GOTO, node.address), *way[:0:-1]]
        return [RESET, *way[:0:-1]]

    def _reach(self, entry: EntryWithScreen) -> bool:
        """Go to the end of a path. Steps that are not on offer are skipped."""
        for action in self._way(entry):
            if action == RESET or is_possible(action, self._exploration.screen):
                self._take(action)
        return self._exploration.screen.state == entry.state

    def _splice(self, state: str) -> None:
        """Go on as another path did from this screen, now that the app's data has changed."""
        if self._tails[state] and self._rng.random() < self._settings.splice_share:
            for node in self._rng.choice(self._tails[state]):
                if is_possible(node.action, self._exploration.screen):
                    self._take(node.action)

    def _generate(self) -> None:
        """Take rare actions for as long as they score."""
        unscored = 0
        for _ in range(self._settings.generated_steps):
            choices = self._experience.choices()
            sizes = Counter(choice.keys.group for choice in choices)
            weights = [
                self._energy.rate_of(c) ** self._settings.power / sizes[c.keys.group]
                + _LEAST_WEIGHT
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
        before, choice = self._exploration.screen, choice or self._experience.choice_of(action)
        origin = EntryWithScreen(
            self._path, 0, 0, before.state, self._experience.route, self._address
        )
        step, stage, novelty, *_ = self._experience.take(choice, action)
        score = 1.0 if step.new_faults else novelty
        if (by_code := self._feedback.score()) is not None:
            score = by_code if self._settings.score == "coverage" else (score + by_code) / 2
        self._experience.learn(choice, stage, score)
        if action.kind is Kind.GOTO and not step.performed:
            self._has_addresses = False
        elif step.performed:
            self._extend_path(Node(before.state, step.action, address=self._address))
            is_loaded = choice.is_link or step.screen.url != before.url
            self._address = step.screen.url if is_loaded and not step.screen.is_popup else ""
        if score and step.action.kind in (Kind.SUBMIT, Kind.ENTER) and _has_input(step.action):
            # Or a form that only echoes its input would get fresh energy from every mutant.
            origin.mutants = self._experience.tries[choice.keys.name] - 1
            self._forms[choice.keys.name] = origin, step.action
        if score:
            self._values.read(step.screen)
            self._keep(math.ceil(10 * score))
        return score

    def _extend_path(self, node: Node) -> None:
        """Keep the path short: a step without input that returns to a screen undoes its detour."""
        state, path = self._exploration.screen.state, [*self._path, node]
        earlier = next((at for at, own in enumerate(path) if own.state == state), None)
        if node.action in (RESET, RESTART):
            path = []
        elif earlier is not None and (node.action == BACK or not _has_input(node.action)):
            path = path[:earlier]
        elif node.action.kind is Kind.GOTO:
            path = [node._replace(state="", address="")]
        self._path = path[-self._settings.max_length :]

    def _keep(self, score: int) -> None:
        self.corpus.append(self._entry(score))
        if len(tail := self._path[-_SPLICED_STEPS:]) > 1 and _has_input(tail[-1].action):
            self._tails[tail[0].state].append(tail)
        self._exploration.log("corpus_size", len(self.corpus) - 1)

    def _entry(self, score: int) -> EntryWithScreen:
        """Make an entry of the path to the screen that shows."""
        here, route = self._experience.here, self._experience.route
        # A link needs no path, if the fuzzer can jump to its address.
        names = self._untried(
            [n for n in here if not (here[n].is_link and self._settings.jump)], route
        )
        self._rng.shuffle(names)
        names.sort(key=lambda name: self._experience.stage_of(name))
        state = self._exploration.screen.state
        return EntryWithScreen(self._path, score, 0, state, route, self._address, names[:_NAMES])

    def _untried(self, names: list[str], route: str) -> list[str]:
        return [name for name in names if self._experience.stage_of(name, route) < Stage.TRIED]


def _has_input(action: Action) -> bool:
    return action != action.opened()
