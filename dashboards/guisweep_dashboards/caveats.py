"""Caveats that may bias a comparison, as sentences that are printed with the verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from guisweep_dashboards.settings import Setting, by_name, is_scored
from guisweep_dashboards.wording import count, listing, shortened


def not_working(settings: Iterable[Setting]) -> Iterator[str]:
    """Say which contenders do not work on which apps, and why."""
    titles: dict[tuple[str, str], list[str]] = defaultdict(list)
    for setting in by_name(settings):
        for name, reason in setting.failures.items():
            titles[name, shortened(reason, 200).removesuffix(".")].append(setting.title)
    for (name, reason), apps in sorted(titles.items()):
        yield f"{name} does not work on {listing(apps, 4)}: {reason}."
    if titles:
        yield "An app on which a tool does not work is left out of every ratio with that tool."


def failures(settings: Iterable[Setting]) -> Iterator[str]:
    """Say which contenders had failed or stalled trials, and whether those trials are scored."""
    planned, broken, stalled, rerun, lost = (Counter[str]() for _ in range(5))
    for name, cell in (item for setting in settings for item in setting.cells.items()):
        planned[name] += cell.planned
        if not cell.failure:  # `not_working` reports those.
            broken[name] += cell.broken
            stalled[name] += cell.stalled
        rerun[name] += cell.rerun
        lost[name] += cell.lost
    inflation = "which may inflate the results."
    for times, verb, outcome in (
        (+broken, "failed", "Each failed trial is scored on what it reached before the failure."),
        (+stalled, "stalled", "Those trials are scored on what they reached."),
        (+rerun, "failed", f"Those trials were rerun until they finished, {inflation}"),
        (+lost, "failed", f"Those trials are left out, {inflation}"),
    ):
        shares = [
            f"{name} {verb} in {times[name]:,} of {count(planned[name], 'trial')}"
            for name in sorted(times, key=lambda name: (-times[name], name))
        ]
        if shares:
            yield f"{listing(shares)}. {outcome}"


def unmeasured(settings: Iterable[Setting]) -> Iterator[str]:
    """Say which contenders have trials that lack the metric that the tools are ranked by."""
    missing, scored, noun = Counter[str](), Counter[str](), ""
    for setting in settings:
        if measure := setting.chosen:
            noun = measure.noun
            for name, cell in setting.cells.items():
                scored[name] += len(cell.finished)
                missing[name] += len(cell.finished) - len(cell.values.get(measure, ()))
    if shares := listing(
        f"{times:,} of {count(scored[name], 'trial')} of {name}"
        for name, times in sorted((+missing).items())
    ):
        yield f"These trials have no value for {noun}, and are left out: {shares}."


def unconfirmed_faults(trials: pd.DataFrame) -> Iterator[str]:
    """Say how many faults of each contender the count of bugs leaves out."""
    if "bugs" not in trials:
        return
    scored = trials[is_scored(trials)].dropna(subset="bugs")
    shares = []
    for name, rows in scored.groupby("contender"):
        sums = {kind: np.sum(rows.get(f"{kind}_faults", 0)) for kind in ("flaky", "unchecked")}
        if numbers := listing(f"{number:,.0f} {kind}" for kind, number in sums.items() if number):
            shares.append(f"{name} met {numbers}")
    if shares:
        yield (
            "Faults that no replay confirmed do not count as bugs. Summed over its trials, "
            f"{'; '.join(shares)}."
        )


def early_stops(settings: Iterable[Setting]) -> Iterator[str]:
    """Say which contenders ended trials before the budget was spent."""
    early, finished = Counter[str](), Counter[str]()
    for name, cell in (item for setting in settings for item in setting.cells.items()):
        early[name] += cell.stopped_early
        finished[name] += len(cell.finished)
    for name, times in sorted((+early).items()):
        trials = count(finished[name], "trial")
        yield f"{name} stopped before its budget ended in {times} of {trials}."


def tuned_tools(trials: pd.DataFrame) -> Iterator[str]:
    """Say which tools are compared on an app that they were tuned on."""
    if "tuned_on_app" in trials:
        for tool, apps in trials[trials["tuned_on_app"]].groupby("tool")["app"]:
            yield f"{tool} was tuned on {listing(sorted(apps))}, so it has an advantage there."
