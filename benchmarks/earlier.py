"""Checks out an earlier commit, so that a benchmark can run it beside this one."""

import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def check_out(commit: str, folder: Path) -> Path:
    """Give a folder that, on PYTHONPATH, hides the installed packages."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    project = tomllib.loads((folder / "pyproject.toml").read_text())
    (packages := folder / "packages").mkdir()
    for name, place in project["tool"]["setuptools"]["package-dir"].items():
        (packages / name).symlink_to(folder / place)
    return packages
