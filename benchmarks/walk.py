"""Replays an app's walk as a trial, and prints what it measured as JSON. Or records a new walk.

python benchmarks/walk.py roundup [--record 40]

It uses only released names, so that `step.py` can run it under an earlier commit too.
"""

import argparse
import json
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

import guisweep_conf

from guisweep_workers.runner import run_trial
from guisweep_workers.scripts.format import Script, dump_script, read_script

events, station, trial, yaml_files = (
    import_module(f"guisweep_workers.{name}")
    for name in ("events", "station", "trial", "yaml_files")
)
WALKS = Path(__file__).with_name("walks")


class Walker:
    """A tool that takes the steps of a script."""

    wall_seconds = 0.0

    def __init__(self, app: str) -> None:
        self.steps = read_script(WALKS / f"{app}.yaml").steps

    def run(self, exploration: Any) -> None:
        began = time.monotonic()
        for action in self.steps:
            exploration.board.urls.setdefault(action.target, "")
            exploration.step(action)
        Walker.wall_seconds = time.monotonic() - began


def shipped(group: str, name: str) -> Any:
    folder = Path(guisweep_conf.__file__).parent / group
    return trial.Component(name, yaml_files.read_yaml(folder / f"{name}.yaml"), folder)


def run(tool: Any, app: str, steps: int) -> tuple[list[Any], dict[str, bytes]]:
    """Return a trial's steps and its files."""
    seen: list[Any] = []
    with closing(station.Station()) as resources:
        one = trial.Trial(tool, shipped("app", app), trial.Budget(steps, 3600))
        run_trial(one, resources, seen.append)
    files = {own.path: own.data for own in seen if isinstance(own, events.Artifact)}
    return [own for own in seen if isinstance(own, events.Stepped)], files


def replay(app: str) -> dict[str, object]:
    walker = trial.Component("walker", {"_target_": f"{__name__}.Walker", "app": app})
    steps, files = run(walker, app, len(Walker(app).steps))
    faults = (json.loads(data) for name, data in files.items() if name.endswith("/fault.json"))
    return {
        "clock": steps[-1].seconds / len(steps),
        "wall": Walker.wall_seconds / len(steps),
        "seconds": [step.seconds for step in steps],
        "missed": sum(not step.performed for step in steps),
        "states": [step.state for step in steps],
        "faults": sorted(fault["message"] for fault in faults),
        "covered": {
            Path(name).stem: sum(
                sum(own["hit"].values()) for own in json.loads(data)["files"].values()
            )
            for name, data in files.items()
            if name.startswith("coverage/")
        },
    }


def record(app: str, count: int) -> None:
    steps, _ = run(shipped("tool", "scout"), app, count)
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
