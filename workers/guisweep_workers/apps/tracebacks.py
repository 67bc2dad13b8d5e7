"""Parses Python, Java, Node.js, PHP, Go and Elixir tracebacks in a server's output."""

import contextlib
import json
import linecache
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from guisweep_workers.core.fault_identity import stable_message

_MAX_LINE = 2000
_MAX_WORDS = 6
_MAX_CODE = 300  # A longer line is generated, and changes with each build.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# What Docker Compose, `docker logs -t` and Apache put before each line.
_PREFIX = re.compile(r"(?:[\w.-]+ +\| )?(?:\d{4}-\d\d-\d\dT\S+ )?(?:(?:\[[^]]*\] ){3,})?")
# Errors that a server logs when the browser leaves a page in the middle of a request.
_HANG_UP = re.compile(r"BrokenPipe|Connection(Reset|Aborted)Error|ClientAbort|EofException")
_LIBRARY = re.compile(
    r"(site|dist)-packages|/lib/python\d|^<frozen|node_modules|^node:|/vendor/|/pkg/mod/|"
    r"^(java|javax|jakarta|jdk|sun|com\.sun|org\.(apache|springframework|hibernate|eclipse))\."
)

_PACKAGE = re.compile(
    r"(?:site|dist)-packages/[^/]+|node_modules/(?:@[^/]+/)?[^/]+(?!.*node_modules)"
)

_PYTHON_ONE = r"Traceback \(most recent call last\):\n(?: +.*\n)+\S.*"
_PYTHON_LINK = r"\n(?:(?!.*Traceback \().*\n){0,20}?(?:During handling of|The above exception).*\n+"
_PYTHON = re.compile(rf"{_PYTHON_ONE}(?:{_PYTHON_LINK}{_PYTHON_ONE})*")
_PYTHON_FRAME = re.compile(r'File "(.+)", line (\d+), in (.+)(?:\n {4}(.+))?')
_THROWN = r"(?<![\w.$\\])[\w.$\\]*(?:Error|Exception|Throwable)\b"
_AT_ONE = rf"{_THROWN}.*\n(?:(?!.*(?:Error|Exception):).*\n){{0,10}}?(?:[ \t]+(?:at|\.\.\.) .*\n)+"
_AT = re.compile(rf"{_AT_ONE}(?:Caused by: {_AT_ONE})*")
_JAVA_FRAME = re.compile(r"at (?:\S+/)?([\w.$<>]+)\(([\w .]+):?(\d*)\)")
_NODE_FRAME = re.compile(r"at (?:async |new )?(?:(.+?) \()?(\S+?):(\d+):\d+")
_PHP = re.compile(
    r"(?:Uncaught|Fatal error: +(?!Uncaught| ))\s*(.+?) in (\S+?)(?::| on line )(\d+)\n"
    r"(?:Stack trace:\n((?:#\d+ .*\n)+))?"
)
_PHP_FRAME = re.compile(r"#\d+ (?:(\S+)\((\d+)\)|\[internal function\]): ([^(]+)")
_GO = re.compile(
    r"(?:http: panic serving \S+|panic:|fatal error:) (.+)\n(?:.*\n){0,4}?"
    r"goroutine \d+ .*\n((?:.+\n\t.+\n)+)"
)
_GO_FRAME = re.compile(r"(.+)\(.*\)\n\t(\S+):(\d+)")
_ELIXIR = re.compile(r"\*\* \(([\w.]+)\) (.*)\n(?:.*\n){0,10}?((?: +\(\w+ [\w.-]+\) .*\n)+)")
_ELIXIR_FRAME = re.compile(r"\((\w+) [\w.-]+\) (\S+):(\d+): (.+)")
_ELIXIR_LIBRARIES = re.compile(r"(elixir|stdlib|kernel|erts|telemetry)$|phoenix|plug|ecto|bandit")


@dataclass(frozen=True, slots=True)
class Traceback:
    """One traceback, with the key that distinguishes its bug from others."""

    text: str
    cause: str  # the error and its source location, in one line
    key: str  # has no line numbers and no data from the request
    format_2_key: str  # the key that known-fault files of format 2 hashed; it must not change

    @property
    def errors(self) -> str:
        """Its errors' classes and messages, without the frames."""
        return "\n".join(line for line in self.text.splitlines() if not re.match(r"\s|#\d", line))


@dataclass(frozen=True, slots=True)
class _Frame:
    function: str
    file: str
    line: str
    code: str = ""

    @property
    def is_library(self) -> bool:
        return bool(_LIBRARY.search(self.file) or _LIBRARY.match(self.function))

    @property
    def file_name(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def package(self) -> str:
        return found[0] if (found := _PACKAGE.search(self.file)) else ""

    @property
    def statement(self) -> str:
        """The frame's line of code, from the traceback or else from the local source file."""
        file, code = self.file.removeprefix("file://"), self.code
        if not code and self.line and file.startswith("/") and Path(file).is_file():
            linecache.checkcache(file)
            code = linecache.getline(file, int(self.line))
        return code.partition("  #")[0].strip() if len(code) < _MAX_CODE else ""

    @property
    def key(self) -> str:
        # Compilers number closures and proxies, and the numbers shift with any edit.
        return re.sub(r"\d+", "", f"{self.function} {self.file_name} ") + self.statement


def tracebacks_in(output: str, requested: str = "") -> list[Traceback]:
    """Return the tracebacks in the order in which they were printed.

    `requested` holds the URLs that failed. Their words are data, and are left out of the keys.
    """
    data = frozenset(re.findall(r"[^\W_]+", requested))
    text = "".join(f"{line[:_MAX_LINE]}\n" for line in _plain_lines(output))
    readers = (_PYTHON, _python), (_AT, _java_or_node), (_PHP, _php), (_GO, _go), (_ELIXIR, _elixir)
    found = [(match, read) for pattern, read in readers for match in pattern.finditer(text)]
    in_order = (read(match, data) for match, read in sorted(found, key=lambda f: f[0].start()))
    return [each for each in in_order if not _HANG_UP.search(each.cause.partition(":")[0])]


def _plain_lines(output: str) -> Iterator[str]:
    for line in _COLOUR.sub("", output).splitlines():
        line = _PREFIX.sub("", line, count=1)
        if line.startswith('{"'):  # A structured log has the traceback in one of its values.
            with contextlib.suppress(ValueError, RecursionError):
                line = "\n".join(strings_in(json.loads(line)))
        yield from line.split("\n")


def strings_in(value: object) -> list[str]:
    """Return the texts in a JSON value."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in strings_in(item)]
    return [value] if isinstance(value, str) else []


def _python(match: re.Match[str], data: frozenset[str]) -> Traceback:
    chain = []
    for block in re.findall(_PYTHON_ONE, match[0]):
        frames = [_Frame(f, file, n, code) for file, n, f, code in _PYTHON_FRAME.findall(block)]
        error = block.rpartition("\n")[2]
        # Use the line of code and not the message, which may contain any data.
        chain.append(_build_traceback(match[0], error, error.partition(":")[0], frames[::-1], data))
    ends = chain[0], chain[-1]
    key = " ".join(dict.fromkeys(end.key for end in ends))
    earlier_key = " ".join(dict.fromkeys(end.format_2_key for end in ends))
    return Traceback(match[0], chain[-1].cause, key, earlier_key)


def _java_or_node(match: re.Match[str], data: frozenset[str]) -> Traceback:
    root = match[0].rpartition("\nCaused by: ")[2]
    frames = [_Frame(*frame) for frame in _JAVA_FRAME.findall(root) or _NODE_FRAME.findall(root)]
    error = root.partition("\n")[0]
    return _build_traceback(match[0], error, _stable_error(error), frames, data)


def _php(match: re.Match[str], data: frozenset[str]) -> Traceback:
    # Each line of the trace names a function, and the place from which it was called.
    calls = _PHP_FRAME.findall(match[4] or "")
    places = [(match[2], match[3]), *((file, line) for file, line, _ in calls)]
    names = [*(function for _, _, function in calls), ""]
    frames = [_Frame(name, *place) for name, place in zip(names, places, strict=True)]
    return _build_traceback(match[0], match[1], _stable_error(match[1]), frames, data)


def _go(match: re.Match[str], data: frozenset[str]) -> Traceback:
    below_panic = re.split(r"(?m)^panic\(.*\n.*\n", match[2])[-1]
    frames = [_Frame(*frame) for frame in _GO_FRAME.findall(below_panic)]
    frames = [frame for frame in frames if not frame.function.startswith("runtime.")]
    return _build_traceback(match[0], f"panic: {match[1]}", _stable_error(match[1]), frames, data)


def _elixir(match: re.Match[str], data: frozenset[str]) -> Traceback:
    frames = [
        _Frame(function, f"{'/vendor/' * bool(_ELIXIR_LIBRARIES.match(package))}{file}", line)
        for package, file, line, function in _ELIXIR_FRAME.findall(match[3])
    ]
    error = f"{match[1]}: {match[2]}"
    return _build_traceback(match[0], error, _stable_error(error), frames, data)


def _stable_error(error: str) -> str:
    """Return the error's class and the first words of its message, before any data."""
    name, _, message = error.partition(": ")
    if not message.startswith("Cannot "):  # The runtime's own messages quote code, and no data.
        message = " ".join(re.split(r"['\"`:=(\[]", message)[0].split()[:_MAX_WORDS])
    return stable_message(f"{name} {message}")


def _build_traceback(
    text: str, error: str, stable_error: str, frames: Sequence[_Frame], data: frozenset[str]
) -> Traceback:
    """Build a traceback from its frames, innermost first."""
    first = frames[0] if frames else _Frame("", "", "")
    app_frame = next((frame for frame in frames if not frame.is_library), first)
    place = f", in {app_frame.function or 'top level'} ({app_frame.file_name}:{app_frame.line})"
    places = dict.fromkeys(frame.key for frame in (first, *_callers(frames), app_frame))
    # Without its line of code, only the message tells two errors of one function apart.
    words = (word for word in re.findall(r"[^\W_]+", stable_error) if word not in data)
    what = stable_error.partition(" ")[0] if app_frame.statement else " ".join(words)
    names = re.sub(r"\d+", "", f"{first.function} {app_frame.function} {app_frame.file_name}")
    earlier_key = f"{stable_error} {names} {app_frame.code.partition('  #')[0].strip()}"
    cause = f"{error.strip()[:300]}{place if frames else ''}"
    return Traceback(text.rstrip(), cause, " ".join([what, *places]), earlier_key)


def _callers(frames: Sequence[_Frame]) -> Iterator[_Frame]:
    """Yield the innermost frame of each of the two innermost packages, stopping at app code.

    An app may be installed as a package. One of the two is then the app, and the other a library.
    """
    packages: set[str] = set()
    for frame in frames:
        if not frame.is_library or len(packages) == 2:
            return
        if frame.package and frame.package not in packages:
            packages.add(frame.package)
            yield frame
