"""What every coverage meter gives the referee."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable


@dataclass(slots=True)
class Tally:
    """The units of one measure (lines, methods) by file: those that exist and those that ran.

    A unit is named by text that is the same in every trial, so that trials can be merged.
    """

    known: dict[str, Mapping[str, int]] = field(default_factory=dict)  # file -> unit -> weight
    hit: dict[str, dict[str, int]] = field(default_factory=dict)  # file -> unit -> weight that ran
    covered: int = 0
    total: int = 0

    def declare(self, file: str, units: Mapping[str, int]) -> None:
        """Adds a file, once. A weight is 1, unless a unit counts several things."""
        if file not in self.known:
            self.known[file] = units
            self.total += sum(units.values())

    def mark(self, file: str, unit: str, weight: int = 1) -> None:
        """Records that `weight` of a unit ran. Undeclared units are left out."""
        if unit in self.known.get(file, ()):
            ran = self.hit.setdefault(file, {})
            gain = weight - ran.get(unit, 0)
            if gain > 0:
                ran[unit] = weight
                self.covered += gain


class MeterError(Exception):
    """The measure could not be taken; the message says why."""


class Meter(Protocol):
    """A source of coverage for the sampler."""

    def read(self) -> Mapping[str, Tally]:
        """All that has run since the trial began, across restarts of the app, by measure.

        Called about once a second from the sampler's thread, and so is safe to call from any.
        Raises `MeterError` if nothing could be measured so far.
        """


@runtime_checkable
class Collecting(Protocol):
    """A meter whose readings may lag behind the app."""

    def collect(self) -> None:
        """Waits for all that has run, where the next reading would be too late for it."""


@runtime_checkable
class Mapped(Protocol):
    """A meter of built code, which can tell where that code was written."""

    def read_by_source(self) -> Mapping[str, Tally]:
        """Return the last reading under the original files. It is too slow for a trial's clock."""
