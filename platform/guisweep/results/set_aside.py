"""The finished trials that a sweep sets aside when their tool or app is edited."""

import json

import yaml

from guisweep.tracking.manifest import Manifest, StoredTrial, StoredVariant
from guisweep.tracking.reading.store import Run, Status, Store, StoredSweep


def set_aside_runs(sweep: StoredSweep, manifest: Manifest | None = None) -> list[Run]:
    """Return the finished runs that `manifest` does not list. It defaults to the sweep's."""
    listed = {trial.key for trial in (manifest or sweep.manifest).trials}
    runs = (sweep.trial_run(key) for key in sweep.attempts if key not in listed)
    return [run for run in runs if run and run.status is Status.FINISHED]


def reason_for(run: Run, manifest: Manifest) -> str:
    tool, app = f"tool '{run.params['tool']}'", f"app '{run.params['app']}'"
    if run.tags["variant"] in manifest.variants:
        return f"{tool} or {app} was edited and then changed back"
    tools = {variant.tool_content for variant in manifest.variants.values()}
    if "tool_content" not in run.tags:
        return f"{tool} or {app} has been edited since"
    return f"{app if run.tags['tool_content'] in tools else tool} has been edited since"


def with_all_versions(store: Store, sweep: StoredSweep) -> StoredSweep:
    """Return the sweep with its set-aside trials restored. Labels distinguish the versions."""
    runs = sorted(set_aside_runs(sweep), key=lambda run: int(run.tags.get("launch", 0)))
    earlier: dict[str, StoredVariant] = {}
    for run in runs:
        if (key := run.tags["variant"]) not in earlier and key not in sweep.manifest.variants:
            earlier[key] = _stored_variant(store, run, sweep.manifest)
    trials = [
        StoredTrial(key=run.trial, variant=run.tags["variant"], seed=int(run.params["seed"]))
        for run in runs
    ]
    variants = sweep.manifest.variants | earlier
    return sweep.with_manifest(variants=variants, trials=sweep.manifest.trials + trials)


def _stored_variant(store: Store, run: Run, manifest: Manifest) -> StoredVariant:
    config = yaml.safe_load(store.read(run.id, "config.yaml"))
    names = config.pop("names")
    del config["format"], config["seed"]
    # A stored run without these tags is treated as an earlier version of its tool.
    contents = {variant.app: variant.app_content for variant in manifest.variants.values()}
    return StoredVariant(
        tool=names["tool"],
        app=names["app"],
        llm=names.get("llm", ""),
        label=run.tags.get("grid", ""),
        is_set_aside=True,
        config=config,
        app_version=run.tags.get("app_version"),
        tool_content=run.tags.get("tool_content", f"old-{run.tags.get('launch', 0)}"),
        app_content=run.tags.get("app_content", contents.get(names["app"], "")),
        tool_revision=int(run.tags.get("tool_revision", 1)),
        app_revision=int(run.tags.get("app_revision", 1)),
        benchmark=int(run.tags.get("benchmark", 0)) or None,
        classifier_content=run.tags.get("classifier_content", ""),
        environment=json.loads(run.tags.get("environment", "null")),
    )
