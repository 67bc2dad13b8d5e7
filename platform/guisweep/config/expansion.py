"""Expands a command line into trials, and refuses bad input before anything is started."""

import secrets
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from guisweep.config.catalog import Catalog
from guisweep.config.components import Template, check_taken, no_app
from guisweep.config.fingerprints import Fingerprinter
from guisweep.config.grids import Grid, build_grids
from guisweep.config.masking import MASK, mask, mask_text
from guisweep.config.overrides import MAX_TRIALS, Override, parse_overrides, too_many
from guisweep.config.pairing import check_settings, idle_settings, misfit
from guisweep.config.schema import DEFAULT_PROBLEMS, MAX_SEED, SweepSettings, TrialSettings
from guisweep.config.sweep import PlannedTrial, Sweep, Variant
from guisweep.config.trees import map_texts, nest
from guisweep.config.variants import VariantMaker
from guisweep_workers.checks import kind_of
from guisweep_workers.errors import InputError, unknown
from guisweep_workers.trial import Budget, Trial

_Choice = tuple[Template, list[Override]]  # a swept tool, app or model, and its overrides


@dataclass(frozen=True, slots=True)
class _Axes:
    """A grid whose size is known, and whose trials are not yet made."""

    label: str
    tools: list[_Choice]
    apps: list[_Choice]
    models: list[_Choice]
    settings: list[Override]
    seeds: Sequence[int]

    @property
    def size(self) -> int:
        tools, apps, models = (
            sum(_count(o) for _, o in choices) for choices in (self.tools, self.apps, self.models)
        )
        return tools * apps * max(models, 1) * _count(self.settings) * len(self.seeds)


def expand(words: Sequence[str], url: str | None = None, catalog: Catalog | None = None) -> Sweep:
    catalog = catalog or Catalog()
    overrides = parse_overrides(words, catalog)
    grids = build_grids(overrides, url, catalog)
    settings = _sweep_settings(grids)
    drawn = secrets.randbelow(MAX_SEED + 1)
    all_axes = _axes(grids, catalog, drawn)
    if (size := sum(axes.size for axes in all_axes)) > MAX_TRIALS:
        raise too_many("this sweep", size)
    if url is not None:
        _check_not_started(all_axes)

    maker = VariantMaker(Fingerprinter())
    variants: dict[str, Variant] = {}
    seeds: dict[str, dict[int, None]] = {}
    skipped: dict[str, None] = {}
    for axes in all_axes:
        for variant in (maker.variant(axes.label, trial) for trial in _trials(axes)):
            if reason := misfit(variant):
                skipped[reason] = None
                continue
            check_settings(variant)
            variants.setdefault(variant.key, variant)
            seeds.setdefault(variant.key, {}).update(dict.fromkeys(axes.seeds))
    if not variants:
        raise InputError(f"no tool fits an app. {'; '.join(skipped)}.")
    if (size := sum(map(len, seeds.values()))) > MAX_TRIALS:  # A folder of APKs counted as one.
        raise too_many("this sweep", size)
    bases = [variant.base for variant in variants.values()]
    return Sweep(
        name=settings.name or f"sweep-{datetime.now():%Y%m%d-%H%M%S}",
        baseline=_baseline(settings.baseline, [base.tool.name for base in bases]),
        cluster=settings.cluster,
        tracking_uri=settings.tracking.uri,
        variants=tuple(variants.values()),
        trials=_interleaved([(variants[key], list(own)) for key, own in seeds.items()]),
        is_baseline_named=settings.baseline is not None,
        command=_command(words, overrides, url),
        config_files=tuple(catalog.used.values()),
        working_directory=catalog.working_directory,
        variables=frozenset(maker.variables),
        notes=(
            *_notes(catalog, grids, overrides, drawn, bases),
            *(f"Skipping {reason}." for reason in skipped),
            *idle_settings(variants.values()),
        ),
    )


def _count(overrides: Sequence[Override]) -> int:
    return prod(len(override.values) for override in overrides)


def _sweep_settings(grids: Sequence[Grid]) -> SweepSettings:
    first, *others = (
        {o.key: grid.single(o.key) for o in grid.under(*SweepSettings.model_fields)}
        for grid in grids
    )
    for key, value in first.items():
        if any(other[key] != value for other in others):
            raise InputError(f"'{key}' has one value for the whole sweep. Set it outside 'grids'.")
    return SweepSettings.parse(nest(first), "config")


def _axes(grids: Sequence[Grid], catalog: Catalog, drawn: int) -> list[_Axes]:
    if any(None in grid.values("app") for grid in grids):
        raise no_app(catalog)
    tools, apps, models = (_choices(group, grids, catalog) for group in ("tool", "app", "llm"))
    keys = TrialSettings.model_fields
    return [
        _Axes(
            grid.label,
            own_tools,
            own_apps,
            own_models if "llm" in grid.values("clickability") or _plans(own_apps) else [],
            grid.under(*keys),
            _seeds(grid, drawn),
        )
        for grid, own_tools, own_apps, own_models in zip(grids, tools, apps, models, strict=True)
    ]


def _plans(apps: Sequence[_Choice]) -> bool:
    return any(template.kind == "planning" for template, _ in apps)


def _choices(group: str, grids: Sequence[Grid], catalog: Catalog) -> list[list[_Choice]]:
    """For each grid, its tools, its apps or its models."""
    names = [list(dict.fromkeys(map(str, grid.values(group)))) for grid in grids]
    templates = {name: Template(group, name, catalog) for own in names for name in own}
    check_taken((o for grid in grids for o in grid.within(group)), list(templates.values()))
    return [
        [(templates[n], [o for o in grid.within(group) if templates[n].takes(o)]) for n in own]
        for grid, own in zip(grids, names, strict=True)
    ]


def _seeds(grid: Grid, drawn: int) -> Sequence[int]:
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


def _check_not_started(all_axes: Sequence[_Axes]) -> None:
    for app in (template.component for axes in all_axes for template, _ in axes.apps):
        if kind_of(app) != "web" or app.config.get("start"):
            raise InputError(
                f"--url is for an app that is already running, and guisweep starts '{app.name}' "
                f"itself. Leave out --url or app={app.name}."
            )


def _trials(axes: _Axes) -> Iterator[Trial]:
    """One for each variant of the grid, with its first seed."""
    keys = [override.key for override in axes.settings]
    all_settings = [
        TrialSettings.parse(nest(dict(zip(keys, values, strict=True))), "config")
        for values in product(*(override.values for override in axes.settings))
    ]
    tools, apps, models = (
        [component for template, own in choices for component in template.variants(own)]
        for choices in (axes.tools, axes.apps, axes.models)
    )
    kinds = {app.name: kind_of(app) for app in apps}
    for app, settings, tool in product(apps, all_settings, tools):
        if kinds[app.name] == "planning":  # which has no screen, no browser and no faults
            budget = settings.budget.limits(Budget(steps=DEFAULT_PROBLEMS))
            yield from (Trial(tool, app, budget, axes.seeds[0], llm=llm) for llm in models)
            continue
        trial = Trial(
            tool,
            app,
            settings.budget.limits(),
            axes.seeds[0],
            settings.noise,
            settings.clickability,
            settings.browser,
            settings.shrink.limit(settings.budget.limits()),
            screenshots=settings.screenshots,
        )
        if settings.clickability == "classifier" and settings.classifier:
            path = Path(settings.classifier).expanduser().resolve()
            trial = replace(trial, classifier=str(path))
        for llm in models if settings.clickability == "llm" else [None]:
            yield replace(trial, llm=llm)


def _baseline(given: str | None, tools: Sequence[str]) -> str:
    if given is not None and given not in tools:
        raise InputError(f"baseline: {unknown('swept tool', given, set(tools))}")
    return given or ("random" if "random" in tools else tools[0])


def _interleaved(seeded: Sequence[tuple[Variant, Sequence[int]]]) -> tuple[PlannedTrial, ...]:
    """Every variant once, then every variant again, so that a slow hour favours none."""
    rounds: dict[int, list[PlannedTrial]] = {}
    for variant, seeds in seeded:
        for index, seed in enumerate(seeds):
            rounds.setdefault(index, []).append(PlannedTrial(variant, seed))
    ordered: list[PlannedTrial] = []
    for index, trials in rounds.items():
        start = index % len(trials)  # so that no tool always meets the same actor and neighbour
        ordered += trials[start:] + trials[:start]
    return tuple(ordered)


def _command(words: Sequence[str], overrides: Sequence[Override], url: str | None) -> str:
    shown = ["guisweep", "run"]
    for word, override in zip(words, overrides, strict=True):
        values = list(override.values)
        only_in_text = mask(values, override.key) == map_texts(mask_text, values)
        shown.append(mask_text(word) if only_in_text else f"{word.partition('=')[0]}={MASK}")
    return shlex.join(shown if url is None else [*shown, "--url", mask_text(url)])


def _notes(
    catalog: Catalog,
    grids: Sequence[Grid],
    overrides: Sequence[Override],
    drawn: int,
    bases: Sequence[Trial],
) -> Iterator[str]:
    for file in catalog.used.values():
        if file.hides_shipped:
            shipped = f"{file.group} '{file.name}'" if file.group else "defaults"
            yield f"Your {file.path} wins over the shipped {shipped}."
    if any("random" in grid.values("seed") for grid in grids):
        yield f"Drew seed {drawn}. To repeat it: seed={drawn}"
    for source in ("classifier",) if any(base.llm for base in bases) else ("llm", "classifier"):
        is_given = any(override.key.partition(".")[0] == source for override in overrides)
        if is_given and not any(source in grid.values("clickability") for grid in grids):
            yield f"'{source}' has no effect without clickability={source}."
    if {"trials", "seed"} <= {o.key for o in overrides if o.values != (None,)}:
        yield "'seed' names the seeds, so 'trials' has no effect."
