"""Labels each variant with the settings that distinguish it from the other variants."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from guisweep.tracking.factors import applies, group_of, varying
from guisweep.tracking.manifest import StoredVariant, as_text
from guisweep_dashboards.wording import count

_DIGEST_LENGTH = 7


@dataclass(frozen=True, slots=True)
class Labels:
    """The names by which a variant is compared: its contender, subject and condition."""

    contender: str  # the tool, with its keys that vary on some app
    subject: str  # the app, with its keys that vary
    condition: str  # the other keys that vary on some app
    factors: Mapping[str, str]  # the values of all keys that vary, even if only between apps


def label_variants(variants: Mapping[str, StoredVariant]) -> dict[str, Labels]:
    """Label the variants. Those with different settings get different labels, and never pool."""
    settings = _settings(variants)
    shown: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    swept: dict[tuple[str, str], list[str]] = {}
    for scope, keys in _scopes(variants).items():
        scoped = {key: _part(settings[key], scope[0]) for key in keys}
        swept[scope] = varying(list(scoped.values()))
        # Two revisions are two contenders, even if no app has trials of both.
        revisions = (f"{scope[0]}.revision", "tool.benchmark", "tool.driver")
        shown[scope] |= dict.fromkeys(name for name in revisions if name in swept[scope])
        # A key that differs only between apps, such as a budget, would split the ranking.
        for app in dict.fromkeys(variants[key].app for key in keys):
            on_app = [values for key, values in scoped.items() if variants[key].app == app]
            chosen = _chosen_keys(on_app, f"{scope[0]}.revision")
            if all(variants[key].benchmark for key in keys) and "app.benchmark" in chosen:
                chosen = ["app.benchmark"]  # It stands for all of the app's keys.
            shown[scope] |= dict.fromkeys(chosen)
    labels = {}
    for key, variant in variants.items():
        values, scopes = settings[key], _variant_scopes(variant)
        tool_settings, app_settings, rest = (
            [
                f"{_short(name)}={_one_line(values.get(name, 'null'))}"
                for name in shown[scope]
                if applies(name, values)
            ]
            for scope in scopes
        )
        factors = {name: values.get(name, "null") for scope in scopes for name in swept[scope]}
        labels[key] = Labels(
            " ".join([variant.tool, *tool_settings]),
            " ".join([variant.app, *app_settings]),
            " ".join(rest),
            factors,
        )
    return labels


def budget_text(budget: Mapping[str, Any]) -> str:
    limits = [count(budget["steps"], "step")] if budget.get("steps") else []
    limits += [f"{as_text(budget['seconds'])} s"] if budget.get("seconds") else []
    return " or ".join(limits)


def _chosen_keys(settings: Sequence[Mapping[str, str]], revision: str) -> list[str]:
    """Return the keys that vary, except those that exist in only some revisions."""
    by_revision = defaultdict(list)
    for values in settings:
        by_revision[values.get(revision)].append(values)
    within = {name for group in by_revision.values() for name in varying(group)}
    shared = set.intersection(*map(set, settings))
    return [name for name in varying(settings) if name in within | shared]


def _settings(variants: Mapping[str, StoredVariant]) -> dict[str, dict[str, str]]:
    """Return the settings, with `tool.code` or `app.code` where variants differ only in a file."""
    settings = {
        key: {name: as_text(value) for name, value in variant.settings.items()}
        for key, variant in variants.items()
    }
    for (group, _), keys in _scopes(variants).items():
        if group == "app" and len({variants[key].benchmark for key in keys} - {None}) > 1:
            for key in keys:
                settings[key]["app.benchmark"] = as_text(variants[key].benchmark)
        contents = {
            key: variants[key].tool_content if group == "tool" else variants[key].app_content
            for key in keys
        }
        by_config = defaultdict(set)
        for key in keys:
            by_config[frozenset(_part(settings[key], group).items())].add(contents[key])
        if group and any(len(digests) > 1 for digests in by_config.values()):
            for key in keys:
                settings[key][f"{group}.code"] = contents[key][:_DIGEST_LENGTH]
        if group == "app" and any(variants[key].is_across_versions for key in keys):
            _merge_versions([(variants[key], settings[key]) for key in keys])
    if any(variant.is_across_versions for variant in variants.values()):
        _add_versions_to_tools(variants, settings)
    return settings


def _merge_versions(on_app: Sequence[tuple[StoredVariant, dict[str, str]]]) -> None:
    """Remove the keys of one app that differ only between versions, so that they share a label.

    Another release of the app stays another app.
    """
    by_version = defaultdict(list)
    for variant, values in on_app:
        by_version[variant.benchmark, variant.app_revision].append(_part(values, "app"))
    kept = {"app.version", *(name for group in by_version.values() for name in varying(group))}
    for _, values in on_app:
        for name in _part(values, "app").keys() - kept:
            del values[name]


def _add_versions_to_tools(
    variants: Mapping[str, StoredVariant], settings: Mapping[str, dict[str, str]]
) -> None:
    """Make a tool's trials under two versions two contenders, so that they are never pooled."""
    unversioned = {v.app_revision for v in variants.values() if v.benchmark is None}
    for key, variant in variants.items():
        settings[key]["tool.benchmark"] = as_text(variant.benchmark)
        if len(unversioned) > 1:  # A version implies a revision of the driver.
            settings[key]["tool.driver"] = as_text(variant.app_revision)


def _variant_scopes(variant: StoredVariant) -> tuple[tuple[str, str], ...]:
    return ("tool", variant.tool), ("app", variant.app), ("", "")


def _scopes(variants: Mapping[str, StoredVariant]) -> dict[tuple[str, str], list[str]]:
    """Group the variants' keys by tool, by app, and all together."""
    scopes = defaultdict(list)
    for key, variant in variants.items():
        for scope in _variant_scopes(variant):
            scopes[scope].append(key)
    return scopes


def _part(settings: Mapping[str, str], group: str) -> dict[str, str]:
    return {name: value for name, value in settings.items() if group_of(name) == group}


def _short(name: str) -> str:
    return name.removeprefix(f"{group_of(name)}.")


def _one_line(value: str) -> str:
    """Replace a value of several lines, such as an app's `start` script, with its hash."""
    return sha256(value.encode()).hexdigest()[:_DIGEST_LENGTH] if "\n" in value else value
