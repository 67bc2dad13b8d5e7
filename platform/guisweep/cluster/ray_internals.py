"""The only module that uses `ray._private`, and the reason why Ray is pinned to one release.

Ray has no public way to start without its autoscaler and dashboard, to say whether it will stay on
loopback, or to keep a node from looking up its route to a public DNS server.
tests/platform/test_internals.py fails if a release of Ray moves what is used here.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch


def stays_on_loopback() -> bool:
    """Say whether Ray was told to stay on loopback before it was imported."""
    from ray._private import ray_constants

    return not ray_constants.ENABLE_RAY_CLUSTER


@contextmanager
def lean_start(meanwhile: Callable[[], object]) -> Iterator[None]:
    """Make `ray.init` leave out the autoscaler, the dashboard and the log monitor.

    It then also calls `meanwhile`, in place of idling until its raylet is up.
    """
    from ray._private import utils
    from ray._private.node import Node

    start_raylet = Node.start_raylet

    def start_raylet_then_work(*arguments: Any, **options: Any) -> None:
        start_raylet(*arguments, **options)
        meanwhile()

    left_out = ("start_monitor", "start_api_server", "start_log_monitor")
    methods: dict[str, Any] = dict.fromkeys(left_out, lambda *_, **__: None)
    with (
        patch.multiple(Node, start_raylet=start_raylet_then_work, **methods),
        # So its agent loads no modules.
        patch.object(utils, "get_dashboard_dependency_error", ImportError),
    ):
        yield


def start_node(address: str, *options: str) -> None:
    """Run `ray start` on a node whose address is known, without Ray looking it up again."""
    from ray._private import services
    from ray.scripts import scripts

    services.node_ip_address_from_perspective = lambda *_: address  # type: ignore[attr-defined]
    # Ray has read this already. Its children are told their address, and then look up none.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    scripts.start([f"--node-ip-address={address}", *options], prog_name="ray start")
