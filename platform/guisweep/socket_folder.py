"""A private folder whose path is short enough to have Unix sockets below it."""

import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guisweep_workers.core.processes import Watchdog

_PREFIX = "guisweep-"
_MAX_LENGTH = 39  # which leaves room for Ray's own folders and names


@contextmanager
def socket_folder() -> Iterator[Path]:
    """A temporary folder for sockets, which is removed even if this process is killed."""
    fits = len(tempfile.gettempdir()) + len(f"/{_PREFIX}12345678") <= _MAX_LENGTH
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=None if fits else "/tmp"))
    cleaner = Watchdog(f"sleep 2; rm -rf {shlex.quote(str(folder))}")
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        cleaner.cancel()
