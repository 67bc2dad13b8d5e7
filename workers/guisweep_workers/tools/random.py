"""The baseline."""

from guisweep_workers.exploration import Exploration


class RandomTool:
    """Picks uniformly among the actions on offer."""

    def run(self, exploration: Exploration) -> None:
        screen = exploration.screen
        while exploration.has_budget:
            screen = exploration.step(exploration.rng.choice(screen.actions)).screen
