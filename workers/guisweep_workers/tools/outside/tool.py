"""Runs a tool that is another program, by the command in its config file."""

import contextlib
import logging
import math
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from guisweep_workers.apps.commands import Job, Shell, app_environment
from guisweep_workers.apps.install import ensure_installed
from guisweep_workers.apps.placeholders import CONSTANTS, fill_text
from guisweep_workers.apps.spec import Installable
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import STALLED, Tagged
from guisweep_workers.core.processes import free_port
from guisweep_workers.core.secrets import Secrets, reveal
from guisweep_workers.core.settings import Settings
from guisweep_workers.core.text_files import last_output
from guisweep_workers.drivers.harness import DeviceCleanup, ToolHarness
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.outside.stalls import Activity

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
QUICK_SECONDS = 10
MAX_QUICK_FAILURES = 3
OLDEST_API = 21  # of uiautomator2, and so of our driver
_RESTARTED = "The tool ended early, or lost the app or its login, and was started again."
_SETUP_SECONDS = 120
_LAST_CHECK_SECONDS = 0.1
_SEED_STRIDE = 1_000_003  # so that a command which is run again does something else


class Needs(Settings):
    """The programs and files that an outside tool needs on the machine."""

    programs: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # in the tool's folder
    apk: bool = False  # it needs the APK file, and not only the installed app
    newest_api: int | None = None  # the highest Android API level that it runs on


class OutsideTool(Installable):
    """A tool that is another program. Its fields are the keys of the tool's file."""

    REVISION: ClassVar[int] = 2
    kinds: tuple[Literal["android", "web"], ...] = ("android",)  # of the apps that it runs on
    command: str  # a shell command, with placeholders
    ready: str = ""  # what it prints once it has loaded; the clock waits for that
    setup: str | None = None  # a command to run before the clock starts
    folder: str = ""  # where its commands run; by default, a scratch folder
    needs: Needs = Needs()
    get: str = ""  # installation advice, shown if one of its `needs` is missing
    clean: DeviceCleanup = DeviceCleanup()

    def missing_needs(self) -> str:
        """Name the programs and files that this machine lacks, or return "" if it has all."""
        folder = self._folder()
        absent = [name for name in self.needs.programs if not shutil.which(name)]
        absent += [name for name in self.needs.files if not (folder and (folder / name).exists())]
        return f"{', '.join(absent)} cannot be found. {self.get}".strip() if absent else ""

    def api_level_error(self, api_level: int = OLDEST_API) -> str:
        """Say why the tool cannot run on an Android API level, by default the oldest we drive."""
        if api_level <= (newest := self.needs.newest_api or api_level):
            return ""
        driver_or_device = "guisweep needs" if newest < OLDEST_API else "the device has"
        return (
            f"it runs on Android's API level {newest} at most, and {driver_or_device} {api_level}."
        )

    @contextlib.contextmanager
    def attached(
        self, harness: ToolHarness, home: Path, seed: int, seconds: float
    ) -> Iterator["OutsideRun"]:
        """Install and set up the tool on an app, ready to run. `home` holds its file."""
        with contextlib.ExitStack() as stack:
            values = CONSTANTS | {"here": str(home.resolve()), "port": str(free_port())}
            if self.install:
                values["cache"] = str(ensure_installed(self, home, what="the tool"))
            temporary = tempfile.TemporaryDirectory(prefix="guisweep-tool-")
            scratch = Path(stack.enter_context(temporary))
            variables = stack.enter_context(harness.lend(self.clean, scratch))
            (work := scratch / "out").mkdir()
            values |= {"dir": str(work), **harness.prepare()}
            if reason := self.api_level_error(int(values.get("api_level") or OLDEST_API)):
                raise InputError(f"the tool cannot run: {reason}")
            environment = {**app_environment(self, values), **variables}
            output, secrets = scratch / "output", Secrets(self)
            secrets.add_environment(self.env)
            folder = self._folder() or work
            shell = Shell(folder, values, environment, output, secrets, "the tool's")
            if self.setup:
                shell.run("setup", self.setup, _SETUP_SECONDS).end()
            run = OutsideRun(self, shell, values, harness, seed, seconds)
            stack.callback(run.end)
            if self.ready:
                run.start(seconds)
            yield run

    def _folder(self) -> Path | None:
        name = fill_text(reveal(self.folder), CONSTANTS)
        return Path(name).expanduser() if name else None


@dataclass
class OutsideRun:
    """Keeps an outside tool's command running for the whole budget."""

    tool: OutsideTool
    shell: Shell
    values: dict[str, str]  # of the placeholders
    harness: ToolHarness
    seed: int
    seconds: float
    _job: Job | None = None
    _starts: int = 0
    _bytes_read: int = 0
    _activity: Activity = field(default_factory=Activity)

    def run(self, exploration: Exploration) -> None:
        quick_failures = 0
        try:
            while exploration.has_budget:
                began = time.monotonic()
                job = self._job or self.start(self.seconds - exploration.seconds)
                self._follow(job, exploration)
                status = job.leader.poll()
                self.end()
                is_quick = exploration.has_budget and time.monotonic() - began < QUICK_SECONDS
                quick_failures = quick_failures + 1 if is_quick and status is not None else 0
                self._activity.note_end(exploration.seconds, has_exited=status is not None)
                # A tool that loads or acts, and exits cleanly, may only have found little to do.
                is_broken = status or not (self.tool.ready or self.harness.action_count)
                if quick_failures >= MAX_QUICK_FAILURES and is_broken:
                    _report_stall(exploration, f"The tool kept exiting, with status {status}.")
                    raise self.shell.error(f"the tool keeps ending at once, with status {status}.")
            if self._starts > 1:
                exploration.warn("restarts", _RESTARTED)
            reason = self._activity.stall_reason(exploration.seconds)
            if reason and self.harness.action_count is not None:
                _report_stall(exploration, reason)
        finally:
            self.end()
            exploration.log("starts", self._starts)
            exploration.save("output.log", self._output())

    def end(self) -> None:
        job, self._job = self._job, None
        if job:
            job.end()

    def start(self, seconds: float) -> Job:
        if self._starts:
            log.info("Starting the tool again, as it ended or lost the app or its login.")
            self.values |= self.harness.prepare()
        left = math.ceil(seconds)
        self.values["seed"] = str(self.seed + self._starts * _SEED_STRIDE)
        self.values["seconds"], self.values["minutes"] = str(left), str(-(-left // 60))
        self.values["half"] = str(-(-left // 2))
        self._starts += 1
        if self.tool.ready and self._starts > 1:
            self._unread()  # Skip the previous run's 'ready' text.
        self._job = self.shell.spawn(self.tool.command)
        if self.tool.ready:
            self._await_ready(self._job)
        return self._job

    def _await_ready(self, job: Job) -> None:
        ready_text, printed, deadline = self.tool.ready, "", time.monotonic() + _SETUP_SECONDS
        while ready_text not in (printed := printed[-len(ready_text) :] + self._unread()):
            if job.leader.poll() is not None or time.monotonic() > deadline:
                raise self.shell.error(f"the tool did not print '{ready_text}' ('ready').")
            time.sleep(0.02)

    def _follow(self, job: Job, exploration: Exploration) -> None:
        may_continue = True
        while may_continue and exploration.has_budget and job.running():
            # Check once more just before the end, as a fault that is seen later does not score.
            left = max(self.seconds - exploration.seconds, 0)
            pause = left - _LAST_CHECK_SECONDS if left > _LAST_CHECK_SECONDS else left
            self.harness.wait(min(WATCH_SECONDS, pause))
            may_continue = self.harness.watch(self._new_output())
            exploration.watch()
            self._activity.note_actions(self.harness.action_count or 0, exploration.seconds)

    def _new_output(self) -> str:
        """Return the new output once it pauses, so that no crash report is cut in half."""
        is_printing = time.time() - self.shell.log.stat().st_mtime < WATCH_SECONDS / 10
        return "" if is_printing else self._unread()

    def _unread(self) -> str:
        with self.shell.log.open("rb") as output:
            output.seek(self._bytes_read)
            data = output.read()
        self._bytes_read += len(data)
        return data.decode(errors="replace")

    def _output(self) -> str:
        with contextlib.suppress(FileNotFoundError), self.shell.log.open("rb") as output:
            return self.harness.hide(self.shell.secrets.hide(last_output(output)))
        return ""


def _report_stall(exploration: Exploration, reason: str) -> None:
    exploration.board.emit(Tagged(STALLED, reason))
    exploration.warn("idle", f"{reason} Read tool/output.log.")
