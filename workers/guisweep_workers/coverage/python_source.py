"""Finds the statements of a Python app, whether or not they ever run."""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import coverage
from coverage.exceptions import CoverageException
from coverage.python import PythonFileReporter

from guisweep_workers.coverage.source_files import Statements, cached_statements, files_below


def python_files(root: Path) -> Iterator[Path]:
    return files_below(root, (".py",))


def statements_of(file: Path) -> Statements | None:
    """Return a file's statements, or None if it is not Python that we can read."""
    parser = f"{coverage.__version__} {sys.implementation.cache_tag}"
    return cached_statements(file, parser, lambda text: _parse(file, len(text.splitlines())))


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
