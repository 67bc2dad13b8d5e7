"""Hashes the environment variables that a trial refers to, since their values affect its result."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from guisweep.config.interpolation import COMMANDS
from guisweep.config.trees import texts
from guisweep_workers.core.secrets import REFERENCE

MARK = ".env:"  # in a setting such as `app.env:MODE`
_IN_SHELL = re.compile(r"\$\{?([A-Za-z_]\w*)\b(?!\.)|\$([A-Za-z_]\w*)")
# These say where a command runs, and would keep the trials of two machines apart.
_OF_MACHINE = re.compile(r"\w*(PATH|HOME)|(OLD)?PWD|USER|LOGNAME|HOSTNAME|SHELL|TERM|TMPDIR|_")
_HASH_BYTES = 3


def variables_in(config: Mapping[str, Any], scripts: Iterable[object] = ()) -> Iterator[str]:
    """Name the variables that a config or its scripts refer to, or that its commands expand."""
    # The value of `version` is in the key as it is.
    values = [*(value for key, value in config.items() if key != "version"), *scripts]
    yield from (match[1] for text in texts(values) for match in REFERENCE.finditer(text))
    for command in texts([config.get(key) for key in COMMANDS]):
        for name in (braced or bare for braced, bare in _IN_SHELL.findall(command)):
            if not _OF_MACHINE.fullmatch(name) and name not in (config.get("env") or ()):
                yield name


def hashed_values(group: str, names: Iterable[str]) -> dict[str, str]:
    """Return a setting for each variable that is set. `group` is "tool", "app" or "llm"."""
    known = sorted(os.environ.keys() & set(names))
    return {f"{group}{MARK}{name}": _hash(name, os.environ[name]) for name in known}


@cache
def _hash(name: str, value: str) -> str:
    """Hash a value that may be a secret: slowly, and into too few bits to single one value out."""
    salt, memory = f"guisweep {name}".encode(), 2**26
    hashed = hashlib.scrypt(os.fsencode(value), salt=salt, n=2**15, r=8, p=1, maxmem=memory)
    return hashed[:_HASH_BYTES].hex()
