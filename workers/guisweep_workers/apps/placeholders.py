"""Fills `{port}`, `{dir}` and the like, and secret references, into text and shell commands."""

import re
import shlex
import sys
from collections.abc import Mapping

from guisweep_workers.core.folders import SHIPPED_FOLDERS
from guisweep_workers.core.secrets import REFERENCE, reveal

CONSTANTS = {"python": sys.executable, **SHIPPED_FOLDERS}

# `${port}` belongs to the shell.
_SLOT = re.compile(rf"{REFERENCE.pattern}|(?<!\$)\{{(?P<name>\w+)\}}")
_QUOTING = re.compile(r"""\\.|\$\(|[()'"\n]|(?<!\S)#""", re.DOTALL)
_CLOSER = {"'": "'", '"': '"', "(": ")", "$(": ")", "#": "\n"}


def fill_text(text: str, values: Mapping[str, str]) -> str:
    def fill(slot: re.Match[str]) -> str:
        return values.get(slot["name"], slot[0]) if slot["name"] else reveal(slot[0])

    return _SLOT.sub(fill, text)


def fill_command(command: str, values: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The command, and the variables that it now needs.

    A secret, or a path that the shell would split, becomes a variable: its value is then one word
    whatever it holds, and does not show in the command's text.
    """
    variables: dict[str, str] = {}

    def fill(slot: re.Match[str]) -> str:
        name = slot["name"]
        if name and name not in values:
            return slot[0]
        if name and shlex.quote(values[name]) == values[name]:
            return values[name]
        variable = f"GUISWEEP_WORD_{len(variables)}"
        variables[variable] = values[name] if name else reveal(slot[0])
        quote = _open_quote(command[: slot.start()])
        return f'{quote}"${{{variable}}}"{quote}'

    return _SLOT.sub(fill, command), variables


def _open_quote(command: str) -> str:
    """The quotation mark that is still open at the end of `command`, if any."""
    opened = [""]
    position = 0
    while token := _QUOTING.search(command, position):
        inside, mark = opened[-1], token[0]
        literal = inside in ("'", "#")
        position = token.start() + 1 if literal else token.end()
        if mark == _CLOSER.get(inside):
            opened.pop()
        elif mark in _CLOSER and not literal and (inside != '"' or mark == "$("):
            opened.append(mark)
    return opened[-1] if opened[-1] in ("'", '"') else ""
