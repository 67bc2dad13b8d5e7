"""Hashes the environment variables that a trial refers to, since their values affect its result.

Secrets are left out: a renewed password changes no result, and its hash would help to guess it.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from guisweep.config.interpolation import COMMANDS
from guisweep.config.trees import texts
from guisweep_workers.core.credentials import in_variable, is_secret_name, is_secret_variable
from guisweep_workers.core.secrets import REFERENCE

MARK = ".env:"  # in a setting such as `app.env:MODE`
_IN_SHELL = re.compile(r"\$\{?([A-Za-z_]\w*)\b(?!\.)|\$([A-Za-z_]\w*)")
# These say where a command runs, and would keep the trials of two machines apart.
_OF_MACHINE = re.compile(r"\w*(PATH|HOME)|(OLD)?PWD|USER|LOGNAME|HOSTNAME|SHELL|TERM|TMPDIR|_")
_URL_PASSWORD = re.compile(r"://[^/\s]*?:(\$\{[^}]*\})@")
_HASH_BYTES = 3


def variables_in(config: Mapping[str, Any], scripts: Iterable[object] = ()) -> Iterator[str]:
    """Name the variables that a config or its scripts refer to, or that its commands expand."""
    # The value of `version` is in the key as it is.
    values = [*(value for key, value in config.items() if key != "version"), *scripts]
    secret = set(_used_as_secrets([config, *scripts]))
    named = (match[1] for text in texts(values) for match in REFERENCE.finditer(text))
    yield from (name for name in named if name not in secret)
    for command in texts([config.get(key) for key in COMMANDS]):
        for name in (braced or bare for braced, bare in _IN_SHELL.findall(command)):
            if not _OF_MACHINE.fullmatch(name) and name not in (config.get("env") or ()):
                yield name


def hashed_values(group: str, names: Iterable[str]) -> dict[str, str]:
    """Return a setting for each variable that is set. `group` is "tool", "app" or "llm"."""
    known = sorted(os.environ.keys() & set(names))
    values = {name: _without_secrets(name, os.environ[name]) for name in known}
    return {
        f"{group}{MARK}{name}": _hash(name, own) for name, own in values.items() if own is not None
    }


def _used_as_secrets(value: object, place: str = "") -> Iterator[str]:
    """Name the variables that stand where a secret does, as in a password field or a header."""
    if isinstance(value, Mapping):
        # A step names its field beside its value.
        field = str(value.get("type", ""))
        for key, own in value.items():
            is_sent = place in ("cookies", "headers")
            yield from _used_as_secrets(
                own, "secret" if is_sent else field if key == "value" else str(key)
            )
    elif isinstance(value, list | tuple):
        yield from (name for own in value for name in _used_as_secrets(own, place))
    elif isinstance(value, str):
        is_secret = is_secret_name(re.sub(r"^\W+|\W+$", "", place))
        text = value if is_secret else " ".join(_URL_PASSWORD.findall(value))
        yield from (match[1] for match in REFERENCE.finditer(text))


def _without_secrets(name: str, value: str) -> str | None:
    if is_secret_variable(name, value):
        return None
    for secret in in_variable(name, value):
        value = value.replace(secret, "")
    return value


@cache
def _hash(name: str, value: str) -> str:
    """Hash a value that may yet be a secret: slowly, and into too few bits to identify it."""
    salt, memory = f"guisweep {name}".encode(), 2**26
    hashed = hashlib.scrypt(os.fsencode(value), salt=salt, n=2**15, r=8, p=1, maxmem=memory)
    return hashed[:_HASH_BYTES].hex()
