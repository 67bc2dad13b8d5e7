"""Where actors may run."""

from typing import Any, Protocol

from guisweep.cluster.cores import left_over, share_of, usable_cores
from guisweep.cluster.ray_calls import ClusterError


class Hosts(Protocol):
    """The machines on which actors may run: this one, or the nodes of a cluster."""

    autoscales: bool

    def ask_for(self, actors: int, stuck: int) -> None:
        """Ask for room for `actors` in all, and for `stuck` more whose room other jobs hold."""

    def room(self, host: str = "") -> int:
        """How many actors there is room for now: on the node of this name, else on all."""

    def placement(self, host: str = "") -> dict[str, Any]:
        """Ray's options for a new actor."""

    def cores(self, index: int) -> tuple[int, ...]:
        """The cores to pin actor `index` to, if any."""

    def free_cores(self) -> tuple[int, ...]:
        """The cores that no actor is pinned to, if that is known."""

    def bar(self, node: str, reason: str) -> None:
        """Uses a node no more. Raises `ClusterError` if it was the last."""


class ThisMachine:
    """The launcher's machine, cut into equal shares of its cores."""

    autoscales = False

    def __init__(self, shares: int) -> None:
        self._shares = shares

    def ask_for(self, actors: int, stuck: int) -> None:
        pass

    def room(self, host: str = "") -> int:
        return self._shares

    def placement(self, host: str = "") -> dict[str, Any]:
        return {"num_cpus": 0}  # `room` limits them, and one that waits for its device takes none.

    def cores(self, index: int) -> tuple[int, ...]:
        return tuple(share_of(index, self._shares, usable_cores()))

    def free_cores(self) -> tuple[int, ...]:
        return tuple(left_over(self._shares, usable_cores()))

    def bar(self, node: str, reason: str) -> None:
        raise ClusterError(reason)
