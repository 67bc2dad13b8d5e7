"""Gives the page the steps of some trials."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from guisweep_dashboards.page.pictures import Fetch, ScreenshotEmbedder
from guisweep_dashboards.wording import shortened

PICTURE_BYTES = 3_000_000
_NEAR_A_FAULT = 5  # steps, whose pictures come first
_MAX_TYPED = 12
StateKey = tuple[str, str]  # the subject and the state


def viewer_of(
    steps: pd.DataFrame, drawn: Mapping[StateKey, tuple[int, int]], fetch: Fetch
) -> dict[str, Any]:
    """`drawn` has the graph and the place of each state on a map, whose pictures are used again."""
    rows: list[Any] = list(steps.itertuples())
    states = {key: n for n, key in enumerate(dict.fromkeys((r.subject, r.state) for r in rows))}
    trials: dict[str, dict[str, Any]] = {}
    for row in rows:
        trial = trials.setdefault(row.run_id, {"id": row.run_id, "title": row.title, "steps": []})
        typed = [[shortened(text, 120) for text in pair] for pair in row.typed[:_MAX_TYPED]]
        trial["steps"].append(
            [
                *(row.step, round(row.seconds, 1), shortened(row.action, 200), typed),
                *(row.performed, shortened(row.url, 200), states[row.subject, row.state]),
                *([shortened(own, 160) for own in row.requests], row.faults),
            ]
        )
    pictures = _pictures([row for row in rows if (row.subject, row.state) not in drawn], fetch)
    return {
        "trials": list(trials.values()),
        "states": [drawn.get(key) or pictures.get(key, "") for key in states],
    }


def _pictures(rows: list[Any], fetch: Fetch) -> dict[StateKey, str]:
    faulty = ((row.run_id, row.step) for row in rows if row.faults)
    near = {(run, step - back) for run, step in faulty for back in range(_NEAR_A_FAULT)}
    names: dict[StateKey, str] = {}
    for row in sorted(rows, key=lambda row: ((row.run_id, row.step) not in near, row.step)):
        names.setdefault((row.subject, row.state), row.screenshot)
    album = ScreenshotEmbedder(fetch, PICTURE_BYTES, len(names), side=640)
    return {key: album.embed(name) for key, name in names.items()}
