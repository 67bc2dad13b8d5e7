"""A real Ray cluster whose nodes share no files, and a real MLflow server."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKS = Path(__file__).parents[2] / "benchmarks/cluster_checks.py"
PROBE = ("unshare", "--net", "--pid", "--fork", "ip", "link", "add", "hub", "type", "bridge")


@pytest.mark.slow
def test_unfit_nodes_are_named_and_a_fit_one_runs_the_users_files():
    if not shutil.which("unshare") or subprocess.run(PROBE, capture_output=True).returncode:
        pytest.skip("needs ip, and root's right to make namespaces")
    result = subprocess.run([sys.executable, CHECKS], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
