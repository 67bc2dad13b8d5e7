"""Reads an experiment straight from MLflow's tables, since MLflow takes seconds to import."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

_EXPERIMENT = """
    SELECT experiment_id, artifact_location FROM experiments
    WHERE name = ? AND lifecycle_stage = 'active'"""
_RUNS = """
    SELECT run_uuid, status FROM runs
    WHERE experiment_id = ? AND lifecycle_stage = 'active' ORDER BY start_time DESC, run_uuid"""
_PAIRS = "SELECT run_uuid, key, value FROM {} JOIN runs USING (run_uuid) WHERE experiment_id = ?"
_TABLES = {"params": "params", "tags": "tags", "metrics": "latest_metrics"}


@dataclass(frozen=True, slots=True)
class RunRow:
    id: str
    status: str
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ExperimentRows:
    id: str
    artifact_root: str
    runs: list[RunRow]  # newest first, as MLflow gives them


def read_experiment(file: Path, name: str) -> ExperimentRows | None:
    """The experiment and its runs, or None if it is absent, deleted or cannot be read."""
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")  # so that all the queries see one moment
            if not (experiment := database.execute(_EXPERIMENT, (name,)).fetchone()):
                return None
            own = experiment[:1]
            runs = {row[0]: RunRow(*row) for row in database.execute(_RUNS, own)}
            for part, table in _TABLES.items():
                for run_id, key, value in database.execute(_PAIRS.format(table), own):
                    if run_id in runs:
                        getattr(runs[run_id], part)[key] = value
    except sqlite3.Error:
        return None
    return ExperimentRows(str(experiment[0]), experiment[1], list(runs.values()))
