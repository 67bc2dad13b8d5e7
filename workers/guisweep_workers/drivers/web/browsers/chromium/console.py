"""Reads errors out of DevTools' console events."""

from guisweep_workers.drivers.web.browsers.connection import Message
from guisweep_workers.drivers.web.browsers.signals import (
    ResponseBody,
    ScriptError,
    Signal,
    SocketError,
    SocketUsed,
)
from guisweep_workers.drivers.web.reading.page_script import SCRIPT_NAME


def from_exception(event: Message) -> ScriptError:
    details = event["exceptionDetails"]
    is_rejection = "(in promise)" in details["text"]
    thrown = details.get("exception")
    message, stack = _split(_text(thrown) if thrown else details["text"].removeprefix("Uncaught "))
    stack = stack or _frames(details.get("stackTrace"))
    return ScriptError(
        "rejection" if is_rejection else "exception", message, stack, _details(thrown or {})
    )


def from_console(event: Message) -> Signal | None:
    """Turn a console event into a signal, if it is an error or a message of the probe.

    A logged `Error` object is an exception that a framework caught. Anything else is a plain line.
    """
    if event["type"] == "debug":
        return _from_probe(event["args"])
    if event["type"] != "error":
        return None
    for argument in event["args"]:
        if argument.get("subtype") == "error":
            return ScriptError("logged_error", *_split(_text(argument)), _details(argument))
    line = " ".join(_text(argument) for argument in event["args"])
    return ScriptError("console", line, _frames(event.get("stackTrace")))


def announces_worker(event: Message) -> bool:
    return [argument.get("value") for argument in event["args"]] == [SCRIPT_NAME, "worker"]


def _from_probe(arguments: list[Message]) -> Signal | None:
    match [argument.get("value") for argument in arguments]:
        case mark, "thrown", "exception" | "rejection" as kind, _ if mark == SCRIPT_NAME:
            thrown = arguments[-1]
            return ScriptError(kind, *_split(_text(thrown)), _details(thrown), is_handled=True)
        case mark, "body", int(status), str(method), str(url), str(text) if mark == SCRIPT_NAME:
            return ResponseBody(status, method, url, text)
        case mark, "socketUse", str(url) if mark == SCRIPT_NAME:
            return SocketUsed(url)
        case mark, "socketError", str(url), int(code), str(text) if mark == SCRIPT_NAME:
            return SocketError(url, code, text)
    return None


def _text(value: Message) -> str:
    return str(value.get("description", value.get("value", value["type"])))


def _details(value: Message) -> tuple[str, ...]:
    properties = value.get("preview", {}).get("properties", ())
    texts = (entry for entry in properties if entry["type"] == "string")
    return tuple(entry["value"] for entry in texts if entry["name"] not in ("message", "stack"))


def _split(description: str) -> tuple[str, str]:
    message, separator, frames = description.partition("\n    at ")
    lines = (separator + frames).splitlines()
    return message, "\n".join(line for line in lines if line and SCRIPT_NAME not in line)


def _frames(trace: Message | None) -> str:
    return "\n".join(
        f"    at {frame['functionName'] or '<anonymous>'} "
        f"({frame['url']}:{frame['lineNumber'] + 1}:{frame['columnNumber'] + 1})"
        for frame in (trace or {}).get("callFrames", ())
        if not frame["url"].startswith(SCRIPT_NAME)
    )
