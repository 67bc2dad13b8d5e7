"""Judges a nightly job. It passes only if each app was explored and each new fault checked."""

import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace

from guisweep.faults.known import KnownFile
from guisweep.faults.reach import AppReach, ExpectedReach, reach_by_app
from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry, trial_entries
from guisweep.results.faults import SweepFault, gather, ignored_counts, run_title
from guisweep.results.trials import budget_spent
from guisweep.tracking.reading.store import REPEATED_TAG, Store, StoredSweep
from guisweep_dashboards.wording import count, listing, shortened
from guisweep_workers.core.events import FAULTS_DROPPED, UNEXPLORED
from guisweep_workers.core.fault_identity import DOWN
from guisweep_workers.core.findings import Verdict
from guisweep_workers.core.known import KnownIds

RECURRING = 3  # A flaky fault that occurred this many times fails the job.
WIDESPREAD = 5  # This many different flaky request faults fail the job together.
_MIN_BUDGET_SHARE = 0.5
_DISQUALIFYING_TAGS = (UNEXPLORED, FAULTS_DROPPED, "warning/idle")


@dataclass(frozen=True, slots=True)
class JobError:
    """A reason to fail the job, other than a fault. It is an `<error>` in junit.xml."""

    app: str
    name: str  # of the JUnit test case, which is the same every night
    reason: str
    is_regression: bool = False  # something stopped working; otherwise a check could not be made

    @property
    def message(self) -> str:
        return self.reason if self.name in self.reason else f"{self.name}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Strictness:
    """The further kinds of fault that fail a job."""

    flaky: bool = False
    request_only: bool = False


@dataclass(frozen=True, slots=True)
class JobResult:
    """A sweep's faults and errors, compared with the known-faults file."""

    faults: Sequence[SweepFault]
    known: Collection[str] = ()  # the keys of the faults that the file has
    errors: Sequence[JobError] = ()
    warnings: Sequence[str] = ()
    reach: dict[str, AppReach] = field(default_factory=dict)
    strictness: Strictness = Strictness()
    ignored: Sequence[str] = ()  # a sentence for each entry of `ignore_faults`

    @property
    def new(self) -> list[SweepFault]:
        return [fault for fault in self.faults if fault.best.counts and not self.is_known(fault)]

    @property
    def failures(self) -> list[SweepFault]:
        return list(filter(self.is_failure, self.faults))

    @property
    def unchecked(self) -> list[SweepFault]:
        return list(filter(self.is_unchecked, self.faults))

    @property
    def distinct_errors(self) -> list[JobError]:
        """One error for each app and reason. Its name lists all that failed for that reason."""
        names = defaultdict(list)
        for error in self.errors:
            names[replace(error, name="")].append(error.name)
        return [replace(error, name=listing(failed, 3)) for error, failed in names.items()]

    def is_known(self, fault: SweepFault) -> bool:
        return fault.key in self.known

    def is_failure(self, fault: SweepFault) -> bool:
        """Whether a fault fails the job. A fault that took the app down needs no replay."""
        verdicts = (Verdict.REPRODUCIBLE, *[Verdict.FLAKY] * self.strictness.flaky)
        is_certain = fault.best.verdict in verdicts or fault.best.fault.kind == DOWN
        return (is_certain or keeps_occurring(fault)) and not self._is_tolerated(fault)

    def is_unchecked(self, fault: SweepFault) -> bool:
        is_decided = self._is_tolerated(fault) or self.is_failure(fault)
        return fault.best.verdict is Verdict.UNCHECKED and not is_decided

    def _is_tolerated(self, fault: SweepFault) -> bool:
        is_out_of_reach = fault.best.request_only and not self.strictness.request_only
        return is_out_of_reach or self.is_known(fault)


def keeps_occurring(fault: SweepFault) -> bool:
    """Whether a flaky fault occurred often enough to fail the job."""
    return fault.best.verdict is Verdict.FLAKY and fault.times >= RECURRING


def why_unchecked(fault: SweepFault) -> str:
    return fault.best.reason or "it was not replayed"


def judge(
    store: Store,
    sweep: StoredSweep,
    known: KnownFile,
    trial_keys: Container[str] | None = None,
    strictness: Strictness | None = None,
) -> JobResult:
    """Judge a sweep's trials, or those with these keys. The faults of every attempt count."""
    entries = [e for e in trial_entries([sweep]) if trial_keys is None or e.key in trial_keys]
    faults = gather(store, (run for entry in entries for run in entry.attempts))
    apps = {entry.variant.app for entry in entries}
    known.check_apps(apps)
    reach = reach_by_app(Artifacts(store, [sweep]), entries)
    learned = {app: reached.outcomes.operations for app, reached in reach.items()}
    ids = {app: known.ids_for(app, apps, learned.get(app)) for app in apps}
    accepted = [fault for fault in faults if any(map(ids[fault.app].covers, fault.findings))]
    stored = Counter(finding.run_id for fault in faults for finding in fault.findings)
    errors = [*_untested(sweep, apps), *(e for t in entries for e in _trial_errors(t, stored))]
    warnings = []
    if old := sum(_matches_only_old_id(fault, ids[fault.app]) for fault in accepted):
        warnings.append(
            f"{count(old, 'fault')} matched only an id of an earlier file format, in which one id "
            "may stand for several bugs. To upgrade the file: guisweep faults "
            f"{shlex.quote(sweep.manifest.name)}{store.location.option} --write-known FILE"
        )
    for app, reached in reach.items():
        regressions = dict.fromkeys(reached.regressions(known.reach.get(app, ExpectedReach())))
        errors += [JobError(app, name, reason, is_regression=True) for name, reason in regressions]
        errors += _widespread(app, [f for f in faults if f.app == app and f not in accepted])
        if expected := known.reach.get(app):
            errors += [JobError(app, "reach", reason) for reason in reached.below_floors(expected)]
            if tools := reached.tools_without_floor(expected):
                warnings.append(
                    f"The job did not check how much of {app} was reached by {listing(tools)}: "
                    "the known-faults file has no floor (at_least) for that tool at this budget."
                )
    ignored = list(ignored_counts((e.variant.app, e.finished) for e in entries if e.finished))
    keys = {fault.key for fault in accepted}
    return JobResult(faults, keys, errors, warnings, reach, strictness or Strictness(), ignored)


def _widespread(app: str, new: Sequence[SweepFault]) -> Iterator[JobError]:
    flaky = [f for f in new if f.best.verdict is Verdict.FLAKY and f.best.fault.is_request_fault]
    flaky = [fault for fault in flaky if not fault.best.request_only]
    if len(flaky) >= WIDESPREAD:
        examples = listing((fault.headline for fault in flaky), 3)
        yield JobError(app, "requests", f"Many requests fail intermittently: {examples}.", True)


def _untested(sweep: StoredSweep, apps: Container[str]) -> Iterator[JobError]:
    for app in (app for app in json.loads(sweep.tags.get(REPEATED_TAG) or "[]") if app in apps):
        yield JobError(
            app,
            "tested tonight",
            "Nothing was tested tonight: every trial had already run under this sweep's name, and "
            "the app may have changed since. Use a new name or seed=random, or set app.version.",
        )


def _trial_errors(entry: Entry, stored_faults: Counter[str]) -> Iterator[JobError]:
    app, name = entry.variant.app, f"{entry.labels.contender} seed={entry.seed}"
    for attempt in entry.attempts:
        if (lost := attempt.findings - stored_faults[attempt.id]) > 0:
            reason = f"{run_title(attempt)} found {count(lost, 'fault')} that it did not store."
            yield JobError(app, name, reason)
    if (run := entry.finished) is None:
        reason = shortened(entry.run.reason.partition("\n")[0], 500) if entry.run else ""
        yield JobError(app, name, f"The trial did not finish: {reason or f'it is {entry.status}.'}")
    elif reasons := [run.tags[tag] for tag in _DISQUALIFYING_TAGS if run.tags.get(tag)]:
        yield from (JobError(app, name, reason) for reason in reasons)
    elif (spent := budget_spent(run, entry.variant.config["budget"])) < _MIN_BUDGET_SHARE:
        yield JobError(app, name, f"The tool stopped after {spent:.0%} of its budget.")


def _matches_only_old_id(fault: SweepFault, ids: KnownIds) -> bool:
    matched = {match for finding in fault.findings for match in ids.matching_ids(finding)}
    return bool(fault.best.fault.format_2_id) and not matched & {fault.id, *ids.exact}
