from pathlib import Path

import pytest
import yaml

from guisweep.faults.known import KnownFile
from guisweep.results.faults import SweepFault
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.findings import Finding
from guisweep_workers.core.model import Fault


def finding(fault_id, coarse_id):
    return Finding(Fault(fault_id, "exception", "Error", coarse_id=coarse_id), 1, 1)


def read(project, text):
    return KnownFile.read(project.write("known.yaml", text))


@pytest.mark.parametrize(
    ("text", "covers"),
    [
        ("[old]", True),
        ("{format: 1, faults: [{ID: OLD}]}", True),
        ("{format: 2, faults: [{id: old, format: 1}]}", True),
        ("{format: 2, faults: [{id: old}]}", False),
        ("{format: 2, faults: [{id: new, app: renamed}]}", True),
        ("{format: 2, faults: [{id: new, app: other}]}", False),
    ],
)
def test_which_entries_cover_a_fault(project, text, covers):
    ids = read(project, text).ids_for("mine", {"mine", "other"})
    assert ids.covers(finding("new", "old")) is covers


def test_an_upgrade_keeps_matching_what_the_sweep_did_not_find(project):
    known = read(project, "[old, unseen]")
    faults = [finding("new", "old"), finding("released", "")]
    assert known.add(SweepFault("mine", (own,)) for own in faults) == 1
    known.write(Path("known.yaml"))
    entries = yaml.safe_load(Path("known.yaml").read_text())["faults"]
    assert {e["id"]: e.get("format") for e in entries} == {"unseen": 1, "new": None, "released": 1}
    ids = KnownFile.read(Path("known.yaml")).ids_for("mine", {"mine"})
    assert [ids.covers(finding("other", coarse)) for coarse in ("old", "unseen")] == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{format: 3, faults: []}", "has format 3"),
        ("{faults: [], reach: [a]}", "a key for each app"),
        ("{faults: [], reach: {a: {tools: {b: {at_least: {states: many}}}}}}", "at_least.states"),
        ("{faults: [], reach: {a: {route: []}}}", "Did you mean 'routes'"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(project, text, message):
    with pytest.raises(InputError, match=message):
        read(project, text)
