"""Launches sweeps: the command line, Ray scheduling and MLflow tracking."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from guisweep.results.ranking_metric import TraceMetric
    from guisweep_dashboards.results import Results

__all__ = ["load"]


def load(
    *names: str,
    baseline: str | None = None,
    tracking_uri: str | None = None,
    all_versions: bool = False,
    rank_by: "str | TraceMetric | None" = None,
    direction: str | None = None,
    focus: str | None = None,
    only: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    across_versions: bool = False,
) -> "Results":
    """Read sweeps or exports. The result has a `.verdict`, and pandas tables such as `.trials`.

    Args:
        names: Names of sweeps, or paths of files that `guisweep export` wrote.
        baseline: The tool that the others are compared with. Default: the sweep's baseline.
        tracking_uri: The MLflow store, if it is not the default one.
        all_versions: Include trials that were set aside because their tool or app was edited.
        rank_by: A metric's name, "coverage", or a function from a trial's list of steps to a
            number. Default: "bugs" if enough were found, else "coverage".
        direction: "maximize" or "minimize", for `rank_by`.
        focus: Test this contender against each of the others, and no other pair.
        only: Keep only these contenders, in this order.
        rename: A new name for each of these contenders.
        across_versions: Compare trials that ran under different versions of the benchmark.
    """
    # Imported here, because every command imports this package and these take seconds.
    from guisweep.results.joining import comparable_across_versions
    from guisweep.results.lineup import ContenderChoice
    from guisweep.results.ranking_metric import RankingMetric
    from guisweep.results.reading import find_sweeps, read_results, store_for

    metric = RankingMetric(rank_by, direction)
    choice = ContenderChoice([only] if isinstance(only, str) else only, rename or {}, focus)
    store = store_for(names, tracking_uri)
    sweeps = find_sweeps(store, names, all_versions)
    sweeps = comparable_across_versions(sweeps) if across_versions else sweeps
    results, _ = read_results(store, sweeps, baseline, choice=choice)
    for note in results.set_aside_notes:
        warnings.warn(f"{note}, or load(..., all_versions=True)", stacklevel=2)
    return metric.applied(results, store, sweeps)
