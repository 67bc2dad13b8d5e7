"""Scout's settings."""

from guisweep_workers.seeds.files import SeedFiles
from guisweep_workers.settings import Settings


class Parts(Settings):
    """Each part can be switched off, to see what it pays."""

    coverage: bool = False  # new code is the reward too
    seeds: SeedFiles = ()
    sharing: bool = True
    addresses: bool = True
    learning: bool = True
    forms: bool = True
    sequences: bool = True
