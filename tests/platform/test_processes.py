"""The real command in a process of its own: what it contacts, and what it leaves behind."""

import contextlib
import ipaddress
import json
import re
import shutil
import signal
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from guisweep.config.expansion import expand
from guisweep.tracking.ledger import Ledger
from guisweep.tracking.store import Status, Store
from guisweep_workers.processes import free_port

ISOLATED = (
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
)
TRACED = (
    "strace",
    "--follow-forks",
    "--seccomp-bpf",
    "--trace=connect,bind,sendto,sendmsg,sendmmsg",
)


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def wait_for_metrics(store, launcher):
    def has_metrics():
        assert launcher.poll() is None, launcher.communicate()[0]
        return (sweep := store.find("long")) and sweep.runs and sweep.runs[0].metrics

    eventually(has_metrics)


def alive(processes):
    living = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


@contextlib.contextmanager
def ending(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def test_a_first_sweep_addresses_nothing_but_loopback(project):
    probe = [*ISOLATED, *TRACED, "true"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs strace, ip and the right to make a network namespace")
    project.add_tool()
    log = project.folder / "calls.log"
    words = "run app=maze tool=mine tool.mood=calm,raises seed=0 budget.steps=20 cluster.workers=1"
    with ending(project.start(*words.split(), before=(*ISOLATED, *TRACED, "-o", log))) as process:
        output = process.communicate()[0]  # strace waits for every process, so none is left
    assert process.returncode == 1, output
    assert "1 of 2 trials finished, 1 failed" in output
    assert "guisweep ui" in output
    assert "Traceback" not in output

    pattern = r'(\w+)\(.*?port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"'
    calls = set(re.findall(pattern, log.read_text()))
    assert {call for call, _, _ in calls} >= {"bind", "connect"}
    outside = set()
    for call, port, text in calls:
        address = ipaddress.ip_address(text.removeprefix("::ffff:"))
        if not address.is_loopback or port == "53":
            outside.add((call, port, text))
    assert not outside


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_closes_the_runs_and_leaves_no_process(project, location, number):
    store = Store(location)
    project.add_tool()
    words = "run name=long app=maze tool=mine trials=3 budget.seconds=600 cluster.workers=1"
    with ending(project.start(*words.split())) as process:
        wait_for_metrics(store, process)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        output = process.communicate()[0]
    assert process.returncode == 130, output
    assert "0 of 3 trials finished, 1 killed, 2 waiting" in output
    sweep = store.sweep("long")
    assert [run.status for run in sweep.runs] == [Status.KILLED]
    assert store.client.get_run(sweep.run_id).info.status == "KILLED"
    assert store.read(sweep.runs[0].id, "trace.jsonl")
    eventually(lambda: not alive(family), seconds=10)


def test_a_killed_launcher_leaves_no_process(project, location):
    store = Store(location)
    with ending(project.start("run", "name=long", "app=maze", "seed=0")) as process:
        wait_for_metrics(store, process)
        family = psutil.Process(process.pid).children(recursive=True)
    eventually(lambda: not alive(family), seconds=10)


def test_the_ui_serves_the_store_on_loopback_without_telemetry(project, location):
    ledger = Ledger(Store(location), expand(["name=shown", "app=maze"]), None)
    port = free_port()

    def get(path):
        url = f"http://127.0.0.1:{port}/ajax-api/{path}"
        with build_opener(ProxyHandler({})).open(url) as response:
            return json.load(response)

    with ending(project.start("ui", "--port", str(port))) as process:
        link = next(line for line in process.stdout if "shown" in line)
        assert f"http://127.0.0.1:{port}/#/experiments/{ledger.experiment_id}/runs" in link
        answer = get(f"2.0/mlflow/experiments/get?experiment_id={ledger.experiment_id}")
        assert answer["experiment"]["name"] == "shown"
        assert get("3.0/mlflow/ui-telemetry")["disable_ui_telemetry"] is True
        family = psutil.Process(process.pid).children(recursive=True)
        sockets = [connection for child in family for connection in child.net_connections()]
        assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}
        process.terminate()
    eventually(lambda: not alive(family), seconds=10)
