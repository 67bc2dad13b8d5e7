"""The import hook that resolves old module names, and gives a module its old names back."""

import sys
import tomllib
from collections.abc import Callable, Sequence
from functools import partial, wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

TABLE = tomllib.loads(Path(__file__).with_name("moved.toml").read_text("utf-8"))


def current_module(name: str) -> str:
    """Return where a module is now. One that the table does not list has moved with its package."""
    if name in TABLE["modules"] or "." not in name:
        return str(TABLE["modules"].get(name, name))
    package, _, last = name.rpartition(".")
    return f"{current_module(package)}.{last}"


class OldNameFinder:
    """Finds the modules that have moved, and those in which something has been renamed."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: object = None
    ) -> ModuleSpec | None:
        is_moved = current_module(name) != name
        if not is_moved and name not in TABLE:
            return None
        real = find_spec(current_module(name)) if is_moved else PathFinder.find_spec(name, path)
        if real is None or real.origin is None:
            return None
        spec = ModuleSpec(name, _Loader(name, real.origin), origin=real.origin)
        spec.submodule_search_locations, spec.has_location = real.submodule_search_locations, True
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if (current := current_module(self.name)) == self.name:
            super().exec_module(module)
        # A moved package stays a module of its own, so that its children keep their old names.
        elif not hasattr(module, "__path__"):
            module = sys.modules[self.name] = import_module(current)
        for old, new in TABLE.get(self.name, {}).items():
            _restore(module, old, new)


def _restore(module: ModuleType, old: str, new: str) -> None:
    """Apply one line of the table: a name, a `Class.member` or a `function(keyword)`."""
    path, _, keyword = old.removesuffix(")").partition("(")
    outer, _, name = path.rpartition(".")
    owner: Any = attrgetter(outer)(module) if outer else module
    if keyword:
        setattr(owner, name, _with_keyword(getattr(owner, name), keyword, new))
    elif outer:
        setattr(owner, name, _alias(owner, new))
    else:
        # On first use, since the new place may be slow to import, or may import this module.
        places = vars(module).setdefault("_old_names", {})
        places[name] = new if ":" in new else f"{module.__name__}:{new}"
        vars(module)["__getattr__"] = partial(_look_up, module.__name__, places)


def _look_up(module: str, places: dict[str, str], name: str) -> Any:
    if name not in places:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return resolve_name(places[name])


def _alias(owner: type, new: str) -> Any:
    if callable(method := vars(owner).get(new)):
        return method
    return property(attrgetter(new), lambda self, value: setattr(self, new, value))


def _with_keyword(function: Callable[..., Any], old: str, new: str) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **{new if k == old else k: v for k, v in keywords.items()})

    return call
