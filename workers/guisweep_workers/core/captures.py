"""A capture: the screens of one trial, with each step's seconds and the code that it ran first."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, model_validator

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.model import Action, Request, Widget

FORMAT = 1
MAX_BYTES = 200_000_000  # unpacked
Code = dict[str, dict[int, int]]  # by measure, the weight that ran of each unit, named by a hash


class CapturedScreen(BaseModel):
    """A screen, whose widgets are positions in the capture's list."""

    url: str
    widgets: list[NonNegativeInt]
    actions: list[Action] = []  # those that belong to no widget


class CapturedStep(BaseModel):
    """An open action, and the screen that it led to."""

    action: Action
    screen: CapturedScreen
    seconds: NonNegativeFloat = 0.0
    code: Code = {}
    requests: list[Request] = []


class Capture(BaseModel):
    """One trial's steps. The first is the `restart` that shows the start screen."""

    format: int
    widgets: list[Widget]
    steps: list[CapturedStep] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_every_widget(self) -> Self:
        if any(max(step.screen.widgets, default=-1) >= len(self.widgets) for step in self.steps):
            raise ValueError("a screen names a widget that is not there")
        return self

    def dump(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a capture's file, which may be gzipped."""
        try:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                raw = file.read(MAX_BYTES + 1)
            if len(raw) > MAX_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes.")
            data = json.loads(raw)
            if data["format"] != FORMAT:
                raise InputError(
                    f"{path} has format {data['format']}, and this guisweep reads {FORMAT}. "
                    "Upgrade it."
                )
            return cls.model_validate(data)
        except (OSError, EOFError, ValueError, KeyError, TypeError, RecursionError, zlib.error):
            raise InputError(f"{path} is not the tool/capture.json of a trial.") from None
