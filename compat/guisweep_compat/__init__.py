"""Keeps the names of released versions working. `moved.toml` is the table of what has moved.

Each of guisweep's packages imports this one, which installs the import hook.
"""

import json
import sys
from functools import cache
from pathlib import Path

from guisweep_compat.importing import TABLE, OldNameFinder

sys.meta_path.insert(0, OldNameFinder())


def current_spelling(text: str) -> str:
    """Return a config's text with the shipped modules and files named by where they are now."""
    for old, new in TABLE["texts"].items():
        text = text.replace(old, new)
    return text


@cache
def released_spelling(text: str) -> str:
    """Return a config's text with the shipped modules and files under their first names."""
    for old, new in TABLE["texts"].items():
        text = text.replace(new, old)
    return text


@cache
def released_hashes(target: str) -> list[str]:
    """Return the hashes of a shipped class's files in the first release, which keys still hold."""
    hashes = json.loads(Path(__file__).with_name("source_hashes.json").read_bytes())
    return list(hashes.get(released_spelling(target).rpartition(".")[0], ()))
