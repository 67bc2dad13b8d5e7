"""Measures the lines of a server's source files, and caches the statements found in them."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import TypedDict

from guisweep_workers.apps.spec import PythonCoverage, SourceCoverage
from guisweep_workers.core.folders import cache_root, write_cached
from guisweep_workers.core.requests import SourceWord
from guisweep_workers.coverage.agents import AgentMeter
from guisweep_workers.coverage.source_words import unrun_words

SourceOptions = PythonCoverage | SourceCoverage
NOT_SOURCE = {"node_modules", "site-packages", "__pycache__"}


class Statements(TypedDict):
    """The statements of one file, by their first lines."""

    lines: list[int]
    continued: dict[str, int]  # a later line of a statement -> its first line


def files_below(
    root: Path, suffixes: tuple[str, ...], skipped: Sequence[str] = ()
) -> Iterator[Path]:
    """Yield the files with these suffixes, skipping hidden folders and installed packages."""
    if root.is_file():
        yield root
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".")
            and name not in (*NOT_SOURCE, *skipped)
            and not any(Path(folder, name, mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))
        )
        yield from (Path(folder, name) for name in sorted(files) if name.endswith(suffixes))


class SourceMeter(AgentMeter):
    """A meter of the source that an app file names. `folder` holds that file."""

    def __init__(self, options: SourceOptions, folder: Path, expand: Callable[[str], str]) -> None:
        super().__init__()
        self._options, self._folder, self._expand = options, folder, expand
        self._files: dict[str, tuple[str, Mapping[str, int]]] = {}  # path -> name, continued lines

    @property
    def _roots(self) -> list[Path]:
        return [(self._folder / self._expand(entry)).resolve() for entry in self._options.source]

    def source_words(self) -> list[SourceWord]:
        with self._lock:
            known, hit = self._tally.known, self._tally.hit
            files = ((path, name) for path, (name, _) in self._files.items() if name in hit)
            return [
                w for path, name in files for w in unrun_words(path, name, known[name], hit[name])
            ]

    def _source_files(
        self, suffixes: tuple[str, ...], skipped: Sequence[str] = ()
    ) -> dict[Path, str]:
        """Return the real path of each file that is measured, with its name in the report."""
        found = {}
        for root in (roots := self._roots):
            for file in files_below(root, suffixes, skipped):
                # With several sources, prefix the folder's name, since file names may repeat.
                name = str(PurePosixPath(root.name * (len(roots) > 1), file.relative_to(root)))
                if not self._is_omitted(file, name):
                    found[file.resolve()] = name
        return found

    def _is_omitted(self, file: Path, name: str) -> bool:
        omit = map(self._expand, self._options.omit)
        return any(fnmatchcase(text, glob) for glob in omit for text in (name, str(file)))

    def _declare_file(self, path: str, name: str, statements: Statements | None) -> None:
        if statements and statements["lines"]:
            self._files[path] = name, statements["continued"]
            self._tally.declare(name, dict.fromkeys(map(str, statements["lines"]), 1))

    def _mark_lines(self, path: str, lines: Iterable[int]) -> None:
        name, continued = self._files[path]
        for line in map(str, lines):
            self._tally.mark(name, str(continued.get(line, line)))

    def _failure_reason(self) -> str:
        for entry, root in zip(self._options.source, self._roots, strict=True):
            if not root.is_dir():
                return f"the source '{entry}' is not a folder."
        return f"the app has run no line of the source {', '.join(self._options.source)}."


def cached_statements(
    file: Path, parser: str, parse: Callable[[Path], Statements | None]
) -> Statements | None:
    """Return `parse(file)`, cached by the file's content and by `parser`, a version string."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    digest = hashlib.sha256(parser.encode() + content).hexdigest()
    entry = cache_root() / "statements" / f"{digest}.json"
    with contextlib.suppress(OSError, ValueError):
        cached: Statements | None = json.loads(entry.read_bytes())
        return cached
    write_cached(entry, statements := parse(file))
    return statements
