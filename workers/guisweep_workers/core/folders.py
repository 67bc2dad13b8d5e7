"""The folders of shipped files, and the per-user cache for what is slow to make."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from guisweep_workers.core.errors import AppError

_PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = _PACKAGE / "bundled"
# The placeholders that stand for shipped folders.
SHIPPED_FOLDERS = {"bundled": str(BUNDLED), "outside": str(_PACKAGE / "tools/outside")}


def cache_root() -> Path:
    chosen = os.environ.get("GUISWEEP_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("guisweep")


def ensure_folder(folder: Path) -> Path:
    """Creates a folder of the cache."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AppError(
            f"cannot create {folder}: {error.strerror}. Set GUISWEEP_CACHE to a writable folder."
        ) from None
    return folder


def with_shipped_folders(text: str) -> str:
    """Replace `{bundled}` and `{outside}` by their folders."""
    for name, folder in SHIPPED_FOLDERS.items():
        text = text.replace(f"{{{name}}}", folder)
    return text
