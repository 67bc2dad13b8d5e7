"""Learns where on a page text only grows, as in a log, so that each new line is no new state."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

GROWTHS = 2  # in a row, before a place counts as a log
GROWTHS_OF_MESSAGES = 3  # A form's complaints may add up too.
_OVERLAP = 20  # characters by which a text is known again once more has come before it
_MAX_PLACES = 20_000


@dataclass(frozen=True, slots=True)
class Line:
    """A widget that is plain text."""

    trail: str  # its place among its siblings, after that of each ancestor
    text: str
    is_message: bool


@dataclass(slots=True)
class _Place:
    texts: tuple[str, ...]
    fixed: int = 0  # lines that were there before it began to grow
    growths: int = 0
    grows_upward: bool = False
    is_log: bool = False


class GrowingText:
    """Compares each screen's text with the last at the same route."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, str], _Place] = {}

    def logged(self, route: str, lines: Iterable[Line]) -> set[Line]:
        """Return those of a screen's lines that are in a log."""
        if len(self._places) > _MAX_PLACES:
            self._places = {key: place for key, place in self._places.items() if place.is_log}
        by_parent = defaultdict(list)
        logged = set()
        for line in lines:
            by_parent[line.trail.rpartition("/")[0] + "/*"].append(line)
            if self._follow((route, line.trail), [line]).is_log:
                logged.add(line)
        for parent, own in by_parent.items():
            if (place := self._follow((route, parent), own)).is_log:
                added = max(len(own) - place.fixed, 0)
                logged.update(own[:added] if place.grows_upward else own[place.fixed :])
        return logged

    def _follow(self, key: tuple[str, str], lines: list[Line]) -> _Place:
        texts = tuple(line.text for line in lines)
        place = self._places.setdefault(key, _Place(texts))
        old, place.texts = place.texts, texts
        if place.is_log or texts == old:
            return place
        if key[1].endswith("*"):
            upward = texts[: len(old)] != old
            has_grown = texts[-len(old) :] == old or not upward
        else:
            upward, has_grown = False, len(texts[0]) >= len(old[0]) and _extends(texts[0], old[0])
        if has_grown and not place.growths:
            place.fixed, place.grows_upward = len(old), upward
        place.growths = place.growths + 1 if has_grown else 0
        newest = lines[0 if upward else -1]
        place.is_log = place.growths >= (GROWTHS_OF_MESSAGES if newest.is_message else GROWTHS)
        return place


def _extends(text: str, old: str) -> bool:
    return text.startswith(old) or text.find(old[:_OVERLAP], 1) > 0
