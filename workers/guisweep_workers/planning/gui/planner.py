"""Top-down over a goal's parts, with the graph and the live app as the judges of each."""

import contextlib
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from guisweep_workers.drivers.driver import Driver
from guisweep_workers.errors import GuisweepError
from guisweep_workers.faults.finding import Move
from guisweep_workers.inputs.filler import Filler
from guisweep_workers.llm.backend import Message
from guisweep_workers.llm.model import LanguageModel
from guisweep_workers.masking import mask_prose
from guisweep_workers.model import RESET, Action, Kind
from guisweep_workers.planning.gui.atlas import Atlas, Edge
from guisweep_workers.planning.gui.grounding import (
    SAME_WORDS,
    complains,
    description,
    ground,
    only_looks,
)
from guisweep_workers.planning.gui.navigator import Navigator
from guisweep_workers.planning.gui.proving import Proof, follow, prove, repair
from guisweep_workers.planning.judging import NoPlanError
from guisweep_workers.planning.planners.advisers import Status, split
from guisweep_workers.planning.planners.topdown import Tree
from guisweep_workers.scoreboard import MAX_NEWS
from guisweep_workers.states import news, state_of

MAX_TARGETS = 3
MAX_DEPTH = 3
MAX_SIGNS = 2
_PRESSES = (Kind.CLICK, Kind.SUBMIT)
_JOINT = re.compile(
    r"(?i)\s*(?:;|,? and then |,? then |,? and (?=\w+ (?:\w+ )?(?:an?|the|my|its?)\b))\s*"
)
_INSTRUCTIONS = (
    "You use a web app. An action is one thing that a user gets done there, as a short imperative "
    "such as: open the settings; send a message."
)


class NoHoldingPlanError(GuisweepError):
    pass


@dataclass(frozen=True, slots=True)
class Leg:
    """One part of the goal."""

    goal: str
    target: Edge
    source: str  # of its route: "beam search", "shortest path" or "recorded walk"
    proof: Proof  # whose steps begin with those of the legs before
    signs: tuple[str, ...]  # locators of what it brings up


class GuiPlanner:
    def __init__(self, atlas: Atlas, navigator: Navigator, model: LanguageModel | None) -> None:
        self.atlas, self.navigator, self._model = atlas, navigator, model
        self.encoder = navigator.encoder

    def plan(self, goal: str, driver: Driver, seconds: float) -> list[Leg]:
        """`seconds` is for trying the plans of each part. Raises `NoHoldingPlanError`."""
        witness = _LiveWitness(self, driver, seconds)
        tree = Tree(
            goal, partial(parts_of, model=self._model), witness, lambda part: part, MAX_DEPTH
        )
        try:
            tree.grow(tree.root)
        except NoPlanError as error:
            reason = " ".join(witness.refusals.values()) or f"{error}."
            raise NoHoldingPlanError(f"found no plan that holds. {reason}") from None
        return witness.legs


def parts_of(goal: str, situation: str, model: LanguageModel | None) -> list[str]:
    if model:
        context: list[Message] = [{"role": "system", "content": _INSTRUCTIONS}]
        with contextlib.suppress(NoPlanError):
            return split(lambda text: model.ask(context, [text], 200)[0] or "", goal, situation)
    return [part for part in _JOINT.split(goal.strip(" .")) if part]


class _LiveWitness:
    def __init__(self, planner: GuiPlanner, driver: Driver, seconds: float) -> None:
        self._planner, self._driver, self._seconds = planner, driver, seconds
        self._judged: dict[tuple[str, int], Leg | None] = {}
        self.legs: list[Leg] = []
        self.refusals: dict[str, str] = {}

    @property
    def situation(self) -> str:
        return f"Done so far: {'; '.join(leg.goal for leg in self.legs) or 'nothing'}."

    def judge(self, action: str) -> tuple[Status, str]:
        if (key := (action, len(self.legs))) not in self._judged:
            self._judged[key] = self._leg(action)
        return Status.FEASIBLE if self._judged[key] else Status.INFEASIBLE, ""

    def take(self, action: str) -> None:
        leg = self._judged[action, len(self.legs)]
        assert leg
        self.legs.append(leg)
        self.refusals.pop(action, None)

    def _leg(self, goal: str) -> Leg | None:
        targets = self._targets(goal)
        deadline = time.monotonic() + self._seconds
        for number, target in enumerate(targets):
            share = (deadline - time.monotonic()) / min(len(targets) - number, 2)
            for source, proof in self._attempts(target, share) if share > 0 else ():
                if proof:
                    target, proof = self._finished(goal, target, proof) or (target, proof)
                    return Leg(goal, target, source, proof, self._signs(proof, target))
        self.refusals[goal] = (
            f"'{goal}' may mean '{description(targets[0])}', which no replay brought about."
            if targets
            else f"The sweep did nothing like '{goal}'. Use the app's words, or explore longer."
        )
        return None

    def _targets(self, goal: str) -> list[Edge]:
        """Of those that do the same from different pages, the nearest."""
        atlas = self._planner.atlas
        routes = atlas.routes(atlas.start)
        alike: dict[tuple[str, ...], list[Edge]] = {}
        for edge, _ in ground(goal, atlas.edges, self._planner.encoder):
            alike.setdefault((edge.name, edge.move.next_state), []).append(edge)
        return [
            min(own, key=lambda e: len(routes[e.move.state]) if e.move.state in routes else 99)
            for own in list(alike.values())[:MAX_TARGETS]
        ]

    def _attempts(self, target: Edge, seconds: float) -> Iterator[tuple[str, Proof | None]]:
        atlas = self._planner.atlas
        done = self.legs[-1].proof.steps if self.legs else ()
        home = (*done, RESET) if done else ()
        ways = [("beam search", home, way) for way in self._planner.navigator.plans(target)[:1]]
        if (route := atlas.routes(atlas.start).get(target.move.state)) is not None:
            ways.append(("shortest path", home, [*route, target]))
        if self.legs:
            here = state_of(self.legs[-1].proof.after)
            if (route := atlas.routes(here).get(target.move.state)) is not None:
                ways.insert(0, ("shortest path", done, [*route, target]))
        tried = set()
        for source, start, way in ways:
            if (steps := (*start, *(edge.move.action for edge in way))) not in tried:
                tried.add(steps)
                yield source, prove(self._driver, steps, target)
        yield "recorded walk", repair(self._driver, done, target, seconds)

    def _finished(self, goal: str, target: Edge, proof: Proof) -> tuple[Edge, Proof] | None:
        """The sweep may have stopped just short of a button that says the goal itself."""
        screen = proof.after
        buttons = [
            w for w in screen.widgets if w.clickable and w.text and w.tag != "a" and not w.input
        ]
        texts = [goal, target.label, *(button.text for button in buttons)]
        wanted, *vectors = self._planner.encoder.embed(texts)
        taken, *offered = (float(vector @ wanted) for vector in vectors)
        if only_looks(goal) or max(offered, default=0) <= max(taken + 0.01, SAME_WORDS):
            return None
        button = buttons[offered.index(max(offered))]
        filler = Filler(Random(0), None)
        for action in [own for own in button.actions if own.kind in _PRESSES] * 2:
            step = filler.complete(action, button, screen)
            if (done := follow(self._driver, (*proof.steps, step))) is None:
                continue
            shown = tuple(widget.text for widget in news(done.before, done.after)[:MAX_NEWS])
            if shown and not complains(shown[:2]):
                return Edge(
                    Move.between(done.before, step, done.after), button.text, shown, ()
                ), done
        follow(self._driver, proof.steps)
        return None

    def _signs(self, proof: Proof, target: Edge) -> tuple[str, ...]:
        """Texts that showed in the sweep too, and that the clock and the ids do not change."""
        known = set(map(mask_prose, target.news))
        widgets = [w for w in news(proof.before, proof.after) if mask_prose(w.text) in known]
        steady = [w for w in widgets if mask_prose(w.text) == w.text and not w.input]
        worded = [f"{w.tag}:text({json.dumps(w.text, ensure_ascii=False)})" for w in steady]
        # A hover tells whether a locator finds its widget.
        found = [own for own in worded if self._driver.perform(Action(Kind.HOVER, own))]
        bare = [w.locator for w in widgets if proof.before.find(w.locator) is None]
        return tuple(found[:MAX_SIGNS] or bare[:1])
