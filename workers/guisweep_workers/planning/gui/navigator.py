"""SayCanPay on a state graph. Say is uniform over what a state offers."""

import hashlib
import math

from guisweep_workers.planning.critic.cache import trained
from guisweep_workers.planning.critic.lessons import Lesson, Training
from guisweep_workers.planning.grammar import DONE
from guisweep_workers.planning.gui.atlas import Atlas, Edge
from guisweep_workers.planning.gui.grounding import description
from guisweep_workers.planning.planners.beam import beam_search
from guisweep_workers.planning.problem import Plan

WIDTH = 3
UPDATES_FOR_EACH, MAX_UPDATES = 8, 1500


class Navigator:
    def __init__(self, atlas: Atlas) -> None:
        """Trains Can and Pay on the shortest way from the start to each transition."""
        self._atlas = atlas
        routes = atlas.routes(atlas.start)
        ways = [(*routes[e.move.state], e) for e in atlas.edges if e.move.state in routes]
        self._max_steps = max(map(len, ways), default=0)
        shortest = {description(way[-1]): way for way in sorted(ways, key=len, reverse=True)}
        lessons = [self._lesson(goal, way) for goal, way in shortest.items()]
        subject = hashlib.sha256(repr(lessons).encode(errors="replace")).hexdigest()
        updates = min(MAX_UPDATES, UPDATES_FOR_EACH * len(lessons))
        self._critic, _ = trained(Training(updates=updates), subject, lambda: (lessons, []))
        self.encoder = self._critic.encoder

    def plans(self, target: Edge) -> list[list[Edge]]:
        """Ways from the start that end in this transition or its like, the best first."""
        goal = description(target)

        def scored(history: Plan) -> dict[str, float]:
            names = [*self._offer(self._follow(history)), DONE]
            rated = self._critic.rate((goal,), (), history, names)
            return {name: can + pay - math.log(len(names)) for name, (can, pay) in rated.items()}

        ways = map(self._follow, beam_search(scored, WIDTH, self._max_steps))
        return [way for way in ways if way and description(way[-1]) == goal]

    def _offer(self, way: list[Edge] | tuple[Edge, ...]) -> dict[str, Edge]:
        edges = self._atlas.leaving(way[-1].move.next_state if way else self._atlas.start)
        return {_spoken(edge): edge for edge in reversed(edges)}

    def _follow(self, history: Plan) -> list[Edge]:
        way: list[Edge] = []
        for name in history:
            way.append(self._offer(way)[name])
        return way

    def _lesson(self, goal: str, way: tuple[Edge, ...]) -> Lesson:
        plan = tuple(map(_spoken, way))
        choices = (
            tuple(dict.fromkeys((right, *self._offer(way[:step]), DONE)))
            for step, right in enumerate((*plan, DONE))
        )
        return Lesson((goal,), (), plan, tuple(choices))


def _spoken(edge: Edge) -> str:
    """One button may lead to several screens, by what was typed."""
    return description(edge).partition(": ")[2]
