"""Replays an app's recorded walk as a trial, and prints its timings as JSON. Or records a new walk.

python benchmarks/walk.py roundup [--record 40]
"""

import argparse
import json
import time
from contextlib import closing
from pathlib import Path

from guisweep.config.catalog import Catalog
from guisweep.config.components import composed
from guisweep_workers.core.events import Event, Stepped
from guisweep_workers.core.folders import BUNDLED
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.runner import run_trial
from guisweep_workers.scripts.format import Script, dump_script, read_script

WALKS = Path(__file__).with_name("walks")


class Walker:
    """A tool that takes the steps of an app's walk."""

    wall_seconds = 0.0

    def __init__(self, app: str) -> None:
        self.steps = read_script(WALKS / f"{app}.yaml").steps

    def run(self, exploration: Exploration) -> None:
        began = time.monotonic()
        for action in self.steps:
            exploration.board.urls.add(action.target)  # `goto` takes only known URLs.
            exploration.step(action)
        Walker.wall_seconds = time.monotonic() - began


def shipped(group: str, name: str) -> Component:
    file = (catalog := Catalog(BUNDLED)).find(group, name)
    return Component(name, composed(catalog, file)[0], file.path.parent)


def run(tool: Component, app: str, steps: int) -> list[Stepped]:
    events: list[Event] = []
    with closing(ActorResources()) as resources:
        run_trial(Trial(tool, shipped("app", app), Budget(steps, 3600)), resources, events.append)
    return [event for event in events if isinstance(event, Stepped)]


def replay(app: str) -> dict[str, float]:
    """Return a step's mean seconds on the trial's clock and on the wall, and the steps missed."""
    walker = Component("walker", {"_target_": f"{__name__}.Walker", "app": app})
    steps = run(walker, app, len(Walker(app).steps))
    return {
        "clock": steps[-1].seconds / len(steps),
        "wall": Walker.wall_seconds / len(steps),
        "missed": sum(not step.performed for step in steps),
    }


def record(app: str, count: int) -> None:
    steps = run(shipped("tool", "scout"), app, count)
    script = Script(tuple(step.action for step in steps if step.performed), app)
    (WALKS / f"{app}.yaml").write_text(dump_script(script))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("app")
    parser.add_argument("--record", type=int, metavar="STEPS", help="let scout make the walk")
    options = parser.parse_args()
    if options.record:
        record(options.app, options.record)
    else:
        print(json.dumps(replay(options.app)))


if __name__ == "__main__":
    main()
