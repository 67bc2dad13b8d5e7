"""Shows Ray's autoscaler the actors that a sweep has no room for.

A real actor is tied to the nodes that have been inspected, so waiting for it would add none. And
Ray's `request_resources` would replace the requests of other jobs, and outlive a killed launcher.
"""

from collections.abc import Mapping
from typing import Any

MAX_PENDING = 1000  # The rest is asked for as nodes arrive.


class Demand:
    """A request for nodes: tasks that do nothing, and each wait for the room of one actor."""

    def __init__(self) -> None:
        self._pending: list[Any] = []
        self._options: Mapping[str, Any] = {}

    def set_pending(self, count: int, options: Mapping[str, Any]) -> None:
        """Have `count` tasks wait, with Ray's `options`."""
        import ray

        if self._pending:
            _, self._pending = ray.wait(self._pending, num_returns=len(self._pending), timeout=0)
        count = min(count, MAX_PENDING)
        kept = count if options == self._options else 0
        for task in self._pending[kept:]:
            ray.cancel(task)
        self._pending, self._options = self._pending[:kept], options
        if lacking := count - len(self._pending):
            nothing = ray.remote(lambda: None).options(max_retries=0, **options)
            self._pending += [nothing.remote() for _ in range(lacking)]
