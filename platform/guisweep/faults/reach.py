"""How much of an app a night reached, and whether that is far less than before."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry
from guisweep.tracking.reading.store import Run
from guisweep_dashboards.wording import count, listing
from guisweep_workers.core.events import ROUTES_FORMAT, UNEXPLORED
from guisweep_workers.core.settings import Settings

FLOOR_SHARE = 0.5
MAX_ROUTES = 500
_LEAST_GAIN = 10  # A smaller one comes and goes with a single click.


class Floor(Settings):
    """The least that a tool's best trial must reach, with this budget or a larger one."""

    budget: dict[str, PositiveFloat] = Field(default_factory=dict)
    at_least: dict[str, NonNegativeFloat] = Field(default_factory=dict)  # by metric

    def applies_to(self, entry: Entry) -> bool:
        limits = entry.variant.config["budget"].items()
        return all(own >= self.budget.get(unit, float("inf")) for unit, own in limits if own)


class ExpectedReach(Settings):
    """What the file of known faults records of one app."""

    tools: dict[str, Floor] = Field(default_factory=dict)
    start_links: NonNegativeInt = 0  # the fewest routes that the start page may link to
    routes: list[str] = Field(default_factory=list)  # that have worked, and never been gone


@dataclass(slots=True)
class AppReach:
    """What the finished trials of one app reached."""

    trials: dict[str, list[tuple[Entry, Run]]] = field(default_factory=lambda: defaultdict(list))
    working: Counter[str] = field(default_factory=Counter)
    gone: dict[str, str] = field(default_factory=dict)  # with what each route gave
    start_links: int | None = None

    def recorded(self, earlier: ExpectedReach) -> ExpectedReach:
        """Return the record that accepts this night."""
        routes = dict.fromkeys([*(name for name, _ in self.working.most_common()), *earlier.routes])
        kept = [name for name in routes if name not in self.gone][:MAX_ROUTES]
        floors = {tool: _floor(trials) for tool, trials in self.trials.items()}
        links = (
            earlier.start_links if self.start_links is None else int(FLOOR_SHARE * self.start_links)
        )
        return ExpectedReach(tools=earlier.tools | floors, start_links=links, routes=sorted(kept))

    def shortfalls(self, expected: ExpectedReach) -> Iterator[str]:
        lost = [name for name in expected.routes if name in self.gone and name not in self.working]
        if lost:
            now = listing(f"{name} gives {self.gone[name]}" for name in lost)
            yield f"What used to work is gone: {now}."
        if self.start_links is not None and self.start_links < expected.start_links:
            links = count(self.start_links, "route")
            yield f"The start page links to {links}, and its floor is {expected.start_links}."
        for tool, floor in expected.tools.items():
            runs = [run for entry, run in self.trials.get(tool, ()) if floor.applies_to(entry)]
            for metric, least in floor.at_least.items() if runs else ():
                best = max(
                    (run.metrics[metric] for run in runs if metric in run.metrics), default=None
                )
                if best is None or best < least:
                    reached = "was not measured" if best is None else f"is {best:,.0f}"
                    figures = f"{metric} {reached}, and its floor is {least:,.0f}"
                    yield f"{tool} reached far less than before: {figures}."

    def unheld_tools(self, expected: ExpectedReach) -> list[str]:
        """Return the tools that have no floor for tonight's budget."""
        floors = expected.tools
        return [
            tool
            for tool, trials in self.trials.items()
            if not any(tool in floors and floors[tool].applies_to(entry) for entry, _ in trials)
        ]


def reach_by_app(artifacts: Artifacts, entries: Sequence[Entry]) -> dict[str, AppReach]:
    """Merge the finished trials of each app, but for those that could not explore it."""
    apps: dict[str, AppReach] = defaultdict(AppReach)
    for entry in entries:
        if (run := entry.finished) and UNEXPLORED not in run.tags:
            own = apps[entry.variant.app]
            own.trials[entry.variant.tool].append((entry, run))
            if routes := artifacts.record(run, "routes.json", ROUTES_FORMAT, is_optional=True):
                own.working.update(routes["working"])
                own.gone |= routes["gone"]
                own.start_links = max(own.start_links or 0, routes["start_links"])
    return dict(apps)


def _floor(trials: Sequence[tuple[Entry, Run]]) -> Floor:
    budget = trials[0][0].variant.config["budget"]
    runs = [run for entry, run in trials if entry.variant.config["budget"] == budget]
    shared = sorted(set.intersection(*(set(run.metrics) for run in runs)))
    medians = {name: median(run.metrics[name] for run in runs) for name in shared}
    at_least: dict[str, float] = {
        name: int(FLOOR_SHARE * value)
        for name, value in medians.items()
        if name == "states" or (name.startswith("gained/") and value >= _LEAST_GAIN)
    }
    return Floor(budget={unit: own for unit, own in budget.items() if own}, at_least=at_least)
