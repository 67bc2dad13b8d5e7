"""Errors whose message is written for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class GuisweepError(Exception):
    """A failure that its message explains in full, so it needs no traceback."""


class InputError(GuisweepError):
    """The user's command, config or file is wrong."""


class AppError(GuisweepError):
    """The app could not be installed, started, reached or logged in to."""


class DriverError(GuisweepError):
    """The browser or device is missing, or stopped answering."""


class DeviceLostError(DriverError):
    """An Android device went away, and did not come back in time."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """An error that suggests a spelling and lists the valid names."""
    names = sorted(known)
    close = get_close_matches(name.lower(), names, n=1)
    guess = f" Did you mean '{close[0]}'?" if close else ""
    listing = f" {what[0].upper()}{what[1:]}s: {', '.join(names)}." if names else ""
    return InputError(f"no {what} named '{name}'.{guess}{listing}")
