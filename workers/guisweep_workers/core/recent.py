"""Keeps the memory of a trial of any length within a fixed size."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(OrderedDict[Key, Value]):
    """Keeps the `size` entries that were set last."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._size:
            self.popitem(last=False)


def trim(
    table: dict[Key, Value], size: int, weight: Callable[[Value], float] = lambda _: 0
) -> None:
    """If a table has over `size` entries, drop a quarter: the lightest, and of those the oldest."""
    if len(table) > size:
        for key in sorted(table, key=lambda key: weight(table[key]))[: len(table) - 3 * size // 4]:
            del table[key]
