"""Reads the JSON that Chrome DevTools' Recorder exports."""

from dataclasses import replace

from pydantic import BaseModel, ValidationError

from guisweep_workers.core.model import Kind
from guisweep_workers.core.settings import explain
from guisweep_workers.scripts.recording import (
    Finder,
    RecordedStep,
    Recording,
    check_length,
    opening,
)

_GESTURES = {"click": Kind.CLICK, "doubleClick": Kind.DOUBLE_CLICK, "hover": Kind.HOVER}
_KEYS = {"Enter": Kind.ENTER, "Escape": Kind.ESCAPE}
_SKIPPED = frozenset(
    {"setViewport", "emulateNetworkConditions", "waitForElement", "waitForExpression"}
    | {"keyUp", "scroll", "close"}
)


class _Step(BaseModel):
    type: str
    selectors: list[list[str] | str] = []
    url: str = ""
    value: str = ""
    key: str = ""
    button: str = "primary"


class _Flow(BaseModel):
    steps: list[_Step]


def read_recorder(data: object, file: str) -> list[Recording]:
    try:
        steps = _Flow.model_validate(data).steps
    except ValidationError as error:
        raise explain(error, f"{file} is no recording of Chrome's Recorder") from None
    check_length(len(steps), file)
    base = next((step.url for step in steps if step.url.startswith("http")), "")
    recorded: list[RecordedStep] = []
    focus: tuple[Finder, ...] = ()
    for number, step in enumerate(steps, 1):
        # A key goes to the element of the step before.
        focus = tuple(_finder(chain) for chain in step.selectors if chain) or focus
        own = _recorded(
            step, RecordedStep(f"{file}, step {number} ({step.type})", finders=focus), base
        )
        recorded += [own] if own else []
    return [tuple(recorded)]


def _recorded(step: _Step, start: RecordedStep, base: str) -> RecordedStep | None:
    if step.type == "navigate":
        is_blank = step.url.startswith(("about:", "chrome:"))
        return None if is_blank else opening(start.where, step.url, base)
    if step.type == "change":
        return replace(start, kind=Kind.TYPE, value=step.value)
    if step.type == "keyDown":  # The other keys end in a `change`.
        return replace(start, kind=_KEYS[step.key]) if step.key in _KEYS else None
    if step.type in _GESTURES:
        is_right = step.button == "secondary"
        return replace(start, kind=Kind.RIGHT_CLICK if is_right else _GESTURES[step.type])
    return None if step.type in _SKIPPED else replace(start, problem="the driver has no such step")


def _finder(chain: list[str] | str) -> Finder:
    """Turn a chain of selectors into a finder.

    A chain leads through shadow roots, or from a control to its part. We search all roots.
    """
    selector = chain if isinstance(chain, str) else chain[-1]
    if not isinstance(chain, str) and selector.startswith("aria/["):
        selector = chain[0]
    engine, _, what = selector.partition("/")
    match engine:
        case "aria":
            return Finder("name", what.partition("[role=")[0])
        case "text":
            return Finder("text", what)
        case "xpath":
            return Finder("xpath", what)
    return Finder("css", what if engine == "pierce" else selector)
