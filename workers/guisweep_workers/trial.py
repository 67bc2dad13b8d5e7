"""One trial: a tool, an app, a seed and a noise rate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LEAST_SHRINK_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class Budget:
    """Whichever is set and ends first."""

    steps: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Component:
    """A tool or an app as its file describes it. Secrets are still `${oc.env:NAME}`."""

    name: str
    config: Mapping[str, Any]
    folder: Path = field(default_factory=Path)  # holds the file; its paths are relative to this


@dataclass(frozen=True, slots=True)
class Trial:
    tool: Component
    app: Component
    budget: Budget
    seed: int = 0
    noise: float = 0.0
    clickability: str = "listeners"
    browser: str = "chromium"
    # For replaying and shrinking faults after the budget. None: as long as exploring took.
    shrink_seconds: float | None = 0.0

    def shrink_limit(self, explored_seconds: float) -> float:
        if self.shrink_seconds is None:
            return max(explored_seconds, LEAST_SHRINK_SECONDS)
        return self.shrink_seconds
