"""Instruction and method coverage of a server on the JVM, by JaCoCo."""

import contextlib
import os
import subprocess
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from guisweep_workers.apps.spec import JavaCoverage
from guisweep_workers.coverage.jacoco_tools import COLLECTOR, ensure_tools
from guisweep_workers.coverage.meter import MeterError, Tally
from guisweep_workers.errors import AppError


class JacocoMeter:
    """Keeps one collector JVM beside the app, which analyses only the classes that changed."""

    def __init__(self, options: JavaCoverage, folder: Path, expand: Callable[[str], str]) -> None:
        self._options = options
        self._folder = folder
        self._expand = expand
        self._lock = threading.Lock()
        self._tallies = {"instructions": Tally(), "methods": Tally()}
        self._collector: subprocess.Popen[str] | None = None
        self._log = Path()
        self._problem = ""

    def open(self, workspace: Path, environment: Mapping[str, str]) -> Mapping[str, str]:
        tools = ensure_tools()
        classes = [str(self._folder / self._expand(entry)) for entry in self._options.classes]
        class_path = f"{tools.cli}{os.pathsep}{tools.collector}"
        light = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
        self._log = workspace / "jacoco.log"
        with self._lock, self._log.open("wb") as log:
            # It ends when its input does, so it cannot outlive this process.
            self._collector = subprocess.Popen(
                ["java", *light, "-cp", class_path, COLLECTOR.stem, *classes],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                env={k: v for k, v in os.environ.items() if k != "JAVA_TOOL_OPTIONS"},
                start_new_session=True,
            )
            assert self._collector.stdout
            port = self._collector.stdout.readline().strip()
        if not port.isdigit():
            raise AppError(f"the JaCoCo collector did not start: {port or self._complaint()}")
        # Agents call us, so several JVMs can run at once: Maven's and the app's, say.
        agent = f'"-javaagent:{tools.agent}=output=tcpclient,address=127.0.0.1,port={port}"'
        return {"JAVA_TOOL_OPTIONS": f"{agent} {environment.get('JAVA_TOOL_OPTIONS', '')}".strip()}

    def read(self) -> Mapping[str, Tally]:
        self.collect()
        if not self._tallies["methods"].covered:
            raise MeterError(f"no JaCoCo coverage: {self._why_nothing()}")
        return self._tallies

    def collect(self) -> None:
        with self._lock:
            if self._collector is None:
                return
            rows = self._ask(self._collector)
            if rows is None:
                self._problem = self._complaint()
                self._end_collector()
            else:
                self._take(rows)

    def close(self) -> None:
        self.collect()
        with self._lock:
            self._end_collector()

    def _ask(self, collector: "subprocess.Popen[str]") -> list[list[str]] | None:
        """None if the collector has ended."""
        assert collector.stdin
        assert collector.stdout
        rows: list[list[str]] = []
        with contextlib.suppress(BrokenPipeError):
            print(file=collector.stdin, flush=True)
            for line in collector.stdout:
                if line == "\n":
                    return rows
                rows.append(line.rstrip("\n").split("\t"))
        return None

    def _take(self, rows: list[list[str]]) -> None:
        files: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for measure, file, unit, weight, _ in rows:
            files[measure, file][unit] = int(weight)
        for (measure, file), units in files.items():
            self._tallies[measure].declare(file, units)
        for measure, file, unit, _, covered in rows:
            if covered != "0":
                self._tallies[measure].mark(file, unit, int(covered))

    def _end_collector(self) -> None:
        if self._collector:
            with contextlib.suppress(BrokenPipeError), self._collector:
                self._collector.kill()
        self._collector = None

    def _complaint(self) -> str:
        first_line = self._log.read_text(errors="replace").strip().partition("\n")[0]
        return first_line.removeprefix('Exception in thread "main" ') or "its collector ended."

    def _why_nothing(self) -> str:
        if self._problem:
            return self._problem
        classes = ", ".join(self._options.classes)
        if not self._tallies["methods"].total:
            return f"there are no classes in {classes}."
        return (
            f"no class of {classes} has run. They must be the very files that the app loads, and "
            "its JVM must run on this machine, outside a container, with JAVA_TOOL_OPTIONS kept."
        )
