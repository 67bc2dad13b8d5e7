"""Keeps what a tool prints, which would otherwise be lost in Ray's logs."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

MAX_BYTES = 1_000_000


@contextmanager
def captured_output(keep: Callable[[str], None]) -> Iterator[None]:
    """Gives `keep` the end of what this process wrote to stdout and stderr, if it wrote any."""
    with tempfile.TemporaryFile() as file:
        originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        _point({descriptor: file.fileno() for descriptor in originals})
        try:
            yield
        finally:
            _point(originals)
            for original in originals.values():
                os.close(original)
            start = max(0, file.seek(0, os.SEEK_END) - MAX_BYTES)
            file.seek(start)
            if start:
                file.readline()  # A line that is cut may hold half a secret, which nothing hides.
            if text := file.read().decode(errors="replace"):
                keep(text)


def _point(targets: dict[int, int]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    for descriptor, target in targets.items():
        os.dup2(target, descriptor)
