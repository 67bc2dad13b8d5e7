"""A test as a person recorded it, whatever the format of its file."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import urljoin, urlsplit

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.model import Kind

MAX_STEPS = 20_000  # in one file


class Finder(NamedTuple):
    """One way to find an element. `locator` is a locator of our own."""

    how: Literal["locator", "css", "xpath", "link", "partial link", "text", "name", "frame index"]
    what: str


@dataclass(frozen=True, slots=True)
class RecordedStep:
    """One step of a recorded test. `type` stands for filling in any kind of field."""

    where: str  # its file, and its position there
    kind: Kind = Kind.CLICK
    finders: tuple[Finder, ...] = ()  # alternatives, the best first
    value: str | None = field(default=None, repr=False)  # the text, or the path of a `goto`
    onto: tuple[Finder, ...] = ()  # where a drag ends
    dismiss: bool = False
    answer: str | None = field(default=None, repr=False)  # to the prompt that it opens
    appends: bool = False  # its text goes after what the field holds
    # One finder for each frame on the way to its element. None if its locator names the frames.
    frames: tuple[Finder, ...] | None = None
    patience: float = 0  # seconds for its element to show up
    is_scripted: bool = False  # it is a step of our own format, in which none is a recorder's noise
    problem: str = ""  # why it cannot be followed, if its file shows that already


Recording = tuple[RecordedStep, ...]


class UnmatchedError(Exception):
    """The driver offers no action for a recorded step. The argument says why."""


def opening(where: str, address: str, base: str) -> RecordedStep:
    """Make the step that opens an address.

    A test was recorded on the origin of `base`, and runs on that of the app.
    """
    try:
        parts, home = urlsplit(urljoin(base, address)), urlsplit(base)
    except ValueError:
        return RecordedStep(where, problem="its address cannot be read")
    if parts.netloc != home.netloc or parts.scheme not in ("", "http", "https"):
        return RecordedStep(where, problem="it opens another site")
    path = parts._replace(scheme="", netloc="", path="/" + parts.path.lstrip("/")).geturl()
    return RecordedStep(where, Kind.GOTO, value=path)


def check_length(steps: int, where: str) -> None:
    if steps > MAX_STEPS:
        raise InputError(f"{where} has more steps than the limit of {MAX_STEPS:,}.")
