"""Describes the machine that a trial runs on, for the report."""

import contextlib
import platform
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import psutil


@cache
def describe_hardware() -> str:
    memory = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {psutil.cpu_count()} cores, {memory:.0f} GB, {system}"


def _processor() -> str:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "darwin":
            command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
            return subprocess.check_output(command, text=True, timeout=5).strip()
        if model := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M):
            return model[1].strip()
    return "unnamed processor"
