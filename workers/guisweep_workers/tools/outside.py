"""A tool that is another program. Its file gives its command; the referee only watches."""

import contextlib
import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar, Protocol

from guisweep_workers.apps.commands import Job, Shell
from guisweep_workers.apps.placeholders import CONSTANTS, fill_text
from guisweep_workers.exploration import Exploration
from guisweep_workers.processes import free_port
from guisweep_workers.secrets import Secrets, reveal
from guisweep_workers.settings import Settings

WATCH_SECONDS = 0.5
QUICK_SECONDS = 10
MAX_QUICK_FAILURES = 3
MAX_OUTPUT_BYTES = 1_000_000
_SETUP_SECONDS = 120
_SEED_STRIDE = 1_000_003  # so that a command which is run again does something else


class Needs(Settings):
    programs: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # in the tool's folder
    apk: bool = False  # an installed package will not do


class Cleaning(Settings):
    """On the device, before and after each trial."""

    processes: tuple[str, ...] = ()  # those with this in their command, that the tool started
    commands: tuple[str, ...] = ()


class Stage(Protocol):
    """The app, as an outside tool is given it."""

    def lend(
        self, cleaning: Cleaning, scratch: Path
    ) -> contextlib.AbstractContextManager[tuple[Mapping[str, str], Mapping[str, str]]]:
        """Gives the values of the placeholders, and variables for the tool's environment."""

    def watch(self, output: str) -> None:
        """Looks for faults, also in what the tool has printed since the last call."""


class OutsideTool(Settings):
    kinds: ClassVar[tuple[str, ...]] = ("android",)

    command: str
    setup: str | None = None  # before the clock starts
    folder: str = ""  # where its commands run; by default, a scratch folder
    needs: Needs = Needs()
    get: str = ""  # how to install it
    clean: Cleaning = Cleaning()

    def lack(self) -> str:
        """What this machine lacks to run it, if anything."""
        folder = self._folder()
        absent = [name for name in self.needs.programs if not shutil.which(name)]
        absent += [name for name in self.needs.files if not (folder and (folder / name).exists())]
        return f"{', '.join(absent)} cannot be found. {self.get}".strip() if absent else ""

    @contextlib.contextmanager
    def staged(self, stage: Stage, seed: int, seconds: float) -> Iterator["OutsideRun"]:
        with contextlib.ExitStack() as stack:
            scratch = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="guisweep-tool-"))
            )
            values, variables = stack.enter_context(stage.lend(self.clean, scratch))
            (work := scratch / "out").mkdir()
            values = {**CONSTANTS, **values, "dir": str(work), "port": str(free_port())}
            environment = {**os.environ, **variables}
            log, secrets = scratch / "output", Secrets(self)
            shell = Shell(self._folder() or work, values, environment, log, secrets, "the tool's")
            if self.setup:
                shell.run("setup", self.setup, _SETUP_SECONDS).end()
            yield OutsideRun(self.command, shell, values, stage, seed, seconds)

    def _folder(self) -> Path | None:
        name = fill_text(reveal(self.folder), CONSTANTS)
        return Path(name).expanduser() if name else None


class OutsideRun:
    """Keeps the command running for the whole budget."""

    def __init__(
        self,
        command: str,
        shell: Shell,
        values: dict[str, str],
        stage: Stage,
        seed: int,
        seconds: float,
    ) -> None:
        self._command, self._shell, self._values = command, shell, values
        self._stage, self._seed, self._seconds = stage, seed, seconds
        self._read = 0

    def run(self, exploration: Exploration) -> None:
        starts = quick_failures = 0
        try:
            while exploration.has_budget:
                left = math.ceil(self._seconds - exploration.seconds)
                self._values["seed"] = str(self._seed + starts * _SEED_STRIDE)
                self._values["seconds"], self._values["minutes"] = str(left), str(-(-left // 60))
                self._values["half"] = str(-(-left // 2))
                began, starts = time.monotonic(), starts + 1
                status = self._follow(self._shell.spawn(self._command), exploration)
                is_quick = exploration.has_budget and time.monotonic() - began < QUICK_SECONDS
                quick_failures = quick_failures + 1 if is_quick else 0
                if quick_failures >= MAX_QUICK_FAILURES:
                    raise self._shell.error(f"the tool keeps ending at once, with status {status}.")
                if starts > 1:
                    exploration.warn("restarts", "The tool ended early, and was started again.")
        finally:
            exploration.save("output.log", self._output(MAX_OUTPUT_BYTES))

    def _follow(self, job: Job, exploration: Exploration) -> int | None:
        try:
            while exploration.has_budget and job.running():
                time.sleep(min(WATCH_SECONDS, max(self._seconds - exploration.seconds, 0)))
                self._stage.watch(self._news())
                exploration.watch()
        finally:
            job.end()
        return job.leader.poll()

    def _news(self) -> str:
        """Waits for a pause in the output, so that no report is read in halves."""
        if time.time() - self._shell.log.stat().st_mtime < WATCH_SECONDS / 10:
            return ""
        with self._shell.log.open("rb") as log:
            log.seek(self._read)
            data = log.read()
        self._read += len(data)
        return data.decode(errors="replace")

    def _output(self, size: int) -> str:
        with contextlib.suppress(FileNotFoundError), self._shell.log.open("rb") as log:
            start = log.seek(max(0, log.seek(0, os.SEEK_END) - size))
            # A line that is cut may hold half a secret.
            data = log.read().partition(b"\n")[2] if start else log.read()
            return self._shell.secrets.hide(data.decode(errors="replace"))
        return ""
