"""Refuses to run a sweep's name again with different settings.

A later launch may only add seeds, tools, apps, and values of a key that is already swept.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from guisweep.tracking.factors import applies, group_of
from guisweep.tracking.manifest import Manifest, StoredVariant, as_text
from guisweep.tracking.relaunch import still_current
from guisweep_workers.core.errors import InputError

_MAX_SHOWN = 5
_Scope = tuple[str, str, str]  # a grid's label; "tool", "app" or ""; that tool's or app's name


def check_compatible(earlier: Manifest, new: Manifest) -> None:
    current = still_current(new, earlier)
    differences = list(dict.fromkeys(_differences(current.values(), new.variants.values())))
    if not differences:
        differences = list(dict.fromkeys(_hidden_differences(current, new.variants)))
    if differences:
        raise InputError(
            f"sweep '{new.name}' was run with other settings: "
            f"{'; '.join(differences[:_MAX_SHOWN])}. Choose another name, or give both values of a "
            "key to compare them."
        )


def _differences(old: Iterable[StoredVariant], new: Iterable[StoredVariant]) -> Iterator[str]:
    before = _settings_by_scope(old)
    for scope, after in _settings_by_scope(new).items():
        if scope not in before:
            continue
        for key in dict.fromkeys(key for settings in (*before[scope], *after) for key in settings):
            was, now = (
                {settings.get(key, "unset"): None for settings in side if applies(key, settings)}
                for side in (before[scope], after)
            )
            if len(was) == 1 and now and was.keys().isdisjoint(now):
                owner = f" of {scope[2]}" if scope[1] else ""
                yield f"{key}{owner} was {next(iter(was))} and is now {','.join(now)}"


def _settings_by_scope(variants: Iterable[StoredVariant]) -> dict[_Scope, list[dict[str, str]]]:
    """Group settings, so that a tool's or app's keys are compared only with the same one's."""
    scopes = defaultdict(list)
    for variant in variants:
        # Variables may change, such as a renewed token. Those trials are reported separately.
        given = {k: v for k, v in variant.settings.items() if k not in (variant.environment or ())}
        settings = {key: as_text(value) for key, value in given.items() if value is not None}
        for group, name in (("", ""), ("tool", variant.tool), ("app", variant.app)):
            in_group = {key: value for key, value in settings.items() if group_of(key) == group}
            scopes[variant.label, group, name].append(in_group)
    return scopes


def _hidden_differences(
    old: dict[str, StoredVariant], new: dict[str, StoredVariant]
) -> Iterator[str]:
    """Find changed secrets: variants that have different keys, and are equal once masked."""

    def masked(variant: StoredVariant) -> str:
        return variant.model_dump_json(exclude={"origin", "label"})

    replaced = {masked(variant) for key, variant in old.items() if key not in new}
    for key, variant in new.items():
        if key not in old and masked(variant) in replaced:
            yield f"a spelled-out secret of {variant.tool} on {variant.app} has changed"
