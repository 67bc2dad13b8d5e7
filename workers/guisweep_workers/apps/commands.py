"""Runs the shell commands of an app file."""

import contextlib
import os
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from guisweep_workers.apps.placeholders import fill_command, fill_text
from guisweep_workers.apps.spec import Installable
from guisweep_workers.core.errors import AppError
from guisweep_workers.core.processes import ProcessGroup, Watchdog, start_session
from guisweep_workers.core.secrets import Secrets
from guisweep_workers.core.waiting import wait_until

TAIL_LINES = 20
TAIL_BYTES = 8000


def app_environment(
    spec: Installable, values: Mapping[str, str], outside: Mapping[str, str] = os.environ
) -> dict[str, str]:
    """Return a command's environment: what it inherits from `outside`, plus the file's `env`."""
    # Without cached bytecode, a Python app takes twice as long to start.
    inherited = {k: v for k, v in outside.items() if k != "PYTHONDONTWRITEBYTECODE"}
    inherited.setdefault("PYTHONUNBUFFERED", "1")  # Buffered tracebacks could arrive much later.
    return inherited | {name: fill_text(text, values) for name, text in spec.env.items()}


class Job:
    """A started command, with every process that it leaves running in its process group."""

    def __init__(self, leader: "subprocess.Popen[bytes]") -> None:
        self.leader = leader
        self._group = ProcessGroup(leader)
        self._has_ended = False

    def running(self) -> bool:
        if not self._has_ended and self.leader.poll() is not None and not self.members():
            # Cancel the watchdog at once, since another process may now reuse the group's id.
            self._has_ended = True
            self._group.end()
        return not self._has_ended

    def end(self, grace_seconds: float = 0, first_signal: int = signal.SIGTERM) -> None:
        # The leader is often a shell that exits first, so wait for the whole group.
        try:
            if grace_seconds and self.running():
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.leader.pid, first_signal)
                wait_until(lambda: not self.running(), grace_seconds, pause=0.01)
        finally:
            self._has_ended = True
            self._group.end()

    def members(self) -> list[int]:
        """Return the ids of the living processes in its group."""
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                is_member = os.getpgid(pid) == self.leader.pid
                if is_member and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    found.append(pid)
        return found


@dataclass(frozen=True, slots=True)
class Shell:
    """The working folder, environment and log file of one app's commands."""

    folder: Path
    values: Mapping[str, str]  # placeholder -> value
    environment: Mapping[str, str]
    log: Path
    secrets: Secrets
    owner: str = "the app's"  # how error messages refer to the commands

    def spawn(self, command: str, wrapper: Sequence[str] = (), pass_fds: Sequence[int] = ()) -> Job:
        text, variables = fill_command(command, self.values)
        try:
            with self.log.open("ab") as log:
                leader = start_session(
                    [*wrapper, "/bin/sh", "-c", text],
                    log,
                    cwd=self.folder,
                    env={**self.environment, **variables},
                    pass_fds=pass_fds,
                )
        except OSError as error:
            raise AppError(f"cannot run a command in {self.folder}: {error.strerror}.") from None
        return Job(leader)

    def run(self, key: str, command: str, seconds: float) -> Job:
        """Run the app file's `key` command, and wait for success. The caller ends the job."""
        job = self.spawn(command)
        try:
            status = job.leader.wait(seconds)
        except subprocess.TimeoutExpired:
            job.end()
            raise self.error(f"{self.owner} '{key}' command ran for over {seconds:g} s.") from None
        except BaseException:
            job.end()
            raise
        if status:
            job.end()
            raise self.failed(key, status)
        return job

    def when_owner_dies(self, command: str, remove: Path) -> Watchdog:
        """Return a watchdog that runs `command` and deletes `remove` if this process dies."""
        text, variables = fill_command(command, self.values)
        # The pause lets the killed server finish writing before its folder is deleted.
        script = f"/bin/sh -c {shlex.quote(text)}; sleep 0.5; rm -rf {shlex.quote(str(remove))}"
        return Watchdog(script, self.folder, {**self.environment, **variables})

    def failed(self, key: str, status: int) -> AppError:
        ending = f"exited with status {status}" if status >= 0 else f"died of signal {-status}"
        return self.error(f"{self.owner} '{key}' command {ending}.")

    def error(self, message: str) -> AppError:
        tail = self.tail()
        return AppError(self.secrets.hide(message) + (f" Its last output:\n{tail}" if tail else ""))

    def tail(self) -> str:
        try:
            with self.log.open("rb") as log:
                # Read twice as much as is shown, so that a secret is masked before it can be cut.
                log.seek(max(0, log.seek(0, os.SEEK_END) - 2 * TAIL_BYTES))
                text = self.secrets.hide(log.read().decode(errors="replace"))
        except FileNotFoundError:
            return ""
        return "\n".join(text[-TAIL_BYTES:].strip().splitlines()[-TAIL_LINES:])
