"""Sweeps on a real Ray and real stores."""

import contextlib
import json
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest
import yaml
from exported import run_exported
from phones import as_shared_server
from waiting import alive, eventually

from guisweep.cli.progress import PlainProgress
from guisweep.cluster import retries, slot
from guisweep.cluster.cores import actor_cores, cores_for_spares, left_over, usable_cores
from guisweep.cluster.deadlines import overrun
from guisweep.cluster.hosts import ThisMachine
from guisweep.cluster.interrupts import Interrupts
from guisweep.cluster.pool import Pool
from guisweep.cluster.ray_calls import ClusterError
from guisweep.cluster.ray_cluster import private_cluster
from guisweep.config.expansion import expand
from guisweep.launch import Plan, launch
from guisweep.resumption.sweep import missing_part
from guisweep.tracking.location import Location
from guisweep.tracking.reading.store import Status, Store
from guisweep.tracking.server import serving
from guisweep.tracking.writing.run_writer import RunWriter
from guisweep_workers.core.logs import logging_to
from guisweep_workers.core.processes import free_port
from guisweep_workers.drivers.android.device import Device
from guisweep_workers.drivers.android.sources import device_states
from guisweep_workers.drivers.android.stand_in_process import stand_in
from guisweep_workers.scripts.format import read_script
from guisweep_workers.simulated.phone.phone import APK

PAIR = """
    import os


    class Pair:
        COOPERATES, agents = True, 2

        def __init__(self, mood):
            self.mood = mood

        def run(self, exploration):
            while exploration.has_budget:
                exploration.reset()
                exploration.exchange()
                if exploration.agent and self.mood == "raises":
                    raise ValueError("no luck")
                if exploration.agent and self.mood == "dies":
                    os._exit(1)
"""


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
def run(cluster, location, monkeypatch):
    monkeypatch.setattr(retries, "FIRST_DELAY_SECONDS", 0)

    def run(command, observer=None):
        plan = Plan.of(expand(['name="it\'s"', "app=maze", *command.split()]), location)
        return launch(plan, observer or Watcher(), Interrupts(), print, cluster)

    return run


def test_a_sweep_is_stored_in_mlflow_and_a_second_launch_runs_only_missing_trials(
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
        "budget.seconds=0.5 cluster.grace_seconds=2 cluster.workers=2 cluster.retries=0",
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
    assert b"time.sleep(600)" in store.read(runs["hangs"].id, "traceback.txt")
    assert len(store.read(runs["hangs"].id, "trace.jsonl").splitlines()) == 1
    stored = [path for path in location.file.parent.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"hunter2" in path.read_bytes()]
    _, output = guisweep("status", "it's")
    assert "1 of 4 trials finished, 3 failed" in output
    assert r"[bold]refused\x1b[2J" in output


@pytest.mark.slow
def test_an_app_and_seed_stay_on_one_node_unless_it_is_lost(run, monkeypatch):
    handle, start, started = slot.Slot._handle, slot.Slot.start, []

    def as_a_node(self, method, response):
        handle(self, method, f"node {self.created}" if method == "node_id" else response)

    def start_and_lose_the_first(self, job, helpers):
        start(self, job, helpers)
        self.loss = "" if started else "its node was lost."
        started.append((job.planned.seed, self.node))

    monkeypatch.setattr(slot.Slot, "_handle", as_a_node)
    monkeypatch.setattr(slot.Slot, "start", start_and_lose_the_first)
    sweep = run(
        "tool=random,crawler trials=3 budget.seconds=0.1 shrink.seconds=0 cluster.workers=2"
    )
    assert len(sweep.finished) == 6
    assert sorted(seed for seed, _ in set(started[1:])) == [0, 1, 2]


def test_two_agents_are_one_trial_that_finds_more(project, location, run):
    sweep = run("tool=scout tool.agents=2,1 app.doors=20 seed=0 budget.steps=12 cluster.workers=2")
    one, two = sorted(sweep.runs, key=lambda run: run.params["tool.agents"])
    assert (one.status, two.status, two.tags["agents"]) == (Status.FINISHED, Status.FINISHED, "2")
    assert (two.metrics["steps"], two.metrics["all_steps"]) == (12, 24)
    assert two.metrics["covered/doors"] > one.metrics["covered/doors"]


def test_a_trial_fails_with_the_reason_of_its_helper(project, location, run):
    project.write("conf/tool/pair.yaml", "_target_: pair.Pair\nmood: raises\n")
    project.write("conf/tool/pair.py", PAIR)
    sweep = run(
        "tool=pair tool.mood=raises,dies,calm seed=0 budget.seconds=2 cluster.workers=2 "
        "cluster.retries=0"
    )
    runs = {run.params["tool.mood"]: run for run in sweep.runs}
    assert runs["calm"].status is Status.FINISHED
    assert runs["raises"].reason.startswith("agent 2: ValueError: no luck")
    assert runs["dies"].reason.startswith("agent 2: its actor was lost")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("app=maze cluster.workers=1", "needs 2 actors, and this sweep has 1"),
        ("app=maze --in-process", "Leave out --in-process"),
        ("app=served", "needs its own copy of the app"),
    ],
)
def test_agents_without_actors_or_copies_are_refused(project, guisweep, words, message):
    project.write("conf/app/served.yaml", "url: http://127.0.0.1:9/\n")
    status, printed = guisweep("run", "tool=scout", "tool.agents=2", *words.split())
    assert status != 0
    assert message in printed


def test_the_wait_for_agents_times_out_if_the_autoscaler_is_at_its_limit(project, run, monkeypatch):
    monkeypatch.setattr(ThisMachine, "autoscales", True)
    monkeypatch.setattr(ThisMachine, "capacity", lambda *_: 1)
    monkeypatch.setattr(Pool, "unplaced_seconds", 0)  # The one actor may start slowly.
    with pytest.raises(ClusterError, match="is 2, and only 1 of its actors could start in 1 s"):
        run("tool=scout tool.agents=2 seed=0 cluster.workers=2 cluster.patience_seconds=1")


def test_shares_of_cores_are_equal():
    assert [actor_cores(index, 3, range(8)) for index in range(3)] == [[0, 1], [2, 3], [4, 5]]
    assert [actor_cores(index, 4, [2, 5]) for index in range(4)] == [[2], [5], [2], [5]]
    assert actor_cores(0, 3, [2, 5]) == [2, 5]


def test_a_trial_with_a_step_budget_may_take_long_but_not_stall(project):
    trial = expand(["app=maze", "budget.steps=9"]).trials[0].trial
    assert overrun(trial, "exploring", in_phase=9999, since_step=1, grace=60) is None
    assert "no step" in overrun(trial, "exploring", in_phase=9999, since_step=301, grace=60)
    assert "still starting" in overrun(trial, "starting", in_phase=999, since_step=999, grace=60)


SABOTEUR = """
    import contextlib
    import os
    from pathlib import Path

    import psutil


    class Saboteur:
        \"\"\"Injects one fault into each attempt, until there is none left.\"\"\"

        def run(self, exploration):
            screen = exploration.reset()
            faults = Path("faults.txt").read_text().split()
            Path("faults.txt").write_text(" ".join(faults[1:]))
            family = psutil.Process().children(recursive=True)
            with Path("pids.txt").open("a") as file:
                print(*(process.pid for process in family), file=file)
            if faults[:1] == ["actor"]:
                os.kill(os.getpid(), 9)
            if faults[:1] == ["raise"]:
                raise ValueError("once")
            for process in family:
                with contextlib.suppress(psutil.Error):
                    if any(word in " ".join(process.cmdline()) for word in faults[0].split(",")):
                        process.kill()
            # A click on this page sends no request.
            while exploration.has_budget:
                exploration.step(next(a for a in screen.actions if a.target))
"""


def test_a_trial_survives_the_loss_of_its_browser_app_and_actor(project, location, run, guisweep):
    project.write("conf/tool/saboteur.yaml", "_target_: saboteur.Saboteur\n")
    project.write("conf/tool/saboteur.py", SABOTEUR)
    project.write("faults.txt", "--remote-debugging actor raise serve_static")
    sweep = run("app=tabs tool=saboteur seed=0 budget.steps=9 shrink.seconds=0 cluster.retries=4")
    (attempts,) = sweep.attempts.values()
    assert [run.attempt for run in attempts] == [1, 2, 3, 4]
    assert [run.status for run in attempts] == [Status.FAILED] * 3 + [Status.FINISHED]
    assert attempts[-1].metrics["faults"] == 1  # The app went down.
    reasons = ("browser", "its process died", "ValueError: once", "")
    assert all(reason in run.reason for reason, run in zip(reasons, attempts, strict=True))
    assert "retried: 1 attempt of saboteur on tabs: ValueError" in guisweep("status", "it's")[1]
    pids = {int(pid) for pid in (project.folder / "pids.txt").read_text().split()}
    eventually(lambda: not alive(p for p in psutil.process_iter() if p.pid in pids), seconds=10)


def test_a_broken_tool_stops_early_and_the_others_continue(project, run, guisweep):
    project.add_tool()
    sweep = run("tool=mine tool.mood=raises,calm trials=12 budget.steps=2 cluster.workers=1")
    moods = Counter((run.params["tool.mood"], run.status) for run in sweep.runs)
    assert moods["calm", Status.FINISHED] == 12
    assert 3 <= moods["raises", Status.FAILED] < 12
    assert max(map(len, sweep.attempts.values())) == 2
    output = guisweep("status", "it's")[1]
    assert "all failed the same way: ValueError" in output
    assert "After a fix to your files: guisweep run" in output


def test_resume_needs_only_the_store_and_closes_what_was_left_open(
    project, location, cluster, monkeypatch, tmp_path_factory
):
    project.add_tool()
    monkeypatch.setenv("MY_TOKEN", "hunter2")
    monkeypatch.setenv("GUISWEEP_CACHE", str(tmp_path_factory.mktemp("cache")))
    words = "name=n app=maze tool=mine tool.token=${oc.env:MY_TOKEN} trials=3 budget.steps=5"
    sweep, store = expand([*words.split(), "cluster.workers=1"]), Store(location)
    writer = RunWriter(store, sweep, None)
    writer.close_run(done := writer.open_run(sweep.trials[0]), Status.FINISHED)
    writer.open_run(sweep.trials[1])
    shutil.rmtree(project.folder / "conf")

    stored = store.sweep("n")
    plan = Plan.against(missing_part(store, stored, []), location, stored)
    resumed = launch(plan, Watcher(), Interrupts(), print, cluster)
    assert [[run.status for run in resumed.attempts[t.key]] for t in sweep.trials] == [
        [Status.FINISHED],
        [Status.KILLED, Status.FINISHED],
        [Status.FINISHED],
    ]
    assert resumed.runs[0].id == done
    assert resumed.manifest.variants == stored.manifest.variants
    assert store.client.get_run(resumed.run_id).info.status == "FINISHED"


GATED = """
    import time
    from pathlib import Path


    class Gated:
        \"\"\"Waits halfway through its budget until the file `gate` is gone.\"\"\"

        def run(self, exploration):
            screen = exploration.reset()
            while exploration.has_budget:
                screen = exploration.step(exploration.rng.choice(screen.actions)).screen
                while exploration.steps == 30 and Path("gate").exists():
                    time.sleep(0.05)
"""


def stored_results(store, sweep):
    """Return each trial's actions and metric series, without what depends on the clock."""
    results = []
    for run in sweep.runs:
        trace = map(json.loads, store.read(run.id, "trace.jsonl").splitlines())
        series = {
            name: sorted((p.step, p.value) for p in store.client.get_metric_history(run.id, name))
            for name in run.metrics
        }
        series["seconds"] = [step for step, _ in series["seconds"]]
        results.append(([step["action"] for step in trace], series))
    return results


def test_a_server_outage_loses_no_trial_and_no_metric(project, location, cluster, monkeypatch):
    monkeypatch.setattr(slot, "DELIVERY_SECONDS", 0)
    project.write("conf/tool/gated.yaml", "_target_: gated.Gated\n")
    project.write("conf/tool/gated.py", GATED)
    port, running, store = free_port(), contextlib.ExitStack(), Store(location)

    def run(name, location, observer):
        words = "app=maze tool=gated trials=2 budget.steps=60 shrink.seconds=0 cluster.workers=1"
        plan = Plan.of(expand([f"name={name}", *words.split()]), location)
        return launch(plan, observer, Interrupts(), print, cluster)

    def start_server():
        return running.enter_context(serving(location, "127.0.0.1", port))

    class Outage(Watcher):
        """Stops the server in the middle of the first trial, until the second has ended."""

        def __init__(self):
            super().__init__()
            self.jobs, self.is_reported, self.is_over = {}, False, False

        def warn(self, text):
            self.is_reported |= "their results wait" in text

        def tick(self, jobs):
            self.jobs |= {job.attempt_id: job for job in jobs if job}
            if gate.exists() and any(run.metrics for run in store.sweep("outage").runs):
                running.close()
                gate.unlink()
            ended = sum(bool(job.outcome) for job in self.jobs.values())
            if ended == 2 and self.is_reported and not self.is_over:
                self.is_over = True
                start_server().wait_until_ready()

    with running:
        server = start_server()
        expected = stored_results(store, run("undisturbed", location, Watcher()))
        server.wait_until_ready()
        gate = project.write("gate", "")
        sweep = run("outage", Location(server.url), outage := Outage())
    assert outage.is_over
    assert [(run.status, run.attempt) for run in sweep.runs] == [(Status.FINISHED, 1)] * 2
    assert [len(actions) for actions, _ in expected] == [60, 60]
    assert stored_results(store, sweep) == expected


def test_a_dead_devices_trial_goes_to_a_spare_and_no_other_is_touched(run, monkeypatch, guisweep):
    with (
        as_shared_server(monkeypatch) as server,
        stand_in() as (doomed, process),
        stand_in() as (spare, _),
        stand_in() as (unnamed, _),
    ):
        device_states([unnamed])

        class Killer(Watcher):
            def tick(self, jobs):
                if any(job and job.progress.phase == "exploring" for job in jobs):
                    process.kill()

        sweep = run(
            f"app=android app.apk={APK} app.offline_seconds=1 app.pause_seconds=0 seed=0 "
            "tool=ats,monkey budget.seconds=2 shrink.seconds=0 cluster.workers=1 "
            f"cluster.devices={doomed},{spare}",
            Killer(),
        )
        assert Device(server, unnamed).shell("logcat -d") == ""
    assert [(run.status, run.tags["serial"]) for run in sweep.runs] == [
        (Status.FINISHED, spare)
    ] * 2
    (lost,) = [r for runs in sweep.attempts.values() for r in runs if r.status is Status.FAILED]
    assert doomed in lost.reason
    assert all(run.metrics["coverage/activities"] > 0 for run in sweep.runs)
    assert "the APK is not instrumented" in guisweep("status", "it's")[1]


def test_planners_share_the_sweep_the_store_and_the_report(run, guisweep):
    sweep = run(
        "tool=saycanpay,topdown tool.score=say app=hanoi,maze llm=none trials=2 budget.steps=3"
    )
    assert [(r.params["tool"], r.params["llm"], r.metrics["steps"]) for r in sweep.runs] == [
        ("saycanpay", "none", 3)
    ] * 2
    assert {"success", "optimal", "llm_calls"} <= set(sweep.runs[0].metrics)
    assert "success  optimal" in guisweep("status", "it's")[1]
    assert guisweep("report", "it's", "--out", "out")[0] == 0
    assert "Success rate" in Path("out/index.html").read_text()


def test_a_goal_in_words_becomes_a_test_that_passes(run, guisweep, site, project):
    url = f"{site.url}/planning/kiosk.html"
    run(f"tool=crawler app=url app.url={url} seed=0 budget.steps=40 cluster.workers=1")
    # The graph does not show that paying needs a newspaper in the basket.
    goal = "see the opening hours, then pay"
    status, output = guisweep("plan", "it's", "--goal", goal, "--out", "out")
    assert status == 0, output
    (script,), (test,) = (list(project.folder.glob(f"out/*.{end}")) for end in ("yaml", "py"))
    assert [step.target for step in read_script(script).steps][-1] == "#pay"
    assert guisweep("run", "tool=fuzzer", f"tool.seeds={script}", "app=maze", "--dry-run")[0] == 0
    source = test.read_text()
    test.unlink()
    assert run_exported(project.folder / "out", source)[0] == 0
    site.replaced["/planning/till.html"] = '<button id="pay">Pay</button>'
    status, output = run_exported(project.folder / "out", source)
    assert (status, 'payment") is not on' in output) == (1, True), output

    status, output = guisweep("plan", "it's", "--goal", "launch a rocket")
    assert (status, "found no plan that holds" in output) == (1, True), output


def test_an_actors_log_is_shown_and_kept_with_why_the_trial_was_retried(
    project, location, run, monkeypatch
):
    project.add_tool()
    monkeypatch.setenv("TOKEN", "hunter2-hunter2")
    with logging_to((shown := []).append, "guisweep"):
        sweep = run("tool=mine tool.mood=raises +tool.token=${oc.env:TOKEN} seed=0 budget.steps=5")
    ((_, second),) = sweep.attempts.values()
    kept = Store(location).read(second.id, "trial.log").decode()
    why = "step 0: This is a retry. The attempt before failed: ValueError"
    assert why in kept
    assert any(line.startswith(f"actor 1, {why}") for line in shown)
    assert any(line.endswith("since it raised the same twice.") for line in shown)
    assert ("TOKEN" in kept, "hunter2" in kept + "".join(shown)) == (True, False)


def test_screenshots_do_not_make_a_trial_overrun(project):
    trial = expand(["app=maze", "budget.seconds=60"]).trials[0].trial
    assert overrun(trial, "exploring", in_phase=150, since_step=1, grace=60) is None
    assert "overran" in overrun(trial, "exploring", in_phase=150, since_step=90, grace=60)


@pytest.mark.parametrize(("workers", "cores"), [(1, 1), (2, 2), (2, 4), (3, 8), (4, 2), (4, 5)])
def test_no_app_starts_ahead_on_a_timed_trials_core(workers, cores):
    shares = [actor_cores(index, workers, range(cores)) for index in range(workers)]
    spare = cores_for_spares(shares[0], left_over(workers, range(cores)), is_timed=True)
    assert set(spare) == set(range(cores)).difference(*shares)
