"""The uses of Ray's and MLflow's internals stay in their two modules, and Ray's still exist.

test_report.py holds what is read from MLflow's internals to what its client gives.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("pattern", "module"),
    [
        (r"\bray\._private", "ray_internals.py"),
        (
            r"SELECT |/ajax-api/|/api/2\.0/|mlflow\.utils|import sqlite3|create_engine",
            "mlflow_internals.py",
        ),
    ],
)
def test_internals_are_used_in_one_module(pattern, module):
    files = (path for folder in ("platform", "deploy") for path in (ROOT / folder).rglob("*.py"))
    assert [path.name for path in files if re.search(pattern, path.read_text())] == [module]


def test_ray_still_has_what_is_patched():
    # In a process of its own, since Ray must be set up before it is imported. None is started.
    code = """
import os
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
from guisweep.cluster.ray_internals import lean_start, stays_on_loopback
from ray._private import services
from ray._private.node import Node
original = Node.start_monitor
with lean_start(print):  # It raises for a name that Ray lacks.
    assert Node.start_monitor is not original
assert Node.start_monitor is original and stays_on_loopback()
assert callable(services.node_ip_address_from_perspective)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
