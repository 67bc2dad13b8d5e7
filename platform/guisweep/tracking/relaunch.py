"""Merges a launch's trials with those that its sweep's name already has."""

from collections import defaultdict
from collections.abc import Container

from guisweep.config.benchmark import pinned
from guisweep.config.environment import MARK
from guisweep.config.fingerprints import digest
from guisweep.config.sweep import Sweep
from guisweep.tracking.manifest import Manifest, StoredVariant


def relaunched(sweep: Sweep, earlier: Manifest, finished: Container[str]) -> Manifest:
    """Return the manifest that the sweep's name will have once the sweep is launched."""
    launched = Manifest.of(sweep)
    for variant in sweep.variants:
        if old := earlier.variants.get(variant.replaces):
            # It may be running from copies of the user's files. Keep the original paths.
            kept = {"config": old.config, "origin": old.origin}
            launched.variants[variant.key] = launched.variants[variant.key].model_copy(update=kept)
    manifest = merged(launched, earlier, resumed=sweep.is_resumed, finished=finished)
    # Running one tool again does not make that tool the baseline.
    is_one_tool = len({variant.base.tool.name for variant in sweep.variants}) == 1
    is_kept = any(variant.tool == earlier.baseline for variant in manifest.variants.values())
    if is_one_tool and is_kept and not sweep.is_baseline_named:
        manifest.baseline = earlier.baseline
    return manifest


def under_stored_keys(sweep: Sweep, earlier: Manifest) -> Sweep:
    """Give each variant that `earlier` holds in migrated form the key that it has there."""
    stored = defaultdict(list)
    for key, old in earlier.variants.items():
        if old.is_migrated:
            stored[old.identity, digest(old.environment or {})].append(key)
    if not stored:
        return sweep
    keys = {}
    for key, new in Manifest.of(sweep).variants.items():
        if same := stored[new.identity, digest(new.environment)]:
            keys[key] = same.pop(0)
    return sweep.with_keys(keys)


def still_current(launched: Manifest, earlier: Manifest) -> dict[str, StoredVariant]:
    """Return the earlier variants, except those whose tool or app has been edited since."""
    contents = defaultdict(set)
    for variant in launched.variants.values():
        for part, content in variant.contents.items():
            contents[part].add(content)

    def is_current(old: StoredVariant) -> bool:
        return all(was in contents.get(part, {was}) for part, was in old.contents.items())

    return {key: old for key, old in earlier.variants.items() if is_current(old)}


def revised_since(launched: Manifest, earlier: Manifest) -> dict[str, str]:
    """Return the earlier variants whose revision, version or environment differs, and why."""
    now = {part: n for new in launched.variants.values() for part, n in new.revisions.items()}
    revisions = {
        key: f"{old.describe_code(part[0])} has changed from revision {n} to {now[part]}"
        for key, old in earlier.variants.items()
        for part, n in old.revisions.items()
        if now.get(part, n) != n
    }
    apps, latest = {new.app for new in launched.variants.values()}, pinned()["version"]
    versions = {
        key: f"benchmark has changed from version {old.benchmark} to {latest}"
        for key, old in earlier.variants.items()
        if old.app in apps and old.benchmark not in (None, latest)
    }
    return _other_environments(launched, earlier) | versions | revisions


def _other_environments(launched: Manifest, earlier: Manifest) -> dict[str, str]:
    gone = {key: old for key, old in earlier.variants.items() if key not in launched.variants}
    now = {new.identity: new.environment or {} for new in launched.variants.values() if gone}
    changes = {}
    for key, old in gone.items():
        then = old.environment or {}
        for name, _ in sorted(then.items() ^ now.get(old.identity, then).items()):
            how = "was not recorded" if old.environment is None else "has changed"
            changes[key] = f"sweep's value of the variable {name.partition(MARK)[2]} {how}"
    return changes


def merged(
    launched: Manifest, earlier: Manifest, *, resumed: bool = False, finished: Container[str] = ()
) -> Manifest:
    """Add the earlier trials that are still current, and the `finished` of old revisions."""
    is_search = launched.launches[0].verb == "tune"  # whose candidates may name other files
    revised = revised_since(launched, earlier)
    current = earlier.variants if is_search or resumed else still_current(launched, earlier)
    kept = {key: old for key, old in earlier.variants.items() if key in current or key in revised}
    as_stored = {key: old for key, old in kept.items() if resumed or old.is_migrated}
    variants = kept | launched.variants | as_stored
    listed = (t for t in earlier.trials if t.variant not in revised or t.key in finished)
    trials = {t.key: t for t in (*listed, *launched.trials) if t.variant in variants}
    used = {trial.variant for trial in trials.values()}
    is_round = is_search and launched.launches[0].command == earlier.launches[-1].command
    return Manifest(
        name=launched.name,
        baseline=launched.baseline,
        launches=earlier.launches if is_round else [*earlier.launches, *launched.launches],
        variants={key: variant for key, variant in variants.items() if key in used},
        trials=list(trials.values()),
        files=dict(earlier.files),
    )
