"""Scores a candidate's trials against those of the tool's defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from guisweep.config.schema import SearchSettings
from guisweep.config.sweep import PlannedTrial, Variant, trial_config
from guisweep.results.artifacts import Artifacts
from guisweep.results.budget import at_budget
from guisweep.results.bugs import BugScores
from guisweep.results.curves import curve_areas, read_curves
from guisweep.results.entries import trial_entries
from guisweep.tracking.reading.store import Store, StoredSweep
from guisweep_dashboards.measures import AUC, BUG_METRICS, KNOWN_NAMES, measures_among
from guisweep_dashboards.pairs import Pair
from guisweep_workers.core.errors import GuisweepError, InputError, unknown

_PREFIXES = ("gained/", "covered/", "coverage/", "auc/", "train/", "clickability/", "llm_")

Values = dict[str, list[float]]  # by subject: an app with one value of each other swept key


class NoScoreError(GuisweepError):
    """A trial did not finish, or lacks the metric."""


class Objective:
    """The metric that a search optimises, and its direction."""

    def __init__(self, settings: SearchSettings) -> None:
        metric = self._metric = settings.metric
        if metric and metric not in KNOWN_NAMES and not metric.startswith(_PREFIXES):
            names = [*KNOWN_NAMES, *(f"{prefix}..." for prefix in _PREFIXES)]
            raise InputError(f"search.metric: {unknown('metric', metric, names)}")
        usual = next((m.direction for m in measures_among([metric or ""])), 1)
        direction = settings.direction or ("minimize" if usual < 0 else "maximize")
        self._sign = 1 if direction == "maximize" else -1
        self._names: dict[str, str] = {}  # the metric of each subject

    def values(self, store: Store, sweep: StoredSweep, trials: Sequence[PlannedTrial]) -> Values:
        """Return the trials' values by subject. The first call fixes each subject's metric."""
        sweep = at_budget(store, sweep)
        areas = self._areas(store, sweep, trials)
        bugs = BugScores.read(store, sweep) if self._metric in BUG_METRICS else None
        values: Values = {}
        for trial in trials:
            run, subject = sweep.trial_run(trial.key), _subject(trial.variant)
            if run is None or run.status != "finished":
                raise NoScoreError(run.reason if run else sweep.reason)
            scored = sweep.scored_run(trial.key) or run
            metrics = {**scored.metrics, **areas.get(trial.key, {})}
            metrics = bugs.in_metrics(trial.key, metrics) if bugs else metrics
            rankable = (m.name for m in measures_among(metrics) if m.direction > 0)
            name = self._names.setdefault(subject, self._metric or next(rankable, "states"))
            if name not in metrics:
                raise NoScoreError(
                    f"{trial.variant.base.app.name}: {unknown('metric', name, metrics)}"
                )
            values.setdefault(subject, []).append(metrics[name])
        return values

    def score(self, candidate: Values, defaults: Values) -> float:
        """Return 1 plus the relative improvement over the defaults, averaged over the subjects.

        The comparison uses only the random seeds that the candidate has run. Higher is better.
        """
        changes = []
        for subject, base in defaults.items():
            if subject not in candidate:
                raise NoScoreError("its keys are not valid for one of the apps.")
            difference = np.mean(candidate[subject]) - np.mean(base[: len(candidate[subject])])
            changes.append(self._sign * difference / (abs(np.mean(base)) or 1))
        return float(1 + np.mean(changes))

    def test(self, candidate: Values, defaults: Values) -> tuple[str, float]:
        """Return the verdict against the defaults, and its p-value."""
        blocks = [(np.array(candidate[name]), np.array(base)) for name, base in defaults.items()]
        pair = Pair("winner", "defaults", blocks, (), self._sign, self._metric in BUG_METRICS)
        p = pair.tested({}).p
        return replace(pair, p_holm=p).verdict, p

    def _areas(
        self, store: Store, sweep: StoredSweep, trials: Sequence[PlannedTrial]
    ) -> Mapping[str, Mapping[str, float]]:
        if not (self._metric or "").startswith(AUC):
            return {}
        keys = {trial.key for trial in trials}
        entries = [entry for entry in trial_entries([sweep]) if entry.key in keys]
        areas = curve_areas(entries, read_curves(store, Artifacts(store, [sweep]), entries)[0])
        return {
            entry.key: {str(name): value for name, value in row.dropna().items()}
            for entry, (_, row) in zip(entries, areas.iterrows(), strict=True)
        }


def _subject(variant: Variant) -> str:
    return repr((variant.base.app.name, trial_config(variant.trial(0)) | {"tool": None}))
