"""Finds the user's files of a stored sweep: where they were, here, or in the store."""

import contextlib
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from guisweep.config.fingerprints import file_digest
from guisweep.mirror import Bundle, File, Mirror
from guisweep.resumption.secrets import lost_secret, masked_keys
from guisweep.tracking.manifest import Origin, StoredFile
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep.tracking.writing.user_files import CODE
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.yaml_files import read_yaml

IN_PLACE = Mirror(Path("/"), frozenset())


def restore_files(store: Store, sweep: StoredSweep, origins: Iterable[Origin]) -> Mirror:
    """Return where the user's files are as they were at the launch.

    Unchanged originals are used in place, since an app may need what lies around them.
    """
    origins = list(origins)
    records = sweep.manifest.files
    needed = {path for origin in origins for path in origin.files}
    folders = {f for o in origins for f in (o.tool_folder, o.app_folder, o.working_directory)}
    if all(Path(folder).is_dir() for folder in folders) and all(
        _is_same(Path(path), records[path]) for path in needed
    ):
        return IN_PLACE
    files = {}
    for path, record in records.items():
        if (content := _content(store, sweep, Path(path), record)) is not None:
            files[path] = File(content, record.executable)
        elif path in needed or (record.copy_path is None and path.endswith(CODE)):
            raise InputError(
                f"{path} is not here as it was, and the store has no copy of it. Put it back."
            )
    mirror = Bundle(files, frozenset(folders)).unpack()
    for script in {script for origin in origins for script in origin.scripts}:
        copy = mirror.path(script)
        is_copy = not _is_same(copy, records[script])
        if is_copy and masked_keys({"script": read_yaml(copy, as_text=True)}):
            raise lost_secret(f"a value in {script}")
    return mirror


def _content(store: Store, sweep: StoredSweep, path: Path, record: StoredFile) -> bytes | None:
    in_this_checkout = Path((record.copy_path or "").removeprefix("files/"))
    for candidate in (path, in_this_checkout):
        if _is_same(candidate, record):
            return candidate.read_bytes()
    if record.copy_path is None:
        return None
    content = store.read(sweep.run_id, record.copy_path)
    return content if sha256(content).hexdigest() == record.copy_digest else None


def _is_same(path: Path, record: StoredFile) -> bool:
    with contextlib.suppress(InputError):
        return file_digest(path) == record.digest
    return False
