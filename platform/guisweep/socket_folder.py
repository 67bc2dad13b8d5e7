"""A private folder whose path is short enough to have Ray's sockets below it."""

from contextlib import AbstractContextManager
from pathlib import Path

from guisweep_workers.core.temporary import short_folder

_MAX_LENGTH = 39  # which leaves room for Ray's own folders and names


def socket_folder() -> AbstractContextManager[Path]:
    """A temporary folder for sockets, which is removed even if this process is killed."""
    return short_folder(_MAX_LENGTH)
