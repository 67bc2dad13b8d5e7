"""What a node checks about itself before it is given actors."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

import guisweep
import guisweep_workers
from guisweep.disk import is_nearly_full
from guisweep.tracking.client import explained
from guisweep.tracking.location import Location
from guisweep.tracking.store import Store
from guisweep_workers.drivers.web.programs import find_programs
from guisweep_workers.errors import GuisweepError


def build() -> str:
    """The version, and a hash of the code, since two checkouts have one version."""
    code = hashlib.sha256()
    for package in (guisweep, guisweep_workers):
        folder = Path(package.__path__[0])
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.js")]):
            code.update(path.read_bytes())
    return f"{version('guisweep')} (code {code.hexdigest()[:8]})"


def problem(uri: str, browsers: Iterable[str], environment: Mapping[str, str]) -> str:
    os.environ.update(environment)
    if is_nearly_full(Path(tempfile.gettempdir())):
        return f"the disk that holds {tempfile.gettempdir()} is full."
    try:
        for browser in browsers:
            find_programs(browser)
        if (location := Location(uri)).is_server:
            location.check()
            # A real request, since a server may turn away this node's address or password.
            with explained(location):
                Store(location).client.search_experiments(max_results=1)
    except GuisweepError as error:
        return str(error)
    return ""
