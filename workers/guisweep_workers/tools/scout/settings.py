"""Scout's keys."""

from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeInt

from guisweep_workers.scripts.recording_files import RecordingFiles
from guisweep_workers.tools.scout.memory import Memory
from guisweep_workers.tools.scout.priors import Priors
from guisweep_workers.tools.settings import ToolSettings, checked_file


class ScoutSettings(ToolSettings):
    """Scout's keys."""

    NO_EFFECT: ClassVar = {
        ("learning", False): ("coverage",),
        ("requests", False): ("mutate_requests",),
    }

    coverage: bool = False  # new code is half of the reward
    seeds: RecordingFiles = ()  # recorded tests, which it runs first
    addresses: bool = True  # it opens a link by its URL, from any screen
    learning: bool = True  # it uses the rewards and durations of similar actions
    forms: bool = True  # it corrects the input of refused forms, and varies that of accepted ones
    sequences: bool = True  # it follows up tries that need more steps, such as a wizard's
    requests: bool = True  # it also opens links and sends forms by bare requests
    mutate_requests: bool = True  # and sends requests that no page offers
    temperature: float = Field(0.15, ge=0, le=10)  # the deviation of the noise on log rates
    travel: float = Field(0.7, ge=0, le=10)  # the share of a path's cost that its target bears
    episode_steps: NonNegativeInt = 500  # steps between restarts of the app; 0 for no restarts
    priors: Annotated[Path | None, checked_file(Priors.read)] = None  # replaces the shipped ones
    model: Annotated[Path | None, checked_file(Memory.read)] = None  # to start from
    agents: int = Field(1, ge=1, le=64)  # scouts that share one trial
    samples: bool = False  # it saves the data that priors are fitted to
