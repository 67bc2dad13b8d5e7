"""The per-user folder for what is slow to make."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from guisweep_workers.errors import AppError


def cache_root() -> Path:
    chosen = os.environ.get("GUISWEEP_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("guisweep")


def made(folder: Path) -> Path:
    """Creates a folder of the cache."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AppError(
            f"cannot create {folder}: {error.strerror}. Set GUISWEEP_CACHE to a writable folder."
        ) from None
    return folder
