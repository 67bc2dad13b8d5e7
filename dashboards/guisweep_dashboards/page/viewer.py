"""Gives the page the steps of some trials."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

import pandas as pd

from guisweep_dashboards.faults import FaultSummary
from guisweep_dashboards.page.pictures import Fetch, ScreenshotEmbedder
from guisweep_dashboards.wording import shortened

PICTURE_BYTES = 3_000_000
_NEAR_A_FAULT = 5  # steps, whose pictures come first
_MAX_TYPED = 12
MapPlace = tuple[int, int]  # the number of a map, and that of a state on it


def viewer_of(
    steps: pd.DataFrame,
    drawn: Mapping[tuple[str, str], MapPlace],
    pictured: Mapping[str, MapPlace],
    faults: Mapping[tuple[str, str], FaultSummary],
    fetch: Fetch,
) -> dict[str, Any]:
    """Make the viewer's data, in which a step names its state, picture and faults by number.

    `drawn` has the states on the maps, by subject and state. `pictured` has the screenshots that
    the maps hold already, by name. `faults` is by subject and id.
    """
    rows: list[Any] = list(steps.itertuples())
    states = _numbered((row.subject, row.state) for row in rows)
    names = _numbered(row.screenshot for row in rows if row.screenshot)
    shown = _numbered((row.subject, fault_id) for row in rows for fault_id in row.faults)
    trials: dict[str, dict[str, Any]] = {}
    for row in rows:
        trial = trials.setdefault(row.run_id, {"id": row.run_id, "title": row.title, "steps": []})
        # The metric of a trial that did not finish may lag behind its trace.
        trial["total"] = max(row.trial_steps or 0, row.step)
        typed = [[shortened(text, 120) for text in pair] for pair in row.typed[:_MAX_TYPED]]
        trial["steps"].append(
            [
                *(row.step, round(row.seconds, 1), shortened(row.action, 200), typed),
                *(row.performed, shortened(row.url, 200), states[row.subject, row.state]),
                [shortened(request, 160) for request in row.requests],
                [shown[row.subject, fault_id] for fault_id in dict.fromkeys(row.faults)],
                names.get(row.screenshot),
            ]
        )
    embedded = _pictures(rows, pictured, fetch)
    return {
        "trials": list(trials.values()),
        "states": [drawn.get(key) for key in states],
        "pictures": [pictured.get(name) or embedded[name] for name in names],
        "faults": [
            [shortened(faults[key].headline, 160), faults[key].anchor]
            if key in faults
            else [key[1], ""]
            for key in shown
        ],
    }


def _numbered(keys: Iterable[Any]) -> dict[Any, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}


def _pictures(rows: list[Any], pictured: Container[str], fetch: Fetch) -> dict[str, str]:
    faulty = ((row.run_id, row.step) for row in rows if row.faults)
    near = {(run, step - back) for run, step in faulty for back in range(_NEAR_A_FAULT)}
    ordered = sorted(rows, key=lambda row: ((row.run_id, row.step) not in near, row.step))
    names = [row.screenshot for row in ordered if row.screenshot and row.screenshot not in pictured]
    album = ScreenshotEmbedder(fetch, PICTURE_BYTES, len(names), side=640)
    return {name: album.embed(name) for name in names}
