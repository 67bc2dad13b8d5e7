"""The paths that the fuzzer mutates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from guisweep_workers.core.model import RESET, Action, Kind, Screen
from guisweep_workers.scripts.format import Script


class Node(NamedTuple):
    """An action, and the screen on which it was taken."""

    state: str
    action: Action
    redraw: bool = False  # one of its values is drawn anew, once its screen is showing
    address: str = ""  # of its screen, if that was newly loaded, so that `goto` shows it again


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


def script_of(corpus: Sequence[CorpusEntry]) -> Script:
    """Return the corpus as one script, with a `reset` between paths.

    A path that starts another is left out.
    """
    paths = dict.fromkeys(tuple(node.action for node in entry.nodes) for entry in corpus)
    starts = {path[:length] for path in paths for length in range(len(path))}
    steps = [step for path in paths if path not in starts for step in (RESET, *path)]
    return Script(tuple(steps[1:]))


def is_possible(action: Action, screen: Screen) -> bool:
    return action.kind is Kind.GOTO or action in screen.actions or bool(screen.find(action.target))
