"""Keeps the bare requests that fail without a traceback from making many faults of one defect.

Such a fault's id is its operation, and each change to a query makes another operation.
"""

from collections import deque
from typing import NamedTuple
from urllib.parse import unquote_plus

from guisweep_workers.core.model import Action, Fault
from guisweep_workers.core.normalizing import MARK
from guisweep_workers.core.words import plain_word_set

_MAX_ERRORS = 500


class _Error(NamedTuple):
    fault: Fault
    words: frozenset[str]  # of the response
    sent: frozenset[str]  # the words of the request, which the response may repeat
    is_offered: bool

    @property
    def path(self) -> str:
        return self.fault.operation.partition("?")[0]

    def says_the_same(self, other: "_Error") -> bool:
        return self.words ^ other.words <= self.sent | other.sent


class UntracedErrors:
    """Takes a failure for an earlier one if their responses say the same.

    They must also have one path, unless the app's error responses differ by their cause.
    """

    def __init__(self) -> None:
        self._errors: deque[_Error] = deque(maxlen=_MAX_ERRORS)
        self._are_telling = False

    def first_like(
        self, fault: Fault, request: Action, words: frozenset[str], *, is_offered: bool
    ) -> Fault:
        """Return the earlier fault that this one repeats, or else the fault itself."""
        if fault.has_code or not fault.is_request_fault:
            return fault
        texts = (unquote_plus(request.target), request.value or "", *dict(request.fields).values())
        error = _Error(fault, words, plain_word_set(" ".join(texts)), is_offered)
        alike = [e for e in self._errors if e.fault.symptom == fault.symptom]
        self._are_telling |= MARK in words or not all(map(error.says_the_same, alike))
        for earlier in filter(error.says_the_same, alike):
            # A user's way to a fault must be replayed under its own id.
            is_as_good = earlier.is_offered or not is_offered
            if is_as_good and (earlier.path == error.path or (self._are_telling and words)):
                return earlier.fault
        self._errors.append(error)
        return fault
