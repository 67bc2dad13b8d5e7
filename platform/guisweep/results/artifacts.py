"""Reads thousands of small artifacts quickly. MLflow's client takes milliseconds for each."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic_core import from_json

from guisweep.tracking.packs import Pack, containing_pack
from guisweep.tracking.reading.store import Run, Store, StoredSweep, local_folder
from guisweep_workers.core.errors import InputError


class Artifacts:
    """Reads the runs' files from disk if they are local, and else through the store."""

    def __init__(self, store: Store, sweeps: Sequence[StoredSweep] = ()) -> None:
        self._store = store
        self._roots: dict[str, str] = {}
        self._listing = lru_cache(maxsize=4096)(self._list)
        self.incomplete: set[str] = set()  # the runs with a file that was missing or damaged
        self.runs: dict[str, Run] = {}  # every attempt of the sweeps, by id
        self.exported: dict[str, Mapping[str, Any]] = {}
        for sweep in sweeps:
            self.exported |= sweep.exported or {}
            runs = {run.id: run for attempts in sweep.attempts.values() for run in attempts}
            self.runs |= runs
            self._roots |= {run_id: f"{sweep.artifact_root}/{run_id}/artifacts" for run_id in runs}

    def names(self, run_id: str, folder: str) -> list[str]:
        """List what is directly in a folder of a run. An absent folder is empty."""
        if run_id in self.exported:
            below = (path for path in self.exported[run_id] if path.startswith(f"{folder}/"))
            return sorted({path.removeprefix(f"{folder}/").partition("/")[0] for path in below})
        pack = self._pack(run_id, folder)
        if (local := self._local(run_id)) and not pack.files:
            return sorted(path.name for path in local.glob(f"{folder}/*"))
        return [PurePosixPath(path).name for path in self._store.artifacts(run_id, folder)]

    def read(self, run_id: str, path: str) -> bytes | None:
        if run_id in self.exported:
            content = self.exported[run_id].get(path)
            return content if isinstance(content, bytes) else None
        relative = PurePosixPath(path)
        if ".." in relative.parts or relative.is_absolute():
            return None
        data = self._read_unpacked(run_id, relative)
        return self._pack(run_id, path).files.get(path) if data is None else data

    def text(self, run: Run, path: str) -> str:
        return (self.read(run.id, path) or b"").decode(errors="replace")

    def record(self, run: Run, path: str, known_format: int, *, is_optional: bool = False) -> Any:
        """Read a JSON file. A damaged or missing required file marks the run as incomplete."""
        if run.id in self.exported:
            return self.exported[run.id].get(path)
        if (data := self.read(run.id, path)) is None and is_optional:
            return None
        try:
            content = _parse(data or b"")
            stored_format = content["format"]
        except (ValueError, KeyError, TypeError):
            self.incomplete.add(run.id)
            return None
        if stored_format not in range(1, known_format + 1):
            raise InputError(f"run {run.id} stores {path} in a newer format. Upgrade guisweep.")
        return content

    def picture(self, name: str) -> bytes | None:
        """Read the image that a table's `screenshot` column names, as "RUN/PATH"."""
        run_id, _, path = name.partition("/")
        return self.read(run_id, path)

    def _read_unpacked(self, run_id: str, relative: PurePosixPath) -> bytes | None:
        path = str(relative)
        if local := self._local(run_id):
            try:
                return (local / path).read_bytes()
            except OSError:
                return None
        # Stores differ in how they fail for a missing file, so only a listed one is asked for.
        levels = [*reversed(relative.parents), relative]
        if not all(b.name in self._listing(run_id, a) for a, b in pairwise(levels)):
            return None
        return self._store.read_unpacked(run_id, path)

    def _list(self, run_id: str, folder: PurePosixPath) -> set[str]:
        paths = self._store.list_unpacked(run_id, "/".join(folder.parts) or None)
        return {PurePosixPath(path).name for path in paths}

    def _pack(self, run_id: str, path: str) -> Pack:
        name, local = containing_pack(path), self._local(run_id)
        if not name or (local and not (local / name).exists()):
            return Pack()
        if (pack := self._store.pack(run_id, path)).is_damaged:
            self.incomplete.add(run_id)
        return pack

    def _local(self, run_id: str) -> Path | None:
        return local_folder(self._roots[run_id]) if run_id in self._roots else None


def _parse(data: bytes) -> Any:
    try:
        return from_json(data)  # twice as fast as json on coverage files
    except ValueError:
        return json.loads(data)  # accepts unpaired surrogates, which an app's text may contain
