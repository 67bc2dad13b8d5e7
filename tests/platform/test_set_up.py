"""The set-up script's choice of PyTorch, with stand-ins for uv and the GPU's driver."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("has_gpu", "index_answers", "is_cpu"),
    [(False, True, True), (False, False, False), (True, True, False)],
)
def test_the_cpu_build_is_taken_where_it_serves(tmp_path, has_gpu, index_answers, is_cpu):
    programs = {
        "uv": f'case "$*" in *--dry-run*) exit {int(not index_answers)};; esac; echo "$@"',
        "nvidia-smi": f"exit {int(not has_gpu)}",
        "uname": "echo Linux",
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
    command = ["sh", "scripts/make-environment.sh", tmp_path]
    printed = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
    words = printed.splitlines()[-1].split()
    pins = (ROOT / words[words.index("-r") + 1]).read_text()
    assert ("--torch-backend=cpu" in words, "nvidia-" not in pins) == (is_cpu, is_cpu)
    assert "\ntorch==" in pins
