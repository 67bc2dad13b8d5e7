"""Turns the unfinished trials of a stored sweep into a sweep that can be launched."""

import contextlib
import shlex
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from guisweep.config.benchmark import pinned
from guisweep.config.catalog import Catalog
from guisweep.config.fingerprints import Fingerprinter, content_digest, digest
from guisweep.config.overrides import MAX_TRIALS, Override, parse_overrides, too_many
from guisweep.config.schema import ClusterSettings
from guisweep.config.sweep import PlannedTrial, Sweep, Variant, filled_in, variant_key
from guisweep.config.variants import VariantMaker
from guisweep.mirror import Mirror
from guisweep.resumption.files import restore_files
from guisweep.resumption.secrets import lost_secret, masked_keys, unmasked
from guisweep.tracking.manifest import Manifest, StoredTrial, StoredVariant
from guisweep.tracking.reading.store import Status, Store, StoredSweep
from guisweep_workers.core.errors import InputError, unknown
from guisweep_workers.core.trial import SCREENSHOTS, Budget, Component, Trial

_COPIES_USED = (
    "Your files are not here as they were at the launch, so their copies are used. To try an "
    "edit, repeat the `guisweep run` command."
)


def missing_part(
    store: Store, stored: StoredSweep, overrides: Sequence[str], keys: Container[str] | None = None
) -> Sweep:
    """Make a sweep of the stored trials that have not finished, or of those with these keys."""
    manifest = stored.manifest
    parsed = parse_overrides(overrides, Catalog())
    cluster = _cluster_settings(manifest, [o for o in parsed if o.key != "trials"])
    counts = [override for override in parsed if override.key == "trials"]
    trials = [*manifest.trials, *(_added_trials(manifest, counts[-1]) if counts else ())]
    missing = [t for t in trials if stored.trial_status(t.key) is not Status.FINISHED]
    missing = missing if keys is None else [trial for trial in trials if trial.key in keys]
    wanted = {trial.variant: manifest.variants[trial.variant] for trial in missing}
    mirror = restore_files(store, stored, (variant.origin for variant in wanted.values()))
    # A script is stored without its comments, so use the original's hash for the copy.
    digests = {mirror.path(path): record.digest for path, record in manifest.files.items()}
    maker = VariantMaker(Fingerprinter(digests))
    variants = {key: _variant(key, old, mirror, maker) for key, old in wanted.items()}
    planned = (PlannedTrial(variants[trial.variant], trial.seed) for trial in missing)
    places = [mirror.path(old.origin.working_directory) for old in wanted.values()]
    return Sweep(
        name=manifest.name,
        baseline=manifest.baseline,
        cluster=cluster,
        tracking_uri=None,
        variants=tuple({variant.key: variant for variant in variants.values()}.values()),
        trials=tuple({trial.key: trial for trial in planned}.values()),
        command=shlex.join(["guisweep", "resume", manifest.name, *overrides]),
        config_files=(),
        working_directory=places[-1] if places else Path.cwd(),
        variables=frozenset(maker.variables),
        notes=(_COPIES_USED,) * bool(mirror.files),
        is_resumed=True,
    )


def stored_trial(store: Store, stored: StoredSweep, key: str) -> Trial:
    """Rebuild a trial of the variant `key`, with the user's files and secrets as they were."""
    old = stored.manifest.variants[key]
    return filled_in(restore_files(store, stored, [old.origin]).trial(_with_secrets(key, old)))


def _added_trials(manifest: Manifest, override: Override) -> list[StoredTrial]:
    """Bring each variant up to the wanted number of trials, using its smallest unused seeds."""
    wanted, *others = override.values
    if others or type(wanted) is not int or wanted < 1:
        raise InputError("trials should be one whole number above 0, such as trials=10.")
    if wanted * len(manifest.variants) > MAX_TRIALS:
        raise too_many(f"trials={wanted}", wanted * len(manifest.variants))
    used = defaultdict(set)
    for trial in manifest.trials:
        used[trial.variant].add(trial.seed)
    added = [
        StoredTrial(key=digest(variant, seed), variant=variant, seed=seed)
        for variant, seeds in used.items()
        for seed in sorted(set(range(wanted)) - seeds)[: max(0, wanted - len(seeds))]
    ]
    return sorted(added, key=lambda trial: trial.seed)


def _cluster_settings(manifest: Manifest, overrides: Sequence[Override]) -> ClusterSettings:
    settings = dict(manifest.launches[-1].cluster)
    keys = [f"cluster.{name}" for name in ClusterSettings.model_fields]
    for override in overrides:
        if override.key not in keys:
            raise InputError(
                "resume changes only the cluster and the number of trials: "
                f"{unknown('key', override.key, [*keys, 'trials'])}"
            )
        if len(override.values) > 1:
            raise InputError(f"'{override.key}' has one value for the whole sweep. Give only one.")
        name = override.key.removeprefix("cluster.")
        settings[name] = override.values[0]
        if override.removes:
            del settings[name]
    return ClusterSettings.parse(settings, "cluster")


def _variant(key: str, old: StoredVariant, mirror: Mirror, maker: VariantMaker) -> Variant:
    original = _with_secrets(key, old)
    # A tool's values may name files by their paths from the working directory.
    with contextlib.chdir(mirror.path(old.origin.working_directory)):
        variant = maker.variant(old.label, mirror.trial(original))
    tool, app = variant.tool_content, variant.app_content
    is_old_benchmark = old.benchmark not in (None, pinned()["version"])
    is_app_revised = app.revision != old.app_revision or is_old_benchmark
    is_revised = (tool.revision != old.tool_revision, is_app_revised)
    is_same_tool = old.tool_content in (tool.digest, tool.digest_without_commands)
    changes = {
        f"the code of tool '{old.tool}'": not is_same_tool and not is_revised[0],
        f"the code of app '{old.app}'": app.digest != old.app_content and not is_revised[1],
        "the classifier": old.classifier_content != content_digest(variant.classifier_content),
        f"app.version, then {old.app_version},": variant.app_version != old.app_version,
    }
    for what in (what for what, changed in changes.items() if changed):
        raise InputError(
            f"{what} has changed since the launch, so new trials would not compare with the "
            "finished ones. Bring it back, or run the sweep afresh."
        )
    # Keep the stored key: one computed now would hash the paths of the copied files.
    if not any(is_revised) and old.environment in (None, variant.environment):
        return replace(variant, key=key)
    contents = tuple(filter(None, (tool.digest, app.digest, old.classifier_content)))
    new_key = variant_key(original, old.app_version, contents, variant.environment)
    return replace(variant, key=new_key, replaces=key)


def _with_secrets(key: str, old: StoredVariant) -> Trial:
    if not (lost := masked_keys(old.config)):
        return _trial(old, old.config)
    for place in (Path(old.origin.working_directory), Path.cwd()):
        names = {"tool": old.tool, "app": old.app, "llm": old.llm}
        whole = {g: unmasked(old.config[g], g, name, place) for g, name in names.items() if name}
        trial = _trial(old, old.config | whole)
        contents = filter(None, (old.tool_content, old.app_content, old.classifier_content))
        # The key hashes the secrets too, so an equal key proves that these are the same secrets.
        if variant_key(trial, old.app_version, tuple(contents), old.environment) == key:
            return trial
        if old.is_migrated and not masked_keys(old.config | whole):
            return trial
    raise lost_secret(f"a secret in {lost[0]}")


def _trial(old: StoredVariant, config: Mapping[str, Any]) -> Trial:
    return Trial(
        tool=Component(old.tool, config["tool"], Path(old.origin.tool_folder)),
        app=Component(old.app, config["app"], Path(old.origin.app_folder)),
        budget=Budget(**config["budget"]),
        noise=config["noise"],
        clickability=config["clickability"],
        browser=config["browser"],
        shrink_seconds=config["shrink"]["seconds"],
        minimize=config["shrink"].get("minimize", True),
        llm=Component(old.llm, config["llm"]) if old.llm else None,
        classifier=config.get("classifier", ""),
        screenshots=config.get("screenshots", SCREENSHOTS),
    )
