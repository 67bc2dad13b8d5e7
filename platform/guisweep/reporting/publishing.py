"""Stores a sweep's report in the sweep's own run."""

import tempfile
from pathlib import Path

from guisweep.reporting.reading import read_results
from guisweep.tracking.client import explained
from guisweep.tracking.store import Store, StoredSweep
from guisweep_dashboards.report import write_report

FOLDER = "report"


def log_report(store: Store, sweep: StoredSweep) -> None:
    """The page and the CSV files. The figures for a paper take longer, and wait to be asked for."""
    with tempfile.TemporaryDirectory(prefix="guisweep-") as folder:
        write_report(*read_results(store, [sweep]), Path(folder), for_paper=False)
        with explained(store.location):
            store.client.log_artifacts(sweep.run_id, folder, FOLDER)
