"""Finds the statements of a Python app, whether or not they ever run."""

import sys
from collections.abc import Iterator
from pathlib import Path

import coverage

from guisweep_workers.coverage.python_agent.guisweep_statements import parse
from guisweep_workers.coverage.source_files import Statements, cached_statements, files_below


def python_files(root: Path) -> Iterator[Path]:
    return files_below(root, (".py",))


def statements_of(file: Path) -> Statements | None:
    """Return a file's statements, or None if it is not Python that we can read."""
    parser = f"{coverage.__version__} {sys.implementation.cache_tag}"
    return cached_statements(file, parser, lambda _: parse(file))
