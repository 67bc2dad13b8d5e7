"""`guisweep status`."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from guisweep.cli.options import AllVersions, TrackingUri
from guisweep.cli.terminal import new_table, out, plain, say

if TYPE_CHECKING:
    from guisweep.results.bugs import BugScores
    from guisweep.tracking.reading.store import Store, StoredSweep
    from guisweep_dashboards.results import Results

JSON_FORMAT = 1


def status(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A sweep. Default: list them all.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    tracking_uri: TrackingUri = None,
    all_versions: AllVersions = False,
) -> None:
    """List the sweeps, or show one sweep's progress and results."""
    from guisweep.tracking.location import Location
    from guisweep.tracking.reading.store import Store

    if name is not None:
        _show_one(Store.existing(tracking_uri), name, as_json, all_versions)
        return
    location = Location.resolve(tracking_uri)
    sweeps = []
    if not location.is_new:
        store = Store.existing(tracking_uri)
        sweeps = [sweep for stored in store.names() if (sweep := store.find(stored))]
    if as_json:
        _print_json({"sweeps": [_overview(sweep) for sweep in sweeps]})
    elif sweeps:
        _show_all(sweeps)
    else:
        say(f"No sweeps in {location}. Start one: guisweep run app=tabs budget.seconds=10")


def _show_one(store: "Store", name: str, as_json: bool, all_versions: bool) -> None:
    from guisweep.results.bugs import BugScores
    from guisweep.results.reading import comparable_part, read_scores

    whole = store.sweep(name)
    sweep = comparable_part(store, whole, all_versions)
    bugs = BugScores.read(store, sweep)
    scores = read_scores(store, sweep, bugs)
    if as_json:
        _print_json({**_overview(sweep), **_verdict(scores), "trials": _trials(sweep, bugs)})
        return
    from guisweep.cli.summary import print_rerun, print_summary
    from guisweep.cli.verdict import print_verdict

    say(f"Sweep {sweep.manifest.name}", "bold")
    for launch in sweep.manifest.launches:
        say(f"{launch.time.astimezone():%Y-%m-%d %H:%M}  {launch.command}")
    print_summary(sweep, sweep.manifest, bugs)
    print_verdict(scores)
    overview = _overview(whole)
    is_searching = scores.search is not None and not scores.search.check
    if overview["launcher"]:
        say(f"It is being run by {overview['launcher']}.")
    elif is_searching or (not scores.search and overview["finished"] < overview["planned"]):
        print_rerun(sweep, sweep.manifest, store.location, "The sweep is not running. To finish it")


def _show_all(sweeps: list["StoredSweep"]) -> None:
    counts = ("planned", "finished", "failed", "running")
    table = new_table("sweep", "started", *counts, right=2)
    for sweep in sweeps:
        started = f"{sweep.manifest.launches[0].time.astimezone():%Y-%m-%d %H:%M}"
        overview = _overview(sweep)
        table.add_row(plain(sweep.manifest.name), started, *(f"{overview[c]:,}" for c in counts))
    out.print(table)


def _overview(sweep: "StoredSweep") -> dict[str, Any]:
    from guisweep.tracking.reading.store import Status

    manifest = sweep.manifest
    counts = Counter(sweep.trial_status(trial.key) for trial in manifest.trials)
    is_live = sweep.launcher is not None and sweep.launcher.seems_alive()
    return {
        "name": manifest.name,
        "experiment_id": sweep.experiment_id,
        "started": manifest.launches[0].time.isoformat(),
        "baseline": manifest.baseline,
        "launcher": str(sweep.launcher) if is_live else None,
        "reason": sweep.reason or None,
        "planned": len(manifest.trials),
        **{status.value: counts[status] for status in Status},
    }


def _verdict(scores: "Results") -> dict[str, Any]:
    verdict = scores.verdict
    tables = {"standings": scores.standings, "set_aside": scores.set_aside}
    return {
        "verdict": verdict.headline,
        "advice": verdict.advice and str(verdict.advice),
        **{name: json.loads(table.to_json(orient="records")) for name, table in tables.items()},
    }


def _trials(sweep: "StoredSweep", bugs: "BugScores") -> list[dict[str, Any]]:
    from guisweep_workers.core.events import STALLED

    factors = sweep.manifest.factors()
    trials = []
    for trial in sweep.manifest.trials:
        variant, run = sweep.manifest.variants[trial.variant], sweep.trial_run(trial.key)
        scored = sweep.scored_run(trial.key) or run
        trials.append(
            {
                "key": trial.key,
                "tool": variant.tool,
                "app": variant.app,
                "seed": trial.seed,
                "noise": variant.config["noise"],
                "grid": variant.label or None,
                "factors": factors[trial.variant],
                "status": sweep.trial_status(trial.key).value,
                "attempts": len(sweep.attempts.get(trial.key, ())),
                "run_id": run.id if run else None,
                "reason": (run.reason or None) if run else None,
                "stalled": scored.tags.get(STALLED) if scored else None,
                "metrics": bugs.in_metrics(trial.key, scored.metrics if scored else {}),
            }
        )
    return trials


def _print_json(content: dict[str, Any]) -> None:
    typer.echo(json.dumps({"format": JSON_FORMAT, **content}, indent=2))
