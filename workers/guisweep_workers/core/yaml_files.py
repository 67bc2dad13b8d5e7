"""Reads YAML files as people save them, and refuses the ones that would take for ever."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.text_files import MAX_DEPTH, read_text

MAX_VALUES = 300_000


def read_yaml(path: Path, *, as_text: bool = False) -> Any:
    """The file's content. With `as_text`, every scalar stays as typed: `007` is not 7."""
    text = read_text(path)
    loader = _TextLoader if as_text else _Loader
    try:
        _check_size(text)
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = f", line {mark.line + 1}" if mark else ""
        tabs = mark is not None and "\t" in "".join(text.splitlines()[mark.line : mark.line + 1])
        hint = " Indent with spaces, not tabs." if tabs else ""
        raise InputError(f"{path}{line}: broken YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: broken YAML: {str(error).splitlines()[0]}.") from None


def _check_size(text: str) -> None:
    """Counts values with aliases expanded, before anything is built."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    count = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise ValueError("an alias contains itself")
            count += sizes.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor or ""] = count - start
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
        count += 1
        if len(opened) > MAX_DEPTH:
            raise ValueError(f"nested deeper than the limit of {MAX_DEPTH}")
        if count > MAX_VALUES:
            raise ValueError(f"more values than the limit of {MAX_VALUES:,}")


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TextLoader(_Loader):
    yaml_implicit_resolvers = {}  # noqa: RUF012 - PyYAML's own class attribute


# PyYAML reads 3e-4 as text and 2024-01-31 as a date; Hydra's users expect a number and text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
