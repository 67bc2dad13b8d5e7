"""Finds the files of recorded tests, and reads each with the parser for its format."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from guisweep_workers.core.errors import InputError, naming_errors
from guisweep_workers.core.loading import find_path
from guisweep_workers.core.model import WITHOUT_TARGET, Action, Kind
from guisweep_workers.core.secrets import reveal
from guisweep_workers.core.text_files import read_json
from guisweep_workers.scripts.chrome_recorder import read_recorder
from guisweep_workers.scripts.format import read_script
from guisweep_workers.scripts.recording import (
    Finder,
    RecordedStep,
    Recording,
    check_length,
    opening,
)
from guisweep_workers.scripts.selenium_ide import read_side

SUFFIXES = (".side", ".json", ".yaml", ".yml")
MAX_FILES = 1000


def read_recordings(path: Path) -> list[Recording]:
    if path.suffix.lower() in (".yaml", ".yml"):
        recordings = [tuple(_script_steps(path))]
    else:
        data = read_json(path)
        is_side = path.suffix.lower() == ".side" or (isinstance(data, dict) and "tests" in data)
        recordings = (read_side if is_side else read_recorder)(data, path.name)
    for step in (step for recording in recordings for step in recording):
        with naming_errors(step.where):
            reveal(f"{step.value or ''} {step.answer or ''}")
    return [recording for recording in recordings if recording]


def _script_steps(path: Path) -> Iterator[RecordedStep]:
    steps = read_script(path).steps
    check_length(len(steps), path.name)
    for number, action in enumerate(steps, 1):
        where = f"{path.name}, step {number} ({action.kind})"
        if action.kind is Kind.REQUEST:
            raise InputError(f"{where}: a seed test or a flow may only hold a user's actions.")
        for locator, value in action.fields:
            yield RecordedStep(where, Kind.TYPE, (Finder("locator", locator),), value)
        step = _script_step(action, where)
        yield replace(step, dismiss=action.dismiss, answer=action.answer, is_scripted=True)


def _script_step(action: Action, where: str) -> RecordedStep:
    if action.kind is Kind.GOTO:
        return opening(where, action.target, action.target)
    if action.kind is Kind.KEY:
        return RecordedStep(where, Kind.KEY, (), action.target)
    finders = () if action.kind in WITHOUT_TARGET else (Finder("locator", action.target),)
    step = RecordedStep(where, action.kind, finders, action.value, twice=action.twice)
    if action.kind is Kind.DRAG:
        return replace(step, value=None, onto=(Finder("locator", action.value or ""),))
    return step


def _files(names: object) -> object:
    listed = [] if names is None else [names] if isinstance(names, str | Path) else names
    if not isinstance(listed, list | tuple):
        raise ValueError("should be a file or a folder, or a list of them.")
    files = []
    for path in (find_path(str(name)) for name in listed):
        inside = sorted(p for p in path.iterdir() if p.name[0] != ".") if path.is_dir() else [path]
        if not (tests := [p for p in inside if p.suffix.lower() in SUFFIXES]):
            raise ValueError(f"{path} has no seed tests. Their files end in {', '.join(SUFFIXES)}.")
        files += tests
    if len(files) > MAX_FILES:
        raise ValueError(f"there are more files than the limit of {MAX_FILES:,}.")
    return list(dict.fromkeys(files))


def _readable(files: tuple[Path, ...]) -> tuple[Path, ...]:
    for file in files:
        try:
            if not read_recordings(file):
                raise ValueError(f"{file} has no steps.")
        except InputError as error:
            raise ValueError(str(error)) from None
    return files


RecordingFiles = Annotated[tuple[Path, ...], BeforeValidator(_files), AfterValidator(_readable)]
