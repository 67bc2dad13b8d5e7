"""Reads the trials' traces: for the report's viewer, and to replay a stored finding."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import pandas as pd
import yaml

from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry
from guisweep.results.faults import run_title
from guisweep.tracking.reading.store import Run
from guisweep.tracking.writing.spool import TRACE_FORMAT
from guisweep_dashboards.results import make_table
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import GRAPH_FORMAT
from guisweep_workers.core.findings import Finding
from guisweep_workers.core.model import FAULT_REWARD, RESTART, STATE_REWARD
from guisweep_workers.core.moves import Move, may_have_written, worth_replaying
from guisweep_workers.core.secrets import mask_text
from guisweep_workers.scripts.format import parse_script, parse_step

MAX_TRIALS, FIRST_STEPS = 20, 400  # what the viewer holds by default
MAX_STEPS = 20_000  # in total, for the trials that `--trial` names
MAX_FAULTS, BEFORE_A_FAULT = 100, 20
_KEYS = {"step", "seconds", "action", "performed", "url", "state", "faults"}


def read_steps(
    artifacts: Artifacts, entries: Sequence[Entry], faults: pd.DataFrame, wanted: str = ""
) -> pd.DataFrame:
    """Make the table `steps`: the first steps of some trials, and those before each fault.

    If `wanted` is given, the trials are those whose names contain all its words.
    """
    runs = {run.id: (entry, run) for entry in entries for run in entry.attempts}
    chosen = _named(entries, wanted) if wanted else _interleaved(entries)[:MAX_TRIALS]
    first = MAX_STEPS // len(chosen) if wanted else FIRST_STEPS
    numbers = {run.id: set(range(1, first + 1)) for run in chosen}
    found = faults[faults["run_id"] != ""].head(MAX_FAULTS)
    for run_id, step in zip(found["run_id"], found["step"], strict=True):
        numbers.setdefault(run_id, set()).update(range(max(step - BEFORE_A_FAULT, 1), step + 1))
    rows = (
        row for run_id, steps in numbers.items() for row in _rows(artifacts, *runs[run_id], steps)
    )
    return make_table("steps", rows)


def trace_lines(artifacts: Artifacts, run: Run, numbers: Iterable[int]) -> Iterator[dict[str, Any]]:
    """Yield the trace lines of these steps. The others are not parsed, as there may be many."""
    lines = (artifacts.read(run.id, "trace.jsonl") or b"").splitlines()
    for number in sorted(n for n in numbers if 0 < n <= len(lines)):
        try:
            line = json.loads(lines[number - 1])
        except ValueError:
            return  # The trace is truncated.
        if line.get("format", TRACE_FORMAT) > TRACE_FORMAT:
            raise InputError(f"run {run.id} stores its trace in a newer format. Upgrade guisweep.")
        if line.keys() >= _KEYS:
            yield line


def _interleaved(entries: Sequence[Entry]) -> list[Run]:
    """List the trials so that each tool on each app has one before any has two."""
    groups: dict[tuple[str, str], list[Run]] = {}
    for entry in entries:
        if entry.run and "steps" in entry.run.metrics and not entry.is_exported:
            groups.setdefault((entry.labels.subject, entry.labels.contender), []).append(entry.run)
    return [run for run in chain(*zip_longest(*groups.values())) if run]


def _named(entries: Sequence[Entry], wanted: str) -> list[Run]:
    runs = _interleaved(entries)
    if not (named := [run for run in runs if {*wanted.split()} <= {*run_title(run).split()}]):
        example = f" One is '{run_title(runs[0])}'." if runs else ""
        raise InputError(f"no trial with steps has '{wanted}' in its name.{example}")
    return named[:MAX_TRIALS]


def _rows(
    artifacts: Artifacts, entry: Entry, run: Run, numbers: set[int]
) -> Iterator[tuple[Any, ...]]:
    pictures = set(artifacts.names(run.id, "states"))
    for line in trace_lines(artifacts, run, numbers):
        action = parse_step(line["action"])
        # A state's screenshot belongs to the step that found it. Later visits may look different.
        is_new_state = line.get("reward", 0) % FAULT_REWARD == STATE_REWARD
        picture = f"{line['state']}.jpg" if is_new_state else ""
        picture = picture if picture in pictures else f"step-{line['step']}.jpg"
        typed = [*action.fields, *([("", action.value)] if action.value is not None else [])]
        yield (
            *(entry.key, run.id, run_title(run), entry.labels.subject),
            *(line["step"], line["seconds"]),
            *(mask_text(str(action)), typed, line["performed"], line["url"], line["state"]),
            [f"{status} {method} {url}" for method, url, status in line.get("requests", ())],
            line["faults"],
            f"{run.id}/states/{picture}" if picture in pictures else "",
            int(run.metrics.get("steps", 0)),
        )


def with_history(
    artifacts: Artifacts, run: Run, finding: Finding, down_ids: set[str]
) -> Finding | None:
    """Return the finding with its moves and its script, or None if neither was kept.

    `down_ids` are the faults after which the app was restarted.
    """
    script = artifacts.text(run, f"{finding.folder}/script.yaml")
    steps = (
        parse_script(yaml.load(script, yaml.CSafeLoader), "script.yaml").steps if script else None
    )
    lines = [json.loads(line) for line in artifacts.text(run, "trace.jsonl").splitlines()]
    if "steps" not in run.metrics or len(lines) < finding.step:
        return None if steps is None else replace(finding, steps=steps)
    graph = artifacts.record(run, "graph.json", GRAPH_FORMAT, is_optional=True) or {}
    links = {(t["from"], t["target"]) for t in graph.get("transitions", ()) if t.get("link")}
    starts = (
        (facts["url"], name) for name, facts in graph.get("states", {}).items() if not facts["step"]
    )
    url, state = next(starts, ("", ""))  # An empty URL means the start page.
    moves: list[Move] = []
    for line in lines[: finding.step]:
        action = parse_step(line["action"])
        if line["performed"] and (page := line.get("page")):
            move = Move(page, action, page, is_offered=line["offered"])
            statuses = (status for _, _, status in line["requests"])
            moves += [move] * (line["step"] == finding.step or may_have_written(action, statuses))
        elif line["performed"]:
            is_link = url != line["url"] and (state, action.target) in links
            moves.append(Move(url, action, line["url"], line["state"], is_link, state))
        if action == RESTART or (line["step"] < finding.step and down_ids & {*line["faults"]}):
            moves = []
        url, state = line["url"], line["state"]
    return replace(finding, moves=worth_replaying(moves), steps=steps or ())
