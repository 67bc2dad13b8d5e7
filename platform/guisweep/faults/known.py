"""The file of known faults, which do not fail a run."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.yaml_files import read_yaml

if TYPE_CHECKING:
    from guisweep.results.faults import SweepFault

FORMAT = 1


def read_known(path: Path) -> dict[str, Any]:
    """The file's entries by fault id."""
    content = read_yaml(path, as_text=True) or []
    if isinstance(content, Mapping):
        keys = {str(key).lower(): value for key, value in content.items()}
        if keys.get("format", str(FORMAT)) != str(FORMAT):
            raise InputError(f"{path} has format {keys['format']}, and guisweep reads {FORMAT}.")
        content = keys["faults"] or [] if "faults" in keys else None
    if not isinstance(content, list):
        raise InputError(
            f"{path} is not a list of known faults. `guisweep faults --write-known` makes one."
        )
    return {
        _id_of(entry, f"{path}, entry {n}"): entry for n, entry in enumerate(content, 1) if entry
    }


def write_known(path: Path, faults: Iterable["SweepFault"]) -> int:
    """Add faults to the file, and return how many were new.

    Nothing is removed, since a fault that this sweep missed may exist still.
    """
    entries = read_known(path) if path.exists() else {}
    before = len(entries)
    for fault in faults:
        message = fault.best.fault.message.partition("\n")[0]
        entries.setdefault(fault.id, {"id": fault.id, "app": fault.app, "message": message})
    content = {"format": FORMAT, "faults": list(entries.values())}
    draft = path.with_name(f".{path.name}.new")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text(
        yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=4096), "utf-8"
    )
    draft.replace(path)
    return len(entries) - before


def _id_of(entry: object, where: str) -> str:
    if isinstance(entry, Mapping):
        entry = next((value for key, value in entry.items() if str(key).lower() == "id"), None)
    if not isinstance(entry, str) or not entry.strip().isalnum():
        raise InputError(f"{where}: should be a fault's id, or a mapping with an 'id'.")
    return entry.strip().lower()
