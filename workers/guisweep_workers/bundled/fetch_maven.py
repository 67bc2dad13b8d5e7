"""Copies one jar from Maven's registry: fetch_maven.py GROUP:NAME:VERSION SHA256 TARGET."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"


def fetch(artifact: str, sha256: str, target: str) -> None:
    if shutil.which("mvn") is None:
        sys.exit(f"Maven is needed to fetch {artifact}, and mvn is not on PATH. Install it.")
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"-Dartifact={artifact}", f"-DoutputDirectory={scratch}"]
        command = ["mvn", "--batch-mode", "--quiet", COPY_GOAL, *options]
        if subprocess.run(command, cwd=scratch, check=False).returncode:
            sys.exit(f"Maven could not fetch {artifact}.")
        (jar,) = Path(scratch).glob("*.jar")
        if hashlib.sha256(jar.read_bytes()).hexdigest() != sha256:
            sys.exit(f"{artifact} does not have the expected checksum. Check Maven's mirror.")
        shutil.move(jar, target)


if __name__ == "__main__":
    fetch(*sys.argv[1:])
