"""Hashes of what affects a trial's result."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from guisweep.config.sources import installed_sources, local_sources
from guisweep.config.trees import texts
from guisweep_workers.apps.placeholders import BUNDLED
from guisweep_workers.errors import InputError
from guisweep_workers.loading import targets_in
from guisweep_workers.perception.classifier import SHIPPED
from guisweep_workers.trial import Component


@dataclass(frozen=True, slots=True)
class Content:
    """What stands behind a tool's or an app's config."""

    digest: str
    files: tuple[Path, ...]  # the user's modules, the scripts and the data, not installed code
    seeds: tuple[Path, ...] = ()  # those of the files that are recorded tests


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(_ordered(parts), default=str).encode()).hexdigest()[:16]


def digest_of(content: Content | None) -> str:
    return content.digest if content else ""


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None


def _ordered(value: object) -> object:
    # json's sort_keys fails on keys of mixed types, which YAML allows.
    if isinstance(value, dict):
        return {str(key): _ordered(value[key]) for key in sorted(value, key=str)}
    return [_ordered(item) for item in value] if isinstance(value, list | tuple) else value


class Fingerprinter:
    """Reads each file once, however many trials depend on it."""

    def __init__(self, known_digests: Mapping[Path, str] | None = None) -> None:
        self._sources: dict[tuple[str, Path], tuple[list[Path], list[Path]]] = {}
        self._digests = dict(known_digests or {})

    def content(
        self, component: Component, scripts: Iterable[Path] = (), seeds: Sequence[Path] = ()
    ) -> Content:
        local, installed = self._modules(component)
        own = tuple(seed for seed in seeds if not seed.is_relative_to(BUNDLED))
        shipped = [*installed, *(seed for seed in seeds if seed not in own)]
        files = tuple(dict.fromkeys([*local, *scripts, *own, *_named_files(component)]))
        return Content(digest([self._digest(path) for path in (*files, *shipped)]), files, own)

    def classifier(self, path: str) -> Content:
        return Content(digest(self._digest(Path(path or SHIPPED))), (Path(path),) if path else ())

    def _modules(self, component: Component) -> tuple[list[Path], list[Path]]:
        places = [(target, component.folder) for target in targets_in(component.config)]
        for place in places:
            if place not in self._sources:
                local = local_sources(*place)
                self._sources[place] = (local, [] if local else installed_sources(place[0]))
        found = [self._sources[place] for place in places]
        return [p for own, _ in found for p in own], [p for _, own in found for p in own]

    def _digest(self, path: Path) -> str:
        plain = Path(os.path.normpath(path))
        if plain not in self._digests:
            self._digests[plain] = file_digest(path)
        return self._digests[plain]


def _named_files(component: Component) -> list[Path]:
    """The files that a tool's values name, such as a policy to load."""
    if "_target_" not in component.config:
        return []
    names = [text for text in texts(component.config) if Path(text).suffix]
    places = (folder / name for name in names for folder in (component.folder, Path.cwd()))
    # Path.is_file raises on a text that is too long for a path.
    return [path for path in places if os.path.isfile(path)]  # noqa: PTH113
