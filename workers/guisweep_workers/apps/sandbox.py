"""Runs an app's server in bubblewrap: without root or a network, writing only to its workspace."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from guisweep_workers.apps import sandbox_init
from guisweep_workers.apps.commands import Job, Shell
from guisweep_workers.apps.fork_server import ForkServer
from guisweep_workers.apps.port_relay import PortRelay
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.errors import AppError
from guisweep_workers.core.folders import BUNDLED, cache_root

# /run, /var and the home folder are left out: a socket there, such as Docker's, is a way out.
_SYSTEM = ("usr", "etc", "opt", "sys", "nix/store", "snap", "bin", "sbin", "lib", "lib64")
_PROBE_SECONDS = 20
# The variables that locate programs and libraries, and set the locale.
_INHERITED = re.compile(r"PATH|LD_LIBRARY_PATH|JAVA_HOME|LANG|LANGUAGE|LC_\w+|TZ")


@dataclass(frozen=True, slots=True)
class Sandbox:
    """What one copy of an app may read, write and listen on."""

    readable: Sequence[Path]
    workspace: Path
    port: int
    meter_ports: Sequence[int] = ()

    @property
    def temporary_folders(self) -> list[Path]:
        """Its `/tmp`, by a path that has no mounts below it, and its `/dev/shm`."""
        return [self.workspace / "tmp", Path("/dev/shm")]

    def start(
        self, shell: Shell, command: str, fork_server: ForkServer | None = None
    ) -> tuple[Job, PortRelay]:
        try:
            relay = PortRelay(self.port, self.meter_ports)
        except OSError as error:
            raise AppError(f"cannot listen on port {self.port}: {error.strerror}.") from None
        channel, ports = relay.far_end.fileno(), " ".join(map(str, self.meter_ports))
        init = [sys.executable, "-I", "-S", sandbox_init.__file__, str(channel), str(self.port)]
        channels = [channel]
        if fork_server:
            shell = replace(shell, environment={**shell.environment, **fork_server.environment})
            channels.append(fork_server.far_end.fileno())
        try:
            self._hand_over_workspace()
            wrapper = [*self.bubblewrap(), "--chdir", str(shell.folder), "--", *init, ports]
            return shell.spawn(command, wrapper, pass_fds=channels), relay
        finally:
            relay.start()  # If the sandbox did not start, the relay ends at once.

    def bubblewrap(self) -> list[str]:
        """Return the `bwrap` command line, without the command to run."""
        words = ["bwrap", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--as-pid-1"]
        if os.geteuid() == 0:  # In a user namespace, root would still be root to the host.
            words += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        else:
            words += ["--unshare-user"]
        words += ["--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm", "--proc", "/proc"]
        words += ["--bind", str(self.workspace / "tmp"), "/tmp"]
        readable = _outermost([*(Path("/", name) for name in _SYSTEM), *_tools(), *self.readable])
        for path in readable:
            # Without --perms, only root could enter the parent folders.
            words += ["--perms", "755", "--dir", str(path.parent), "--ro-bind", *[str(path)] * 2]
        words += ["--perms", "755", "--dir", str(self.workspace.parent)]
        words += ["--bind", *[str(self.workspace)] * 2, "--remount-ro", "/"]
        return [*words, "--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp"]

    def _hand_over_workspace(self) -> None:
        shutil.rmtree(self.workspace / "tmp", ignore_errors=True)
        (self.workspace / "tmp").mkdir(exist_ok=True)
        if os.geteuid() == 0:
            for path in self.workspace.iterdir():
                os.chown(path, sandbox_init.NOBODY, sandbox_init.NOBODY, follow_symlinks=False)
                path.chmod(0o700 if path.is_dir() else 0o600)
            # Bubblewrap traverses these folders after it has dropped root's privileges.
            for path in (self.workspace, self.workspace / "tmp"):
                path.chmod(0o711)


def inherited_variables(command: str) -> dict[str, str]:
    """Return the variables that a sandbox inherits: a fixed few, and those that `command` uses."""
    named = re.findall(r"\$\{?(\w+)", command)
    return {k: v for k, v in os.environ.items() if _INHERITED.fullmatch(k) or k in named}


def is_sandboxed(spec: AppSpec) -> bool:
    """Say whether the app's server runs in a sandbox. Raises `AppError` if it must and cannot."""
    if spec.sandbox is True and (problem := sandbox_problem()):
        raise AppError(
            f"the app must run in a sandbox, and {problem} "
            "To let the server act on whatever an explorer types, add app.sandbox=false."
        )
    return bool(spec.sandbox) and not why_unsandboxed(spec)


def why_unsandboxed(spec: AppSpec) -> str:
    """Return why an app with `sandbox: auto` runs without one, or ""."""
    return (spec.sandbox_conflict or sandbox_problem()) if spec.sandbox == "auto" else ""


@cache
def sandbox_problem() -> str:
    """Return why this machine cannot create a sandbox, or ""."""
    if sys.platform != "linux":
        return "only Linux supports one."
    if not shutil.which("bwrap"):
        return "bwrap is not on PATH. Install the package bubblewrap."
    with tempfile.TemporaryDirectory(prefix="guisweep-") as folder:
        Path(folder, "tmp").mkdir()
        command = [*Sandbox((), Path(folder), 0).bubblewrap(), "--", "/bin/sh", "-c", ":"]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=_PROBE_SECONDS, check=False
            )
        except subprocess.TimeoutExpired:
            return f"bubblewrap did not start within {_PROBE_SECONDS} s."
    if done.returncode:
        return f"bubblewrap fails here ({done.stderr.strip()}). It needs user namespaces."
    return ""


def project_folder(folder: Path) -> Path:
    """Return the folder that holds `conf/`, or else `folder`, which holds the app file."""
    project = folder.parents[1] if folder.parent.name == "conf" else folder
    return folder if _is_too_wide(project) else project


def _tools() -> Iterator[Path]:
    """Yield guisweep's installation, and the installation prefix of each folder on PATH."""
    yield from (Path(sys.prefix), Path(sys.base_prefix), BUNDLED.parent, cache_root())
    for entry in map(Path, (*os.get_exec_path(), os.environ.get("JAVA_HOME", ""))):
        if entry.is_absolute():
            is_prefix = entry.name in ("bin", "shims") and not _is_too_wide(entry.parent)
            yield entry.parent if is_prefix else entry


def _is_too_wide(folder: Path) -> bool:
    return Path.home().is_relative_to(folder) or folder in map(Path, ("/tmp", "/run", "/var"))


def _outermost(paths: Iterable[Path]) -> list[Path]:
    """Return the existing paths and their link targets, except those inside another of them."""
    existing = [path for path in paths if os.access(path, os.F_OK)]
    present = {*existing, *(path.resolve() for path in existing)}
    return sorted(path for path in present if present.isdisjoint(path.parents))
