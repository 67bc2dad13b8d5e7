"""Leaves a device to an outside tool, and cleans up after it."""

import contextlib
import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from guisweep_workers.apps.placeholders import fill_text
from guisweep_workers.core.errors import DriverError
from guisweep_workers.core.processes import Watchdog
from guisweep_workers.drivers.android.crashes import crashes_in_monkey_output
from guisweep_workers.drivers.android.sdk import find_adb
from guisweep_workers.drivers.harness import DeviceCleanup

if TYPE_CHECKING:
    from guisweep_workers.drivers.android.driver import AndroidDriver


_GUARD = Path(__file__).with_name("adb_guard.sh")


class AndroidHarness:
    """Lends an Android device to an outside tool, and watches it for crashes."""

    was_used = None  # A device does not say.

    def __init__(self, driver: "AndroidDriver") -> None:
        self._driver = driver
        self._device = driver.device
        self._theirs: dict[str, set[int]] = {}  # by name, the processes that are not the tool's
        self._reaper: tuple[set[int], Watchdog] | None = None

    @contextlib.contextmanager
    def lend(self, cleaning: DeviceCleanup, scratch: Path) -> Iterator[Mapping[str, str]]:
        device, values = self._device, self.prepare()
        (guard := scratch / "adb").write_bytes(_GUARD.read_bytes())
        guard.chmod(0o700)
        variables = device.server.environment | {
            "ANDROID_SERIAL": device.serial,
            "GUISWEEP_ADB": find_adb(),
            "PATH": f"{scratch}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        }

        def clean() -> None:
            device.end(self._started())
            for command in cleaning.commands:
                device.shell(fill_text(command, values))

        self._driver.lend()
        self._theirs = device.retry(lambda: {n: device.processes(n) for n in cleaning.processes})
        device.retry(clean)
        try:
            yield variables
        finally:
            with contextlib.suppress(DriverError):
                clean()
            self._reap(set())

    def prepare(self) -> Mapping[str, str]:
        return {
            "serial": self._device.serial,
            "console_port": self._device.serial.removeprefix("emulator-"),
            "api_level": self._device.shell("getprop ro.build.version.sdk").strip(),
            "package": self._driver.apk.package,
            "apk": str(self._driver.apk_file or ""),
        }

    def hide(self, text: str) -> str:
        return self._driver.secrets.hide(text)

    def watch(self, output: str) -> bool:
        self._driver.watch(list(crashes_in_monkey_output(output)))
        self._reap(self._device.retry(self._started))
        return True

    def _started(self) -> set[int]:
        found = (self._device.processes(name) - ids for name, ids in self._theirs.items())
        return {pid for ids in found for pid in ids}

    def _reap(self, ids: set[int]) -> None:
        """Keep a watchdog on the tool's processes.

        Monkey outlives its adb, so it must be ended even if this process is killed.
        """
        if self._reaper and self._reaper[0] != ids:
            self._reaper[1].cancel()
            self._reaper = None
        if ids and not self._reaper:
            adb = [find_adb(), "-P", str(self._device.server.port), "-s", self._device.serial]
            self._reaper = (
                ids,
                Watchdog(shlex.join([*adb, "shell", "kill", "-9", *map(str, ids)])),
            )
