"""Lays the command line over the saved experiment, and that over config.yaml."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from guisweep.config.catalog import Catalog, ConfigFile
from guisweep.config.overrides import Override, file_overrides, url_overrides
from guisweep.config.trees import flatten
from guisweep_workers.errors import InputError, unknown

URL_TOOL = "scout"


@dataclass(frozen=True, slots=True)
class Grid:
    """One cross product of values."""

    label: str
    overrides: Mapping[str, Override]  # holds every key of config.yaml

    def values(self, key: str) -> tuple[Any, ...]:
        return self.overrides[key].values

    def single(self, key: str) -> Any:
        return _single(self.overrides[key])

    def under(self, *roots: str) -> list[Override]:
        return [o for key, o in self.overrides.items() if key.partition(".")[0] in roots]

    def within(self, group: str) -> list[Override]:
        """The overrides of `tool.KEY`, `app.KEY` or `llm.KEY`."""
        return [override for override in self.under(group) if override.key != group]


def build_grids(command: Sequence[Override], url: str | None, catalog: Catalog) -> list[Grid]:
    shipped, *users = catalog.roots()
    defaults = file_overrides(catalog.load(shipped), catalog)
    keys = [override.key for override in defaults]
    layers = [defaults]
    if url is not None:
        layers.append([Override("tool", (URL_TOOL,))])
        command = [*url_overrides(url), *command]
    layers += [_read(file, catalog.load(file), keys, catalog) for file in users]
    on_top = _checked([o for o in command if o.key != "experiment"], keys)
    name = next((_single(o) for o in reversed(command) if o.key == "experiment"), None)
    if name is None:
        return [_grid("", [*layers, on_top])]

    file = catalog.find("experiment", str(name))
    data = catalog.load(file)
    grids = _labelled(data.pop("grids"), file) if "grids" in data else {"": {}}
    layers.append(_read(file, data, keys, catalog))
    return [
        _grid(label, [*layers, _read(file, own, keys, catalog), on_top])
        for label, own in grids.items()
    ]


def _single(override: Override) -> Any:
    if len(override.values) > 1:
        raise InputError(f"'{override.key}' has one value for the whole sweep. Give only one.")
    return override.values[0]


def _labelled(grids: object, file: ConfigFile) -> dict[str, dict[str, Any]]:
    entries = grids if isinstance(grids, list) else []
    if not entries or not all(isinstance(e, dict) and e.get("label") for e in entries):
        raise InputError(f"{file.path}: 'grids' should be a list of mappings, each with a 'label'.")
    labelled = {str(e["label"]): {k: v for k, v in e.items() if k != "label"} for e in entries}
    if len(labelled) < len(entries):
        raise InputError(f"{file.path}: two grids have the same label.")
    return labelled


def _read(
    file: ConfigFile, data: Mapping[str, Any], keys: Sequence[str], catalog: Catalog
) -> list[Override]:
    try:
        return _checked(file_overrides(data, catalog), keys)
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from None


def _checked(overrides: Iterable[Override], keys: Sequence[str]) -> list[Override]:
    checked = []
    for override in overrides:
        key, first = override.key, override.values[0]
        inner = [known for known in keys if known.startswith(f"{key}.")]
        if key in keys or key.startswith(("tool.", "app.", "llm.")):
            checked.append(override)
        elif inner and isinstance(first, Mapping) and len(override.values) == 1:
            leaves = flatten(first, f"{key}.").items()
            checked += _checked((Override(name, (value,)) for name, value in leaves), keys)
        elif inner:
            raise InputError(f"'{key}' is a group of keys. Set {' or '.join(inner)}.")
        else:
            raise unknown("key", key, [*keys, "experiment"])
    return checked


def _grid(label: str, layers: Sequence[Sequence[Override]]) -> Grid:
    defaults = {override.key: override for override in layers[0]}
    merged: dict[str, Override] = {}
    for layer in layers:
        if any(override.key == "trials" for override in layer):
            merged["seed"] = defaults["seed"]  # a count given later wins over seeds given earlier
        for override in layer:
            merged.pop(override.key, None)  # so that later overrides are applied later
            restores = override.removes and override.key in defaults
            merged[override.key] = defaults[override.key] if restores else override
    return Grid(label, merged)
