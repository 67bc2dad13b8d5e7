"""Unpacks one folder of an npm package: fetch_npm.py PACKAGE@VERSION SHA256 FOLDER TARGET.

Only the tarball is fetched. No dependency is installed and no script of the package runs.
"""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path, PurePosixPath


def fetch(package: str, sha256: str, folder: str, target: str) -> None:
    if shutil.which("npm") is None:
        sys.exit(f"npm is needed to fetch {package}, and is not on PATH. Install Node.js.")
    with tempfile.TemporaryDirectory() as scratch:
        command = ["npm", "pack", "--ignore-scripts", "--loglevel=error", package]
        if subprocess.run(command, cwd=scratch, check=False).returncode:
            sys.exit(f"npm could not fetch {package}.")
        (tarball,) = Path(scratch).glob("*.tgz")
        if hashlib.sha256(tarball.read_bytes()).hexdigest() != sha256:
            sys.exit(f"{package} does not have the expected checksum. Check npm's registry.")
        unpack(tarball, PurePosixPath("package", folder), Path(target))


def unpack(tarball: Path, folder: PurePosixPath, target: Path) -> None:
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            wanted = member.isfile() and name.is_relative_to(folder) and ".." not in name.parts
            if wanted and (content := archive.extractfile(member)):
                file = target / name.relative_to(folder)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.read())


if __name__ == "__main__":
    fetch(*sys.argv[1:])
