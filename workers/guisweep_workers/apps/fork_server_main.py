"""Runs a Python server so that a reset is a fork: fork_server_main.py FUNCTION SCRIPT ARGUMENT...

At the script's first call of FUNCTION, this process saves the sandbox's files and stops there. A
forked child makes the call. At each reset, it kills all other processes of the sandbox, restores
the files and forks again. Outside a sandbox, it only runs the script.

This is the app's interpreter, so only the standard library is available.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import gc
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import stat
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

VARIABLE = "GUISWEEP_FORK_SERVER"  # holds the channel's descriptor and the writable folders
READY = b"+"  # Any other message is the reason why there will be no fork.
MAX_SAVED_BYTES = 250_000_000
_POLL_SECONDS = 0.05


class CannotForkError(Exception):
    """A fork would share state with the one before it, or would not work. Gives the reason."""


class Entry(NamedTuple):
    """A file, a folder or a symbolic link."""

    mode: int
    modified_ns: int = 0
    content: bytes = b""  # or the link's target


def walk(folders: list[Path]) -> Iterator[Path]:
    """Yield all that is in the folders, each folder before its content, without following links."""
    for folder in folders:
        for path in list(folder.iterdir()):
            yield path
            if stat.S_ISDIR(path.lstat().st_mode):
                yield from walk([path])


def read_entry(path: Path) -> Entry | None:
    """Return None for what cannot be restored: a socket, a pipe, or a file with two names."""
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return Entry(status.st_mode)
    if stat.S_ISLNK(status.st_mode):
        return Entry(status.st_mode, content=os.fsencode(os.readlink(path)))  # noqa: PTH115
    if stat.S_ISREG(status.st_mode) and status.st_nlink == 1:
        return Entry(status.st_mode, status.st_mtime_ns, path.read_bytes())
    return None


def save(folders: list[Path]) -> dict[Path, Entry]:
    """Read the folders into memory, where no fork can change them."""
    saved, size = {}, 0
    for path in walk(folders):
        if (size := size + path.lstat().st_size) > MAX_SAVED_BYTES:
            raise CannotForkError(f"its data is larger than {MAX_SAVED_BYTES // 10**6} MB")
        if (entry := read_entry(path)) is None:
            raise CannotForkError(f"{path} is not an ordinary file")
        saved[path] = entry
    return saved


def restore(folders: list[Path], saved: dict[Path, Entry]) -> None:
    kept = set()
    for path in walk(folders):
        is_in_kept_folder = path.parent in kept or path.parent in folders
        if is_in_kept_folder and path in saved and read_entry(path) == saved[path]:
            kept.add(path)
    for path in reversed([path for path in walk(folders) if path not in kept]):
        (path.rmdir if stat.S_ISDIR(path.lstat().st_mode) else path.unlink)()
    for path, entry in saved.items():
        if path not in kept:
            write_entry(path, entry)


def write_entry(path: Path, entry: Entry) -> None:
    if stat.S_ISLNK(entry.mode):
        path.symlink_to(os.fsdecode(entry.content))
        return
    if stat.S_ISDIR(entry.mode):
        path.mkdir()
    else:
        path.write_bytes(entry.content)
        os.utime(path, ns=(entry.modified_ns, entry.modified_ns))
    path.chmod(stat.S_IMODE(entry.mode))


def other_processes() -> set[int]:
    """Return the ids of all visible processes, apart from this one and the first."""
    return {int(path.name) for path in Path("/proc").glob("[0-9]*")} - {1, os.getpid()}


def check_nothing_is_shared(folders: list[Path], channel: socket.socket) -> None:
    """Raise `CannotForkError` unless the process's memory and the folders hold all the state."""
    if os.getppid() != 1 or other_processes():
        raise CannotForkError("it is not the sandbox's only process. Start it with 'exec'")
    if threading.active_count() > 1:
        raise CannotForkError("it has already started a thread")
    if " rw-s " in Path("/proc/self/maps").read_text(errors="replace"):
        raise CannotForkError("it has already mapped shared memory")
    for link in list(Path("/proc/self/fd").iterdir()):
        with contextlib.suppress(OSError):  # The listing's own descriptor is closed by now.
            descriptor, target = int(link.name), link.readlink()
            if descriptor in (0, 1, 2, channel.fileno()) or is_connected_by_tcp(descriptor):
                continue
            is_log = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND
            if not is_log or any(folder in target.parents for folder in folders):
                raise CannotForkError(f"it has already opened {target}")


def is_connected_by_tcp(descriptor: int) -> bool:
    """In a sandbox with one process, only a coverage agent has such a socket."""
    if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
        return False
    with socket.socket(fileno=os.dup(descriptor)) as copy, contextlib.suppress(OSError):
        return isinstance(copy.getpeername(), tuple)
    return False


def kill_other_processes() -> None:
    """Only for a process that has passed `check_nothing_is_shared`, and so started all others."""
    while other_processes():
        with contextlib.suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            os.wait()
        time.sleep(0.001)
    for table in Path("/proc/sysvipc").glob("*"):
        if len(table.read_text().splitlines()) > 1:
            raise CannotForkError("it has left System V IPC objects")


def prepare_django() -> None:
    """Load what Django loads at its first request, and close its database connections."""
    if "django.apps" not in sys.modules or not sys.modules["django.apps"].apps.ready:
        return
    from django import db, template, urls

    with contextlib.suppress(Exception):  # The first request will raise it again.
        urls.get_resolver().reverse_dict  # noqa: B018
        template.engines.all()
    db.connections.close_all()


def await_reset(channel: socket.socket, child: int) -> None:
    """Return when a reset is asked for. If the server exits first, exit with its status."""
    while not select.select([channel], [], [], _POLL_SECONDS)[0]:
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            channel.shutdown(socket.SHUT_RDWR)
            code = os.waitstatus_to_exitcode(status)
            os._exit(code if code >= 0 else 128 - code)
    if not channel.recv(1):
        os._exit(1)


def fork_at_each_reset(channel: socket.socket, folders: list[Path]) -> None:
    """Return once in each fork, or else in this process if it cannot be forked."""
    prepare_django()
    try:
        check_nothing_is_shared(folders, channel)
        saved, working_folder = save(folders), Path.cwd()
    except (CannotForkError, OSError) as error:
        channel.sendall(str(error).encode(errors="replace"))
        return
    gc.freeze()  # Otherwise each fork's garbage collector would copy all inherited memory.
    try:
        while True:
            channel.sendall(READY)
            if not (child := os.fork()):
                return
            await_reset(channel, child)
            kill_other_processes()
            restore(folders, saved)
            os.chdir(working_folder)
    except BaseException as error:  # The app's code must not go on in this process.
        with contextlib.suppress(OSError):
            channel.sendall(str(error).encode(errors="replace"))
        os._exit(1)


def fork_before(function: str, descriptor: int, folders: list[str]) -> None:
    """Replace a function, such as `waitress.serve`, by one that forks before its first call."""
    owner_name, _, name = function.rpartition(".")
    try:
        owner = pkgutil.resolve_name(owner_name)
        original = getattr(owner, name)
    except (ValueError, ImportError, AttributeError) as error:
        sys.exit(f"{{fork_server}} cannot find the function '{function}': {error}")
    os.set_inheritable(descriptor, False)
    is_first_call = True

    @functools.wraps(original)
    def forking(*args: Any, **keywords: Any) -> Any:
        nonlocal is_first_call
        if is_first_call:
            is_first_call = False
            setattr(owner, name, original)
            with socket.socket(fileno=descriptor) as channel:
                fork_at_each_reset(channel, [Path(folder) for folder in folders])
        return original(*args, **keywords)

    setattr(owner, name, forking)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit("{fork_server} needs a function's name and a script.")
    function, sys.argv[:] = sys.argv[1], sys.argv[2:]
    if Path(sys.path[0]) == Path(__file__).resolve().parent:  # as `python SCRIPT` would have it
        sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    if settings := os.environ.pop(VARIABLE, ""):
        fork_before(function, **json.loads(settings))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
