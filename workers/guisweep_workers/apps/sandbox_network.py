"""Detects that a sandbox has blocked an outgoing connection of the app's server."""

import contextlib
from pathlib import Path

from guisweep_workers.apps.running import RunningApp
from guisweep_workers.apps.sandbox import is_sandboxed

# The kernel's counters of unroutable packets, refused connections and failed DNS lookups.
_FAILURES = ("OutNoRoutes", "AttemptFails", "NoPorts")


class SandboxNetwork:
    """Reads the counters of the network namespace in which an app's server runs."""

    def __init__(self, app: RunningApp) -> None:
        self._app, self._is_sandboxed = app, is_sandboxed(app.spec)
        self._counters: Path | None = None
        self._failures = self._starts = 0
        self.has_blocked_a_connection()

    def has_blocked_a_connection(self) -> bool:
        """Say whether a connection has failed since the last call."""
        if not self._is_sandboxed:
            return False
        try:
            # While a fork starts, guisweep's own probes are refused in the same namespace.
            has_baseline = self._counters is not None and self._starts == self._app.starts
            before, self._starts = self._failures, self._app.starts
            self._counters = self._counters or self._find_counters()
            self._failures = _failures_in(self._counters)
        except OSError:  # The server has exited or restarted.
            self._counters = None
            return False
        return has_baseline and self._failures > before

    def _find_counters(self) -> Path:
        host_inode = Path("/proc/self/net/snmp").stat().st_ino
        for pid in self._app.process_ids():
            with contextlib.suppress(OSError):
                # Each namespace has different inodes, and any user may read these files.
                if (file := Path(f"/proc/{pid}/net/snmp")).stat().st_ino != host_inode:
                    return file
        raise FileNotFoundError


def _failures_in(file: Path) -> int:
    lines = file.read_text().splitlines()  # Each line of names is followed by its counts.
    names, counts = (" ".join(lines[first::2]).split() for first in (0, 1))
    return sum(int(count) for name, count in zip(names, counts, strict=True) if name in _FAILURES)
