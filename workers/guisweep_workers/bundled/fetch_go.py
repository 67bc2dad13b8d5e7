"""Copies the source of one Go module: fetch_go.py MODULE@VERSION SUM TARGET.

SUM is the module's hash, as in go.sum. The module's own go.sum pins what it depends on.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path


def fetch(module: str, checksum: str, target: str) -> None:
    if shutil.which("go") is None:
        sys.exit(f"Go is needed to fetch {module}, and go is not on PATH. Install it.")
    command = ["go", "mod", "download", "-json", module]
    done = subprocess.run(command, cwd="/", stdout=subprocess.PIPE, check=False)
    found = json.loads(done.stdout or "{}")
    if done.returncode:
        sys.exit(f"Go could not fetch {module}. {found.get('Error', '')}")
    if found["Sum"] != checksum:
        sys.exit(f"{module} does not have the expected checksum. Check Go's proxy.")
    shutil.copytree(found["Dir"], target, copy_function=shutil.copyfile)
    for folder in Path(target).glob("**/"):  # Go keeps its cache read-only.
        folder.chmod(0o755)


if __name__ == "__main__":
    fetch(*sys.argv[1:])
