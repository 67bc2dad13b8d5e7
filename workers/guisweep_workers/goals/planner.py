"""Plans a goal top-down, and checks each part against the state graph and the live app."""

import contextlib
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import TYPE_CHECKING

from guisweep_workers.core.errors import GuisweepError
from guisweep_workers.core.model import RESET, Action, Kind
from guisweep_workers.core.moves import Move
from guisweep_workers.core.normalizing import mask_prose
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.goals.grounding import (
    SAME_MEANING,
    description,
    ground,
    has_error_message,
    is_read_only,
)
from guisweep_workers.goals.state_graph import Edge, MergedStateGraph
from guisweep_workers.goals.verifying import VerifiedRun, follow, prove, repair
from guisweep_workers.llm.backend import Message
from guisweep_workers.llm.model import LanguageModel
from guisweep_workers.planning.judging import NoPlanError
from guisweep_workers.planning.planners.questions import Status, split
from guisweep_workers.planning.planners.topdown import Node, Tree
from guisweep_workers.referee.inputs.filler import Filler
from guisweep_workers.referee.scoreboard import MAX_NEW_TEXTS
from guisweep_workers.referee.states import new_texts, screen_state

if TYPE_CHECKING:
    from guisweep_workers.planning.encoder import Encoder


MAX_TARGETS = 3
MAX_DEPTH = 3
MAX_ASSERTIONS = 2
_PRESSES = (Kind.CLICK, Kind.SUBMIT)
_CONJUNCTION = re.compile(
    r"(?i)\s*(?:;|,? and then |,? then |,? and (?=\w+ (?:\w+ )?(?:an?|the|my|its?)\b))\s*"
)
_INSTRUCTIONS = (
    "You use a web app. An action is one thing that a user gets done there, as a short imperative "
    "such as: open the settings; send a message."
)


class GoalNotReachedError(GuisweepError):
    """No plan for the goal worked when it was tried on the app."""


@dataclass(frozen=True, slots=True)
class Subplan:
    """The plan for one part of the goal."""

    goal: str
    target: Edge  # the transition that achieves this part
    source: str  # where its steps came from: "shortest path" or "recorded walk"
    run: VerifiedRun  # the replay, whose steps include those of the earlier parts
    signs: tuple[str, ...]  # locators that the exported test asserts after this part


@dataclass
class GuiPlanner:
    """Plans a goal in words on a state graph, and tries each part on the live app."""

    graph: MergedStateGraph
    encoder: "Encoder"
    model: LanguageModel | None

    def plan(self, goal: str, driver: Driver, seconds: float) -> list[Subplan]:
        """Return a working plan for each part of the goal, or raise `GoalNotReachedError`.

        `seconds` limits the time spent on each part.
        """
        world = _LiveApp(self, driver, seconds)
        tree = Tree(partial(split_goal, model=self.model), world, lambda part: part, MAX_DEPTH)
        try:
            tree.grow(Node(goal))
        except NoPlanError as error:
            reason = " ".join(world.failures.values()) or f"{error}."
            raise GoalNotReachedError(f"found no plan that holds. {reason}") from None
        return world.subplans


def split_goal(goal: str, situation: str, model: LanguageModel | None) -> list[str]:
    if model:
        context: list[Message] = [{"role": "system", "content": _INSTRUCTIONS}]
        with contextlib.suppress(NoPlanError):
            return split(lambda text: model.ask(context, [text], 200)[0] or "", goal, situation)
    return [part for part in _CONJUNCTION.split(goal.strip(" .")) if part]


class _LiveApp:
    def __init__(self, planner: GuiPlanner, driver: Driver, seconds: float) -> None:
        self._planner, self._driver, self._seconds = planner, driver, seconds
        self._judged: dict[tuple[str, int], Subplan | None] = {}
        self.subplans: list[Subplan] = []
        self.failures: dict[str, str] = {}

    @property
    def situation(self) -> str:
        return f"Done so far: {'; '.join(subplan.goal for subplan in self.subplans) or 'nothing'}."

    def judge(self, action: str) -> tuple[Status, str]:
        if (key := (action, len(self.subplans))) not in self._judged:
            self._judged[key] = self._subplan(action)
        return Status.FEASIBLE if self._judged[key] else Status.INFEASIBLE, ""

    def take(self, action: str) -> None:
        subplan = self._judged[action, len(self.subplans)]
        assert subplan
        self.subplans.append(subplan)
        self.failures.pop(action, None)

    def _subplan(self, goal: str) -> Subplan | None:
        targets = self._targets(goal)
        deadline = time.monotonic() + self._seconds
        for number, target in enumerate(targets):
            share = (deadline - time.monotonic()) / min(len(targets) - number, 2)
            for source, run in self._attempts(target, share) if share > 0 else ():
                if run:
                    target, run = self._with_final_click(goal, target, run) or (target, run)
                    return Subplan(goal, target, source, run, self._signs(run, target))
        self.failures[goal] = (
            f"'{goal}' may mean '{description(targets[0])}', but no replay reproduced that."
            if targets
            else f"The sweep did nothing like '{goal}'. Use the app's words, or explore longer."
        )
        return None

    def _targets(self, goal: str) -> list[Edge]:
        """Return the transitions to try. Of equivalent ones, the nearest to the start is used."""
        graph = self._planner.graph
        paths = graph.paths(graph.start)
        equivalent: dict[tuple[str, ...], list[Edge]] = {}
        for edge, _ in ground(goal, graph.edges, self._planner.encoder):
            equivalent.setdefault((edge.name, edge.move.next_state), []).append(edge)
        return [
            min(edges, key=lambda e: len(paths[e.move.state]) if e.move.state in paths else 99)
            for edges in list(equivalent.values())[:MAX_TARGETS]
        ]

    def _attempts(self, target: Edge, seconds: float) -> Iterator[tuple[str, VerifiedRun | None]]:
        graph = self._planner.graph
        done = self.subplans[-1].run.steps if self.subplans else ()
        starts = [(done, screen_state(self.subplans[-1].run.after))] if self.subplans else []
        tried = set()
        for first, state in [*starts, ((*done, RESET) if done else (), graph.start)]:
            if (path := graph.paths(state).get(target.move.state)) is not None:
                steps = (*first, *(edge.move.action for edge in (*path, target)))
                if steps not in tried:
                    tried.add(steps)
                    yield "shortest path", prove(self._driver, steps, target)
        yield "recorded walk", repair(self._driver, done, target, seconds)

    def _with_final_click(
        self, goal: str, target: Edge, run: VerifiedRun
    ) -> tuple[Edge, VerifiedRun] | None:
        """Click one more button, if the last screen has one whose label states the goal."""
        screen = run.after
        buttons = [
            w for w in screen.widgets if w.clickable and w.text and w.tag != "a" and not w.input
        ]
        texts = [goal, target.label, *(button.text for button in buttons)]
        wanted, *vectors = self._planner.encoder.embed(texts)
        taken, *offered = (float(vector @ wanted) for vector in vectors)
        if is_read_only(goal) or max(offered, default=0) <= max(taken + 0.01, SAME_MEANING):
            return None
        button = buttons[offered.index(max(offered))]
        filler = Filler(Random(0), None)
        for action in [offer for offer in button.actions if offer.kind in _PRESSES] * 2:
            step = filler.complete(action, button, screen)
            if (done := follow(self._driver, (*run.steps, step))) is None:
                continue
            shown = tuple(w.text for w in new_texts(done.before, done.after)[:MAX_NEW_TEXTS])
            if shown and not has_error_message(shown[:2]):
                move = Move.between(done.before, step, done.after)
                return Edge(move, button.text, shown, ()), done
        follow(self._driver, run.steps)
        return None

    def _signs(self, run: VerifiedRun, target: Edge) -> tuple[str, ...]:
        """Return locators of the new texts without ids or dates that the sweep also saw."""
        known = set(map(mask_prose, target.new_texts))
        widgets = [w for w in new_texts(run.before, run.after) if mask_prose(w.text) in known]
        steady = [w for w in widgets if mask_prose(w.text) == w.text and not w.input]
        worded = [f"{w.tag}:text({json.dumps(w.text, ensure_ascii=False)})" for w in steady]
        # A hover tells whether a locator finds its widget.
        found = [text for text in worded if self._driver.perform(Action(Kind.HOVER, text))]
        bare = [w.locator for w in widgets if run.before.find(w.locator) is None]
        return tuple(found[:MAX_ASSERTIONS] or bare[:1])
