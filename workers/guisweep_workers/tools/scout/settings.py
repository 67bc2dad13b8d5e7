"""Scout's settings."""

from pathlib import Path

from pydantic import Field, NonNegativeInt, ValidationInfo, field_validator

from guisweep_workers.core.loading import find_path
from guisweep_workers.core.settings import Settings
from guisweep_workers.scripts.recording_files import RecordingFiles
from guisweep_workers.tools.scout.memory import Memory
from guisweep_workers.tools.scout.priors import Priors


class ScoutSettings(Settings):
    """Scout's keys. Each part can be switched off, to see what it pays."""

    coverage: bool = False  # new code is the reward too
    seeds: RecordingFiles = ()
    sharing: bool = True
    addresses: bool = True
    learning: bool = True
    forms: bool = True
    sequences: bool = True
    temperature: float = Field(0.15, ge=0, le=10)  # the spread of the noise on a worth's logarithm
    travel: float = Field(0.7, ge=0, le=10)  # the share of a journey that one candidate pays for
    urgency: float = Field(1.5, ge=0, le=10)  # for what would cost a journey if it were left
    episode_steps: NonNegativeInt = 500  # 0: the app is never restarted
    priors: Path | None = None
    model: Path | None = None
    agents: int = Field(1, ge=1, le=64)
    samples: bool = False  # keep what the priors are fitted to

    @field_validator("priors", "model", mode="before")
    @classmethod
    def _readable(cls, name: object, key: ValidationInfo) -> Path | None:
        if name is None:
            return None
        (Priors if key.field_name == "priors" else Memory).read(path := find_path(str(name)))
        return path
