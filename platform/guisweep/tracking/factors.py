"""Finds the keys that tell a sweep's variants apart."""

from collections.abc import Mapping, Sequence
from typing import Any


def varying(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return the keys whose values differ. An `llm.` key is compared only within one model."""

    def varies(name: str) -> bool:
        firsts: dict[str | None, Any] = {}
        return any(
            firsts.setdefault(values["llm"] if name.startswith("llm.") else None, values.get(name))
            != values.get(name)
            for values in settings
            if applies(name, values)
        )

    return list(filter(varies, dict.fromkeys(name for values in settings for name in values)))


def applies(name: str, settings: Mapping[str, Any]) -> bool:
    """Say whether a key has a meaning for a variant.

    A trial that uses no model, or no classifier, has no value for their keys.
    """
    first = name.partition(".")[0]
    return first not in ("llm", "classifier") or first in settings


def group_of(name: str) -> str:
    first = name.partition(".")[0]
    return first if first in ("tool", "app") else ""
