"""Finds Java crashes, native crashes and ANRs in logcat's lines, and in Monkey's output.

Exported tests hold a copy of this file, so it imports only the standard library.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# A trace under System.err was caught, and is no crash.
CRASH_TAGS = ("AndroidRuntime", "ACRA", "CustomActivityOnCrash", "DEBUG", "ActivityManager")
_STAMP = r"(?:\d{4}-)?\d\d-\d\d \d\d:\d\d:\d\d\.\d+"
_THREADTIME = re.compile(rf"{_STAMP} +(?P<pid>\d+) +\d+ [A-Z] (?P<tag>.*?) *:(?: (?P<text>.*))?")
_TIME = re.compile(rf"{_STAMP} [A-Z]/(?P<tag>[^(]*?) *\( *(?P<pid>\d+)\):(?: (?P<text>.*))?")
_OPENING = re.compile(r"FATAL EXCEPTION|ACRA caught |App has crashed|\*\*\* \*\*\* |ANR (in|\()")
_MONKEY = re.compile(r"// (?:CRASH|NOT RESPONDING): (\S+) \(pid (\d+)\)")
_PROCESS = re.compile(
    r"^(?:Process: |ACRA caught .* for |ANR in |ANR \(.*\) in process: |.*>>> )(\w[\w.:]*\w)", re.M
)
_THROWN = re.compile(r"(?:Caused by: )?((?:[\w$]+\.)+[\w$]+)(?::.*)?")
_JAVA_FRAME = re.compile(r"\s*at ([^\s(]+)")
_NATIVE_FRAME = re.compile(
    r"^\s*#\d+ +pc \w+ +(\S+)(?: \(offset \w+\))?(?: \((?!BuildId)([^+\n]+))?", re.M
)
_PLATFORM = re.compile(r"(android|androidx|com\.android|dalvik|java|javax|kotlinx?|libcore|sun)\.")
_RUNTIME_LIBRARIES = ("libc.so", "libart.so", "libc++.so", "libbase.so", "liblog.so")


class LogLine(NamedTuple):
    pid: int
    tag: str
    text: str


class Crash(NamedTuple):
    kind: str
    process: str  # empty if its lines do not say
    pid: int
    message: str
    stack: str
    key: str  # the same for the same fault, whatever the input and the build

    def belongs_to(self, package: str, pids: Iterable[int]) -> bool:
        return self.process.partition(":")[0] == package if self.process else self.pid in pids


def parse_line(line: str) -> LogLine | None:
    """In the `threadtime` or the `time` format."""
    match = _THREADTIME.fullmatch(line) or _TIME.fullmatch(line)
    return LogLine(int(match["pid"]), match["tag"], match["text"] or "") if match else None


def crashes_in_log(lines: Iterable[LogLine]) -> list[Crash]:
    """The lines of several processes may be interleaved."""
    records: list[tuple[LogLine, list[str]]] = []
    current: dict[tuple[int, str], list[str]] = {}
    for line in lines:
        writer = (line.pid, line.tag)
        # Old releases log a crash with no heading.
        is_first = line.tag == "AndroidRuntime" and writer not in current
        if line.tag in CRASH_TAGS and (_OPENING.match(line.text) or is_first):
            current[writer] = []
            records.append((line, current[writer]))
        if writer in current:
            current[writer].append(line.text)
    return [crash for first, texts in records if (crash := _crash(texts, "", first.pid))]


def crashes_in_monkey_output(output: str) -> Iterator[Crash]:
    parts = _MONKEY.split(output)
    for process, pid, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        report = re.split(r"^(?:\*\* |:[A-Z]|Sleeping)", rest, maxsplit=1, flags=re.M)[0]
        texts = [line.removeprefix("// ") for line in report.strip().splitlines()]
        if crash := _crash(texts, process, int(pid)):
            yield crash._replace(stack=main_thread(report) or crash.stack)


def main_thread(thread_dump: str, pid: int | None = None) -> str:
    """Where an ANR's main thread stood."""
    start = thread_dump.rfind(f"----- pid {pid} ") if pid else 0
    thread = re.search(r'^"main" .*(?:\r?\n +\S.*)*', thread_dump[start:], re.M)
    lines = thread[0].splitlines() if thread and start >= 0 else []
    return "\n".join(line for line in lines if not line.lstrip().startswith("|"))


def _crash(texts: list[str], process: str, pid: int) -> Crash | None:
    whole = "\n".join(texts)
    process = process or (named[1] if (named := _PROCESS.search(whole)) else "")
    if found := re.search(r"^(?:PID|pid): (\d+)", whole, re.M):
        pid = int(found[1])
    for kind, read in (("anr", _anr), ("native_crash", _native), ("java_crash", _java)):
        if facts := read(whole):
            return Crash(kind, process, pid, *facts)
    return None


def _anr(text: str) -> tuple[str, str, str] | None:
    if not text.startswith("ANR "):
        return None
    activity = re.search(r"\([\w.]+/(?:[\w.]*\.)?([\w$]+)\)", text.partition("\n")[0])
    reason = re.search(r"^Reason: ([^({\n]*)", text, re.M)
    place = f" in {activity[1]}" if activity else ""
    message = f"ANR{place}: {reason[1].strip() if reason else 'no reason was logged'}"
    return message, "", re.sub(r"\d+", "", message)


def _native(text: str) -> tuple[str, str, str] | None:
    if not (signal := re.search(r"^signal \d+ \((\w+)\)", text, re.M)):
        return None
    frames = [(path.rpartition("/")[2], name) for path, name in _NATIVE_FRAME.findall(text)]
    own = [frame for frame in frames if frame[0] not in _RUNTIME_LIBRARIES] or frames
    place = " in " + " ".join(filter(None, own[0])) if own else ""
    stack = "\n".join(line.strip() for line in text.splitlines() if _NATIVE_FRAME.match(line))
    return signal[1] + place, stack, signal[1] + place


def _java(text: str) -> tuple[str, str, str] | None:
    """Known by its root cause: the class, the frame that threw, and the app's first frame."""
    lines = text.splitlines()
    thrown = [n for n, line in enumerate(lines) if _THROWN.fullmatch(line)]
    if not thrown or not any(map(_JAVA_FRAME.match, lines)):
        return None
    cause = max([thrown[0], *(n for n in thrown if lines[n].startswith("Caused by: "))])
    # A cause leaves out the frames that it shares with what it caused.
    ordered = lines[cause:] + lines[thrown[0] : cause]
    frames = [frame[1] for frame in map(_JAVA_FRAME.match, ordered) if frame]
    own = [frame for frame in frames if not _PLATFORM.match(frame)]
    message = lines[cause].removeprefix("Caused by: ")
    places = re.sub(r"(?<=\$)\d+|(?<=Lambda)\d+", "", " ".join(frames[:1] + own[:1]))
    stack = "\n".join(lines[thrown[0] :]).strip()
    return message, stack, f"{message.partition(':')[0]} {places}"
