"""The markup and the queries that an app shows as examples, as on its help pages."""

import re
from collections.abc import Iterable
from random import Random

from guisweep_workers.core.model import Screen
from guisweep_workers.core.normalizing import has_typed_input
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.secrets import MASK, REFERENCE

_MAX_EXAMPLES, _AT_ONCE = 300, 4
_CUT_SHARE = 0.4  # An unclosed construct is the hard case for a parser.
_CODE_TAGS = ("code", "pre", "kbd", "tt")
_MARKUP = re.compile(r"[^\w\s.,:/-]")


class MarkupExamples:
    """Texts in the app's own syntax, which reach far more of its parsers than plain words do."""

    def __init__(self, rng: Random) -> None:
        self._rng, self._texts = rng, Recent[str, None](_MAX_EXAMPLES)

    def read(self, screen: Screen) -> None:
        self.add(widget.text for widget in screen.widgets if widget.tag in _CODE_TAGS)

    def add(self, texts: Iterable[str]) -> None:
        for text in texts:
            is_unwanted = has_typed_input(text) or MASK in text or REFERENCE.search(text)
            if _MARKUP.search(text) and not is_unwanted:
                self._texts[text] = None

    def draw(self, *, is_one_line: bool) -> str | None:
        """Return some examples as one text, or None if the app has shown none."""
        if not self._texts:
            return None
        rng, count = self._rng, 1 if is_one_line else self._rng.randint(1, _AT_ONCE)
        *others, last = rng.sample(list(self._texts), min(len(self._texts), count))
        last = last[: rng.randint(1, len(last))] if rng.random() < _CUT_SHARE else last
        return " ".join(last.split()) if is_one_line else "\n\n".join([*others, last])
