"""Unpacks Debian packages into a folder: fetch_debian.py LIST TARGET.

Each line of LIST is NAME=VERSION and a SHA-256. Nothing is installed on the machine, no script of
a package runs, and root is not needed.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def fetch(listing: str, target: str) -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        sys.exit("The app comes from Debian 12's packages, and this machine has no apt-get.")
    for package, sha256 in map(str.split, Path(listing).read_text().splitlines()):
        with tempfile.TemporaryDirectory() as scratch:
            command = ["apt-get", "download", "-qq", package]
            if subprocess.run(command, cwd=scratch, check=False).returncode:
                sys.exit(f"apt could not fetch {package}. It needs Debian 12, and apt-get update.")
            (file,) = Path(scratch).glob("*.deb")
            if hashlib.sha256(file.read_bytes()).hexdigest() != sha256:
                sys.exit(f"{package} does not have the expected checksum. Check apt's mirror.")
            subprocess.run(["dpkg-deb", "--extract", file, target], check=True)
    keep_links_inside(Path(target))


def keep_links_inside(root: Path) -> None:
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        if (place := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(root.resolve() / place.relative_to("/"))


if __name__ == "__main__":
    fetch(*sys.argv[1:])
