"""Launches sweeps: the command line, Ray scheduling and MLflow tracking."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from guisweep_dashboards.results import Results

__all__ = ["load"]


def load(*names: str, baseline: str | None = None, tracking_uri: str | None = None) -> "Results":
    """The named sweeps as tidy pandas tables: `.trials`, `.comparisons`, `.curves` and more."""
    # Late, since every command imports this package, and these take seconds.
    from guisweep.reporting.reading import find_sweeps, read_results
    from guisweep.tracking.store import Store

    store = Store.existing(tracking_uri)
    results, _ = read_results(store, find_sweeps(store, names), baseline)
    return results
