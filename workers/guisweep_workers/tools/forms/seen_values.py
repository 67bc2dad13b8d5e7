"""Values that the app has shown or accepted, for fields that need an existing one."""

import re
from random import Random

from guisweep_workers.core.model import Screen
from guisweep_workers.core.secrets import REFERENCE
from guisweep_workers.core.words import stems
from guisweep_workers.tools.forms.examples import MarkupExamples

MAX_VALUES = 2000
_MAX_LENGTH = 40
_CODE = re.compile(r"\b[A-Z][A-Z\d_-]{3,}\b|[\w.+-]+@[\w.-]+\w|(?<=[\"“])[\w-]{3,}(?=[\"”])")
_ID = re.compile(r"\d+")


class SeenValues:
    """The values that the app has shown, each with the words that appeared near it."""

    def __init__(self, rng: Random) -> None:
        self._rng, self.examples = rng, MarkupExamples(rng)
        self._contexts: dict[str, frozenset[str]] = {}

    def read(self, screen: Screen) -> None:
        self.examples.read(screen)
        for widget in screen.widgets:
            if widget.link and widget.repeated:
                path = widget.link.partition("?")[0]
                if ids := _ID.findall(path):
                    for value in (widget.text, ids[-1]):
                        self.add(value, stems(path))
            elif not widget.complaint:
                for code in _CODE.findall(widget.text):
                    self.add(code, stems(widget.text, screen.url.partition("?")[0]))

    def add(self, value: str, context: frozenset[str]) -> None:
        # A reference in an app's text would let the app read our environment.
        if value.strip() and len(value) <= _MAX_LENGTH and not REFERENCE.search(value):
            self._contexts[value] = self._contexts.pop(value, frozenset()) | context
            if len(self._contexts) > MAX_VALUES:
                del self._contexts[next(iter(self._contexts))]

    def matching(self, words: frozenset[str], used: set[str]) -> str | None:
        """Draw one of the unused values that appeared near the most of these words."""
        fits = {v: len(words & near) for v, near in self._contexts.items() if v not in used}
        best = max(fits.values(), default=0)
        return self._rng.choice([v for v, fit in fits.items() if fit == best]) if best else None
