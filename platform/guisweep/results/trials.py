"""Builds the tables that come from the runs' tags and final metrics."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from guisweep.results.bugs import BugScores
from guisweep.results.entries import Entry, trial_entries
from guisweep.results.set_aside import reason_for, set_aside_runs
from guisweep.tracking.labels import budget_text
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.reading.store import Run, Status, StoredSweep
from guisweep_dashboards.measures import GAIN
from guisweep_dashboards.results import make_table
from guisweep_workers.core.events import STALLED
from guisweep_workers.core.loading import TUNED

_WARNING = "warning/"
_FULL_BUDGET = 0.95  # A tool that spent at least this share of its budget did not stop early.
_TAGS = (
    "guisweep_version",
    "browser_version",
    "device",
    "app_version",
    "host",
    "hardware",
    "cores",
    "commit",
    "project_commit",
    "python_version",
    "packages",
    "machine",
    "benchmark",
)
_LOST = {Status.RUNNING: "abandoned"}  # Such an attempt had lost its launcher.
_SHARES_OF_PROBLEMS = ("success", "optimal", "success_strict")


def trials_table(sweep: StoredSweep, manifest: Manifest, bugs: BugScores) -> pd.DataFrame:
    """Make the table of those of a sweep's trials that `manifest` lists."""
    return entries_table(trial_entries([replace(sweep, manifest=manifest)]), bugs)


def entries_table(
    entries: Sequence[Entry], bugs: BugScores, areas: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Make the table `trials`.

    A trial in which the tool failed has the metrics that it had reached. Other unfinished trials
    have no metrics, so no mean can include them by mistake.
    """
    factors = {key: _factors(e) for key, e in {e.variant_key: e for e in entries}.items()}
    parts = [
        pd.DataFrame([_identity(entry) for entry in entries]),
        pd.DataFrame([factors[entry.variant_key] for entry in entries]),
        pd.DataFrame({"status": [entry.status.value for entry in entries]}),
        pd.DataFrame([bugs.in_metrics(e.key, _metrics(e)) for e in entries]).sort_index(axis=1),
        *([] if areas is None else [areas]),
        pd.DataFrame([_provenance(entry) for entry in entries]),
    ]
    trials = pd.concat(parts, axis=1)
    return trials.loc[:, ~trials.columns.duplicated()]


def lost_table(entries: Sequence[Entry]) -> pd.DataFrame:
    rows = (
        (entry.key, run.attempt, _LOST.get(run.status, run.status.value), run.reason, run.id)
        for entry in entries
        for run in entry.attempts
        if run.status is not Status.FINISHED
        and not (run is entry.run and run.status is Status.RUNNING)
    )
    return make_table("lost", rows)


def warnings_table(entries: Sequence[Entry]) -> pd.DataFrame:
    rows = (
        (entry.key, name.removeprefix(_WARNING), message)
        for entry in entries
        if entry.finished
        for name, message in entry.finished.tags.items()
        if name.startswith(_WARNING) and message
    )
    return make_table("warnings", rows)


def set_aside_table(sweeps: Sequence[StoredSweep]) -> pd.DataFrame:
    rows = (
        (
            *(sweep.manifest.name, run.trial, run.params["tool"], run.params["app"]),
            *(int(run.params["seed"]), reason_for(run, sweep.manifest), run.id),
        )
        for sweep in sweeps
        for run in set_aside_runs(sweep)
    )
    return make_table("set_aside", rows)


def budget_spent(run: Run, budget: Mapping[str, float | None]) -> float:
    """Return the share of its budget that a trial spent. A planner's problems may run out first."""
    shares = (run.metrics[n] / limit for n, limit in budget.items() if limit and n in run.metrics)
    return 1 if "success" in run.metrics else max(shares, default=1)


def _metrics(entry: Entry) -> Mapping[str, float]:
    """Return a trial's scores. If a planner failed, its remaining problems count as unsolved."""
    metrics, problems = entry.scored.metrics if entry.scored else {}, _budget(entry, "steps")
    if not (entry.scored and entry.scored.is_broken and problems > 0):
        return metrics
    shares = (name for name in _SHARES_OF_PROBLEMS if name in metrics)
    return {**metrics, **{name: metrics[name] * metrics["steps"] / problems for name in shares}}


def _budget(entry: Entry, unit: str) -> float:
    return float(entry.variant.config["budget"].get(unit) or math.nan)


def _core_count(entry: Entry, tags: Mapping[str, str]) -> float:
    """Return how many cores a trial could use. Older runs store only their actor's cores."""
    agents = entry.variant.config["tool"].get("agents")
    pinned = len(tags.get("cores", "").split()) * (agents if isinstance(agents, int) else 1)
    return float(tags.get("core_count", pinned or math.nan))


def _factors(entry: Entry) -> dict[str, Any]:
    """Return a trial's values of the swept keys. Numbers and flags keep their types."""
    settings = entry.variant.settings
    values = {
        name: None if text == "null" else settings.get(name, text)
        for name, text in entry.labels.factors.items()
    }
    return {
        name: value if isinstance(value, int | float | None) else entry.labels.factors[name]
        for name, value in values.items()
    }


def _identity(entry: Entry) -> dict[str, Any]:
    variant = entry.variant
    noise = float(variant.config["noise"])
    return {"tool": variant.tool, "app": variant.app, "seed": entry.seed, "noise": noise}


def _provenance(entry: Entry) -> dict[str, Any]:
    run = entry.scored or entry.run
    tags = run.tags if run else {}
    is_broken = bool(entry.scored and entry.scored.is_broken)
    budget = entry.variant.config["budget"]
    is_early = entry.scored and budget_spent(entry.scored, budget) < _FULL_BUDGET
    mark = entry.variant.config["tool"].get(TUNED)
    measure = entry.variant.config["app"].get("main_coverage")
    return {
        "reason": tags.get("reason", ""),
        "attempts": len(entry.attempts),
        "scored": entry.scored is not None and not entry.is_repeat,
        "broken": is_broken,
        "breaks": sum(attempt.is_broken for attempt in entry.attempts),
        "stalled": tags.get(STALLED, ""),
        "is_repeat": entry.is_repeat,
        "coverage_feedback": "coverage_feedback" in tags,
        "seeded": "seeded" in tags,
        "stopped_early": bool(is_early) and not is_broken,
        "tuned_on_app": isinstance(mark, dict) and entry.variant.app in (mark.get("apps") or ()),
        "ranked_by": f"{GAIN}{measure}" if measure else "",
        "contender": entry.labels.contender,
        "subject": entry.labels.subject,
        "condition": entry.labels.condition,
        "budget": budget_text(budget),
        "budget_seconds": _budget(entry, "seconds"),
        "budget_steps": _budget(entry, "steps"),
        "sweep": entry.sweep,
        "set_aside": entry.variant.is_set_aside,
        "exported": entry.is_exported,
        "grid": entry.variant.label,
        "variant": entry.variant_key,
        "trial": entry.key,
        "run_id": run.id if run else "",
        **{name: tags.get(name) for name in _TAGS},
        "core_count": _core_count(entry, tags),
    }
