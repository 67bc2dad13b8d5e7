"""Reads and writes scripts."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from guisweep_workers.core.errors import InputError, naming_errors, unknown
from guisweep_workers.core.keys import checked_shortcut
from guisweep_workers.core.model import WITHOUT_TARGET, Action, Fault, Kind
from guisweep_workers.core.requests import values_by_name
from guisweep_workers.core.text_files import check_format
from guisweep_workers.core.yaml_files import read_yaml

FORMAT = 1
_SCRIPT_KEYS = ("format", "app", "role", "url", "fault", "steps")
_FAULT_KEYS = ("id", "kind", "message", "coarse_id")
_STEP_KEYS = ("value", "fields", "dismiss", "answer", "content_type", "twice", "headers")
_NEEDS_VALUE = set(
    map(Kind, ("type", "select", "upload", "drag", "draw", "press", "paste", "drop"))
)


@dataclass(frozen=True, slots=True)
class Script:
    """A list of actions, with the app that they are for and the fault that they reproduce."""

    steps: tuple[Action, ...]
    app: str = ""  # the app's name in conf/app
    url: str = ""  # the app's URL, if it was given on the command line
    fault: Fault | None = None  # the fault that the steps caused when they were recorded
    role: str = ""  # the app's role to log in as


def read_script(path: Path) -> Script:
    return parse_script(read_yaml(path, as_text=True), str(path))


def parse_script(data: object, where: str) -> Script:
    """Parse a mapping with `steps`, or a bare list of steps. `where` starts any error message."""
    if isinstance(data, list | tuple):
        data = {"steps": data}
    if not isinstance(data, Mapping):
        raise InputError(f"{where}: a script is a list of steps, or a mapping with 'steps'.")
    keys = _lower_keys(data)
    check_format(keys.get("format", FORMAT), FORMAT, where)
    for key in keys:
        if key not in _SCRIPT_KEYS:
            raise InputError(f"{where}: {unknown('key', key, _SCRIPT_KEYS)}")
    if not isinstance(keys.get("steps"), list | tuple):
        raise InputError(f"{where}: 'steps' should be a list of steps.")
    steps = []
    for number, step in enumerate(keys["steps"], 1):
        with naming_errors(f"{where}, step {number}"):
            steps += [parse_step(step)] if step else []
    fault = _parse_fault(keys["fault"], where) if keys.get("fault") else None
    app, url, role = (str(keys.get(key) or "") for key in ("app", "url", "role"))
    return Script(tuple(steps), app, url, fault, role)


def parse_step(step: object) -> Action:
    if not isinstance(step, str | Mapping):
        raise InputError("a step looks like 'click: LOCATOR' or 'back'.")
    keys = _lower_keys({step: ""} if isinstance(step, str) else step)
    verbs = [key for key in keys if key not in _STEP_KEYS]
    for verb in verbs:
        if verb not in list(Kind):
            raise unknown("action", verb, Kind)
    if len(verbs) != 1:
        raise InputError(f"a step has one action, not {len(verbs)}. Start each with '- '.")
    kind = Kind(verbs[0])
    target = _text(keys[kind], kind).strip()
    if not target and kind not in WITHOUT_TARGET:
        raise InputError(f"'{kind}' needs a target. Quote one that starts with '#'.")
    target = checked_shortcut(target) if kind is Kind.KEY else target
    target = _checked_request(target, keys) if kind is Kind.REQUEST else target
    if kind in _NEEDS_VALUE and "value" not in keys:
        raise InputError(f"'{kind}' needs a 'value'.")
    if "twice" in keys and kind is not Kind.SUBMIT:
        raise InputError(f"'twice' is a key of 'submit', not of '{kind}'.")
    headers = keys.get("headers") or {}
    if headers and not (kind is Kind.REQUEST and isinstance(headers, Mapping)):
        raise InputError("'headers' is a key of 'request', and should map names to values.")
    value = _text(keys["value"], "value") if "value" in keys else None
    fields = keys.get("fields") or {}
    if not isinstance(fields, Mapping):
        raise InputError("'fields' should map locators to values.")
    # A request may send one name several times.
    pairs = (
        (name, value)
        for name, given in fields.items()
        for value in (given if isinstance(given, list) and kind is Kind.REQUEST else [given])
    )
    return Action(
        kind,
        target,
        checked_shortcut(value or "") if kind is Kind.PRESS else value,
        tuple((str(name), _text(value, name)) for name, value in pairs),
        _flag(keys, "dismiss"),
        _text(keys["answer"], "answer") if "answer" in keys else None,
        _text(keys.get("content_type"), "content_type"),
        _flag(keys, "twice"),
        tuple((str(name).lower(), _text(value, name)) for name, value in headers.items()),
    )


def dump_step(action: Action) -> dict[str, Any] | str:
    if not action.target:
        return action.kind.value
    step: dict[str, Any] = {action.kind.value: action.target}
    if action.value is not None:
        step["value"] = action.value
    if action.fields:
        step["fields"] = _dump_fields(action)
    if action.dismiss:
        step["dismiss"] = True
    if action.answer is not None:
        step["answer"] = action.answer
    if action.content_type:
        step["content_type"] = action.content_type
    if action.twice:
        step["twice"] = True
    if action.headers:
        step["headers"] = dict(action.headers)
    return step


def dump_steps(actions: Iterable[Action]) -> list[dict[str, Any] | str]:
    return [dump_step(action) for action in actions]


def dump_script(script: Script) -> str:
    head = {"format": FORMAT, "app": script.app, "role": script.role, "url": script.url}
    data: dict[str, Any] = {key: value for key, value in head.items() if value}
    if script.fault:
        fault = {key: getattr(script.fault, key) for key in _FAULT_KEYS}
        data["fault"] = {key: text for key, text in fault.items() if text or key != "coarse_id"}
    data["steps"] = dump_steps(script.steps)
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=4096)


def _dump_fields(action: Action) -> Mapping[str, object]:
    if action.kind is not Kind.REQUEST:
        return dict(action.fields)
    grouped = values_by_name(action.fields)
    return {name: values if values[1:] else values[0] for name, values in grouped.items()}


def _checked_request(target: str, keys: Mapping[str, Any]) -> str:
    if not (request := re.fullmatch(r"([A-Za-z]+) +(/.*)", target)):
        raise InputError(
            f"'request' needs a method and a path, as in 'POST /cart', not '{target}'."
        )
    method, bodies = request[1].upper(), [key for key in ("fields", "value") if key in keys]
    if len(bodies) > 1:
        raise InputError("a request's body is either 'fields' or 'value', but it has both.")
    if bodies and method in ("GET", "HEAD"):
        raise InputError(f"a {method} request has no body. Put its '{bodies[0]}' into the path.")
    return f"{method} {request[2]}"


def _parse_fault(data: object, where: str) -> Fault:
    keys = _lower_keys(data) if isinstance(data, Mapping) else {}
    if "id" not in keys:
        raise InputError(f"{where}: 'fault' should be a mapping with an 'id'.")
    texts: dict[str, Any] = {key: str(keys.get(key, "")) for key in _FAULT_KEYS}
    return Fault(**texts)


def _lower_keys(data: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in data.items()}


def _text(value: object, key: object) -> str:
    if isinstance(value, Mapping | list):
        raise InputError(f"the value of '{key}' should be text. Put it in quotes.")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _flag(keys: Mapping[str, Any], key: str) -> bool:
    word = str(value := keys.get(key, False)).lower()
    if word not in ("true", "yes", "false", "no"):
        raise InputError(f"'{key}' should be true or false, not '{value}'.")
    return word in ("true", "yes")
