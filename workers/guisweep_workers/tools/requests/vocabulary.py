"""Collects the parameter names, the values and the markup that an app shows and ships."""

import re
from collections.abc import Container, Iterable, Sequence
from random import Random

from guisweep_workers.core.normalizing import WILDCARD, has_typed_input, mask_ids
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.requests import Document, Pair, SourceWord
from guisweep_workers.core.secrets import MASK, REFERENCE
from guisweep_workers.core.words import LOG_OUT, stems
from guisweep_workers.tools.forms.examples import MarkupExamples

_MAX_NAMES, _MAX_VALUES, _MAX_CONTEXT, _MAX_LENGTH = 1500, 12, 30, 80
_NAME = re.compile(r"[A-Za-z_@][\w.:@-]{0,40}")


class Vocabulary:
    """What may be put into a request. It never holds a secret, or a reference to one."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._values = Recent[str, list[str]](_MAX_NAMES)  # by name
        self._contexts = Recent[str, frozenset[str]](_MAX_NAMES)  # of the names that can be added
        self.examples = MarkupExamples(rng)

    def note_parameters(self, pairs: Iterable[Pair], where: str) -> None:
        """Note the parameters of a request to the path `where`. Others may take them too."""
        pairs, context = list(pairs), stems(where)
        self.note_values(pairs)
        for name, value in pairs:
            if MASK not in value and _NAME.fullmatch(name) and WILDCARD not in mask_ids(name):
                known = self._contexts.get(name, frozenset())
                self._contexts[name] = known | context if len(known) < _MAX_CONTEXT else known

    def note_values(self, pairs: Iterable[Pair]) -> None:
        for name, value in pairs:
            known = self._values.get(name, [])
            if value not in known and _is_usable(value):
                self._values[name] = [*known[1 - _MAX_VALUES :], value]

    def note_document(self, document: Document) -> None:
        self.note_values(document.values)
        fields = (field for form in document.forms for field in form.fields)
        self.note_values(
            (f.field.name, v) for f in fields if f.field.type == "hidden" for v in f.values
        )
        self.examples.add(document.examples)

    def note_source(self, words: Sequence[SourceWord]) -> None:
        for word in words:
            self.note_parameters([(word.name, value) for value in ("", *word.values)], word.file)

    def values(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def any_value(self, name: str) -> str:
        """Draw a value that the app has had under this name, or now and then under another."""
        is_other = self._values and (not self.values(name) or self._rng.random() < 0.2)
        name = self._rng.choice(list(self._values)) if is_other else name
        return self._rng.choice(self.values(name) or ["1"])

    def names_for(self, path: str, tried: Container[str], count: int) -> list[str]:
        """Return further parameters for a path: first those that were seen on similar ones."""
        words, names = stems(path), [name for name in self._contexts if name not in tried]
        self._rng.shuffle(names)
        return sorted(names, key=lambda name: -len(words & self._contexts[name]))[:count]


def _is_usable(value: str) -> bool:
    is_secret = MASK in value or REFERENCE.search(value)
    is_unwanted = is_secret or has_typed_input(value) or LOG_OUT.search(value)
    return 0 < len(value) <= _MAX_LENGTH and not is_unwanted
