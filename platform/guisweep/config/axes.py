"""A grid's axes (tools, apps, models, settings and seeds), and the trials in their product."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from guisweep.config.catalog import COMPONENTS, Catalog
from guisweep.config.components import Template, check_keys, load_templates
from guisweep.config.grids import Grid
from guisweep.config.interpolation import Resolver
from guisweep.config.overrides import MAX_TRIALS, Interval, Override, too_many
from guisweep.config.schema import DEFAULT_PROBLEMS, MAX_SEED, SweepSettings, TrialSettings
from guisweep.config.sweep import trial_config
from guisweep.config.trees import nest, texts
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.trial import Budget, Component, Trial

_SPLIT = "split:"
_Choice = tuple[Template, list[Override]]  # a swept tool, app or model, and its overrides


@dataclass(frozen=True, slots=True)
class Combination:
    """One combination of a grid's values, before anything is interpolated."""

    components: Mapping[str, Component]  # by group
    kind: str  # of the app
    settings: Mapping[str, Any]
    shared: Mapping[str, Any]  # the keys that have one value for the whole sweep

    @property
    def tree(self) -> dict[str, Any]:
        configs = {group: part.config for group, part in self.components.items()}
        return {**self.shared, **self.settings, **configs}

    @property
    def context(self) -> dict[str, Any]:
        """The keys that an interpolation may refer to."""
        names = {group: part.name for group, part in self.components.items()}
        return self.tree | _hydra_keys(names)

    def trial(self, seed: int, resolver: Resolver) -> Trial:
        if not any("${" in text for text in texts(self.tree)):
            return self._trial(self.components, self.settings, seed)
        settings = resolver.settings(self.settings, context := self.context)
        context |= trial_config(self._trial(self.components, settings, seed))
        resolved = {
            group: replace(part, config=resolver.component(group, context))
            for group, part in self.components.items()
        }
        return self._trial(resolved, settings, seed)

    def _trial(self, parts: Mapping[str, Component], given: Mapping[str, Any], seed: int) -> Trial:
        tool, app, llm = parts["tool"], parts["app"], parts.get("llm")
        settings = TrialSettings.parse(given, "config")
        if self.kind == "planning":  # A planning problem has no screen, browser or faults.
            return Trial(tool, app, settings.budget.limits(Budget(DEFAULT_PROBLEMS)), seed, llm=llm)
        budget, source = settings.budget.limits(), settings.clickability
        file = settings.classifier if source == "classifier" else None
        return Trial(
            *(tool, app, budget, seed, settings.noise, source, settings.browser),
            shrink_seconds=settings.shrink.limit(budget),
            minimize=settings.shrink.minimize,
            llm=llm if source == "llm" else None,
            classifier=str(Path(file).expanduser().resolve()) if file else "",
            screenshots=settings.screenshots,
        )


@dataclass(frozen=True, slots=True)
class Axes:
    """A grid whose size is known, and whose trials have not been created yet."""

    grid: Grid
    choices: Mapping[str, list[_Choice]]  # by group; without `llm` if nothing uses a model
    seeds: Sequence[int]

    @property
    def size(self) -> int:
        counts = (
            sum(_count(overrides) for _, overrides in group) for group in self.choices.values()
        )
        return prod(counts) * _count(self.grid.under(*TrialSettings.model_fields)) * len(self.seeds)

    def combinations(self) -> Iterator[Combination]:
        swept = self.grid.under(*TrialSettings.model_fields)
        products = product(*(override.values for override in swept))
        settings = [nest({o.key: v for o, v in zip(swept, c, strict=True)}) for c in products]
        shared = nest({o.key: o.values[0] for o in self.grid.under(*SweepSettings.model_fields)})
        parts = {
            group: [({group: c}, t.kind) for t, overrides in choices for c in t.variants(overrides)]
            for group, choices in self.choices.items()
        }
        apps, tools, models = (parts.get(group, [({}, "")]) for group in ("app", "tool", "llm"))
        for (app, kind), values, (tool, _), (llm, _) in product(apps, settings, tools, models):
            yield Combination(tool | app | llm, kind, values, shared)


def resolved_grid(grid: Grid, resolver: Resolver) -> Grid:
    """Interpolate the sweep-wide keys. They may refer to any key that is not swept."""
    single = {k: o.values[0] for k, o in grid.overrides.items() if len(o.values) == 1}
    names = {key: value for key, value in single.items() if key in COMPONENTS}
    rest = {key: value for key, value in single.items() if key.partition(".")[0] not in COMPONENTS}
    names = resolver.settings(names, nest(rest))
    context = nest(rest) | names | _hydra_keys(names)
    changed = {}
    for key, override in grid.overrides.items():
        first, dot, _ = key.partition(".")
        if first not in TrialSettings.model_fields and not (dot and first in COMPONENTS):
            name = key.replace(".", " ")  # As `a.b`, the key would replace all of the group `a`.
            values = (resolver.settings({name: v}, context)[name] for v in override.values)
            changed[key] = replace(override, values=tuple(values))
    return Grid(grid.label, {**grid.overrides, **changed})


def grid_axes(grids: Sequence[Grid], catalog: Catalog, drawn: int) -> list[Axes]:
    """Return each grid's axes, and check the trial limit. `drawn` is the value of `seed=random`."""
    for override in (o for grid in grids for o in grid.overrides.values()):
        if isinstance(override.values[0], Interval):
            raise InputError(
                f"{override.key}: interval() cannot be swept. Use range(START,STOP,STEP), or "
                "search a tool's keys with `guisweep tune`."
            )
    by_group = {group: _choices(group, grids, catalog) for group in COMPONENTS}
    all_axes = []
    for index, grid in enumerate(grids):
        choices = {group: by_grid[index] for group, by_grid in by_group.items() if by_grid[index]}
        if not _uses_model(grid, [t for g in ("tool", "app") for t, _ in choices.get(g, ())]):
            choices.pop("llm", None)
        all_axes.append(Axes(grid, choices, grid_seeds(grid, drawn)))
    if (size := sum(axes.size for axes in all_axes)) > MAX_TRIALS:
        raise too_many("this sweep", size)
    return all_axes


def _count(overrides: Sequence[Override]) -> int:
    return prod(len(override.values) for override in overrides)


def _hydra_keys(choices: Mapping[str, Any]) -> dict[str, Any]:
    return {"hydra": {"runtime": {"cwd": str(Path.cwd()), "choices": dict(choices)}}}


def _choices(group: str, grids: Sequence[Grid], catalog: Catalog) -> list[list[_Choice]]:
    """Return each grid's choices in one group: its tools, its apps or its models."""
    by_grid = [
        [
            template
            for name in dict.fromkeys(_names(group, grid, catalog))
            for template in load_templates(group, name, catalog, grid.subgroups(group))
        ]
        for grid in grids
    ]
    if templates := [template for in_grid in by_grid for template in in_grid]:
        given = (o for grid in grids for o in (*grid.subgroups(group), *grid.within(group)))
        check_keys(given, templates)
    return [
        [(template, list(filter(template.takes, grid.within(group)))) for template in in_grid]
        for grid, in_grid in zip(grids, by_grid, strict=True)
    ]


def _names(group: str, grid: Grid, catalog: Catalog) -> Iterator[str]:
    """Yield the names that a grid gives for a group. `app=split:NAME` stands for several."""
    for name in grid.values(group):
        if group == "app" and str(name).startswith(_SPLIT):
            yield from catalog.split(name.removeprefix(_SPLIT))
        elif name is not None or group != "app":
            yield str(name)


def _uses_model(grid: Grid, templates: Sequence[Template]) -> bool:
    written = [
        *(t.component.config for t in templates),
        *(list(o.values) for o in grid.overrides.values()),
    ]
    return (
        any(source == "llm" or "${" in str(source) for source in grid.values("clickability"))
        or any(template.kind == "planning" for template in templates)
        or any("llm." in text and "${" in text for text in texts(written))
    )


def grid_seeds(grid: Grid, drawn: int) -> Sequence[int]:
    trials = _unquoted(grid.single("trials"))
    if type(trials) is not int or trials < 1:
        raise InputError(f"trials should be a whole number of 1 or more, not {trials}.")
    if trials > MAX_TRIALS:
        raise too_many(f"trials={trials}", trials)
    if grid.values("seed") == (None,):
        return range(trials)
    seeds = [drawn if seed == "random" else _unquoted(seed) for seed in grid.values("seed")]
    for seed in seeds:
        if type(seed) is not int or not 0 <= seed <= MAX_SEED:
            raise InputError(
                f"seed should be 'random' or a whole number from 0 to {MAX_SEED}, not {seed}. "
                "Write several as seed=1,2,3."
            )
    return seeds


def _unquoted(value: Any) -> Any:
    return int(value) if isinstance(value, str) and value.isdecimal() else value
