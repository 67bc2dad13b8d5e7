"""The file of known faults, which fail no job. It also records how much of each app was reached."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml

from guisweep.faults.reach import AppReach, ExpectedReach
from guisweep.results.faults import SweepFault
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.findings import KnownIds
from guisweep_workers.core.yaml_files import read_yaml

FORMAT = 2
_FIRST_FORMAT = 1  # Its ids were made without tracebacks or source maps.


@dataclass(frozen=True, slots=True)
class KnownEntry:
    """One accepted fault, with the user's own keys."""

    id: str
    keys: Mapping[str, Any]
    is_coarse: bool  # its id may stand for several bugs

    @property
    def app(self) -> str:
        return str(_lower(self.keys).get("app", ""))

    def dump(self) -> dict[str, Any]:
        keys = {k: v for k, v in self.keys.items() if str(k).lower() not in ("id", "format")}
        return {"id": self.id, **keys, **({"format": _FIRST_FORMAT} if self.is_coarse else {})}


@dataclass(slots=True)
class KnownFile:
    """The content of a file of known faults."""

    entries: list[KnownEntry] = field(default_factory=list)
    reach: dict[str, ExpectedReach] = field(default_factory=dict)  # by app

    @classmethod
    def read(cls, path: Path) -> Self:
        content = read_yaml(path, as_text=True) or []
        keys = _lower(content) if isinstance(content, Mapping) else {"faults": content}
        version = str(keys.get("format", _FIRST_FORMAT))
        if version not in (str(_FIRST_FORMAT), str(FORMAT)):
            raise InputError(f"{path} has format {version}, and guisweep reads up to {FORMAT}.")
        faults, apps = keys.get("faults") or [], keys.get("reach") or {}
        if "faults" not in keys or not isinstance(faults, list):
            raise InputError(
                f"{path} is not a list of known faults. `guisweep faults --write-known` makes one."
            )
        if not isinstance(apps, Mapping):
            raise InputError(f"{path}: 'reach' should have a key for each app.")
        return cls(
            [_entry(own, version, f"{path}, entry {n}") for n, own in enumerate(faults, 1) if own],
            {
                app: ExpectedReach.parse(own or {}, f"{path}: reach of {app}")
                for app, own in apps.items()
            },
        )

    def ids_for(self, app: str, apps: Collection[str]) -> KnownIds:
        """Return the ids that hold for one of a sweep's `apps`.

        An entry whose own app is not among them holds for all, as that may have been renamed.
        """
        entries = [own for own in self.entries if own.app == app or own.app not in apps]
        coarse = frozenset(own.id for own in entries if own.is_coarse)
        return KnownIds(frozenset(own.id for own in entries), coarse)

    def add(self, faults: Iterable[SweepFault]) -> int:
        """Add faults, each in place of a coarse entry that stood for it. Return how many are new.

        Nothing else is removed, since a fault that this sweep missed may exist still.
        """
        faults, before, added = list(faults), list(self.entries), 0
        apps = {fault.app for fault in faults}
        for fault in faults:
            found = next((f.fault for f in fault.findings if f.fault.coarse_id), fault.best.fault)
            own = [e for e in before if e.app == fault.app or e.app not in apps]
            same = [e for e in own if e.id == found.id or (e.is_coarse and found.answers_to(e.id))]
            if same and not (found.coarse_id and same[0].is_coarse):
                continue
            keys = {"app": fault.app, "message": fault.headline, **(same[0].keys if same else {})}
            keys |= {"cause": found.cause} if found.cause else {}
            self.entries = [entry for entry in self.entries if entry not in same]
            self.entries.append(KnownEntry(found.id, keys, is_coarse=not found.coarse_id))
            added += not same
        return added

    def record(self, reach: Mapping[str, AppReach]) -> None:
        for app, own in reach.items():
            self.reach[app] = own.recorded(self.reach.get(app, ExpectedReach()))

    def write(self, path: Path) -> None:
        content: dict[str, Any] = {"format": FORMAT, "faults": [own.dump() for own in self.entries]}
        if self.reach:
            content["reach"] = {app: _whole(own.model_dump()) for app, own in self.reach.items()}
        text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=4096)
        draft = path.with_name(f".{path.name}.new")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, "utf-8")
        draft.replace(path)


def read_known(path: Path) -> dict[str, Any]:
    """Return the file's entries by fault id."""
    return {entry.id: entry.keys or entry.id for entry in KnownFile.read(path).entries}


def write_known(
    path: Path, faults: Iterable[SweepFault], reach: Mapping[str, AppReach] | None = None
) -> int:
    """Add faults to the file, record the reach, and return how many faults were new."""
    known = KnownFile.read(path) if path.exists() else KnownFile()
    added = known.add(faults)
    known.record(reach or {})
    known.write(path)
    return added


def _entry(entry: object, version: str, where: str) -> KnownEntry:
    keys = entry if isinstance(entry, Mapping) else {}
    fault_id = _lower(keys).get("id") if keys else entry
    if not isinstance(fault_id, str) or not fault_id.strip().isalnum():
        raise InputError(f"{where}: should be a fault's id, or a mapping with an 'id'.")
    is_coarse = str(_FIRST_FORMAT) in (version, _lower(keys).get("format"))
    return KnownEntry(fault_id.strip().lower(), keys, is_coarse)


def _lower(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in mapping.items()}


def _whole(value: Any) -> Any:
    """Write 40.0 as 40."""
    if isinstance(value, dict):
        return {key: _whole(own) for key, own in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value
