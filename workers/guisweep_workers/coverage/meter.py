"""The interface between coverage meters and the referee."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from guisweep_workers.core.requests import SourceWord


@dataclass(slots=True)
class Tally:
    """The units of one measure, such as lines, by file: those that exist and those that ran.

    A unit's name is the same in every trial, so that trials can be merged.
    """

    known: dict[str, Mapping[str, int]] = field(default_factory=dict)  # file -> unit -> weight
    hit: dict[str, dict[str, int]] = field(default_factory=dict)  # file -> unit -> weight that ran
    covered: int = 0
    total: int = 0

    def declare(self, file: str, units: Mapping[str, int]) -> None:
        """Add a file, unless it is known. A unit's weight is how many things it counts, often 1."""
        if file not in self.known:
            self.known[file] = units
            self.total += sum(units.values())

    def mark(self, file: str, unit: str, weight: int = 1) -> None:
        """Record that `weight` of a unit ran. Undeclared units are ignored."""
        if unit in self.known.get(file, ()):
            ran = self.hit.setdefault(file, {})
            gain = weight - ran.get(unit, 0)
            if gain > 0:
                ran[unit] = weight
                self.covered += gain


class MeterError(Exception):
    """The measure could not be taken; the message says why."""


class Meter(ABC):
    """A source of coverage. Only `read` is required, and a plain class with it is a meter too."""

    @abstractmethod
    def read(self) -> Mapping[str, Tally]:
        """Return all that has run since the trial began, across restarts of the app, by measure.

        The sampler's thread calls this about once a second, so it must be thread-safe. Raises
        `MeterError` if nothing could be measured so far.
        """

    def collect(self) -> None:  # noqa: B027 - most meters do not lag behind the app
        """Wait until all that has run is reported. Called before the first and last reading."""

    def read_by_source(self) -> Mapping[str, Tally]:
        """Map the last reading of built code to its source files. It runs after the budget."""
        return {}

    def source_words(self) -> Sequence[SourceWord]:
        """Return the request parameters that the source reads near code that has not run."""
        return ()
