"""Counting confirmed distinct bugs, from the fault records to the tables and the terminal."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from written_sweeps import Writer

from guisweep import load
from guisweep.config.expansion import expand
from guisweep.results.causes import VIOLATION_KINDS
from guisweep.results.export_file import ExportedRun, ExportedSweep, dump_export
from guisweep.results.publishing import log_report
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.reading.store import Status
from guisweep_dashboards.analysis import Analysis
from guisweep_workers.apps.properties import SHIPPED_PROPERTIES
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.findings import Finding, Verdict

COUNTS = ["bugs", "request_bugs", "all_bugs", "flaky_faults", "unchecked_faults"]


def met(fault, seconds=1, verdict="reproducible", **fields):
    """Make a finding. A text stands for an exception with that message."""
    fault = identity.exception(fault) if isinstance(fault, str) else fault
    return Finding(fault, seconds, seconds, verdict=Verdict(verdict), **fields)


def failed(path, code=""):
    return identity.by_code(identity.http_error_fault(500, "GET", f"http://app{path}"), code)


def violated(name, page, place=""):
    return identity.violation("property", name, "no total", page, {"text": "x"}, place=place)


def write_export(words="", lost=0, **findings):
    """Write a sweep with one trial of 10 s for each tool. Each logged 99 bugs by itself."""
    usual = f"name=s app=maze seed=0 budget.seconds=10 tool={','.join(findings)}"
    sweep, runs = expand(f"{usual} {words}".split()), []
    for planned in sweep.trials:
        found = findings[tool := planned.trial.tool.name]
        scored = sum(finding.counts and finding.seconds <= 10 for finding in found)
        metrics = {"seconds": 10, "states": 1, "faults": scored + lost, "bugs": 99}
        run = ExportedRun(
            id=tool,
            trial=planned.key,
            attempt=1,
            status=Status.FINISHED,
            params={"tool": tool, "app": "maze", "seed": "0"},
            tags={},
            metrics=metrics | {"faults_set_aside": len(found) - scored},
            samples={"steps": [0, 3, 6, 10], "seconds": [0, 3, 6, 10]},
            faults={f.fault.id: json.loads(f.dump(has_script=True)) for f in found},
        )
        runs.append(run)
    exported = ExportedSweep(manifest=Manifest.of(sweep), runs=runs)
    Path("s.json.gz").write_bytes(dump_export([exported]))
    return "s.json.gz"


def test_a_cause_that_any_trial_confirmed_counts_for_all_that_met_it_in_time(project):
    file = write_export(
        random=[met("shared", 5, "unchecked"), met("late", 11), met("odd", 2, "set aside")],
        ats=[met("shared", 2), met("late", 8, "flaky"), met("odd", 3, "flaky")],
        ppo=[met("shared", request_only=True), met("raw", request_only=True)],
        fuzzer=[met("new", 1, "unchecked")],
    )
    results = load(file)
    assert results.trials.set_index("tool")[COUNTS].T.to_dict("list") == {
        "random": [1, 0, 1, 0, 0],
        "ats": [2, 0, 2, 1, 0],
        "ppo": [1, 1, 2, 0, 0],
        "fuzzer": [0, 0, 0, 0, 1],
    }
    assert results.curves["bugs"].tolist()[:8] == [0, 0, 1, 1, 0, 1, 1, 2]
    assert load(file, only=["random"]).trials["bugs"].tolist() == [1]
    assert load(file, rank_by="all_bugs").standings["ratio"].max() == 2


@pytest.mark.parametrize(
    ("findings", "bugs"),
    [
        ([met(violated("total", "/a")), met(violated("total", "/b", "#sum"), 2)], 1),
        ([met(violated("total", "/a")), met(violated("stock", "/a"))], 2),
        ([met(failed("/a"), bug="known"), met("follows", 2, "unchecked", bug="known")], 1),
        ([met(failed("/a", "f"), bug="one"), met(failed("/a", "g"), bug="other")], 2),
        ([met(failed("/a")), met(failed("/a", "f"), 2)], 1),
        ([met(failed("/a")), met(failed("/a", "f"), 2), met(failed("/a", "g"), 3)], 2),
        ([met(failed("/a"), replayed_as=failed("/b", "f").id), met(failed("/b", "f"), 2)], 1),
        ([met(failed("/a")), met(failed("/b"))], 1),
        ([met(failed("/a")), met(failed("/b"), 2)], 2),
        ([met(failed("/a", "f")), met(failed("/b", "g"))], 2),
        ([met("no library"), met("no widget")], 1),
    ],
)
def test_faults_with_one_cause_are_one_bug(project, findings, bugs):
    assert load(write_export(random=findings)).trials["bugs"].item() == bugs


def test_hand_made_requests_to_one_path_without_a_traceback_are_one_bug(project):
    paths = ("/a?sort=age", "/a?size=big", "/b?sort=age")
    findings = [met(failed(path), n, request_only=True) for n, path in enumerate(paths, 1)]
    assert load(write_export(random=findings)).trials["request_bugs"].item() == 2


def test_errors_that_some_trial_met_apart_are_separate_bugs(project):
    file = write_export(random=[met("no library"), met("no widget")], ats=[met("no widget")])
    assert load(file).trials["bugs"].tolist() == [2, 1]


def test_a_known_bug_is_one_bug_although_only_one_trial_matched_its_pattern(project):
    finding = met(failed("/a"), verdict="unchecked")
    matched = replace(finding, bug="known", verdict=Verdict.REPRODUCIBLE)
    results = load(write_export(random=[finding], ats=[matched]))
    assert results.bugs[["bug", "status", "known"]].to_numpy().tolist() == [
        ["known", "confirmed", True]
    ]
    assert results.trials["bugs"].tolist() == [1, 1]


def test_every_shipped_property_is_a_kind_of_violation():
    assert {identity.PROPERTY, *SHIPPED_PROPERTIES} == VIOLATION_KINDS


def test_bugs_are_absent_if_nothing_was_replayed_or_a_record_is_lost(project):
    unchecked = met("error", verdict="unchecked")
    file = write_export("shrink.seconds=0", random=[unchecked], ats=[])
    assert "bugs" not in load(file).trials
    assert "no fault was replayed" in load(file).verdict.scope
    with pytest.raises(InputError, match="guisweep triage"):
        load(file, rank_by="bugs")
    triaged = write_export("shrink.seconds=0", random=[met("error")], ats=[])
    assert load(triaged).trials["bugs"].tolist() == [1, 0]
    assert "bugs" not in load(write_export(lost=1, random=[met("error")])).trials


def test_the_report_says_which_tool_found_each_bug(project):
    file = write_export(
        random=[met("shared", 5), met("odd", 3, "flaky")],
        ats=[met("shared", 2), met("rare", 4), met("raw", request_only=True)],
    )
    by_tool, unique, finds = (table.rows for table in Analysis(load(file)).bug_tables)
    assert by_tool == [["random", "1", "0", "0", "1", "0"], ["ats", "2", "1", "1", "0", "0"]]
    assert sorted(row[1:3] for row in unique) == [["rare", "ats"], ["raw (by request)", "ats"]]
    assert finds[0] == ["maze", "shared", "1/1 (5.0 s, step 5)", "1/1 (2.0 s, step 2)"]


def test_status_and_mlflow_follow_a_later_triage(project, location, guisweep, tmp_path):
    writer = Writer(location, "s", "tool=random,ats seed=0")
    unchecked = [{"id": "f1", "verdict": "unchecked"}]
    first = writer.attempt("random", 0, 3, faults=unchecked)
    second = writer.attempt("ats", 0, 3, faults=unchecked, tags={"stalled": "It sat still."})
    store = writer.store

    def logged():
        log_report(store, store.sweep("s"))
        return [point.value for point in store.client.get_metric_history(second, "bugs")]

    assert logged() == [0]
    record = json.loads(store.read(first, "faults/f1/fault.json")) | {"verdict": "reproducible"}
    (tmp_path / "fault.json").write_text(json.dumps(record))
    store.client.log_artifact(first, tmp_path / "fault.json", "faults/f1")
    assert logged() == logged() == [0, 1]
    assert load("s").curves["seconds"].notna().all()
    trials = json.loads(guisweep("status", "s", "--json")[1])["trials"]
    assert [(t["metrics"]["bugs"], t["stalled"]) for t in trials] == [
        (1, None),
        (1, "It sat still."),
    ]
    assert "ats does not work on maze: It sat still." in guisweep("status", "s")[1]
