"""The MLflow server that we advise, and a Databricks workspace, for which it stands in."""

import os
import re
import shlex
import subprocess
import sys

import pytest
import requests

from guisweep.cluster import nodes
from guisweep.tracking.client import OFFLINE
from guisweep.tracking.location import Location
from guisweep.tracking.reading.store import Store
from guisweep.tracking.server import Server
from guisweep_workers.core.processes import ProcessGroup, free_port

HOST = "127.0.0.2"  # which a server with its defaults does not listen on


@pytest.fixture(scope="module")
def advised(tmp_path_factory, empty_store):
    if sys.platform != "linux":
        pytest.skip("needs a second loopback address")
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    (folder / "mlflow.db").write_bytes(empty_store.read_bytes())
    advice = re.search("`(.*)`", nodes._USE_A_SERVER)[1].replace("5000", str(port))
    advice = advice.replace("--host HOST", f"--host {HOST}").replace("HOST", "hub.example")
    words = shlex.split(advice)
    words[words.index("--allowed-hosts") + 1] += f",{HOST}:{port}"  # No name leads here.
    quick = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_ENABLE_AI_GATEWAY": "false"}
    # As on Databricks, artifacts then have an address that does not depend on the store's.
    root = f"--default-artifact-root=http://{HOST}:{port}/api/2.0/mlflow-artifacts/artifacts"
    command = [sys.executable, "-m", *words, "--workers=1", root]
    with (folder / "log").open("a+b") as log:
        options = {"cwd": folder, "env": os.environ | OFFLINE | quick, "start_new_session": True}
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        group = ProcessGroup(process)
        try:
            (server := Server(HOST, port, process, log)).wait_until_ready()
            yield server
        finally:
            group.end(grace_seconds=1)


def test_the_advised_server_answers_to_its_name_and_to_no_other(advised):
    def status(name):
        url = f"{advised.url}/api/2.0/mlflow/experiments/get?experiment_id=0"
        return requests.get(url, headers={"Host": f"{name}:{advised.port}"}).status_code

    assert (status("hub.example"), status("other.example")) == (200, 403)


def test_a_databricks_sweep_is_an_experiment_in_a_folder(advised, guisweep, monkeypatch):
    monkeypatch.setenv("DATABRICKS_HOST", advised.url)
    monkeypatch.setenv("DATABRICKS_TOKEN", "hunter2")
    monkeypatch.setenv("GUISWEEP_DATABRICKS_FOLDER", "/Users/me/")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "databricks")
    words = "run --in-process name=night app=maze tool=ats seed=0 budget.steps=20"
    status, output = guisweep(*words.split())
    assert (status, "/Users/me/night" in output, "warning" in output) == (0, True, False), output
    assert Store(Location(advised.url)).names() == ["/Users/me/night"]
    assert Store.existing(None).names() == ["night"]
    assert "1 of 1 trial finished" in guisweep("status", "night")[1]
    assert "DATABRICKS_" in Location.resolve("databricks://profile").variable_prefixes
