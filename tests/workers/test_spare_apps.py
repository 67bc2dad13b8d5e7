"""Copies of an app that are started ahead of time."""

import os
import sys
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
from needs import need
from trials import Record
from waiting import eventually

from guisweep_workers.apps.sandbox import sandbox_problem
from guisweep_workers.core.model import RESTART
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.entry.checks import app_spec
from guisweep_workers.entry.replay_driver import ReplayDriver
from guisweep_workers.runner import run_trial

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins processes")


@pytest.fixture
def spare_core(resources):
    resources.spares.use_cores([core := max(os.sched_getaffinity(0))])
    yield core
    resources.spares.use_cores([])


@pytest.fixture
def app(tmp_path):
    (tmp_path / "index.html").write_text("<button onclick='absent()'>Go</button>")
    serve = "{python} -I -S {bundled}/serve_static.py {port} ."
    config = {"url": "http://127.0.0.1:{port}/", "start": f"echo $$ >>starts; exec {serve}"}
    return Component("mine", config, tmp_path)


def starts(app):
    return list(map(int, (app.folder / "starts").read_text().split()))


def test_the_next_copy_starts_on_the_spare_core_and_then_moves(resources, spare_core, app):
    resources.open(app, "chromium").close()
    eventually(lambda: len(starts(app)) == 2)
    spare = psutil.Process(starts(app)[1])
    assert spare.cpu_affinity() == [spare_core]
    with closing(resources.open(app, "chromium")) as driver:
        assert driver.app.process_ids() == [spare.pid]
        assert spare.cpu_affinity() == psutil.Process().cpu_affinity()
    resources.spares.close()
    assert [psutil.pid_exists(pid) for pid in starts(app)] == [False] * 3


def test_faults_are_replayed_on_copies(resources, spare_core, app, shipped):
    record = Record()
    run_trial(
        Trial(shipped("tool", "crawler"), app, Budget(1), shrink_seconds=60), resources, record
    )
    assert [(fault["verdict"], fault["actions"]) for fault in record.faults] == [
        ("reproducible", 1)
    ]


def test_replays_fork_a_server_that_allows_it_and_start_no_copy(
    resources, spare_core, app, shipped
):
    need(not sandbox_problem(), sandbox_problem())
    start = "exec {python} {fork_server} socketserver.TCPServer.__init__ {bundled}/serve_static.py"
    keys = {"sandbox": True, "start": f"{start} {{port}} ."}
    trial = Trial(shipped("tool", "crawler"), replace(app, config=app.config | keys), Budget(1))
    with closing(ReplayDriver(trial, resources, None)) as driver:
        copy = driver.web.app
        driver.faults()
        driver.perform(RESTART)
        assert (driver.web.app, copy.starts) == (copy, 2)
        assert resources.spares.take(copy.spec, app.folder) is None


@pytest.mark.parametrize("keys", [{"max_parallel": 1}, {"url": "http://127.0.0.1:1/"}])
def test_an_app_that_takes_one_trial_at_a_time_gets_no_copy(resources, spare_core, app, keys):
    assert resources.spares.suits(app_spec(app))
    assert not resources.spares.suits(app_spec(Component("mine", app.config | keys)))
