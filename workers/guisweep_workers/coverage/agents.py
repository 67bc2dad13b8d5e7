"""The socket that the agents inside an app's processes connect to."""

import contextlib
import socket


class AgentSocket:
    """A loopback socket that accepts the coverage agents of an app's processes."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]

    def newcomers(self) -> list[socket.socket]:
        """The agents that have connected since the last call."""
        agents = []
        with contextlib.suppress(BlockingIOError, ConnectionAbortedError):
            while True:
                agent, _ = self._listener.accept()
                agent.setblocking(True)
                agents.append(agent)
        return agents

    def close(self) -> None:
        self._listener.close()
