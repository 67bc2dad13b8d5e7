"""Combines several sweeps: drops copies of the same trial, and keeps separate runs apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import combinations

from guisweep.config.fingerprints import digest
from guisweep.results.local_paths import LocalPaths
from guisweep.tracking.manifest import StoredVariant
from guisweep.tracking.reading.store import Run, Status, StoredSweep

_RUN_ID_LENGTH = 12


def joined(sweeps: Sequence[StoredSweep]) -> list[StoredSweep]:
    """Return the sweeps oldest first, with each trial listed once and under a unique key.

    Two sweeps hold the same trial only if one is a copy of the other, such as an export. Separate
    runs of the same config and random seed are both kept.
    """
    if len(sweeps) < 2:
        return list(sweeps)
    if any(sweep.exported is not None for sweep in sweeps):
        sweeps = [_with_paths_hidden(sweep) for sweep in sweeps]
    ordered = sorted(sweeps, key=lambda sweep: (origin(sweep), sorted(_run_ids(sweep))))
    return _with_unique_keys(_with_builds_apart(_without_copies(ordered)))


def comparable_across_versions(sweeps: Sequence[StoredSweep]) -> list[StoredSweep]:
    """Mark the sweeps so that their apps are compared whatever their version of the benchmark."""
    marked = {"is_across_versions": True}
    return [
        sweep.with_manifest(
            variants={
                key: v.model_copy(update=marked) for key, v in sweep.manifest.variants.items()
            }
        )
        for sweep in sweeps
    ]


def origin(sweep: StoredSweep) -> tuple[datetime, str]:
    """Return what identifies a sweep and its exports: its first launch time and its name."""
    return sweep.manifest.launches[0].time, sweep.manifest.name


def _with_paths_hidden(sweep: StoredSweep) -> StoredSweep:
    """Write the configs' local paths as an export does, so that equal configs stay equal."""
    paths = LocalPaths(sweep.manifest)
    variants = {
        key: variant.model_copy(update={"config": paths.hide_in(variant.config)})
        for key, variant in sweep.manifest.variants.items()
    }
    return sweep.with_manifest(variants=variants)


def _run_ids(sweep: StoredSweep) -> Iterator[str]:
    return (run.id for runs in sweep.attempts.values() for run in runs)


def _without_copies(sweeps: Sequence[StoredSweep]) -> list[StoredSweep]:
    holders = defaultdict[str, list[StoredSweep]](list)  # by trial key
    for sweep in sweeps:
        for trial in sweep.manifest.trials:
            holders[trial.key].append(sweep)
    kept = defaultdict[int, set[str]](set)  # the keys of each sweep
    for key, candidates in holders.items():
        chosen: list[StoredSweep] = []
        for sweep in sorted(candidates, key=lambda holder: _progress(holder, key), reverse=True):
            if not any(_is_copy(sweep, other, key) for other in chosen):
                chosen.append(sweep)
                kept[id(sweep)].add(key)
    return [
        sweep.with_manifest(trials=[t for t in sweep.manifest.trials if t.key in kept[id(sweep)]])
        for sweep in sweeps
    ]


def _progress(sweep: StoredSweep, key: str) -> tuple[bool, int, bool, bool]:
    """Return a sort key for copies of a trial: the most advanced wins, then the stored one."""
    if (run := sweep.trial_run(key)) is None:
        return False, 0, False, sweep.exported is None
    has_ended = run.status is not Status.RUNNING
    return run.status is Status.FINISHED, run.attempt, has_ended, sweep.exported is None


def _is_copy(sweep: StoredSweep, further: StoredSweep, key: str) -> bool:
    """Say whether `sweep` adds nothing to the trial as `further` has it."""
    if (run := sweep.trial_run(key)) is None:
        return True
    is_shared = any(run.id == other.id for other in further.attempts[key])
    # An export leaves out lost attempts, and so may lack the one that an earlier export has.
    return is_shared or (origin(sweep) == origin(further) and run.status is not Status.FINISHED)


def _with_builds_apart(sweeps: Sequence[StoredSweep]) -> list[StoredSweep]:
    """Avoid pooling sweeps on an app that may have been rebuilt between them.

    That applies if both ran the same configs and seeds on a real app without `app.version`, as two
    nightly jobs do. Sweeps that differ only in their seeds are still pooled.
    """
    rebuilt = defaultdict[int, set[str]](set)  # the apps of each sweep
    trials = [(sweep, _unversioned_trials(sweep)) for sweep in sweeps]
    for (first, firsts), (second, seconds) in combinations(trials, 2):
        for app in firsts.keys() & seconds.keys():
            one, other = firsts[app], seconds[app]
            if {*one.values()} == {*other.values()} and one.keys() & other.keys():
                rebuilt[id(first)].add(app)
                rebuilt[id(second)].add(app)
    names = Counter(name for _, name in {origin(sweep) for sweep in sweeps})
    apart = []
    for sweep in sweeps:
        time, name = origin(sweep)
        build = name if names[name] == 1 else f"{name}@{time:%Y-%m-%dT%H:%M:%S.%f}"
        apart.append(_as_build(sweep, build, rebuilt[id(sweep)]))
    return apart


def _unversioned_trials(sweep: StoredSweep) -> dict[str, dict[str, str]]:
    """Return for each real app without a version its trials' keys, with their variants' keys."""
    by_app = defaultdict[str, dict[str, str]](dict)
    for trial in sweep.manifest.trials:
        variant = sweep.manifest.variants[trial.variant]
        if variant.app_version is None and "_target_" not in variant.config["app"]:
            by_app[variant.app][trial.key] = trial.variant
    return by_app


def _as_build(sweep: StoredSweep, build: str, apps: set[str]) -> StoredSweep:
    keys, variants = {}, dict[str, StoredVariant]()
    for key, variant in sweep.manifest.variants.items():
        is_apart = variant.app in apps
        keys[key] = digest(key, build) if is_apart else key
        variants[keys[key]] = variant.model_copy(update={"build": build * is_apart})
    trials = [
        trial.model_copy(update={"variant": keys[trial.variant]}) for trial in sweep.manifest.trials
    ]
    return sweep.with_manifest(variants=variants, trials=trials)


def _with_unique_keys(sweeps: Sequence[StoredSweep]) -> list[StoredSweep]:
    """Add its run's id to the key of each trial that shares its key with another."""
    times = Counter(trial.key for sweep in sweeps for trial in sweep.manifest.trials)
    unique = []
    for sweep in sweeps:
        trials, attempts = [], dict[str, list[Run]]()
        for trial in sweep.manifest.trials:
            key, runs = trial.key, sweep.attempts.get(trial.key, [])
            if times[key] > 1:
                key = f"{key}-{runs[-1].id[:_RUN_ID_LENGTH]}"
                runs = [replace(run, trial=key) for run in runs]
            trials.append(trial.model_copy(update={"key": key}))
            attempts[key] = runs
        unique.append(replace(sweep.with_manifest(trials=trials), attempts=attempts))
    return unique
