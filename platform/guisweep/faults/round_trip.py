"""Edits a user's YAML file, and keeps its comments, its layout and the spelling of its values."""

import io
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString
from ruamel.yaml.util import load_yaml_guess_indent

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.text_files import read_text

_EXPONENT = re.compile(r"\d+e\d+")


class _AsSpelled(VersionedResolver):
    """Takes numbers, flags and dates for text, so that each is written back as it was."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        is_typed = str(tag).rpartition(":")[2] in ("int", "float", "bool", "timestamp")
        return self.DEFAULT_SCALAR_TAG if is_typed else tag


class Document:
    """A YAML file that may not exist yet. Change `root`, and then call `save`."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()  # A link stays a link.
        text = read_text(path) if path.exists() else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        text = text.replace("\r\n", "\n")
        self._yaml = YAML()
        self._yaml.Resolver, self._yaml.preserve_quotes, self._yaml.width = _AsSpelled, True, 4096
        try:
            self.root, indent, offset = load_yaml_guess_indent(text, yaml=self._yaml)
        except YAMLError as error:
            raise InputError(f"{path}: broken YAML: {str(error).splitlines()[0]}.") from None
        self._yaml.indent(sequence=max(indent or 4, 2), offset=2 if offset is None else offset)
        self._comments = "" if self.root is not None else text  # A file may have nothing else.

    def save(self) -> None:
        text = io.StringIO()
        self._yaml.dump(self.root, text)
        draft = self._path.with_name(f".{self._path.name}.new")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        lines = [*self._comments.splitlines(), text.getvalue()]
        draft.write_text("\n".join(lines), "utf-8", newline=self._newline)
        if self._path.exists():
            shutil.copymode(self._path, draft)
        draft.replace(self._path)


def node_of(value: object) -> Any:
    """Return plain data as a part of a `Document`."""
    if isinstance(value, Mapping):
        return CommentedMap({node_of(key): node_of(own) for key, own in value.items()})
    if isinstance(value, list | tuple):
        node = CommentedSeq(map(node_of, value))
        if all(isinstance(own, int | float) for own in value):
            node.fa.set_flow_style()
        return node
    if isinstance(value, str):
        if not value.isprintable():
            return DoubleQuotedScalarString(value)
        # Another program would take a plain `007` for a number, and refuse `a?b` within brackets.
        in_brackets = yaml.safe_dump([value], allow_unicode=True, default_flow_style=True)
        is_plain = in_brackets[1] not in "'\""
        return (
            value
            if is_plain and not _EXPONENT.fullmatch(value)
            else SingleQuotedScalarString(value)
        )
    return f"{value:.15g}" if isinstance(value, float) else str(value).lower()


def update(node: CommentedMap, values: Mapping[str, Any]) -> None:
    """Give a mapping these values and no others. Those that stay keep their comments."""
    for key in node.keys() - values.keys():
        del node[key]
    for key, value in values.items():
        if isinstance(value, Mapping) and isinstance(node.get(key), CommentedMap):
            update(node[key], value)
        elif node.get(key) != node_of(value):
            node[node_of(key)] = node_of(value)
