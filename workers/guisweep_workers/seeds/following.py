"""The function that takes the steps of recorded tests."""

from guisweep_workers.tools.recordings import follow_recordings as follow_seeds

__all__ = ["follow_seeds"]
