"""Which device an actor owns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Seat:
    """A device that the user named, or an emulator to boot. With neither, the stand-in."""

    serial: str = ""
    avd: str = ""
    host: str = ""  # the node that it is attached to, on a cluster
