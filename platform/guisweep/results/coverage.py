"""Merges the trials' coverage files, for a common total per app and the code unique to a tool."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry
from guisweep.results.exported_coverage import has_units
from guisweep.results.unreached import unrun_code
from guisweep.tracking.reading.store import Run
from guisweep_dashboards.measures import COVERAGE, main_coverage, measures_among
from guisweep_dashboards.results import make_table
from guisweep_dashboards.wording import listing
from guisweep_workers.core.events import COVERAGE_FORMAT

Hits = dict[str, Counter[str]]  # file -> unit -> the trials that ran it


class CoveredCode(Mapping[str, pd.DataFrame]):
    """By trial, a table of the units that it ran. It is read on demand, as it is large."""

    def __init__(self, artifacts: Artifacts, runs: Mapping[str, Run]) -> None:
        self._artifacts, self._runs = artifacts, runs

    def __getitem__(self, trial: str) -> pd.DataFrame:
        rows = [
            (measure, file, unit, weight)
            for measure, record in coverage_records(self._artifacts, self._runs[trial])
            for file, content in record["files"].items()
            for unit, weight in content.get("hit", {}).items()
        ]
        return pd.DataFrame(rows, columns=["measure", "file", "unit", "weight"])

    def __contains__(self, trial: object) -> bool:
        return trial in self._runs

    def __iter__(self) -> Iterator[str]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)


class MergedCoverage:
    """The coverage files of all scored trials, merged by app."""

    def __init__(self, artifacts: Artifacts, entries: Sequence[Entry]) -> None:
        self._artifacts = artifacts
        self._sizes: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        groups: dict[tuple[str, str, str], list[tuple[str, Run]]] = defaultdict(list)
        for entry in entries:
            if run := entry.scored:
                labels = entry.labels
                for name in (name for name in run.metrics if name.startswith(COVERAGE)):
                    groups[labels.subject, labels.condition, name].append((labels.contender, run))
        # For each app's main measure: the units that any trial ran, and one trial's gaps.
        self._ran: dict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._unrun_ranges: dict[str, dict[str, list[list[int]]]] = defaultdict(dict)
        self._main = {subject: main_measure(runs[0][1]) for (subject, _, _), runs in groups.items()}
        self._runs_with_units: dict[str, Run] = {}  # by trial
        # One group's units at a time, so that memory does not grow with the sweep.
        rows = (row for group, runs in groups.items() for row in self._merge(*group, runs))
        self.exclusive = make_table("exclusive", rows)
        self.covered = CoveredCode(artifacts, self._runs_with_units)

    def unrun(self) -> Iterator[tuple[Any, ...]]:
        """Yield the rows of the table `unreached` for the code that no trial ran."""
        for subject, unrun_ranges in self._unrun_ranges.items():
            sizes = self._sizes[subject, self._main[subject]]
            rows = unrun_code(sizes, self._ran[subject], unrun_ranges)
            yield from ((subject, *row) for row in sorted(rows, key=lambda row: -row[-1]))

    def rescale(self, trials: pd.DataFrame, curves: pd.DataFrame) -> Iterator[str]:
        """Recompute coverage over all the files that any trial of the app loaded, and yield notes.

        A trial knows only the scripts that it loaded, so one that loaded fewer would score higher.
        """
        changed: dict[str, list[str]] = defaultdict(list)
        for (subject, name), sizes in self._sizes.items():
            count = f"covered/{name.removeprefix(COVERAGE)}"
            is_subject = trials["subject"] == subject
            if count not in trials or count not in curves or not (total := sum(sizes.values())):
                continue
            # A trial whose file is lost may have loaded more than all the others.
            total = max(total, (100 * trials[count] / trials[name])[is_subject].round().max())
            shared = 100 * trials.loc[is_subject, count] / total
            if not np.allclose(shared, trials.loc[is_subject, name], equal_nan=True):
                if not changed[name]:
                    after = list(trials.columns).index(name) + 1
                    trials.insert(after, f"logged/{name}", trials[name])
                changed[name].append(subject)
                trials.loc[is_subject, name] = shared
            samples = curves["trial"].isin(trials.loc[is_subject, "trial"])
            curves.loc[samples, name] = 100 * curves.loc[samples, count] / total
        for measure in measures_among(changed):
            yield (
                f"{measure.title} on {listing(changed[measure.name])} is a percentage of all files "
                "that any trial loaded. In MLflow it is a percentage of that trial's files."
            )

    def _merge(
        self, subject: str, condition: str, name: str, runs: Sequence[tuple[str, Run]]
    ) -> Iterator[tuple[Any, ...]]:
        sizes = self._sizes[subject, name]
        hits: dict[str, Hits] = defaultdict(lambda: defaultdict(Counter))
        is_complete = True
        for contender, run in runs:
            record = _record(self._artifacts, run, name)
            if record and has_units(record):
                self._runs_with_units[run.trial] = run
            elif run.id in self._artifacts.exported and not run.is_broken:
                is_complete = False  # All the other tools' lines would appear to be unique.
            for file, content in record["files"].items() if record else ():
                sizes[file] = max(sizes.get(file, 0), content["total"])
                hits[contender][file].update(content.get("hit", {}).keys())
                if name == self._main[subject] and "unrun" in content:
                    self._unrun_ranges[subject].setdefault(file, content["unrun"])
        for files in hits.values() if name == self._main[subject] else ():
            for file, units in files.items():
                self._ran[subject][file].update(units)
        if len(hits) > 1 and is_complete:
            for contender, *place in _reached_by_one(hits, list(sizes)):
                yield subject, condition, contender, name, *place


def coverage_records(artifacts: Artifacts, run: Run) -> Iterator[tuple[str, Any]]:
    """Yield each coverage measure of a run, with the content of its file."""
    for measure in sorted(name for name in run.metrics if name.startswith(COVERAGE)):
        if record := _record(artifacts, run, measure):
            yield measure, record


def _record(artifacts: Artifacts, run: Run, measure: str) -> Any:
    # A tool that hung left no such file.
    return artifacts.record(run, f"{measure}.json", COVERAGE_FORMAT, is_optional=run.is_broken)


def main_measure(run: Run) -> str:
    """Return the name of the coverage that a run's app is ranked by."""
    return main_coverage(run.metrics, run.params.get("app.main_coverage"))


def _reached_by_one(
    hits: Mapping[str, Hits], files: Sequence[str]
) -> Iterator[tuple[str, str, str, int]]:
    for file in files:
        contender_counts = Counter[str]()
        for by_file in hits.values():
            contender_counts.update(by_file[file].keys())
        if unique := [unit for unit, contenders in contender_counts.items() if contenders == 1]:
            for contender, by_file in hits.items():
                trials = by_file[file]
                yield from ((contender, file, u, trials[u]) for u in unique if u in trials)
