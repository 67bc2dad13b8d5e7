"""Plans the goals of gui_goals.yaml, beside a plain search of the graph for their words.

guisweep run name=maps tool=crawler app=shop,roundup seed=0,1 budget.steps=1200 shrink.seconds=0
python benchmarks/gui_plans.py maps shop roundup

A goal is met if its own check holds after the script has run on a fresh app. The planner never
sees the checks.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import yaml

from guisweep.atlases import read_atlas
from guisweep.tracking.store import Store
from guisweep_workers.checks import web_spec
from guisweep_workers.drivers.web.driver import WebDriver
from guisweep_workers.faults.export import WebTarget
from guisweep_workers.model import RESTART, Action
from guisweep_workers.planning.gui.atlas import Atlas, Edge, words_of
from guisweep_workers.planning.gui.export import export_plan
from guisweep_workers.planning.gui.grounding import description
from guisweep_workers.planning.gui.navigator import Navigator
from guisweep_workers.planning.gui.planner import GuiPlanner, NoHoldingPlanError
from guisweep_workers.station import Station

GOALS = yaml.safe_load(Path(__file__).with_name("gui_goals.yaml").read_text())
SECONDS = 60


def by_text_match(goal: str, atlas: Atlas) -> list[Action]:
    """The shortest way to the transition that shares the most words with the goal."""
    routes, wanted = atlas.routes(atlas.start), set(words_of(goal).split())

    def merit(edge: Edge) -> tuple[float, int]:
        own = set(words_of(description(edge)).split())
        return len(wanted & own) / len(wanted | own), -len(routes[edge.move.state])

    best = max((edge for edge in atlas.edges if edge.move.state in routes), key=merit)
    return [edge.move.action for edge in (*routes[best.move.state], best)]


def is_met(driver: WebDriver, steps: Sequence[Action], check: str) -> bool:
    followed = all(map(driver.perform, (RESTART, *steps)))
    screen = driver.observe()
    shown = "\n".join([unquote(screen.url), *(widget.text for widget in screen.widgets)])
    return followed and re.search(check, shown) is not None


def passes(driver: WebDriver, test: str) -> bool:
    driver.perform(RESTART)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_plan.py").write_text(test)
        environment = os.environ | {
            "APP_URL": driver.app.url,
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        command = [sys.executable, "-m", "pytest", "-q", "--tb=line"]
        ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    print(ran.stdout.decode()[-500:] * bool(ran.returncode), end="")
    return ran.returncode == 0


def measure(sweep: str, name: str, station: Station) -> Counter[str]:
    store, counts = Store.existing(None), Counter[str]()
    app, atlas = read_atlas(store, store.sweep(sweep), name)
    began = time.monotonic()
    planner = GuiPlanner(atlas, Navigator(atlas), None)
    print(f"{name}: {len(atlas.edges)} transitions, learned in {time.monotonic() - began:.0f} s")
    with closing(station.open(app, "chromium", measure=False)) as driver:
        spec = web_spec(app)
        assert isinstance(driver, WebDriver)
        assert spec
        for goal, check in GOALS[name].items():
            marks = ["text match"] * is_met(driver, by_text_match(goal, atlas), check)
            try:
                legs = planner.plan(goal, driver, SECONDS)
            except NoHoldingPlanError as error:
                marks, told = [*marks, "no plan"], str(error)
            else:
                steps = legs[-1].proof.steps
                marks += ["met" if is_met(driver, steps, check) else "another goal"]
                test = export_plan(goal, legs, WebTarget(spec, driver.doorkeeper.steps))
                marks += ["test passes"] * passes(driver, test) + [leg.source for leg in legs]
                told = f"{len(steps)} steps to {description(legs[-1].target)}"
            print(f"  {goal}: {', '.join(marks)}\n      {told}", flush=True)
            counts.update(["goals", *marks])
    return counts


def main(sweep: str, *apps: str) -> None:
    with closing(Station()) as station:
        for name in apps:
            print(name, dict(measure(sweep, name, station)))


if __name__ == "__main__":
    main(*sys.argv[1:])
