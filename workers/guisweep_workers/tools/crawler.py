"""Systematic exploration."""

from guisweep_workers.exploration import Exploration
from guisweep_workers.model import RESET, Action
from guisweep_workers.seeds.files import SeedFiles
from guisweep_workers.seeds.following import follow_seeds
from guisweep_workers.settings import Settings
from guisweep_workers.tools.state_graph import StateGraph


class Crawler(Settings):
    """Tries each untried action, and finds its way to the next one through the state graph.

    When nothing is left it starts another round, in which forms get other values. It takes
    no hint from `seeds`, and only runs them first, to be credited with what they cover.
    """

    seeds: SeedFiles = ()

    def run(self, exploration: Exploration) -> None:
        if self.seeds:
            follow_seeds(exploration, self.seeds, exploration.step)
            exploration.restart()
        graph = StateGraph(exploration.screen)

        def take(action: Action) -> str:
            state = exploration.screen.state
            graph.record(state, exploration.step(action))
            return exploration.screen.state

        while exploration.has_budget:
            state = exploration.screen.state
            if untried := graph.untried(state):
                take(exploration.rng.choice(untried))
            elif route := graph.route_to_untried(state):
                if not all(take(action) == arrival for action, arrival in route):
                    graph.missed(route[-1][1])
            else:
                graph.forget_tries()
                take(RESET)
