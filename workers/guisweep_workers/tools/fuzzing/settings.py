"""The fuzzer's keys."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from guisweep_workers.core.settings import Probability, Settings
from guisweep_workers.scripts.recording_files import RecordingFiles


class FuzzerSettings(Settings):
    """The fuzzer's keys. The defaults are the paper's."""

    seeds: RecordingFiles = ()
    score: Literal["screens", "coverage", "both"] = "screens"
    value_share: Probability = 0.3
    splice_share: Probability = 0.3
    generated_steps: PositiveInt = 20
    max_length: PositiveInt = 100
    schedule: Literal["score", "rare"] = "score"
    # These apply to the schedule `rare`.
    power: PositiveFloat = 3.0
    jump: bool = False
    forms: bool = False
    traffic: bool = False
    shown_share: Probability = 0.0
