"""Finds the request parameters that a server's source reads near code that has not run."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from guisweep_workers.core.credentials import is_ordinary, is_secret_name
from guisweep_workers.core.requests import SourceWord

_BEFORE, _AFTER, _MAX_VALUES = 10, 6, 6  # lines around a parameter, and the texts kept for it
_SOURCE = r"(?:GET|POST|REQUEST|INPUT|(?<!kw)args|params?|query\w*|form|body|[rR]equest(?:\(\))?)"
_NAME = r"""["']([A-Za-z_@][\w.-]{0,30})["']"""
_PARAMETER = re.compile(
    rf"{_SOURCE}(?:(?:\.|->)\w+\(|\[) ?{_NAME}"  # request.args.get("a"), $_GET['a']
    rf"|{_NAME} (?:not )?in [\w.]*{_SOURCE}\b"
    r"|req\.(?:query|body)\.(\w+)"
)
_MAY_READ = re.compile("GET|POST|REQUEST|INPUT|args|param|query|form|body|equest")  # far quicker
_COMPARED = re.compile(r"""(?:[=!]=|case|in [(\[{]|["'],) ?["']([\w-]{1,20})["']""")


def unrun_words(
    path: str, name: str, statements: Container[str], hit: Container[str]
) -> Iterator[SourceWord]:
    """Yield the words of one file. `statements` and `hit` hold line numbers."""
    for line, parameter, values in _parameters(path):
        is_reached = any(str(n) in hit for n in range(line - _BEFORE, line + 1))
        following = map(str, range(line, line + _AFTER))
        if is_reached and any(n in statements and n not in hit for n in following):
            yield SourceWord(parameter, values, name)


@lru_cache(maxsize=8192)
def _parameters(path: str) -> tuple[tuple[int, str, tuple[str, ...]], ...]:
    lines = []
    with suppress(OSError):
        lines = Path(path).read_text(errors="replace").split("\n")
    found = []
    for index, line in enumerate(lines):
        for match in _PARAMETER.finditer(line) if _MAY_READ.search(line) else ():
            following = "\n".join(lines[index : index + _AFTER])
            # What the source compares a password with is a secret.
            is_secret = any(map(is_secret_name, re.findall(r"\w+", following)))
            values = () if is_secret else filter(is_ordinary, _COMPARED.findall(following))
            parameter = next(filter(None, match.groups()))
            if not is_secret_name(parameter):
                found.append((index + 1, parameter, tuple(dict.fromkeys(values))[:_MAX_VALUES]))
    return tuple(found)
