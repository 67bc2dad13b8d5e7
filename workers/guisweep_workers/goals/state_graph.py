"""Merges the state graphs of several trials, keeping each transition's words and inputs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote, urlsplit

from guisweep_workers.core.graph_search import breadth_first
from guisweep_workers.core.model import RESTART, Action, Kind
from guisweep_workers.core.moves import Move
from guisweep_workers.core.normalizing import has_typed_input
from guisweep_workers.scripts.format import parse_step

_JUMPS = (Kind.BACK, Kind.RESET)  # Their result depends on the history, and not on the state.
_SYNTAX = re.compile(
    r"\b(?:a|button|input|div|span|form|text|nth|href|name|type|value|id|btn|data)\b"
)


@dataclass(frozen=True, slots=True, eq=False)
class Edge:
    """One transition, with its label, the texts that appeared, and the walk that led to it."""

    move: Move
    label: str  # the text of the widget that was used
    new_texts: tuple[str, ...]  # texts that appeared after the action
    # The moves since a restart, in the first trial with it.
    walk: Sequence[Move] = field(repr=False)
    place: int = 0  # its index in `walk`

    @property
    def name(self) -> str:
        """The transition in words, such as "click Add to cart"."""
        action = self.move.action
        return f"{action.kind.replace('_', ' ')} {self.label or locator_words(action.target)}"


class MergedStateGraph:
    """The state graphs of several trials on one app, as one graph."""

    def __init__(self) -> None:
        self.start = ""
        self.edges: list[Edge] = []
        self._out: dict[str, dict[tuple[Action, str], Edge]] = defaultdict(dict)

    def add(self, graph: Mapping[str, Any], trace: Sequence[Mapping[str, Any]]) -> None:
        """Add one trial's `graph.json` and trace. A step with a fault is left out."""
        state, first = next(iter(graph["states"].items()))
        self.start, url = self.start or state, first["url"]
        transitions = {entry["step"]: entry for entry in graph["transitions"]}
        links = {entry["target"] for entry in graph["transitions"] if entry["link"]}
        walk: list[Move] = []
        for line in trace:
            action = parse_step(line["action"])
            if action == RESTART:
                walk = []
            elif line["performed"]:
                is_link = action.target in links and url != line["url"]
                walk.append(move := Move(url, action, line["url"], line["state"], is_link, state))
                entry = transitions.get(line["step"])
                has_effect = entry and (entry["news"] or state != line["state"])
                if action.kind is Kind.GOTO:  # It works from anywhere, and so from the start.
                    move = replace(move, url=first["url"], state=self.start, is_link=True)
                if entry and has_effect and not line["faults"] and action.kind not in _JUMPS:
                    self._add(Edge(move, entry["label"], tuple(entry["news"]), walk, len(walk) - 1))
            state, url = line["state"], line["url"]

    def leaving(self, state: str) -> list[Edge]:
        return list(self._out[state].values())

    def paths(self, start: str) -> dict[str, tuple[Edge, ...]]:
        """Return the shortest path from `start` to each state that it reaches."""

        def links_first(state: str) -> Iterator[tuple[str, Edge]]:
            edges = sorted(self.leaving(state), key=lambda edge: not edge.move.is_link)
            return ((edge.move.next_state, edge) for edge in edges)

        return dict(breadth_first(start, links_first))

    def _add(self, edge: Edge) -> None:
        key = (edge.move.action.opened(), edge.move.next_state)
        if self._out[edge.move.state].setdefault(key, edge) is edge:
            self.edges.append(edge)


def locator_words(text: str) -> str:
    """Return the words in a locator or a URL."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unquote(text))
    return " ".join(_SYNTAX.sub(" ", " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))).split())


def page_words(url: str) -> str:
    parts = urlsplit(url)
    segments = f"{parts.path}/{parts.fragment}".split("/")
    return locator_words(" ".join(part for part in segments if not has_typed_input(part))) or "home"
