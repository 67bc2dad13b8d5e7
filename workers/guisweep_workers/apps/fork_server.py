"""Resets a sandboxed Python server by a fork, which is far faster than starting it again."""

import json
import logging
import socket
from collections.abc import Sequence
from pathlib import Path

from guisweep_workers.apps import fork_server_main
from guisweep_workers.apps.fork_server_main import READY, VARIABLE

log = logging.getLogger(__name__)

PLACEHOLDER = "fork_server"
SCRIPT = fork_server_main.__file__


class ForkServer:
    """The channel to `fork_server_main`, in one sandbox. `folders` are those that it restores."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._channel, self.far_end = socket.socketpair()  # The server inherits `far_end`.
        settings = {"descriptor": self.far_end.fileno(), "folders": [*map(str, folders)]}
        self.environment = {VARIABLE: json.dumps(settings)}
        self.is_ready = False

    def check_ready(self) -> None:
        """Find out whether the server has forked. Call this once it responds."""
        self.far_end.close()
        self._channel.setblocking(False)
        self._read_status(if_silent="it has not called the function that follows {fork_server}")

    def reset(self, seconds: float) -> bool:
        """Replace the server by a new fork, on its first data. False if it must be started anew."""
        self._channel.settimeout(seconds)
        try:
            self._channel.sendall(b"?")
        except OSError:  # It has exited.
            return False
        self._read_status(if_silent="it does not respond")
        return self.is_ready

    def close(self) -> None:
        self._channel.close()
        self.far_end.close()

    def _read_status(self, if_silent: str) -> None:
        try:
            message = self._channel.recv(4096)
        except OSError:
            message = b""
        self.is_ready = message == READY
        if not self.is_ready:
            reason = message.decode(errors="replace") or if_silent
            log.info("The server cannot be reset by a fork, as %s.", reason)
