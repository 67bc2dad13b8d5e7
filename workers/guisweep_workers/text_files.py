"""Reads text and JSON files as people save them, up to a size."""

import codecs
import json
from pathlib import Path
from typing import Any

from guisweep_workers.errors import InputError

MAX_BYTES = 4_000_000
MAX_DEPTH = 40


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes.")
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from None


def read_json(path: Path) -> Any:
    too_deep = InputError(f"{path} is nested deeper than the limit of {MAX_DEPTH}.")
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: broken JSON: {error.msg}.") from None
    except ValueError:
        raise InputError(f"{path}: broken JSON: a number is too long.") from None
    except RecursionError:
        raise too_deep from None
    level = [data]
    for _ in range(MAX_DEPTH):
        holders = (
            v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list)
        )
        level = [value for holder in holders for value in holder]
    if level:
        raise too_deep
    return data
