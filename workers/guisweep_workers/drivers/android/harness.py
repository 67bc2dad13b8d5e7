"""Lends a device to an outside tool, and cleans up after it."""

import contextlib
import os
import re
import shlex
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from guisweep_workers.apps.placeholders import fill_text
from guisweep_workers.core.errors import DriverError
from guisweep_workers.core.processes import Watchdog
from guisweep_workers.drivers.android.device import Device
from guisweep_workers.drivers.android.logcat import main_thread
from guisweep_workers.drivers.android.sdk import find_adb
from guisweep_workers.drivers.android.standalone import Crash, parse_crash
from guisweep_workers.drivers.harness import DeviceCleanup

_GUARD = Path(__file__).with_name("adb_guard.sh")
_MONKEY = re.compile(r"// (?:CRASH|NOT RESPONDING): (\S+) \(pid (\d+)\)")


@dataclass
class AndroidHarness:
    """Lends an Android device to an outside tool, and watches it for crashes."""

    device: Device
    release_device: Callable[[], None]  # makes the driver stop using it
    note_crashes: Callable[[Sequence[Crash]], None]  # takes those that the tool has reported
    hide: Callable[[str], str]
    app_placeholders: Mapping[str, str]
    action_count = take_steps = None  # A device cannot tell.

    def __post_init__(self) -> None:
        self._earlier: dict[str, set[int]] = {}  # by name, the processes that are not the tool's
        self._reaper: tuple[set[int], Watchdog] | None = None

    @contextlib.contextmanager
    def lend(self, cleanup: DeviceCleanup, scratch: Path) -> Iterator[Mapping[str, str]]:
        device, values = self.device, self.prepare()
        (guard := scratch / "adb").write_bytes(_GUARD.read_bytes())
        guard.chmod(0o700)
        variables = device.server.environment | {
            "ANDROID_SERIAL": device.serial,
            "GUISWEEP_ADB": find_adb(),
            "PATH": f"{scratch}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        }

        def clean() -> None:
            device.end(self._started())
            for command in cleanup.commands:
                device.shell(fill_text(command, values))

        self.release_device()
        self._earlier = device.retry(lambda: {n: device.processes(n) for n in cleanup.processes})
        device.retry(clean)
        try:
            yield variables
        finally:
            with contextlib.suppress(DriverError):
                clean()
            self._reap(set())

    def prepare(self) -> Mapping[str, str]:
        return {
            "serial": self.device.serial,
            "console_port": self.device.serial.removeprefix("emulator-"),
            "api_level": self.device.shell("getprop ro.build.version.sdk").strip(),
            **self.app_placeholders,
        }

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def watch(self, output: str) -> bool:
        self.note_crashes(list(crashes_in_monkey_output(output)))
        self._reap(self.device.retry(self._started))
        return True

    def _started(self) -> set[int]:
        found = (self.device.processes(name) - ids for name, ids in self._earlier.items())
        return {pid for ids in found for pid in ids}

    def _reap(self, ids: set[int]) -> None:
        """Have a watchdog end the tool's processes if we are killed, as Monkey outlives its adb."""
        if self._reaper and self._reaper[0] != ids:
            self._reaper[1].cancel()
            self._reaper = None
        if ids and not self._reaper:
            adb = [find_adb(), "-P", str(self.device.server.port), "-s", self.device.serial]
            kill = shlex.join([*adb, "shell", "kill", "-9", *map(str, ids)])
            self._reaper = ids, Watchdog(kill)


def crashes_in_monkey_output(output: str) -> Iterator[Crash]:
    parts = _MONKEY.split(output)
    for process, pid, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        report = re.split(r"^(?:\*\* |:[A-Z]|Sleeping)", rest, maxsplit=1, flags=re.M)[0]
        texts = [line.removeprefix("// ") for line in report.strip().splitlines()]
        if crash := parse_crash(texts, process, int(pid)):
            yield crash._replace(stack=main_thread(report) or crash.stack)
