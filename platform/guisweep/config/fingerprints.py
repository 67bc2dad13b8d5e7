"""Hashes of what affects a trial's result."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from guisweep.config.migration import first_source_hashes
from guisweep.config.sources import command_files, installed_sources, local_sources
from guisweep.config.trees import texts
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.folders import BUNDLED
from guisweep_workers.core.loading import SHIPPED_CODE, code_revision, targets_in
from guisweep_workers.core.trial import Component
from guisweep_workers.entry.checks import AppFacts, classifier_file


@dataclass(frozen=True, slots=True)
class Content:
    """The hash of the code and the files behind a tool's or an app's config."""

    digest: str
    files: tuple[Path, ...]  # the user's modules, the scripts and the data, not installed code
    seeds: tuple[Path, ...] = ()  # those of the files that are recorded tests
    revision: int = 1  # of the shipped code
    digest_without_commands: str = ""  # what earlier releases stored: no command's scripts
    benchmark: int | None = None  # the benchmark's version, for one of its apps that is unchanged


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(_ordered(parts), default=str).encode()).hexdigest()[:16]


def content_digest(content: Content | None) -> str:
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
    """Hashes the content of tools, apps and classifiers.

    Reads each file once, however many trials depend on it.
    """

    def __init__(self, known_digests: Mapping[Path, str] | None = None) -> None:
        self._sources: dict[tuple[str, Path], tuple[list[Path], list[str]]] = {}
        self._digests = dict(known_digests or {})

    def content(
        self, component: Component, scripts: Iterable[Path] = (), seeds: Sequence[Path] = ()
    ) -> Content:
        local, installed = self._modules(component)
        user_seeds = tuple(seed for seed in seeds if not seed.is_relative_to(BUNDLED))
        files = tuple(dict.fromkeys([*local, *scripts, *user_seeds, *_named_files(component)]))
        shipped = [self._digest(seed) for seed in seeds if seed not in user_seeds]
        revision = code_revision(component)
        # Revision 1 adds nothing, because the first release stored hashes without a revision.
        parts = [*map(self._digest, files), *installed, *shipped, *[revision] * (revision > 1)]
        commands = list(command_files(component))
        # A script outside the tool's folder is installed on each machine: hash it, do not copy it.
        beside = (path for path in commands if path.is_relative_to(component.folder))
        files = tuple(dict.fromkeys([*files, *beside]))
        whole = digest([*parts, *map(self._digest, commands)])
        return Content(whole, files, user_seeds, revision, digest(parts))

    def app_content(self, app: Component, facts: AppFacts) -> Content:
        return self.content(app, (*facts.files, *facts.packed))

    def classifier(self, path: str) -> Content:
        return Content(digest(self._digest(classifier_file(path))), (Path(path),) if path else ())

    def _modules(self, component: Component) -> tuple[list[Path], list[str]]:
        """Return the user's modules behind the `_target_`s, and the hashes of installed ones."""
        places = [(target, component.folder) for target in targets_in(component.config)]
        for target, folder in set(places) - self._sources.keys():
            if target.startswith(SHIPPED_CODE):  # Its revision stands for its code.
                self._sources[target, folder] = [], first_source_hashes(target)
            else:
                local = local_sources(target, folder)
                installed = [] if local else installed_sources(target)
                self._sources[target, folder] = local, [*map(self._digest, installed)]
        found = [self._sources[place] for place in places]
        return (
            [path for paths, _ in found for path in paths],
            [value for _, hashes in found for value in hashes],
        )

    def _digest(self, path: Path) -> str:
        plain = Path(os.path.normpath(path))
        if plain not in self._digests:
            self._digests[plain] = file_digest(path)
        return self._digests[plain]


def _named_files(component: Component) -> list[Path]:
    """Return the files that a tool's values name, such as a policy to load."""
    if "_target_" not in component.config:
        return []
    names = [text for text in texts(component.config) if Path(text).suffix]
    places = (folder / name for name in names for folder in (component.folder, Path.cwd()))
    # Path.is_file raises on a text that is too long for a path.
    return [path for path in places if os.path.isfile(path)]  # noqa: PTH113
