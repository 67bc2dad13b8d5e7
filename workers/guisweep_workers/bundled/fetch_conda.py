"""Unpacks a package of conda-forge alone: fetch_conda.py NAME=VERSION SHA256 TARGET."""

import json
import shutil
import subprocess
import sys
from pathlib import Path


def fetch(package: str, sha256: str, target: str) -> None:
    if shutil.which("micromamba") is None:
        sys.exit(f"micromamba is needed to fetch {package}, and is not on PATH. Install it.")
    options = ["--yes", "--quiet", "--no-deps", "--always-copy", "--override-channels"]
    command = ["micromamba", "create", *options, "--channel", "conda-forge", "--prefix", target]
    if subprocess.run([*command, package], check=False).returncode:
        sys.exit(f"micromamba could not fetch {package}.")
    (record,) = Path(target, "conda-meta").glob("*.json")
    if json.loads(record.read_bytes())["sha256"] != sha256:
        sys.exit(f"{package} does not have the expected checksum. Check conda-forge's mirror.")


if __name__ == "__main__":
    fetch(*sys.argv[1:])
