"""The type of a tool's field that names recorded tests."""

from guisweep_workers.scripts.recording_files import RecordingFiles as SeedFiles

__all__ = ["SeedFiles"]
