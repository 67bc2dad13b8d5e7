"""One running copy of a web app."""

import contextlib
import logging
import os
import shutil
import signal
import tempfile
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

from guisweep_workers.apps.commands import Job, Shell, app_environment
from guisweep_workers.apps.fork_server import PLACEHOLDER, SCRIPT, ForkServer
from guisweep_workers.apps.install import ensure_installed
from guisweep_workers.apps.placeholders import CONSTANTS, fill_text
from guisweep_workers.apps.port_relay import PortRelay
from guisweep_workers.apps.probe import TIMED_OUT, accepts_connections, endpoint, why_no_response
from guisweep_workers.apps.sandbox import Sandbox, inherited_variables, is_sandboxed, project_folder
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.credentials import in_text
from guisweep_workers.core.errors import AppError
from guisweep_workers.core.processes import free_port
from guisweep_workers.core.secrets import REFERENCE, Secrets, mask_text, reveal
from guisweep_workers.core.waiting import wait_until

log = logging.getLogger(__name__)

EXITED = "its server exited"
CHECK_SECONDS = 2.5
GRACE_SECONDS = 3
POLL_SECONDS = 0.02
_DOWN_POLL_SECONDS = 0.25
_SILENT_WAITS = 4


def check_responds(spec: AppSpec, seconds: float = CHECK_SECONDS) -> None:
    """Raise `AppError` if an app that guisweep does not start does not respond."""
    if spec.start is None and (
        reason := why_no_response(reveal(spec.url), spec.verify_tls, seconds)
    ):
        raise AppError(Secrets(spec).hide(f"{spec.url} does not answer: {reason}"))


def _app_secrets(spec: AppSpec) -> Secrets:
    """Return the referenced and the literal secrets of an app file, apart from its login's."""
    secrets = Secrets(spec)
    secrets.add_environment(spec.env)
    for name, token in in_text(spec.url):
        secrets.add_literal(token, name)
    for command in filter(None, (spec.url, spec.start, spec.restart, spec.stop)):
        mask_text(REFERENCE.sub("", command), lambda secret: secrets.learn([secret]))
    return secrets


class ServerMeter(Protocol):
    """The interface that a running app needs from a meter of server coverage."""

    port: int  # the loopback port that its agents connect to; set by `open`

    def open(self, workspace: Path, environment: Mapping[str, str]) -> Mapping[str, str]:
        """Start listening, and return the variables that make the app's processes report."""

    def collect(self) -> None:
        """Wait until the agents have reported all coverage, since the app may be about to stop."""

    def close(self) -> None:
        """Stop listening, and stop using the workspace."""


class RunningApp:
    """Starts, restarts and stops one copy of an app, with a free port and a scratch folder."""

    def __init__(self, spec: AppSpec, folder: Path) -> None:
        """`folder` holds the app file, and is the working directory of its commands."""
        self.spec = spec
        self._folder = folder.resolve()
        self._outer = Path(tempfile.gettempdir(), f"guisweep-app-{uuid.uuid4().hex[:12]}")
        self._workspace = self._outer / "app"
        self._scratch = self._workspace / "dir"
        self._values = CONSTANTS | {"port": str(free_port()), "dir": str(self._scratch)}
        self._values[PLACEHOLDER] = SCRIPT
        self.secrets = _app_secrets(spec)
        self._shell = Shell(self._folder, self._values, {}, self._workspace / "log", self.secrets)
        self._meters: Sequence[ServerMeter] = ()
        self._jobs: list[Job] = []  # the start command, and restart commands that left a server
        self._relay: PortRelay | None = None
        self._fork_server: ForkServer | None = None
        self.starts = 0  # how often its server has been started or forked
        self._cleanup = contextlib.ExitStack()
        self._last_tail = ""
        self.url = self.expand(spec.url)

    @property
    def resets_by_fork(self) -> bool:
        return bool(self._fork_server and self._fork_server.is_ready)

    def expand(self, text: str) -> str:
        """Expand placeholders and secret references. `{cache}` is known after `start`."""
        return fill_text(text, self._values)

    def start(self, *, reads_coverage: bool = True) -> None:
        self.stop()
        try:
            self._prepare()
            if self.spec.start:
                self._launch(self.spec.start)
                # The first reading parses the source, which should not use the trial's budget.
                if reads_coverage:
                    self._collect_coverage()
            elif self.spec.restart:
                self.restart()
            else:
                check_responds(self.spec, self.spec.start_seconds)
        except BaseException:
            self.stop()
            raise

    def restart(self) -> None:
        """Reset the app to its initial data, if its file has `restart` or `start`."""
        if self.spec.restart and self.alive():
            log.info("Resetting the app with its 'restart' command.")
            self._collect_coverage()
            job = self._shell.run("restart", self.spec.restart, self.spec.start_seconds)
            self._jobs = [earlier for earlier in (*self._jobs, job) if earlier.running()] or [job]
            self._await_response(job)
        elif self.spec.start and not self._fork():
            log.info("Resetting the app by stopping and starting it.")
            self._stop_server()
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._scratch.mkdir(mode=0o700, exist_ok=True)
            self._launch(self.spec.start)

    def alive(self) -> bool:
        """Say whether the server that guisweep started is still running."""
        if self.spec.start is None or any(job.running() for job in self._jobs):
            return True
        # The command may have handed the server to a daemon, such as Docker's.
        return bool(self._jobs) and accepts_connections(self.url)

    def process_ids(self) -> list[int]:
        return [pid for job in self._jobs for pid in job.members()]

    def why_down(self, *, counts_silence: bool = False) -> str:
        """Return why the app has failed to respond for `wait_seconds`, or "" if it responds.

        A server that times out may only be busy. That counts only with `counts_silence`, which
        waits longer.
        """
        reason, seconds = "", self.spec.wait_seconds
        timeout = _SILENT_WAITS * seconds if counts_silence else CHECK_SECONDS

        def is_settled() -> bool:
            nonlocal reason
            if not self.alive():
                return True
            reason = why_no_response(self.url, self.spec.verify_tls, timeout) or ""
            reason = "" if reason == TIMED_OUT and not counts_silence else reason
            return not reason

        wait_until(is_settled, seconds, _DOWN_POLL_SECONDS)
        return reason.partition(". ")[0] if self.alive() else EXITED

    def log_files(self) -> list[Path]:
        """Return the files that hold the server's output."""
        named = [self._path(self.spec.log)] if self.spec.log else []
        return [self._shell.log] * self.spec.can_be_reset + named

    def log_tail(self) -> str:
        """Return the last lines that the app's commands printed, without secrets."""
        return self._shell.tail() or self._last_tail

    def stop(self) -> None:
        self._cleanup.close()

    def _prepare(self) -> None:
        if not self._folder.is_dir():
            raise AppError(f"the folder of the app file, {self._folder}, does not exist.")
        if self.spec.install or "{cache}" in repr(self.spec):
            self._values["cache"] = str(ensure_installed(self.spec, self._folder))
        if not (self.spec.start or self.spec.restart):
            return
        has_sandbox = is_sandboxed(self.spec)
        outside = inherited_variables(self.spec.start or "") if has_sandbox else os.environ
        environment = app_environment(self.spec, self._values, outside)
        self._shell = replace(self._shell, environment=environment)
        watchdog = self._shell.when_owner_dies(self.spec.stop or "", remove=self._outer)
        self._cleanup.callback(watchdog.cancel)
        self._outer.mkdir(mode=0o700)
        self._cleanup.callback(self._remove_workspace)
        self._workspace.mkdir(mode=0o700)
        self._shell.log.touch(mode=0o600)
        if os.geteuid() == 0 and not has_sandbox:
            # `start` may give {dir} to another user, who must be able to reach it.
            for folder in (self._outer, self._workspace):
                folder.chmod(0o711)
        self._scratch.mkdir(mode=0o700)
        for meter in self._meters:
            self._cleanup.callback(meter.close)
            environment |= meter.open(self._workspace, environment)
        self._cleanup.callback(self._stop_server)

    def _fork(self) -> bool:
        """Reset the app by a fork of its server, if that is possible."""
        if not (self._fork_server and self._fork_server.is_ready):
            return False
        log.info("Resetting the app by a fork of its server.")
        self._collect_coverage()
        if not self._fork_server.reset(self.spec.wait_seconds):
            return False
        try:
            self._await_response(self._jobs[0])
        except AppError as error:  # Without SO_REUSEADDR, a server needs a new sandbox's ports.
            log.info("The fork did not start: %s", error)
            return False
        return True

    def _launch(self, command: str) -> None:
        if not why_no_response(self.url, self.spec.verify_tls, CHECK_SECONDS):
            raise AppError(
                f"another server responds at {self._shown_url()} before the app has started. "
                "Stop it, or put {port} in 'url' and 'start' to get a free port."
            )
        if is_sandboxed(self.spec):
            sandbox = self._sandbox()
            if f"{{{PLACEHOLDER}}}" in command:
                self._fork_server = ForkServer([self._scratch, *sandbox.temporary_folders])
            job, self._relay = sandbox.start(self._shell, command, self._fork_server)
        else:
            job = self._shell.spawn(command)
        self._jobs = [job]
        self._await_response(job)
        if self._fork_server:
            self._fork_server.check_ready()

    def _sandbox(self) -> Sandbox:
        named = (Path(os.path.normpath(self._path(name))) for name in self.spec.reads)
        readable = [project_folder(self._folder), *named]
        _, port = endpoint(urlsplit(self.url))
        return Sandbox(readable, self._workspace, port, [meter.port for meter in self._meters])

    def _path(self, name: str) -> Path:
        return self._folder / Path(self.expand(name)).expanduser()

    def _await_response(self, job: Job) -> None:
        self.starts += 1
        deadline = time.monotonic() + self.spec.start_seconds
        reason = None

        def responds() -> bool:
            nonlocal reason
            if status := job.leader.poll():
                raise self._shell.failed("start", status)
            left = max(deadline - time.monotonic(), 0.5)
            return (reason := why_no_response(self.url, self.spec.verify_tls, left)) is None

        if not wait_until(responds, self.spec.start_seconds, POLL_SECONDS):
            raise self._shell.error(
                f"{self._shown_url()} did not respond within {self.spec.start_seconds:g} s "
                f"('start_seconds'): {reason}"
            )

    def _stop_server(self) -> None:
        jobs, self._jobs = self._jobs, []
        relay, self._relay = self._relay, None
        fork_server, self._fork_server = self._fork_server, None
        with contextlib.ExitStack() as ending:
            if relay:
                ending.callback(relay.close)
            if fork_server:
                ending.callback(fork_server.close)
            # Nothing in a sandbox is kept, so only a coverage agent needs an orderly exit there.
            first_signal = signal.SIGKILL if relay and not self._meters else signal.SIGTERM
            for job in jobs:
                ending.callback(job.end, GRACE_SECONDS, first_signal)
            self._collect_coverage()
            if jobs and self.spec.stop:
                # `stop` often fails because the app has already exited, which does no harm.
                with contextlib.suppress(AppError):
                    self._shell.run("stop", self.spec.stop, self.spec.start_seconds).end()

    def _collect_coverage(self) -> None:
        for meter in self._meters:
            meter.collect()

    def _remove_workspace(self) -> None:
        self._last_tail = self._shell.tail()
        shutil.rmtree(self._outer, ignore_errors=True)

    def _shown_url(self) -> str:
        return self.spec.url.replace("{port}", self._values["port"])
