"""The script that runs in every page before the page's own."""

import json
from functools import cache
from importlib.resources import files

# Frames of this name are ours, and are cut from a fault's stack.
SCRIPT_NAME = "guisweep-page-script"
_PARTS = (
    *("locate", "listeners", "activity", "geometry", "naming", "hover"),
    *("affordances", "shape", "forms", "scan", "aim", "markup", "identify", "fence", "api"),
)


def source_of(part: str) -> str:
    return files(__package__).joinpath("js", f"{part}.js").read_text(encoding="utf-8")


@cache
def page_script() -> str:
    """The files of js/ in one scope, of which the page sees only `__guisweep`."""
    body = "\n".join(map(source_of, _PARTS))
    return f"window.__guisweep || (() => {{\n{body}\n}})();\n//# sourceURL={SCRIPT_NAME}"


def call_expression(name: str, *args: object, begins_action: bool = False) -> str:
    return f"window.__guisweep?.call(...{json.dumps([name, args, begins_action])})"
