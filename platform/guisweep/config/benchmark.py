"""The benchmark's version, which fixes its splits, its apps with their bugs, and the referee."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from guisweep.config.catalog import SHIPPED
from guisweep.config.fingerprints import Content, digest, file_digest
from guisweep.config.trees import texts
from guisweep_workers.core.folders import BUNDLED
from guisweep_workers.core.trial import Component

PIN_FILE = SHIPPED / "benchmark.json"
_BUNDLED_NAME = re.compile(r"\{bundled\}/([\w.-]+)")
_NOT_THE_APP = {"bugs", "seeds", "__pycache__"}  # folders of scripts, and Python's cache


@cache
def pinned() -> dict[str, Any]:
    """Return the current version's entry: its number, revision, splits and apps' hashes."""
    return dict(json.loads(PIN_FILE.read_bytes()))


def app_digest(app: Component, content: Content) -> str:
    """Hash an app's config, its content with the referee's revision, and its bundled files."""
    files = {path.relative_to(BUNDLED).as_posix(): file_digest(path) for path in _bundled(app)}
    return digest(dict(app.config), content.digest, files)


def with_benchmark(app: Component, content: Content) -> Content:
    """Add the benchmark's version to an app's content, if the app is exactly as pinned.

    The version becomes part of the content's hash, so trials of two versions never share a key.
    """
    expected, version = pinned()["apps"].get(app.name), pinned()["version"]
    if expected is None or expected != app_digest(app, content):
        return content
    return replace(content, digest=digest(expected, version), benchmark=version)


def _bundled(app: Component) -> Iterator[Path]:
    """Yield the bundled files that a config names, and all in the folders that it refers to."""
    for name in {name for text in texts(app.config) for name in _BUNDLED_NAME.findall(text)}:
        for path in (BUNDLED / name, *(BUNDLED / name).rglob("*")):
            parts = path.relative_to(BUNDLED).parts
            is_hidden = any(part.startswith(".") for part in parts)
            if path.is_file() and not is_hidden and _NOT_THE_APP.isdisjoint(parts):
                yield path
