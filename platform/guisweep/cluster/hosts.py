"""Where actors may run."""

from typing import Any, Protocol

from guisweep.cluster.cores import share_of, usable_cores
from guisweep.cluster.ray_cluster import ClusterError


class Hosts(Protocol):
    def room(self) -> int:
        """How many actors there is room for now."""

    def placement(self) -> dict[str, Any]:
        """Ray's options for a new actor."""

    def cores(self, index: int) -> tuple[int, ...]:
        """The cores to pin actor `index` to, if any."""

    def bar(self, node: str, reason: str) -> None:
        """Uses a node no more. Raises `ClusterError` if it was the last."""


class ThisMachine:
    def __init__(self, shares: int) -> None:
        self._shares = shares

    def room(self) -> int:
        return self._shares

    def placement(self) -> dict[str, Any]:
        return {"num_cpus": 1}

    def cores(self, index: int) -> tuple[int, ...]:
        return tuple(share_of(index, self._shares, usable_cores()))

    def bar(self, node: str, reason: str) -> None:
        raise ClusterError(reason)
