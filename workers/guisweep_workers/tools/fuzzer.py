"""Mutation-based GUI fuzzing (Nakagawa, Tokui, Yamamoto, Tokumoto and Munakata)."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple

from pydantic import PositiveInt

from guisweep_workers.core.model import RESET, RESTART, Action, Kind, Screen
from guisweep_workers.core.settings import Probability, Settings
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.scripts.format import Script, dump_script
from guisweep_workers.scripts.recording_files import RecordingFiles
from guisweep_workers.tools.recordings import follow_recordings
from guisweep_workers.tools.state_graph import StateGraph


class Node(NamedTuple):
    """An action, and the screen on which it was taken."""

    state: str
    action: Action
    redraw: bool = False  # one of its values is drawn anew, once its screen is showing


@dataclass(slots=True)
class CorpusEntry:
    """A path in the fuzzer's corpus, with what it scored."""

    nodes: list[Node]
    score: int
    mutants: int = 0

    @property
    def energy(self) -> float:
        """The entry's weight. It fades with use, or the first lucky one would win for ever."""
        return self.score / (1 + self.mutants)


class Fuzzer(Settings):
    """Mutates recorded tests and paths that found something, in a value or from some screen on."""

    REVISION: ClassVar[int] = 1

    seeds: RecordingFiles = ()
    score: Literal["screens", "coverage", "both"] = "screens"
    value_share: Probability = 0.3
    splice_share: Probability = 0.3
    generated_steps: PositiveInt = 20
    max_length: PositiveInt = 100

    def run(self, exploration: Exploration) -> None:
        campaign = _Campaign(self, exploration)
        try:
            campaign.run()
        finally:
            exploration.save("corpus.yaml", dump_script(campaign.corpus()))


class _Campaign:
    def __init__(self, settings: Fuzzer, exploration: Exploration) -> None:
        self._settings = settings
        self._exploration = exploration
        self._rng = exploration.rng
        self._graph = StateGraph(exploration.screen)
        self._corpus = [CorpusEntry([], score=1)]

    def run(self) -> None:
        self._score_coverage()  # What the app's start covered is nobody's find.
        if self._settings.seeds:
            self._run_recordings()
        while self._exploration.has_budget:
            (entry,) = self._rng.choices(self._corpus, [entry.energy for entry in self._corpus])
            entry.mutants += 1
            mutant = self._execute(*self._mutate(entry))
            if mutant.score:
                self._corpus.append(mutant)
                self._exploration.log("corpus_size", len(self._corpus) - 1)
            self._take(RESET)

    def corpus(self) -> Script:
        """Return the corpus as one script, with a `reset` between paths.

        A path that starts another is left out.
        """
        paths = dict.fromkeys(tuple(node.action for node in entry.nodes) for entry in self._corpus)
        starts = {path[:length] for path in paths for length in range(len(path))}
        steps = [step for path in paths if path not in starts for step in (RESET, *path)]
        return Script(tuple(steps[1:]))

    def _run_recordings(self) -> None:
        """Add each recorded test to the corpus whole, whether or not it scores."""
        entry = CorpusEntry([], score=1)

        def take(action: Action) -> None:
            nonlocal entry
            if action in (RESET, RESTART):
                entry.score += self._score_coverage()
                entry = CorpusEntry([], score=1)
                self._take(action)
                return
            state = self._exploration.screen.state
            action, score = self._take(action)
            if not entry.nodes:
                self._corpus.append(entry)
            entry.nodes.append(Node(state, action))
            entry.score += score

        follow_recordings(self._exploration, self._settings.seeds, take)
        self._exploration.log("corpus_size", len(self._corpus) - 1)
        take(RESTART)

    def _mutate(self, entry: CorpusEntry) -> tuple[list[Node], int]:
        """The nodes to replay, and how many steps to generate after them."""
        nodes = entry.nodes
        splice = self._rng.random() < self._settings.splice_share
        with_input = [i for i, node in enumerate(nodes) if node.action != node.action.opened()]
        if with_input and self._rng.random() < self._settings.value_share:
            at = self._rng.choice(with_input)
            return [*nodes[:at], self._with_other_input(nodes[at], splice), *nodes[at + 1 :]], 0
        cut = self._rng.randint(0, len(nodes))
        if splice and cut < len(nodes):
            tails = [
                other.nodes[at:]
                for other in self._corpus
                for at, node in enumerate(other.nodes)
                if other is not entry and node.state == nodes[cut].state and node != nodes[cut]
            ]
            if tails:
                return nodes[:cut] + self._rng.choice(tails), 0
        return nodes[:cut], self._settings.generated_steps

    def _with_other_input(self, node: Node, splice: bool) -> Node:
        """Take another entry's input for the action, or leave a value to be drawn anew."""
        opened = node.action.opened()
        if splice:
            donors = [
                n for entry in self._corpus for n in entry.nodes if n.action.opened() == opened
            ]
            if others := [donor for donor in donors if donor.action != node.action]:
                return node._replace(action=self._rng.choice(others).action)
        return node._replace(redraw=True)

    def _execute(self, nodes: list[Node], generated: int) -> CorpusEntry:
        """Runs a mutant. Unless it covers new code, it is cut after the last step that scored."""
        path: list[Node] = []
        mutant = CorpusEntry([], score=0)
        planned = iter(nodes)
        for _ in range(min(len(nodes) + generated, self._settings.max_length)):
            screen = self._exploration.screen
            node = next(planned, None)
            if node is None:
                action = self._graph.next_action(screen, self._rng)
            elif _is_possible(node.action, screen):
                action = self._redraw(node.action) if node.redraw else node.action
            else:
                continue  # the replay has diverged; go on from here
            action, score = self._take(action)
            path.append(Node(screen.state, action))
            if score:
                mutant = CorpusEntry(path.copy(), mutant.score + score)
        if path and (score := self._score_coverage()):
            return CorpusEntry(path, mutant.score + score)
        return mutant

    def _score_coverage(self) -> int:
        """Score new code by its magnitude, or one large class would outweigh all else."""
        if self._settings.score == "screens":
            return 0
        return self._exploration.new_coverage().bit_length()

    def _redraw(self, action: Action) -> Action:
        """The same action with one value changed."""
        if not action.fields:
            return action.opened()
        fields = dict(action.fields)
        drawn = self._exploration.complete(action.opened()).fields
        if changes := [(name, value) for name, value in drawn if fields.get(name) != value]:
            fields.update([self._rng.choice(changes)])
        return replace(action, fields=tuple(fields.items()))

    def _take(self, action: Action) -> tuple[Action, int]:
        """Scores a new screen, and a known action that leads somewhere new."""
        state = self._exploration.screen.state
        step = self._exploration.step(action)
        score = step.new_state + self._graph.record(state, step)
        return step.action, 0 if self._settings.score == "coverage" else score


def _is_possible(action: Action, screen: Screen) -> bool:
    return action.kind is Kind.GOTO or action in screen.actions or bool(screen.find(action.target))
