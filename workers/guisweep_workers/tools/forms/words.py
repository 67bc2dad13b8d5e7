"""Compares the words of fields, buttons and addresses."""

import re

from guisweep_workers.referee.inputs.values import words_of

DESTROYS = re.compile(r"delete|remove|clear", re.IGNORECASE)


def stems(*texts: str) -> frozenset[str]:
    """Return the words' stems, which are short enough to match their plurals."""
    words = words_of(*texts).split()
    return frozenset(word.removesuffix("s")[:6] for word in words if len(word) > 2)
