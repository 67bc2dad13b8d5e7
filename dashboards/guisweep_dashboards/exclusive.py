"""Summarises the code that only one contender reached."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from guisweep_dashboards.measures import Measure, measures_among
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting


@dataclass(frozen=True, slots=True)
class FileUnits:
    """The units (lines or methods) of one file that only one contender reached."""

    file: str
    units: Sequence[str]
    trials: int  # the highest number of trials that reached any one unit


@dataclass(frozen=True, slots=True)
class ExclusiveCode:
    """The code that only one contender reached, in one setting and by one measure."""

    setting: Setting
    measure: Measure
    files: dict[str, list[FileUnits]]  # by contender, the file with most units first

    def count(self, contender: str) -> int:
        return sum(len(file.units) for file in self.files[contender])


def exclusive_code(results: Results) -> list[ExclusiveCode]:
    """Summarise each setting and coverage measure that has at least two contenders.

    Settings with trials from an export of format 1 are skipped, because it lists no covered lines.
    """
    trials = results.trials
    exported = trials[:0]
    if "exported" in trials:
        has_code = trials["trial"].isin(list(results.covered))
        exported = trials[trials["exported"] & trials["scored"] & ~trials["broken"] & ~has_code]
    unknown = set(zip(exported["subject"], exported["condition"], strict=True))
    summaries = {
        (setting.subject, setting.condition, measure.name): ExclusiveCode(
            setting, measure, {name: [] for name in setting.samples(measure)}
        )
        for setting in results.settings
        if (setting.subject, setting.condition) not in unknown
        for measure in measures_among(results.trials.columns)
        if measure.is_coverage and len(setting.samples(measure)) > 1
    }
    keys = ["subject", "condition", "measure", "contender", "file"]
    units, counts = results.exclusive["unit"].to_numpy(), results.exclusive["trials"].to_numpy()
    for key, rows in results.exclusive.groupby(keys, observed=True).indices.items():
        assert isinstance(key, tuple)
        if (summary := summaries.get(key[:3])) and key[3] in summary.files:
            file = FileUnits(key[4], list(units[rows]), int(counts[rows].max()))
            summary.files[key[3]].append(file)
    for summary in summaries.values():
        for files in summary.files.values():
            files.sort(key=lambda file: (-len(file.units), file.file))
    return list(summaries.values())


def as_ranges(units: Iterable[str]) -> str:
    """Write a list of units briefly: runs of line numbers are joined, as in "3-5, 9"."""
    names = set(units)
    numbers = {name for name in names if re.fullmatch(r"[0-9]+", name)}
    runs: list[list[int]] = []
    for number in sorted(map(int, numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    return ", ".join([*spans, *sorted(names - numbers)])
