"""Times the reset that precedes each replay of a fault, on each app of the benchmark.

python benchmarks/resets.py --scores benchmarks/scores/resets.csv

It prints each part's median as a Markdown table. An app, its browser and guisweep share one core,
and no spare copy is started ahead. Linux only.
"""

import argparse
import contextlib
import ctypes
import multiprocessing
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import pandas as pd
import psutil

from guisweep.cluster.hardware import describe_hardware
from guisweep.config.catalog import Catalog
from guisweep.config.components import composed
from guisweep_workers.apps.fork_server import ForkServer
from guisweep_workers.apps.running import RunningApp
from guisweep_workers.core.errors import GuisweepError
from guisweep_workers.core.folders import BUNDLED
from guisweep_workers.core.model import RESTART
from guisweep_workers.core.trial import Component
from guisweep_workers.core.yaml_files import read_yaml
from guisweep_workers.drivers.web.driver import WebDriver
from guisweep_workers.drivers.web.login.form_login import LoginSession
from guisweep_workers.drivers.web.stepping.app_window import AppWindow
from guisweep_workers.entry.installing import install
from guisweep_workers.entry.resources import ActorResources

CATALOG = Catalog(BUNDLED)
PARTS = ("stop", "copy data", "start", "new profile", "login", "first page")
_MARKS = (".began", ".copied")
_PR_SET_CHILD_SUBREAPER = 36


def benchmark_apps() -> list[str]:
    splits = (app for name in ("train", "validation", "test") for app in CATALOG.split(name))
    return [*splits, *read_yaml(CATALOG.find("experiment", "train_bugs").path)["app"]]


class Usage(NamedTuple):
    parent: int
    seconds: float  # of CPU time
    reaped_seconds: float  # that of its children that have ended


def process_tree() -> dict[int, Usage]:
    """Return the usage of this process and of all below it, by process id."""
    tree = {}
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            tree[process.pid] = Usage(process.ppid(), sum(times[:2]), sum(times[2:4]))
    return tree


def descendants_cpu(before: dict[int, Usage], after: dict[int, Usage]) -> float:
    """Return the CPU seconds that the processes below this one have used between two readings."""
    counted = defaultdict[int, float](float)  # what a process may have reaped that was used before
    for pid, usage in before.items():
        counted[pid] += usage.reaped_seconds if pid in after else 0
        if pid not in after:
            while pid not in after and pid in before:
                pid = before[pid].parent
            counted[pid] += usage.seconds + usage.reaped_seconds
    # The time of a process that ends with its sandbox is lost, and must not be subtracted.
    reaped = sum(max(usage.reaped_seconds - counted[pid], 0) for pid, usage in after.items())
    return reaped + sum(
        usage.seconds - before.get(pid, Usage(0, 0, 0)).seconds
        for pid, usage in after.items()
        if pid != os.getpid()
    )


class Stopwatch:
    """Charges wall and CPU seconds to the current part of a reset, without its own cost."""

    def __init__(self) -> None:
        self.wall, self.cpu = dict.fromkeys(PARTS, 0.0), dict.fromkeys(PARTS, 0.0)
        self._part, self._wall_began, self._cpu_began = "", 0.0, 0.0
        self._tree: dict[int, Usage] = {}

    def switch(self, part: str) -> None:
        wall, cpu, tree = time.monotonic(), time.process_time(), process_tree()
        if self._part:
            self.wall[self._part] += wall - self._wall_began
            self.cpu[self._part] += cpu - self._cpu_began + descendants_cpu(self._tree, tree)
        self._part, self._tree = part, tree
        self._wall_began, self._cpu_began = time.monotonic(), time.process_time()

    def split_start(self, scratch: Path, since: float) -> None:
        """Move the time between the marks that `with_marks` leaves from "start" to "copy data"."""
        first, last = (scratch / name for name in _MARKS)
        if last.exists() and last.stat().st_mtime > since:  # A fork does not run the command.
            times = re.findall(r"(\d+)m([\d.]+)s", last.read_text())
            cpu = sum(60 * int(minutes) + float(seconds) for minutes, seconds in times)
            wall = last.stat().st_mtime - first.stat().st_mtime
            for clock, seconds in ((self.wall, wall), (self.cpu, cpu)):
                clock["start"] -= seconds
                clock["copy data"] += seconds

    @contextlib.contextmanager
    def during(self, owner: type, method: str, part: str, then: str = "") -> Iterator[None]:
        """Switch to `part` whenever a method is called, and to `then` when it returns."""
        original: Callable[..., Any] = getattr(owner, method)

        def timed(*args: Any, **keywords: Any) -> Any:
            self.switch(part)
            result = original(*args, **keywords)
            if then:
                self.switch(then)
            return result

        with mock.patch.object(owner, method, timed):
            yield


def with_marks(start: str) -> str:
    """Make a `start` command record the time of all that comes before its last command."""
    *preparation, server = re.split(r"(?<!\\)\n", start.strip())
    first, last = (f"times > {{dir}}/{name}" for name in _MARKS)
    return "\n".join([first, *preparation, last, server]) if preparation else start


def time_resets(name: str, repeats: int) -> list[dict[str, Any]]:
    file = CATALOG.find("app", name)
    config = composed(CATALOG, file)[0]
    app = Component(name, config | {"start": with_marks(config["start"])}, file.path.parent)
    install(app, print)
    rows = []
    with (
        contextlib.closing(ActorResources()) as resources,
        contextlib.closing(resources.open(app, "chromium", measure=False)) as driver,
    ):
        assert isinstance(driver, WebDriver)
        after_profile = "login" if app.config.get("login") else "first page"
        for repeat in range(repeats):
            watch, began = Stopwatch(), time.time()
            with (
                watch.during(ForkServer, "reset", "copy data", then="start"),
                watch.during(RunningApp, "_launch", "start"),
                watch.during(AppWindow, "open", "new profile", then=after_profile),
                watch.during(LoginSession, "_run_script", "login", then="first page"),
            ):
                watch.switch("stop")
                driver.perform(RESTART)
                driver.observe()
                watch.switch("")
            watch.split_start(Path(driver.app.expand("{dir}")), began)
            rows += [
                {"app": name, "repeat": repeat, "part": part}
                | {"wall": round(watch.wall[part], 3), "cpu": round(watch.cpu[part], 3)}
                for part in PARTS
            ]
    return rows


def try_resets(name: str, repeats: int) -> list[dict[str, Any]]:
    """Return no rows for an app that fails, so that the other apps' figures are not lost."""
    try:
        return time_resets(name, repeats)
    except GuisweepError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return []


def take_a_core(cores: "multiprocessing.SimpleQueue[int]") -> None:
    os.sched_setaffinity(0, {cores.get()})
    # A stopped server's processes are orphaned, and their CPU time would be lost with them.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)


def markdown(scores: pd.DataFrame, clock: str) -> str:
    table = scores.pivot_table(clock, "app", "part", "median", sort=False)
    totals = scores.groupby(["app", "repeat"])[["wall", "cpu"]].sum().groupby("app").median()
    table = totals.rename(columns={"wall": "reset", "cpu": "CPU time"}).join(table)
    rows = [["app", *table.columns], ["---"] * (1 + len(table.columns))]
    for app, seconds in table.sort_values("reset", ascending=False).iterrows():
        rows.append([f"`{app}`", *(f"{value:.2f}" for value in seconds)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", nargs="+", default=benchmark_apps())
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cores", type=int, default=len(cores), help="apps to time at once")
    parser.add_argument("--parts", choices=("wall", "cpu"), default="wall", help="their clock")
    parser.add_argument("--scores", type=Path, help="a CSV file for each reset's figures")
    options = parser.parse_args()
    print(describe_hardware(), end="\n\n", flush=True)
    free_cores: multiprocessing.SimpleQueue[int] = multiprocessing.SimpleQueue()
    for core in cores:
        free_cores.put(core)
    with multiprocessing.Pool(min(options.cores, len(cores)), take_a_core, [free_cores]) as pool:
        timed = pool.starmap(try_resets, [(app, options.repeats) for app in options.apps], 1)
    scores = pd.DataFrame(row for rows in timed for row in rows)
    if any(timed):
        if options.scores:
            scores.to_csv(options.scores, index=False)
        print(markdown(scores, options.parts))
    if failed := [app for app, rows in zip(options.apps, timed, strict=True) if not rows]:
        sys.exit(f"Not timed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
