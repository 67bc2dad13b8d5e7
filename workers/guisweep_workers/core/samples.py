"""The sample files that are uploaded, and which of them suits a file input."""

import re
from functools import cache
from mimetypes import MimeTypes
from pathlib import Path
from tempfile import TemporaryDirectory

_SHIPPED = Path(__file__).with_name("sample_files")
_NAME = re.compile(r"sample\.[a-z\d]{1,10}")
_SAME_FORMAT = {"jpeg": "jpg", "yml": "yaml", "htm": "html"}
# The media types for which Python's table has no extension, or no shipped one.
_BY_TYPE = {"image/*": "png", "audio/": "wav", "webp": "webp", "zip": "zip", "yaml": "yaml"}
_BY_TYPE |= {"spreadsheetml": "xlsx", "/xml": "xml", "markdown": "md", "text/*": "txt"}


def sample_for(accept: str) -> str:
    """Return the name of a sample that suits an input's `accept`, at best a shipped one."""
    names = [f"sample.{_extension(entry)}" for entry in re.findall(r"[^\s,]+", accept.lower())]
    valid = list(filter(_NAME.fullmatch, names))
    return min(valid, key=lambda name: not _content(name).exists(), default="sample.txt")


def sample_file(name: str) -> Path | None:
    """Return a sample's file. One with an unknown extension holds plain text.

    No other name has a file, so that a script cannot send the user's files to a server.
    """
    if name != "empty.txt" and not _NAME.fullmatch(name):
        return None
    if (shipped := _SHIPPED / name).exists():
        return shipped
    source = _content(name) if _content(name).exists() else _content("sample.txt")
    (copy := Path(_copies().name, name)).write_bytes(source.read_bytes())
    return copy


def _content(name: str) -> Path:
    stem, _, extension = name.partition(".")
    return _SHIPPED / f"{stem}.{_SAME_FORMAT.get(extension, extension)}"


def _extension(entry: str) -> str:
    if "/" not in entry:
        return entry.rpartition(".")[2]
    known = next((extension for part, extension in _BY_TYPE.items() if part in entry), "")
    return known or (_media_types().guess_extension(entry) or "")[1:]


@cache
def _media_types() -> MimeTypes:
    """Return Python's table without this machine's additions, so that a seed's input is fixed."""
    return MimeTypes()


@cache
def _copies() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="guisweep-samples-")
