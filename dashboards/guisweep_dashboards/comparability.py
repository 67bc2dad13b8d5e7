"""Caveats about trials that ran on different machines, or under different benchmark versions."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from guisweep_dashboards.settings import is_scored
from guisweep_dashboards.wording import count, listing, natural_key


def unequal_machines(trials: pd.DataFrame) -> Iterator[str]:
    """Say where the contenders on one app had different hardware, machines or cores.

    Tools are compared only within an app, so apps may well run on different machines.
    """
    scored = trials[is_scored(trials)]
    if groups := _contenders_by_value(_unequal(scored, "hardware"), "hardware", "on"):
        yield f"The trials ran on different hardware, which affects time budgets: {groups}."
    elif apps := listing(_unequal(scored, "machine")["subject"]):
        yield f"On {apps}, the tools ran on different machines, which may affect time budgets."
    mixed = _unequal(scored, "core_count")
    mixed = mixed.assign(cores=[count(round(n), "core") for n in mixed.get("core_count", ())])
    if groups := _contenders_by_value(mixed, "cores", "with"):
        yield f"The trials had different numbers of cores, which affects time budgets: {groups}."


def unequal_versions(trials: pd.DataFrame) -> Iterator[str]:
    """Say whether trials of different versions of the benchmark are compared or kept apart."""
    if "benchmark" not in trials:
        return
    scored = trials[is_scored(trials)]
    names = [f"version {n}" if pd.notna(n) else "no version" for n in scored["benchmark"]]
    scored = scored.assign(version=names)
    mixed = scored[scored.groupby("subject")["version"].transform("nunique") > 1]
    if groups := _contenders_by_value(mixed, "version", "under"):
        yield (
            "Trials of different versions of the benchmark are compared, so a difference may come "
            f"from the app or the driver: {groups}."
        )
    elif len(versions := sorted(set(names) - {"no version"}, key=natural_key)) > 1:
        yield (
            f"The trials ran under {listing(versions)} of the benchmark. Each is compared only "
            "within its version, unless you give --across-versions."
        )


def _unequal(trials: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return the trials of the apps on which a column's values favour some contenders.

    They favour none if all contenders have the same values, and the same one for each random seed.
    """
    if column not in trials:
        return trials[:0]
    known = trials.dropna(subset=column)
    values = defaultdict[tuple[str, str], set[object]](set)
    for subject, contender, value in known[["subject", "contender", column]].to_numpy():
        values[subject, contender].add(value)
    totals = known.groupby("subject")[column].nunique()
    partial = {subject for (subject, _), seen in values.items() if len(seen) < totals[subject]}
    by_seed = known.groupby(["subject", "seed"])[[column, "contender"]].nunique()
    split = by_seed.index[(by_seed > 1).all(axis=1)].get_level_values("subject")
    return known[known["subject"].isin({*partial, *split})]


def _contenders_by_value(trials: pd.DataFrame, column: str, preposition: str) -> str:
    contenders = defaultdict(set)
    for value, contender in zip(trials.get(column, ()), trials["contender"], strict=True):
        contenders[value].add(contender)
    return "; ".join(
        f"{listing(sorted(contenders[value]))} {preposition} {value}"
        for value in sorted(contenders, key=natural_key, reverse=True)
    )
