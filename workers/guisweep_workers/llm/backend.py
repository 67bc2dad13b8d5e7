"""What a back end must do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypedDict

from guisweep_workers.core.errors import GuisweepError


class ModelError(GuisweepError):
    """The language model could not be fetched, loaded or asked."""


class Message(TypedDict):
    """One turn of a chat."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's answer, with its counts of tokens."""

    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    score: float = 0.0  # of a proposal: the logarithm of its probability


class Backend(Protocol):
    """A way to reach a language model."""

    def install(self, announce: Callable[[str], None]) -> None:
        """Makes sure, before any trial starts, that the model can be had on this machine."""

    def load(self) -> str:
        """Gets ready to answer. Returns a name that changes whenever the answers may."""

    def answer(
        self, context: Sequence[Message], questions: Sequence[str], max_tokens: int
    ) -> list[Reply]:
        """Asks each question on its own after `context`, and takes the likeliest tokens."""

    def propose(
        self, context: Sequence[Message], question: str, count: int, max_tokens: int
    ) -> list[Reply]:
        """Up to `count` likely first lines of an answer."""

    def close(self) -> None: ...
