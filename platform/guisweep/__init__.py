"""Launches sweeps: the command line, Ray scheduling and MLflow tracking."""

import warnings
from typing import TYPE_CHECKING

import guisweep_compat  # noqa: F401 - so that released names can still be imported

if TYPE_CHECKING:
    from guisweep_dashboards.results import Results

__all__ = ["load"]


def load(
    *names: str,
    baseline: str | None = None,
    tracking_uri: str | None = None,
    all_versions: bool = False,
) -> "Results":
    """Read sweeps or exports, with their `.verdict` and tidy pandas tables such as `.trials`.

    `all_versions` brings back the trials that were set aside when their tool or app was edited.
    """
    # Late, since every command imports this package, and these take seconds.
    from guisweep.results.reading import find_sweeps, read_results, store_for

    store = store_for(names, tracking_uri)
    results, _ = read_results(store, find_sweeps(store, names, all_versions), baseline)
    for note in results.set_aside_notes:
        warnings.warn(f"{note}, or load(..., all_versions=True)", stacklevel=2)
    return results
