"""What a stored sweep has learned of one web app."""

import json

from guisweep.resumption.sweep import stored_trial
from guisweep.tracking.spool import TRACE_FORMAT
from guisweep.tracking.store import Status, Store, StoredSweep
from guisweep_workers.checks import kind_of
from guisweep_workers.errors import InputError, unknown
from guisweep_workers.planning.gui.atlas import Atlas
from guisweep_workers.scoreboard import GRAPH_FORMAT
from guisweep_workers.trial import Component

MAX_TRIALS = 10  # those with the most states


def read_atlas(store: Store, stored: StoredSweep, app: str | None) -> tuple[Component, Atlas]:
    name, variants = stored.manifest.name, stored.manifest.variants
    apps = list(dict.fromkeys(variant.app for variant in variants.values()))
    if app is None and len(apps) > 1:
        raise InputError(f"sweep '{name}' has several apps. Add app=NAME: {', '.join(apps)}.")
    if (app := app or apps[0]) not in apps:
        raise InputError(f"sweep '{name}': {unknown('app', app, apps)}")
    runs = [
        run
        for run in stored.runs
        if run.status is Status.FINISHED and run.params["app"] == app and "states" in run.metrics
    ]
    runs.sort(key=lambda run: (-run.metrics["states"], run.tags["trial"]))
    component = stored_trial(store, stored, runs[0].tags["variant"]).app if runs else None
    if component is None or kind_of(component) != "web":
        raise InputError(f"sweep '{name}' has no finished trial on a web app named '{app}'.")
    atlas = Atlas()
    for run in runs[:MAX_TRIALS]:
        graph = json.loads(store.read(run.id, "graph.json"))
        trace = [json.loads(line) for line in store.read(run.id, "trace.jsonl").splitlines()]
        if graph["format"] != GRAPH_FORMAT or any(own["format"] != TRACE_FORMAT for own in trace):
            raise InputError(f"run {run.id} is stored in a newer format. Upgrade guisweep.")
        atlas.add(graph, trace)
    if not atlas.leaving(atlas.start):
        raise InputError(f"no trial of sweep '{name}' got past the start page of '{app}'.")
    return component, atlas
