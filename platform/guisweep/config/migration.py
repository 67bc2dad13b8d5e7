"""Translates the configs that earlier releases stored into today's names.

A stored variant is migrated when it is read, so no other module knows an old name.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from guisweep.config.trees import map_texts, texts

# Old and new spellings of shipped modules and files, wherever a config's text names them.
_MOVED = {
    "guisweep_workers.apps.bundled.": "guisweep_workers.bundled.",
    "guisweep_workers.apps.maze.": "guisweep_workers.simulated.maze.",
    "{bundled}/crawljax/": "{outside}/crawljax/",
    # Crawl.java needs one more file.
    "/crawljax/logback.xml {cache}": (
        "/crawljax/logback.xml {outside}/crawljax/can_click.js {cache}"
    ),
    "{bundled}/gremlins/": "{outside}/gremlins/",
    "{bundled}/inject.py": "{outside}/inject.py",
}
_TOOLS = "guisweep_workers.tools."


@dataclass(frozen=True, slots=True)
class _SplitClass:
    """A class that held both a paper's algorithm and ours, and chose between them by its keys.

    A stored config is ours if it has `our_key` and none of the values in `paper_values`.
    """

    paper_target: str
    our_key: str
    paper_values: Mapping[str, object]
    unused_by_paper: str  # keys, separated by spaces
    unused_by_ours: str


_SPLIT_CLASSES = {
    f"{_TOOLS}ats.Ats": _SplitClass(
        f"{_TOOLS}ats_paper.PaperAts",
        "novelty",
        {"shared": False},
        "shared prior_tries novelty addresses forms traffic per_second model",
        "shared",
    ),
    f"{_TOOLS}ppo.Ppo": _SplitClass(
        f"{_TOOLS}ppo_paper.PaperPpo",
        "pretrained",
        {"network": "slots", "dictionary": "elements"},
        "network pretrained addresses forms traffic coverage restart dropout",
        "network dictionary rewards",
    ),
    f"{_TOOLS}fuzzer.Fuzzer": _SplitClass(
        f"{_TOOLS}fuzzer_paper.PaperFuzzer",
        "power",
        {"schedule": "score"},
        "schedule power jump forms traffic shown_share",
        "schedule",
    ),
}
# Options that are now always on. A stored `false` stays, so that a report still tells it apart.
_ALWAYS_ON = ("traffic", "per_second", "sharing")
_MAX_PPO_CAPACITY = 96  # a higher value had no effect


def migrate(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return a stored trial config in today's names. A current config is returned unchanged."""
    current = dict(map_texts(_current_spelling, config))
    return current | {"tool": _current_tool(current["tool"])}


def has_earlier_key(stored: Mapping[str, Any]) -> bool:
    """Say whether the key of a variant from an earlier release hashes names that have changed.

    The second release stored the new spellings, but still hashed the old ones.
    """
    current = migrate(stored)
    is_moved = any(new in text for text in texts(current) for new in _MOVED.values())
    return is_moved or current != stored


@cache
def first_source_hashes(target: str) -> list[str]:
    """Return the hashes of the files that a shipped class had in the first release.

    That release identified shipped code by these hashes, and later ones by `REVISION`. They stay
    in the content hash, so that its stored trials of unchanged tools are pooled with new ones.
    """
    hashes = json.loads(Path(__file__).with_name("source_hashes.json").read_bytes())
    return list(hashes.get(target.rpartition(".")[0], ()))


def _current_spelling(text: str) -> str:
    for old, new in _MOVED.items():
        text = text.replace(old, new)
    return text


def _current_tool(tool: dict[str, Any]) -> dict[str, Any]:
    target = str(tool.get("_target_"))
    if not target.startswith(_TOOLS):
        return tool
    dropped = [key for key in _ALWAYS_ON if tool.get(key) is True]
    if split := _SPLIT_CLASSES.get(target):
        if split.our_key not in tool or any(
            tool.get(k) == v for k, v in split.paper_values.items()
        ):
            tool = tool | {"_target_": split.paper_target}
            dropped += split.unused_by_paper.split()
        else:
            dropped += split.unused_by_ours.split()
            if "capacity" in tool:
                tool = tool | {"capacity": min(tool["capacity"], _MAX_PPO_CAPACITY)}
    return {key: value for key, value in tool.items() if key not in dropped}
