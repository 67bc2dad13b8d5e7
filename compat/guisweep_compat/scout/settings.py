"""Scout's settings."""

from guisweep_workers.core.settings import Settings
from guisweep_workers.scripts.recording_files import RecordingFiles


class ScoutSettings(Settings):
    """Scout's keys. Each part can be switched off, to see what it pays."""

    coverage: bool = False  # new code is the reward too
    seeds: RecordingFiles = ()
    sharing: bool = True
    addresses: bool = True
    learning: bool = True
    forms: bool = True
    sequences: bool = True
