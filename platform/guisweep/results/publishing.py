"""Stores a sweep's verdict, report and counts of bugs in MLflow."""

import tempfile
import time
from pathlib import Path

import pandas as pd

from guisweep.results.reading import read_results
from guisweep.tracking.client import safe_value, tracking_errors
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep.tracking.writing.run_writer import describe_experiment
from guisweep_dashboards.exports.markdown import escaped
from guisweep_dashboards.report import write_report
from guisweep_dashboards.results import Results
from guisweep_workers.core.outputs import files_in

FOLDER = "report"
_LOGGED_COUNTS = ("bugs", "request_bugs")


def log_report(store: Store, sweep: StoredSweep) -> tuple[Results, dict[str, bytes]]:
    """Store the page and the CSV files in MLflow, and return the results and those files.

    The figures for a paper are slow to draw, so only `guisweep report` writes them.
    """
    results, fetch = read_results(store, [sweep])
    with tempfile.TemporaryDirectory(prefix="guisweep-") as folder:
        write_report(results, fetch, Path(folder), for_paper=False)
        with tracking_errors(store.location):
            store.client.log_artifacts(sweep.run_id, folder, FOLDER)
            store.client.set_tag(sweep.run_id, "verdict", safe_value(results.verdict.headline))
            describe_experiment(store.client, sweep.experiment_id, _description(sweep, results))
            _log_bug_counts(store, sweep, results.trials)
        return results, files_in(Path(folder))


def _log_bug_counts(store: Store, sweep: StoredSweep, trials: pd.DataFrame) -> None:
    """Log the counts that have changed, so that MLflow can sort its runs by them.

    A trial cannot log them itself, since they depend on the other trials' replays.
    """
    if "bugs" not in trials:
        return
    from mlflow.entities import Metric

    runs = {run.id: run for attempts in sweep.attempts.values() for run in attempts}
    now = round(1000 * time.time())
    for trial in trials.dropna(subset="bugs")[["run_id", *_LOGGED_COUNTS]].to_dict("records"):
        run = runs[trial["run_id"]]
        changed = [name for name in _LOGGED_COUNTS if run.metrics.get(name) != trial[name]]
        if changed:
            store.client.log_batch(run.id, [Metric(name, trial[name], now, 0) for name in changed])


def _description(sweep: StoredSweep, results: Results) -> str:
    run = f"#/experiments/{sweep.experiment_id}/runs/{sweep.run_id}"
    page = f"{run}/artifacts/{FOLDER}/index.html?workflowType=machine_learning"
    verdict = results.verdict
    # The link comes first, because MLflow collapses a description to two lines.
    headline, rest = verdict.headline, verdict.scope
    if results.job:
        headline, rest = results.job.headline, results.job.known_faults_sentence
    lines = [f"[Open the report]({page}). **{escaped(headline)}** {escaped(rest)}"]
    return "\n\n".join([*lines, escaped(str(verdict.advice or ""))]).strip()
