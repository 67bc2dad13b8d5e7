"""The scripts that only Firefox needs, and the values that BiDi gives back from any script."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from guisweep_workers.drivers.web.connection import Message
from guisweep_workers.drivers.web.page_script import SCRIPT_NAME, page_script


def source_of(part: str) -> str:
    return files(__package__).joinpath("js", f"{part}.js").read_text(encoding="utf-8")


@cache
def preload_function() -> str:
    """Return the function that is injected into each page.

    Runs before any script of a page. Its argument sends a text to its `Tab`.
    """
    parts = (source_of("prelude"), page_script(), *map(source_of, ("errors", "requests", "input")))
    return "\n".join(("(channel) => {", *parts, f"//# sourceURL={SCRIPT_NAME}", "}"))


def input_expression(name: str, *args: object) -> str:
    return f"window.__guisweepInput?.{name}(...{json.dumps(args)})"


def plain(remote: Message) -> Any:
    """Plain data, from BiDi's tagged form."""
    value: Any = remote.get("value")
    if remote["type"] == "array":
        return [plain(item) for item in value or ()]
    if remote["type"] == "object":
        return {key: plain(item) for key, item in value or ()}
    if remote["type"] == "number" and isinstance(value, str):
        return float(value)  # -0, NaN and the infinities
    return value
