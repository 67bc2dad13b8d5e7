"""Finds the statements of a Python app, whether or not they ever run."""

import contextlib
import hashlib
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

import coverage
from coverage.exceptions import CoverageException
from coverage.python import PythonFileReporter

from guisweep_workers.core.folders import cache_root

NOT_SOURCE = {"node_modules", "site-packages", "__pycache__"}


class Statements(TypedDict):
    """The statements of one Python file, by their first lines."""

    lines: list[int]
    continued: dict[str, int]  # a later line of a statement -> its first line


def python_files(root: Path) -> Iterator[Path]:
    """Yield the Python files below `root`.

    Leaves out hidden folders, and the environments and packages of others.
    """
    if root.is_file():
        yield root
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".")
            and name not in NOT_SOURCE
            and not any(Path(folder, name, mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))
        )
        yield from (Path(folder, name) for name in sorted(files) if name.endswith(".py"))


def statements_of(file: Path) -> Statements | None:
    """Return a file's statements.

    None if the file is not Python that we can read. Answers are cached by content.
    """
    try:
        content = file.read_bytes()
    except OSError:
        return None
    parser = f"{coverage.__version__} {sys.implementation.cache_tag}".encode()
    entry = cache_root() / "statements" / f"{hashlib.sha256(parser + content).hexdigest()}.json"
    with contextlib.suppress(OSError, ValueError):
        cached: Statements | None = json.loads(entry.read_bytes())
        return cached
    statements = _parse(file, last_line=len(content.splitlines()))
    with contextlib.suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=entry.parent, delete=False) as draft:
            json.dump(statements, draft)
        Path(draft.name).replace(entry)
    return statements


def _parse(file: Path, last_line: int) -> Statements | None:
    settings = coverage.Coverage(data_file=None, config_file=False)
    settings.clear_exclude()
    reporter = PythonFileReporter(str(file), settings)
    try:
        # The app's own syntax warnings are not ours to print.
        with warnings.catch_warnings(action="ignore"):
            lines = reporter.lines()
    except (CoverageException, SyntaxError, ValueError):
        return None
    continued = {
        str(line): first
        for line in range(1, last_line + 1)
        for first in reporter.translate_lines([line])
        if first != line and first in lines
    }
    return {"lines": sorted(lines), "continued": continued}
