"""A sweep that has been expanded and checked."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from guisweep.config.catalog import ConfigFile
from guisweep.config.fingerprints import Content, digest
from guisweep.config.interpolation import interpolate
from guisweep.config.schema import ClusterSettings
from guisweep_workers.core.trial import Trial
from guisweep_workers.entry.checks import AppFacts, ToolFacts


@dataclass(frozen=True, slots=True, eq=False)
class Variant:
    """Everything that defines a trial except its seed. Only trials of one variant are pooled."""

    key: str
    label: str  # the label of the grid that it comes from
    base: Trial
    interpolated: bool  # its configs still hold `${key}`, to be filled in for each seed
    facts: AppFacts
    tool_facts: ToolFacts
    app_version: str | None
    tool_content: Content
    app_content: Content
    classifier_content: Content | None = None
    replaces: str = ""  # on resuming: the key of the stored variant that this one stands for
    environment: Mapping[str, str] = field(default_factory=dict)  # hashes of variables' values

    def trial(self, seed: int) -> Trial:
        trial = replace(self.base, seed=seed)
        return filled_in(trial) if self.interpolated else trial


@dataclass(frozen=True, slots=True)
class PlannedTrial:
    """One trial of a sweep: a variant and a seed."""

    variant: Variant
    seed: int

    @property
    def key(self) -> str:
        return digest(self.variant.key, self.seed)

    @property
    def trial(self) -> Trial:
        return self.variant.trial(self.seed)


@dataclass(frozen=True, slots=True)
class Sweep:
    """The checked trials of one command, with where to run and store them."""

    name: str
    baseline: str
    cluster: ClusterSettings
    tracking_uri: str | None
    variants: tuple[Variant, ...]
    trials: tuple[PlannedTrial, ...]  # in the order to run them
    command: str  # with secrets masked
    config_files: tuple[ConfigFile, ...]
    working_directory: Path
    variables: frozenset[str]  # the environment variables that the trials refer to
    notes: tuple[str, ...]  # for the user, before launch
    is_resumed: bool = False  # it holds only the unfinished trials of a stored sweep
    is_baseline_named: bool = False  # the user chose the baseline

    def with_keys(self, keys: Mapping[str, str]) -> "Sweep":
        """Return the sweep with some variants under other keys. `keys` maps old keys to new."""
        variants = {v.key: replace(v, key=keys.get(v.key, v.key)) for v in self.variants}
        trials = (PlannedTrial(variants[trial.variant.key], trial.seed) for trial in self.trials)
        return replace(self, variants=tuple(variants.values()), trials=tuple(trials))


def trial_config(trial: Trial) -> dict[str, Any]:
    """Return the trial's settings, under the keys that the command line uses."""
    return {
        **{group: dict(component.config) for group, component in trial.components().items()},
        "seed": trial.seed,
        "noise": trial.noise,
        "clickability": trial.clickability,
        **({"classifier": trial.classifier} if trial.classifier else {}),
        "browser": trial.browser,
        "screenshots": trial.screenshots,
        "budget": asdict(trial.budget),
        "shrink": {"seconds": trial.shrink_seconds}
        | ({} if trial.minimize else {"minimize": False}),
    }


def component_names(trial: Trial) -> dict[str, str]:
    return {group: component.name for group, component in trial.components().items()}


def variant_key(
    base: Trial,
    app_version: str | None,
    contents: tuple[str, ...],
    environment: Mapping[str, str] | None = None,
) -> str:
    """Hash all that affects the results of a variant's trials, secrets included."""
    config = trial_config(base)
    variables = [dict(environment)] if environment else []
    return digest(*component_names(base).values(), config, app_version, contents, *variables)


def filled_in(trial: Trial) -> Trial:
    config: Mapping[str, Any] = interpolate(trial_config(trial))
    tool, app = replace(trial.tool, config=config["tool"]), replace(trial.app, config=config["app"])
    return replace(trial, tool=tool, app=app)
