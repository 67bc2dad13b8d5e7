"""The steps of a recorded test, independent of its file format."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import urljoin, urlsplit

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.model import Kind

MAX_STEPS = 20_000  # in one file


class Finder(NamedTuple):
    """One way to find an element. "locator" means guisweep's locator syntax."""

    how: Literal["locator", "css", "xpath", "link", "partial link", "text", "name", "frame index"]
    what: str


@dataclass(frozen=True, slots=True)
class RecordedStep:
    """One step of a recorded test. `Kind.TYPE` stands for filling in any kind of field."""

    where: str  # its file and position, for messages
    kind: Kind = Kind.CLICK
    finders: tuple[Finder, ...] = ()  # alternatives, the best first
    value: str | None = field(default=None, repr=False)  # the text, or the path of a `goto`
    onto: tuple[Finder, ...] = ()  # where a drag ends
    dismiss: bool = False  # cancel the dialog that it opens
    answer: str | None = field(default=None, repr=False)  # typed into the prompt that it opens
    twice: bool = False  # it sends its form twice
    appends: bool = False  # its text is added to the field's current value
    # One finder for each frame around its element. None if its locator includes the frames.
    frames: tuple[Finder, ...] | None = None
    patience: float = 0  # seconds to wait for its element
    is_scripted: bool = False  # it comes from a guisweep script, so it is never skipped as noise
    problem: str = ""  # why it cannot be replayed, if that is clear from the file alone


Recording = tuple[RecordedStep, ...]


class UnmatchedError(Exception):
    """The driver offers no action that matches a recorded step. The message says why."""


def opening(where: str, address: str, base: str) -> RecordedStep:
    """Make the `goto` step for a URL that was recorded on the origin of `base`."""
    try:
        parts, home = urlsplit(urljoin(base, address)), urlsplit(base)
    except ValueError:
        return RecordedStep(where, problem="its URL is invalid")
    if parts.netloc != home.netloc or parts.scheme not in ("", "http", "https"):
        return RecordedStep(where, problem="it opens another site")
    path = parts._replace(scheme="", netloc="", path="/" + parts.path.lstrip("/")).geturl()
    return RecordedStep(where, Kind.GOTO, value=path)


def check_length(steps: int, where: str) -> None:
    if steps > MAX_STEPS:
        raise InputError(f"{where} has more steps than the limit of {MAX_STEPS:,}.")
