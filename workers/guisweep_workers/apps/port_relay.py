"""Carries an app's port out of its sandbox, and the meters' ports into it."""

import contextlib
import selectors
import socket
import threading
from collections.abc import Callable, Sequence
from functools import partial

_CHUNK = 1 << 17


class PortRelay:
    """Copies bytes between this machine's loopback and a sandbox's, until the sandbox ends."""

    def __init__(self, port: int, meter_ports: Sequence[int]) -> None:
        self._listener = socket.create_server(("127.0.0.1", port), backlog=socket.SOMAXCONN)
        self._channel, self.far_end = socket.socketpair()  # which goes to `sandbox_init`
        self._meter_ports = meter_ports
        self._thread = threading.Thread(target=self._run, name="port-relay", daemon=True)

    def start(self) -> None:
        self.far_end.close()
        self._thread.start()

    def close(self) -> None:
        """Give the port back."""
        with contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._thread.join()

    def _run(self) -> None:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            stack.enter_context(self._channel)
            ways: dict[socket.socket, Callable[[], socket.socket]] = {
                stack.enter_context(self._listener): self._connect_to_app
            }
            for own, port in zip(self._receive(), self._meter_ports, strict=False):
                ways[stack.enter_context(own)] = partial(
                    socket.create_connection, ("127.0.0.1", port)
                )
            selector = stack.enter_context(selectors.DefaultSelector())
            for own in (self._channel, *ways):
                selector.register(own, selectors.EVENT_READ, own)
            while True:
                for key, _ in selector.select():
                    if key.data is self._channel:  # Unasked, it can only have closed.
                        return
                    _join(key.data.accept()[0], ways[key.data])

    def _receive(self) -> list[socket.socket]:
        descriptors = socket.recv_fds(self._channel, 1, len(self._meter_ports) + 1)[1]
        return [socket.socket(fileno=descriptor) for descriptor in descriptors]

    def _connect_to_app(self) -> socket.socket:
        self._channel.send(b"?")
        for connection in self._receive():
            return connection
        raise ConnectionRefusedError


def _join(caller: socket.socket, connect: Callable[[], socket.socket]) -> None:
    try:
        called = connect()
    except OSError:
        caller.close()
        return

    def both_ways() -> None:
        with caller, called:
            answers = threading.Thread(target=_copy, args=(called, caller), daemon=True)
            answers.start()
            _copy(caller, called)
            answers.join()

    threading.Thread(target=both_ways, daemon=True).start()


def _copy(source: socket.socket, target: socket.socket) -> None:
    try:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(_CHUNK):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        for own in (source, target):
            with contextlib.suppress(OSError):
                own.shutdown(socket.SHUT_RDWR)
