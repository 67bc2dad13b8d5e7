"""Expands a command line into trials, and refuses bad input before anything is started."""

import secrets
import shlex
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from guisweep.config.axes import Axes, grid_axes, resolved_grid
from guisweep.config.benchmark import pinned
from guisweep.config.catalog import Catalog
from guisweep.config.components import no_app
from guisweep.config.fingerprints import Fingerprinter
from guisweep.config.grids import Grid, build_grids
from guisweep.config.interpolation import Resolver
from guisweep.config.ordering import interleaved
from guisweep.config.overrides import MAX_TRIALS, Override, parse_overrides, too_many
from guisweep.config.pairing import check_settings, ignored_settings, why_skipped
from guisweep.config.schema import MAX_SEED, SweepSettings
from guisweep.config.sweep import Sweep, Variant
from guisweep.config.trees import map_texts, nest
from guisweep.config.variants import VariantMaker
from guisweep_workers.core.errors import InputError, unknown
from guisweep_workers.core.secrets import MASK, mask, mask_text
from guisweep_workers.core.trial import Trial


class CommandLine:
    """A command line, merged with the config files that it names."""

    def __init__(
        self, words: Sequence[str], url: str | None, catalog: Catalog, verb: str = "run"
    ) -> None:
        self.url, self.catalog, self.resolver = url, catalog, Resolver()
        self.overrides = parse_overrides(words, catalog)
        self.unresolved = build_grids(self.overrides, url, catalog)
        self.grids = [resolved_grid(grid, self.resolver) for grid in self.unresolved]
        self.drawn = secrets.randbelow(MAX_SEED + 1)  # for seed=random
        shown = map(_masked, words, self.overrides)
        url_option = [] if url is None else ["--url", mask_text(url)]
        self.text = shlex.join(["guisweep", verb, *shown, *url_option, *catalog.options])


def expand(words: Sequence[str], url: str | None = None, catalog: Catalog | None = None) -> Sweep:
    command = CommandLine(words, url, catalog or Catalog())
    for key in (o.key for o in command.overrides if o.key.startswith("search.")):
        raise InputError(f"'{key}' is for `guisweep tune`.")
    return build_sweep(command, command.grids)


def build_sweep(command: CommandLine, grids: Sequence[Grid]) -> Sweep:
    """Expand `grids` into a sweep. They are the command's grids, or derived from them."""
    catalog, settings = command.catalog, sweep_settings(grids)
    if any(None in grid.values("app") for grid in grids):
        raise no_app(catalog)
    all_axes = grid_axes(grids, catalog, command.drawn)
    if command.url is not None:
        _check_not_started(all_axes)

    maker = VariantMaker(Fingerprinter())
    variants: dict[str, Variant] = {}
    seeds: dict[str, dict[int, None]] = {}
    skipped: dict[str, None] = {}
    for axes in all_axes:
        for combination in axes.combinations():
            first = combination.trial(axes.seeds[0], command.resolver)
            variant = maker.variant(axes.grid.label, first)
            if reason := why_skipped(variant):
                skipped[reason] = None
                continue
            check_settings(variant)
            variants.setdefault(variant.key, variant)
            seeds.setdefault(variant.key, {}).update(dict.fromkeys(axes.seeds))
    if not variants:
        raise InputError(f"none of these tools can run on these apps. {'; '.join(skipped)}.")
    if (size := sum(map(len, seeds.values()))) > MAX_TRIALS:  # A folder of APKs may add apps.
        raise too_many("this sweep", size)
    bases = [variant.base for variant in variants.values()]
    tools = [base.tool.name for base in bases]
    baseline = _named_baseline(settings.baseline, tools, command.overrides)
    return Sweep(
        name=settings.name or f"sweep-{datetime.now():%Y%m%d-%H%M%S}",
        baseline=baseline or ("random" if "random" in tools else tools[0]),
        cluster=settings.cluster,
        tracking_uri=settings.tracking.uri,
        variants=tuple(variants.values()),
        trials=interleaved([(variants[key], list(numbers)) for key, numbers in seeds.items()]),
        is_baseline_named=baseline is not None,
        command=command.text,
        config_files=tuple(catalog.used.values()),
        working_directory=catalog.working_directory,
        variables=frozenset(maker.variables),
        notes=(
            *_notes(command, grids, bases, any("llm" in axes.choices for axes in all_axes)),
            *(f"Skipping {reason}." for reason in skipped),
            *ignored_settings(variants.values()),
            *_changed_benchmark_apps(variants.values()),
        ),
    )


def sweep_settings(grids: Sequence[Grid]) -> SweepSettings:
    first, *others = (
        {o.key: grid.single(o.key) for o in grid.under(*SweepSettings.model_fields)}
        for grid in grids
    )
    for key, value in first.items():
        if any(other[key] != value for other in others):
            raise InputError(f"'{key}' has one value for the whole sweep. Set it outside 'grids'.")
    return SweepSettings.parse(nest(first), "config")


def _check_not_started(all_axes: Sequence[Axes]) -> None:
    for template in (template for axes in all_axes for template, _ in axes.choices["app"]):
        if template.kind != "web" or template.component.config.get("start"):
            name = template.component.name
            raise InputError(
                f"--url is for an app that is already running, and guisweep starts '{name}' "
                f"itself. Leave out --url or app={name}."
            )


def _named_baseline(
    given: str | None, tools: Sequence[str], overrides: Sequence[Override]
) -> str | None:
    """Check the baseline. One from a file is dropped if the command line leaves that tool out."""
    if given is None or given in tools:
        return given
    typed = {override.key for override in overrides}
    if "tool" in typed and "baseline" not in typed:
        return None
    raise InputError(f"baseline: {unknown('swept tool', given, set(tools))}")


def _changed_benchmark_apps(variants: Iterable[Variant]) -> Iterator[str]:
    changed = (v.base.app.name for v in variants if v.app_content.benchmark is None)
    for name in (name for name in dict.fromkeys(changed) if name in pinned()["apps"]):
        yield (
            f"App '{name}' differs from version {pinned()['version']} of the benchmark, so its "
            "changed trials are stored without a version."
        )


def _masked(word: str, override: Override) -> str:
    values = list(override.values)
    only_in_text = mask(values, override.key) == map_texts(mask_text, values)
    return mask_text(word) if only_in_text else f"{word.partition('=')[0]}={MASK}"


def _notes(
    command: CommandLine, grids: Sequence[Grid], bases: Sequence[Trial], names_model: bool
) -> Iterator[str]:
    catalog, overrides, drawn = command.catalog, command.overrides, command.drawn
    for file in catalog.used.values():
        if file.hides_shipped:
            shipped = f"{file.group} '{file.name}'" if file.group else "defaults"
            yield f"Your {file.path} replaces the shipped {shipped}."
    if any("random" in grid.values("seed") for grid in grids):
        yield f"The random seed is {drawn}. To use it again: seed={drawn}"
    for source in ("classifier",) if any(base.llm for base in bases) else ("llm", "classifier"):
        is_given = any(override.key.partition(".")[0] == source for override in overrides)
        is_used = any(source in grid.values("clickability") for grid in grids)
        if is_given and not is_used and not (source == "llm" and names_model):
            yield f"'{source}' has no effect without clickability={source}."
    if {"trials", "seed"} <= {o.key for o in overrides if o.values != (None,)}:
        yield "'seed' names the seeds, so 'trials' has no effect."
