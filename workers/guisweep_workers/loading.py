"""Makes tools and simulated apps from the `_target_` of their files."""

import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from guisweep_workers.apps.placeholders import BUNDLED
from guisweep_workers.errors import InputError, unknown
from guisweep_workers.secrets import reveal
from guisweep_workers.settings import explain
from guisweep_workers.trial import Component

_folder: ContextVar[Path] = ContextVar("folder")  # of the component that is being made


def instantiate(component: Component, what: str) -> Any:
    """Calls `_target_` with the other keys. `what` is "tool" or "app"."""
    where = f"{what} '{component.name}'"
    settings = {k: _revealed(v) for k, v in component.config.items() if k != "_target_"}
    target = find_target(component, where)
    parameters = inspect.signature(target).parameters
    if not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        for key in settings.keys() - parameters.keys():
            raise InputError(f"{where}: {unknown('key', key, parameters)}")
    token = _folder.set(component.folder)
    try:
        return target(**settings)
    except ValidationError as error:
        raise explain(error, where) from None
    except Exception as error:
        raise InputError(f"{where}: {_describe(error)}") from error
    finally:
        _folder.reset(token)


def find_path(name: str) -> Path:
    """For a tool's constructor: what a value names, beside the tool's file or else from here."""
    path = Path(os.path.expanduser(name.replace("{bundled}", str(BUNDLED))))  # noqa: PTH111
    for folder in (_folder.get(Path.cwd()), Path.cwd()):
        # Path's own methods raise on a name that is too long, or of an unknown user.
        if name.strip() and os.path.exists(folder / path):  # noqa: PTH110
            return folder / path
    raise ValueError(f"there is no file or folder '{name}'.")


def find_target(component: Component, where: str) -> Any:
    """Imports `_target_`, looking beside the component's file and in its `conf` folder too."""
    module_name, _, name = str(component.config.get("_target_", "")).rpartition(".")
    if not module_name:
        raise InputError(f"{where}: '_target_' should name a class, such as my_module.MyClass.")
    folder = component.folder.resolve()
    for place in (folder, folder.parent, folder.parent.parent):
        # Last on the path, so that a user's random.py does not hide the standard library's.
        if str(place) not in sys.path and not module_name.startswith("guisweep_workers."):
            sys.path.append(str(place))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(f"{where}: cannot import '{module_name}': {_describe(error)}") from error
    if not callable(getattr(module, name, None)):
        raise InputError(f"{where}: {module.__file__} has no class named '{name}'.")
    return getattr(module, name)


def _describe(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames[1:] if "importlib" not in f.filename]
    place = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{place}"


def _revealed(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _revealed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_revealed(item) for item in value]
    return reveal(value) if isinstance(value, str) else value
