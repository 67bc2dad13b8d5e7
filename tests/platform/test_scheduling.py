"""Sweeps on one real Ray and real stores."""

import json
import os
import sys

import pytest
import yaml

from guisweep.cli.progress import PlainProgress
from guisweep.cluster.cores import share_of, usable_cores
from guisweep.cluster.deadlines import overrun
from guisweep.cluster.interrupts import Interrupts
from guisweep.cluster.ray_cluster import private_cluster
from guisweep.config.expansion import expand
from guisweep.launch import Plan, run_on, start_actors
from guisweep.tracking.store import Status, Store


class Watcher(PlainProgress):
    def __init__(self):
        super().__init__(0)
        self.phases = set()

    def tick(self, jobs):
        self.phases.update(job.progress.phase for job in jobs if job)


@pytest.fixture(scope="module")
def cluster():
    with private_cluster(2) as cluster:
        yield cluster


@pytest.fixture
def run(cluster, location):
    def run(command, observer=None):
        plan = Plan.of(expand(['name="it\'s"', "app=maze", *command.split()]), location)
        return run_on(start_actors(cluster, plan), plan, observer or Watcher(), Interrupts())

    return run


def test_a_sweep_lands_in_mlflow_and_runs_again_only_what_it_lacks(
    project, location, run, guisweep
):
    project.add_tool()
    sweep = run("tool=random,mine noise=0,0.2 trials=2 budget.steps=40 cluster.workers=2")
    store = Store(location)
    assert [run.status for run in sweep.runs] == [Status.FINISHED] * 8
    mine = next(run for run in sweep.runs if run.params["tool"] == "mine")
    assert mine.params.items() >= {"app": "maze", "seed": "0", "budget.steps": "40"}.items()
    assert mine.tags["mlflow.runName"] == "mine maze noise=0 seed=0"
    assert mine.metrics["steps"] == 40
    assert {"seconds", "states", "faults", "reward"} <= set(mine.metrics)
    assert len(store.read(mine.id, "trace.jsonl").splitlines()) == 40
    assert yaml.safe_load(store.read(mine.id, "config.yaml"))["tool"]["mood"] == "calm"
    assert store.read(mine.id, "tool/home.txt").decode() == os.environ["HOME"]
    assert b"def pause" in store.read(sweep.run_id, "files/conf/tool/pace.py")
    if sys.platform == "linux" and len(usable_cores()) > 1:
        assert len(mine.tags["cores"].split()) == len(usable_cores()) // 2

    project.write("conf/tool/pace.py", "def pause():\n    pass\n")
    again = run("tool=random,mine noise=0 trials=3 budget.steps=40 cluster.workers=1")
    old = {run.id for run in sweep.runs}
    kept = [run.params["tool"] for run in again.runs if run.id in old]
    added = sorted((r.params["tool"], r.params["seed"]) for r in again.runs if r.id not in old)
    assert kept == ["random"] * 4
    assert added == [("mine", "0"), ("mine", "1"), ("mine", "2"), ("random", "2")]

    status, output = guisweep("run", 'name="it\'s"', "app=maze", "trials=3", "budget.steps=40")
    assert status == 0
    assert "none runs" in output
    assert "5 more trials" in output
    report = json.loads(guisweep("status", "it's", "--json")[1])
    assert (report["planned"], report["finished"], report["baseline"]) == (8, 8, "random")


def test_a_trial_that_raises_dies_or_hangs_fails_alone(
    project, location, run, guisweep, monkeypatch
):
    project.add_tool()
    monkeypatch.setenv("MY_TOKEN", "hunter2")
    watcher = Watcher()
    sweep = run(
        "tool=mine tool.mood=raises,dies,hangs,calm tool.token=${oc.env:MY_TOKEN} seed=0 "
        "budget.seconds=0.5 cluster.grace_seconds=3 cluster.workers=2",
        watcher,
    )
    runs = {run.params["tool.mood"]: run for run in sweep.runs}
    assert runs.pop("calm").status is Status.FINISHED
    assert {run.status for run in runs.values()} == {Status.FAILED}
    assert "ValueError" in runs["raises"].reason
    assert "its process died" in runs["dies"].reason
    assert "overran its budget" in runs["hangs"].reason
    assert "exploring" in watcher.phases

    store = Store(location)
    assert b"mine.py" in store.read(runs["raises"].id, "traceback.txt")
    assert store.read(runs["raises"].id, "output.log") == b"sending ${oc.env:MY_TOKEN}\n"
    stored = [path for path in location.file.parent.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"hunter2" in path.read_bytes()]
    _, output = guisweep("status", "it's")
    assert "1 of 4 trials finished, 3 failed" in output
    assert r"[bold]refused\x1b[2J" in output


def test_shares_of_cores_are_equal():
    assert [share_of(index, 3, range(8)) for index in range(3)] == [[0, 1], [2, 3], [4, 5]]
    assert [share_of(index, 4, [2, 5]) for index in range(4)] == [[2], [5], [2], [5]]
    assert share_of(0, 3, [2, 5]) == [2, 5]


def test_a_trial_with_a_step_budget_may_take_long_but_not_stall(project):
    trial = expand(["app=maze", "budget.steps=9"]).trials[0].trial
    assert overrun(trial, "exploring", in_phase=9999, since_step=1, grace=60) is None
    assert "no step" in overrun(trial, "exploring", in_phase=9999, since_step=301, grace=60)
    assert "still starting" in overrun(trial, "starting", in_phase=999, since_step=999, grace=60)
