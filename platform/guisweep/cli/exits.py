"""The exit statuses."""

from enum import IntEnum


class Exit(IntEnum):
    """The exit statuses of the `guisweep` command."""

    OK = 0
    FAILED = 1
    BAD_INPUT = 2  # and nothing was started
    FAULT = 3
    INTERRUPTED = 130
