"""Measures what recording costs an outside tool: a fixed amount of work, with it and without.

python benchmarks/recording_cost.py --repeats 3

CPU seconds are those of guisweep, the browser, the app and the tool together.
"""

import argparse
import contextlib
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import pandas as pd
import psutil
from walk import shipped

from guisweep_workers.core.trial import Budget
from guisweep_workers.drivers.web.browsers.chromium.browser import LentChromium
from guisweep_workers.drivers.web.browsers.chromium.tab import Tab
from guisweep_workers.drivers.web.stepping.watcher import Watcher
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.outside import OutsideTool
from guisweep_workers.tools.outside.tool import WATCH_SECONDS

HERE = Path(__file__).parent
LONGEST = 600  # seconds
COMMANDS = {
    "gremlins": "{python} -P {outside}/inject.py {tab} {url} 0 {cache}/gremlins.min.js "
    "{here}/recording/horde.js",
    "selenium": "{python} {here}/recording/click_links.py {devtools} {chromedriver} {url}",
}
CASES = (("gremlins", "todomvc"), ("gremlins", "datasette"), ("selenium", "datasette"))


def cpu_seconds() -> float:
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


@contextlib.contextmanager
def without_recording() -> Iterator[None]:
    with (
        mock.patch.object(Tab, "record"),
        mock.patch.object(Watcher, "wait", lambda _, seconds: time.sleep(seconds)),
    ):
        yield


def measure(workload: str, app: str) -> dict[str, float]:
    """Run a workload, which prints "finished" at its end."""
    keys = {key: shipped("tool", "gremlins").config[key] for key in ("install", "version")}
    with contextlib.ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "log"
        command = f"exec {COMMANDS[workload]} > {log}"
        tool = OutsideTool.model_validate({**keys, "kinds": ["web"], "command": command})
        resources = stack.enter_context(contextlib.closing(ActorResources()))
        browser = stack.enter_context(contextlib.closing(LentChromium()))
        driver = stack.enter_context(
            contextlib.closing(resources.open(shipped("app", app), browser))
        )
        harness = driver.harness()
        exploration = Exploration(driver, Budget(None, LONGEST), outside_steps=harness.take_steps)
        run = stack.enter_context(tool.attached(harness, HERE, 0, LONGEST))
        with exploration:
            began = cpu_seconds()
            run.start(LONGEST)
            while not (log.exists() and "finished" in log.read_text()):
                assert exploration.has_budget, f"{workload} did not finish on {app}"
                harness.wait(WATCH_SECONDS)
                harness.watch("")
                exploration.watch()
            spent = {"cpu": cpu_seconds() - began, "wall": exploration.seconds}
        return spent | {"steps": exploration.steps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    rows = []
    for _ in range(parser.parse_args().repeats):
        for workload, app in CASES:
            for mode, context in (("with", contextlib.nullcontext), ("without", without_recording)):
                with context():
                    rows.append(
                        {"case": f"{workload} {app}", "mode": mode} | measure(workload, app)
                    )
                print(rows[-1], flush=True)
    print(
        pd.DataFrame(rows).pivot_table(["cpu", "wall", "steps"], "case", "mode", "median").round(1)
    )


if __name__ == "__main__":
    main()
