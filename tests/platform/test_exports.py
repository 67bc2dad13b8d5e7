"""What an export keeps, what it must not keep, and how exports are joined."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from written_sweeps import Writer, write_two_tools

from guisweep import load
from guisweep.config.expansion import expand
from guisweep.results.export_file import read_export
from guisweep.results.exported_coverage import CoveragePacker, ExportedCoverage
from guisweep.results.local_paths import LocalPaths
from guisweep.tracking.location import Location
from guisweep.tracking.manifest import Manifest
from guisweep_dashboards.analysis import Analysis

ROOT = Path(__file__).parents[2]
HITS = st.dictionaries(st.sampled_from(["1", "2", "10", "f(int, int)"]), st.integers(1, 3))


def content(name):
    return json.loads(gzip.decompress(Path(name).read_bytes()))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from("abc"), HITS), min_size=1, max_size=4))
def test_each_trials_units_and_weights_survive_packing(trials):
    packer = CoveragePacker()
    for number, files in enumerate(trials):
        packer.add(str(number), {"files": {k: {"total": 9, "hit": v} for k, v in files.items()}})
    packed = ExportedCoverage.model_validate_json(packer.packed().model_dump_json())
    for number, files in enumerate(trials):
        found = {name: file["hit"] for name, file in packed.record(str(number))["files"].items()}
        assert found == {name: {} for name in found} | files


def test_an_export_has_the_covered_code_and_the_docs_example_works(location, guisweep, capsys):
    write_two_tools(location)
    guisweep("export", "s", "--out", "first.json.gz")
    stored, exported = load("s"), load("first.json.gz")
    assert len(stored.covered) == 4
    assert all(exported.covered[trial].equals(units) for trial, units in stored.covered.items())
    assert exported.exclusive.equals(stored.exclusive)
    (summary,) = Analysis(exported).exclusive
    assert (summary.count("random"), summary.count("ats")) == (1, 1)
    page = (ROOT / "docs/reference/stored-data.md").read_text()
    (example,) = re.findall(r"(?s)```python\n(.*?)```", page)
    exec(example, {})
    assert capsys.readouterr().out == "maze {'ats': 1.5, 'random': 1.0}\n"


def test_format_1_has_no_covered_code_and_makes_none_look_unique(location, guisweep):
    write_two_tools(location)
    guisweep("export", "s")
    (sweep,) = content("s.json.gz")["sweeps"]
    del sweep["coverage"], sweep["scripts"]
    sweep["sizes"] = {"maze": {"coverage/javascript": {"a.js": 4, "b.js": 6}}}
    old = json.dumps({"format": 1, "sweeps": [sweep]})
    Path("old.json.gz").write_bytes(gzip.compress(old.encode()))
    guisweep("export", "old.json.gz", "--out", "again.json.gz")
    Writer(location, "t", "tool=ppo trials=1").attempt("ppo", 0, 1, scripts={"a.js": (4, "1")})
    for name in ("old.json.gz", "again.json.gz"):
        results = load(name, "t")
        assert results.trials["coverage/javascript"].tolist() == [20, 20, 30, 10, 10]
        assert (len(results.covered), results.exclusive.empty) == (1, True)
        assert Analysis(results).exclusive == []


def test_a_truncated_bitmap_is_refused(location, guisweep):
    write_two_tools(location)
    guisweep("export", "s")
    export = content("s.json.gz")
    bitmaps = export["sweeps"][0]["coverage"]["maze"]["coverage/javascript"]["runs"]
    bitmaps[min(bitmaps)] = ""
    Path("bad.json.gz").write_bytes(gzip.compress(json.dumps(export).encode()))
    status, printed = guisweep("report", "bad.json.gz")
    assert (status, "is damaged at sweeps.0.coverage" in printed) == (2, True)


def test_a_confirmed_fault_has_its_shortest_script_once(location, guisweep, project):
    writer = Writer(location, "s", "trials=3")
    faults = [{"actions": 5}, {"actions": 2, "request_only": True}, {"verdict": "flaky"}]
    for seed, fault in enumerate(faults):
        fault |= {"id": "f1", "cause": "KeyError, in view (app.py)"}
        run = writer.attempt("random", seed, 1, faults=[fault], tags={"stalled": "It did nothing."})
        script = project.write("script.yaml", f"format: 1\nsteps:\n- goto: /home/feed/{seed}\n")
        writer.store.client.log_artifact(run, str(script), "faults/f1")
    best = load("s").faults["script"][0]
    guisweep("export", "s")
    (sweep,) = content("s.json.gz")["sweeps"]
    assert sweep["scripts"] == {"maze": {"f1": best}}
    assert "goto: /home/feed/" in best
    records = [run["faults"]["f1"] for run in sweep["runs"]]
    assert [(r["verdict"], r["request_only"]) for r in records] == [
        ("reproducible", False),
        ("reproducible", True),
        ("flaky", False),
    ]
    assert {run["tags"]["stalled"] for run in sweep["runs"]} == {"It did nothing."}
    (fault,) = load("s.json.gz").faults.itertuples()
    assert load("s.json.gz").trials["bugs"].tolist() == [1, 1, 1]
    assert (fault.cause, fault.script) == ("KeyError, in view (app.py)", best)


def test_an_export_merges_the_faults_that_its_sweep_merges(location, guisweep):
    writer = Writer(location, "s", "trials=2")
    routes = {"format": 2, "operations": {}, "values": ["/users/ann", "/users/bob"], "keys": []}
    for seed, name in enumerate(("ann", "bob")):
        fault = {"id": name, "symptom": "500", "operation": f"GET /users/{name}"}
        writer.attempt("random", seed, 1, faults=[fault], files={"routes.json": routes})
    guisweep("export", "s")
    assert load("s.json.gz").faults["ids"].tolist() == ["ann bob"]


def test_no_local_path_or_address_is_exported(location, guisweep, project):
    project.add_tool()
    words = f"trials=1 tracking.uri={location.uri} cluster.address=head.internal:6379"
    writer = Writer(location, "s", f"tool=mine tool.mood={project.folder}/m {words}")
    local = f"file://{project.folder}/app.py"
    fault = {"id": "f1", "message": f"no {local}", "effects": [local], "excuse": "/home/alice"}
    tags = {"warning/x": f"see PATH=/bin:{Path.home()}/x/y"}
    writer.attempt("mine", 0, 1, faults=[fault], scripts={local: (4, "1")}, tags=tags)
    assert guisweep("export", "s")[0] == 0
    text = json.dumps(content("s.json.gz"))
    for private in (project.folder.name, "mlflow.db", "head.internal", "alice", f"{Path.home()}/"):
        assert private not in text
    assert "app.py" in text
    # Its config is still the same as the stored one's.
    Writer(location, "t", f"tool=mine tool.mood={project.folder}/m seed=1")
    assert load("s.json.gz", "t").contenders == ["mine"]


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("sqlite:////home/alice/runs/mlflow.db", False),
        ("serve >/Users/alice/log.txt", False),
        ("http://localhost:8000/home/alice/feed", True),
        ("GET /accounts/orders/", True),
        ("{dir}/var/data/x */tmp/a/* /usr/bin/php", True),
    ],
)
def test_local_paths_are_told_from_urls_and_patterns(project, text, is_kept):
    paths = LocalPaths(Manifest.of(expand(["app=maze"])))
    hidden = paths.hide(text)
    assert hidden == text if is_kept else "alice" not in hidden
    assert paths.hide(hidden) == hidden


def test_exports_of_one_app_each_from_fresh_stores_join(location, guisweep, project, empty_store):
    for app, machine in (("maze", "first"), ("tabs", "second")):
        shutil.copy(empty_store, file := project.folder / f"{app}.db")
        store = Location.resolve(str(file))
        writer = Writer(store, "baselines", f"app={app} tool=random,ats trials=1")
        for tool, lines in (("random", "1"), ("ats", "12")):
            tags = {"machine": machine, "hardware": machine}
            writer.attempt(tool, 0, 3, scripts={"a.js": (4, lines)}, tags=tags)
        guisweep("export", "baselines", "--tracking-uri", store.uri, "--out", f"{app}.json.gz")
    assert guisweep("export", "maze.json.gz", "tabs.json.gz", "--out", "all.json.gz")[0] == 0
    assert len(read_export(Path("all.json.gz"))) == 2
    results = load("all.json.gz")
    assert (results.contenders, len(results.trials)) == (["random", "ats"], 4)
    only = results.exclusive[["subject", "contender", "unit"]].to_numpy().tolist()
    assert only == [["maze", "ats", "2"], ["tabs", "ats", "2"]]
    assert not re.search("hardware|machines", " ".join(results.verdict.cautions))
