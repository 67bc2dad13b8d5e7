"""Instantiates tools and simulated apps from the `_target_` in their config files."""

import importlib
import inspect
import os
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from guisweep_workers.core.errors import InputError, unknown
from guisweep_workers.core.folders import with_shipped_folders
from guisweep_workers.core.secrets import reveal
from guisweep_workers.core.settings import explain
from guisweep_workers.core.trial import Component

_folder: ContextVar[Path] = ContextVar("folder")  # of the component that is being instantiated
SHIPPED_CODE = "guisweep_workers."  # starts the `_target_` of a shipped tool or app
TUNED = "_tuned_"  # in a tool's file: the search that chose its values
# Raise a driver's revision when its states, faults, actions or timing change their meaning.
WEB_REVISION, ANDROID_REVISION = 4, 2
_LOADER_FRAMES = re.compile(r"importlib|/hydra/|guisweep_workers/core/loading")
_NOT_ARGUMENTS = ("_target_", "_recursive_", "_convert_", TUNED)


def instantiate(component: Component, what: str) -> Any:
    """Call `_target_` with the other keys. `what` is "tool" or "app", for error messages.

    A value with a `_target_` of its own is instantiated first, unless `_recursive_` is false.
    """
    where = f"{what} '{component.name}'"
    settings = {k: _revealed(v) for k, v in component.config.items() if k not in _NOT_ARGUMENTS}
    target = find_target(component, where)
    parameters = inspect.signature(target).parameters
    if not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        for key in settings.keys() - parameters.keys():
            raise InputError(f"{where}: {unknown('key', key, parameters)}")
    token = _folder.set(component.folder)
    try:
        if component.config.get("_recursive_", True):
            settings = _instantiate_nested(settings, component.folder)
        return target(**settings)
    except ValidationError as error:
        raise explain(error, where) from None
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except Exception as error:
        raise InputError(f"{where}: {_describe(error)}") from error
    finally:
        _folder.reset(token)


def find_path(name: str) -> Path:
    """Find a file that a key names, beside the config file or else in the working directory."""
    path = Path(os.path.expanduser(with_shipped_folders(name)))  # noqa: PTH111
    for folder in (_folder.get(Path.cwd()), Path.cwd()):
        # Path's own methods raise on a name that is too long, or of an unknown user.
        if name.strip() and os.path.exists(folder / path):  # noqa: PTH110
            return folder / path
    raise ValueError(f"there is no file or folder '{name}'.")


def find_target(component: Component, where: str) -> Any:
    """Import `_target_`. Its module may be beside the config file, or up to two folders above."""
    module_name, _, name = str(component.config.get("_target_", "")).rpartition(".")
    if not module_name:
        raise InputError(f"{where}: '_target_' should name a class, such as my_module.MyClass.")
    if not module_name.startswith(SHIPPED_CODE):
        _extend_path(component.folder)
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(f"{where}: cannot import '{module_name}': {_describe(error)}") from error
    if not callable(getattr(module, name, None)):
        raise InputError(f"{where}: {module.__file__} has no class named '{name}'.")
    return getattr(module, name)


def is_web_app(config: Mapping[str, Any]) -> bool:
    return "url" in config and "_target_" not in config


def code_revision(component: Component) -> int:
    """Return the revision of the shipped code behind a tool or an app.

    A user's subclass has the `REVISION` of its shipped base. A real app has its driver's.
    """
    driver_revision = WEB_REVISION if is_web_app(component.config) else ANDROID_REVISION
    revision = 1 if "_target_" in component.config else driver_revision
    for target in targets_in(component.config):
        if target == component.config.get("_target_") or target.startswith(SHIPPED_CODE):
            found = find_target(replace(component, config={"_target_": target}), component.name)
            classes = found.__mro__ if isinstance(found, type) else ()
            shipped = (vars(cls) for cls in classes if cls.__module__.startswith(SHIPPED_CODE))
            revision += next((names["REVISION"] for names in shipped if "REVISION" in names), 1) - 1
    return revision


def targets_in(config: object) -> Iterator[str]:
    """Yield every `_target_` in a config, including the nested ones."""
    if isinstance(config, Mapping) and "_target_" in config:
        yield str(config["_target_"])
    if isinstance(config, Mapping | list):
        for value in config.values() if isinstance(config, Mapping) else config:
            yield from targets_in(value)


def _instantiate_nested(value: Any, folder: Path) -> Any:
    """Instantiate each `_target_` in `value`, the inner ones first.

    Hydra is not given the arguments, as it would take a `${` in a secret for an interpolation.
    """
    if isinstance(value, list):
        return [_instantiate_nested(item, folder) for item in value]
    if not isinstance(value, Mapping):
        return value
    is_recursive = value.get("_recursive_", True)
    arguments = {
        k: _instantiate_nested(item, folder) if is_recursive else item for k, item in value.items()
    }
    if "_target_" not in value:
        return arguments
    from hydra.errors import InstantiationException
    from hydra.utils import instantiate as locate

    _extend_path(folder)
    try:
        target = locate({"_target_": value["_target_"], "_partial_": True})
    except InstantiationException as error:
        raise ImportError(str(error.__cause__ or error).splitlines()[0]) from None
    reserved = (*_NOT_ARGUMENTS, "_args_", "_partial_")
    keywords = {key: item for key, item in arguments.items() if key not in reserved}
    call = partial(target, *arguments.get("_args_", ()), **keywords)
    return call if value.get("_partial_") else call()


def _extend_path(folder: Path) -> None:
    folder = folder.resolve()
    for place in (folder, folder.parent, folder.parent.parent):
        # Last on the path, so that a user's random.py does not hide the standard library's.
        if str(place) not in sys.path:
            sys.path.append(str(place))
    importlib.invalidate_caches()


def _describe(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    user_frames = [f for f in frames[1:] if not _LOADER_FRAMES.search(f.filename)]
    place = f" ({user_frames[-1].filename}, line {user_frames[-1].lineno})" if user_frames else ""
    return f"{type(error).__name__}: {error}{place}"


def _revealed(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _revealed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_revealed(item) for item in value]
    return reveal(value) if isinstance(value, str) else value
