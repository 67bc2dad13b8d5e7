"""Reports on stores whose runs are written here, so that every expected number is known."""

import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from written_sweeps import Writer, write_two_tools

from guisweep import load
from guisweep.cli.report import close_with_report
from guisweep.config.expansion import expand
from guisweep.tracking.client import OFFLINE
from guisweep.tracking.labels import label_variants
from guisweep.tracking.location import Location
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.reading.store import Status, Store
from guisweep.tracking.server import Server
from guisweep.tracking.writing.run_writer import RunWriter
from guisweep_dashboards.analysis import Analysis
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.processes import ProcessGroup


def test_a_running_sweep_with_retries_counts_each_trial_once(location, guisweep):
    writer = Writer(location, "s", "tool=random,ats trials=3")
    writer.attempt("random", 0, 99, Status.FAILED, "its actor died", faults=[{"id": "f1"}])
    writer.attempt("random", 0, 3)
    writer.attempt("random", 1, 99, Status.RUNNING)
    writer.attempt("random", 1, 5)
    writer.attempt("ats", 0, 7)
    writer.attempt("ats", 1, 0, Status.FAILED, "=HYPERLINK(<b>)")
    writer.attempt("ats", 2, 99, Status.RUNNING)

    assert guisweep("report", "s", "--out", "out")[0] == 0
    trials = pd.read_csv("out/trials.csv")
    assert list(trials.columns[:5]) == ["tool", "app", "seed", "noise", "status"]
    statuses = ["finished", "finished", "waiting", "finished", "failed", "running"]
    assert list(trials["status"]) == statuses
    assert trials["states"].dropna().to_dict() == {0: 3, 1: 5, 3: 7}
    assert list(trials["attempts"]) == [2, 2, 0, 1, 1, 1]
    assert trials["reason"][4] == "'=HYPERLINK(<b>)"
    states = pd.read_csv("out/comparisons.csv").set_index("measure").loc["states"]
    assert list(states[["n", "baseline_n", "mean", "baseline_mean"]]) == [1, 2, 7, 4]
    page = Path("out/index.html").read_text("utf-8")
    for text in ("its actor died", "1 abandoned", "=HYPERLINK(&lt;b&gt;)", "2 trials had not fin"):
        assert text in page
    assert "It occurred in 1 attempt that did not finish" in page
    assert "hunter2" not in page


def test_coverage_has_one_denominator_and_the_tables_are_tidy(location):
    write_two_tools(location)
    results = load("s")
    assert list(results.trials["coverage/javascript"]) == [20, 20, 30, 10]
    assert list(results.trials["logged/coverage/javascript"].round()) == [50, 50, 30, 17]
    first = results.curves[results.curves["trial"] == results.trials["trial"][0]]
    assert first[["seconds", "states", "coverage/javascript"]].to_numpy().tolist() == [
        [0, 0, 0],
        [2, 3, 20],
    ]
    assert results.learning[["step", "value"]].to_numpy().tolist() == [[7, 0.5]] * 4
    only = results.exclusive[["contender", "file", "unit", "trials"]].to_numpy().tolist()
    assert only == [["random", "a.js", "3", 1], ["ats", "b.js", "1", 2]]
    assert results.faults[["fault", "actions"]].to_numpy().tolist() == [["f1", 2]]
    assert "Only ats had coverage feedback" in " ".join(Analysis(results).caveats)
    assert set(load("s", baseline="ats").comparisons["contender"]) == {"random"}


@pytest.mark.parametrize(("app", "shown"), [("nodered", "javascript"), ("shop", "lines")])
def test_the_terminal_shows_the_coverage_that_the_verdict_ranks_by(location, guisweep, app, shown):
    writer = Writer(location, "s", f"app={app} tool=random trials=1")
    run = writer.attempt("random", 0, 1, scripts={"a.js": (10, [1, 2])})
    writer.store.client.log_metric(run, "coverage/lines", 50)
    assert f"coverage is % of {shown}" in guisweep("status", "s")[1]


def test_a_planted_fault_is_one_fault_under_any_id(location):
    writer = Writer(location, "s", "app=shop trials=1")
    twice = [{"id": f"f{step}", "planted": "long_street", "step": step} for step in (9, 3)]
    writer.attempt("random", 0, 1, faults=twice)
    results = load("s")
    assert results.findings[["fault", "step"]].to_numpy().tolist() == [["long_street", 3]]
    analysis = Analysis(results)
    assert analysis.faults_sentence.startswith("The tools found 1 of 12 planted")


def test_sweeps_together_keep_every_trial_that_ran_and_pool_no_other_budget(location):
    Writer(location, "a", "tool=random,ats trials=1").attempt("random", 0, 1)
    again = Writer(location, "b", "tool=random,ats trials=1")
    again.attempt("random", 0, 2)
    again.attempt("ats", 0, 3)
    Writer(location, "c", "tool=ats trials=1 budget.seconds=5").attempt("ats", 0, 4)
    results = load("a", "b", "c")
    assert results.trials[["sweep", "states", "budget.seconds"]].to_numpy().tolist() == [
        ["a", 1, 60],
        ["b", 2, 60],
        ["b", 3, 60],
        ["c", 4, 5],
    ]
    assert {name.split()[0] for name in results.comparisons["condition"]} == {"budget.seconds=60"}
    assert "overlap in 1 trial" in results.notes[0]


def test_labels_tell_apart_whatever_must_not_be_pooled(project):
    def variants(command):
        return Manifest.of(expand(["app=maze", "trials=1", *command.split()])).variants

    def labels(variants):
        return [(n.contender, n.subject, n.condition) for n in label_variants(variants).values()]

    assert set(labels(variants("tool=random,qlearning tool.epsilon=0,1 app.rooms=5,9"))) == {
        (tool, f"maze rooms={rooms}", "")
        for tool in ("random", "qlearning epsilon=0", "qlearning epsilon=1")
        for rooms in (5, 9)
    }
    # A budget for each app leaves one ranking across them.
    by_app = variants("budget.steps=5") | variants("app=shop budget.steps=9")
    assert labels(by_app) == [("random", "maze", ""), ("random", "shop", "")]
    project.add_tool()
    before = variants("tool=mine")
    project.write("conf/tool/pace.py", "def pause():\n    pass\n")
    old, new = (contender for contender, _, _ in labels(before | variants("tool=mine")))
    assert old != new
    assert old.startswith("mine code=")


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("tool=random,ats trials=3", "with 3 trials on 1 app, 1 comparison cannot be significant"),
        ("tool=random,ats,crawler trials=4", "Use at least trials=5"),
        ("tool=random,qlearning tool.epsilon=range(0,0.7,0.1)", "Use at least trials=7"),
        ("tool=random,ats trials=4 noise=0,0.1,0.2", "3 comparisons cannot be significant"),
        ("tool=random,ats,crawler,scout", "the power to detect a 50% lead is only about 10%"),
        ("tool=random,ats trials=3 app=maze,shop", None),
        ("tool=random,ats", None),
        ("tool=ats trials=1", None),
    ],
)
def test_run_warns_of_too_few_trials(guisweep, words, warning):
    status, printed = guisweep("run", "app=maze", *words.split(), "--dry-run")
    assert status == 0
    assert warning in printed if warning else "comparison" not in printed


def test_a_run_without_a_file_of_samples_is_drawn_from_its_trace(location):
    from mlflow.entities import Metric

    writer = Writer(location, "s", "trials=1 budget.seconds=1")
    run = writer.writer.open_run(writer.sweep.trials[0])
    samples = {0: (0, 1, 0, 1), 9000: (1, 3, 1, 103)}
    names = ("seconds", "states", "faults", "reward")
    points = [
        Metric(name, value, 1000 + step, step)
        for step, values in samples.items()
        for name, value in [("steps", step), *zip(names, values, strict=True)]
    ]
    writer.store.client.log_batch(run, metrics=points)
    lines = [
        json.dumps({"step": n, "seconds": n / 1e4, "reward": r, "faults": []}, separators=",:")
        for n, r in ((1, 0), (2, 1), (3, 0), (7, 101), (9000, 0))
    ]
    writer.store.client.log_text(run, "\n".join(lines), "trace.jsonl")
    writer.writer.close_run(run, Status.FINISHED)
    results = load("s")
    assert results.curves[["steps", "states", "faults"]].to_numpy().tolist() == [
        [0, 1, 0],
        [2, 2, 0],
        [7, 3, 1],
        [9000, 3, 1],
    ]
    assert "auc/states" not in results.trials
    assert any("drawn from their traces" in note for note in results.notes)


def test_sqlite_is_read_as_mlflow_reads_it(location, monkeypatch):
    write_two_tools(location)
    store = Store(location)
    store.client.delete_run(store.sweep("s").runs[0].id)
    direct = store.sweep("s")
    monkeypatch.setattr(type(location), "file", None)  # so that the store uses the client
    assert (len(direct.runs), direct) == (3, store.sweep("s"))


def test_bad_input_is_explained(project, location, guisweep):
    writer = Writer(location, "nightly", "tool=random,ats")

    def error_message(*words):
        status, printed = guisweep("report", *words)
        assert status == 2
        return printed

    assert "no sweep named 'nighty'. Did you mean 'nightly'?" in error_message("nighty")
    assert "no trial of 'nightly' has started" in error_message("nightly")
    writer.attempt("random", 0, 1, Status.FAILED, "no browser")
    assert "Did you mean 'ats'?" in error_message("nightly", "--baseline", "at")
    project.write("file", "")
    assert "cannot write the report to file" in error_message("nightly", "--out", "file")
    with pytest.raises(InputError, match="name a sweep"):
        load()

    status, printed = guisweep("report", "nightly")
    assert (status, printed.splitlines()[0]) == (
        0,
        "No trial has finished, so there is no ranking.",
    )
    assert "no browser" in Path(".guisweep/reports/nightly/index.html").read_text("utf-8")


def test_a_lost_artifact_is_noted_and_a_failing_report_spares_the_sweep(location, capsys):
    run = Writer(location, "s", "trials=1").attempt("random", 0, 1)
    graph = location.artifact_folder / run / "artifacts/graph.json"
    graph.write_text("{")
    assert "1 finished trial are missing or damaged" in load("s").notes[0]
    graph.write_text('{"format": 99}')
    close_with_report(Store(location).sweep("s"), location)
    assert "warning: the report was not stored in MLflow (run " in capsys.readouterr().err


@pytest.fixture
def server(location, tmp_path):
    """An MLflow server that keeps the artifacts itself."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "server", "--workers=1", "--host=127.0.0.1"]
    command += [f"--port={port}", f"--backend-store-uri={location.uri}"]
    quick = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_ENABLE_AI_GATEWAY": "false"}
    with (tmp_path / "server.log").open("a+b") as log:
        process = subprocess.Popen(
            command,
            stdout=log,
            stderr=log,
            env=os.environ | OFFLINE | quick,
            start_new_session=True,
        )
        group = ProcessGroup(process)
        try:
            server = Server("127.0.0.1", port, process, log)
            server.wait_until_ready()
            yield Location.resolve(server.url)
        finally:
            group.end(grace_seconds=1)


def written_run(location, name):
    """A closed run with more params than one request takes, as MLflow's client reads it."""
    inputs = " ".join(f"+app.inputs.field{number}=x" for number in range(101))
    sweep = expand([f"name={name}", "app=shop", "seed=3,4", *inputs.split()])
    writer = RunWriter(Store(location), sweep, None)
    runs = [writer.open_run(planned) for planned in sweep.trials]
    writer.close_run(runs[1], Status.FAILED, "lost", 5)
    run = Store(location).client.get_run(runs[1])
    return run.data.params, run.data.tags, run.info.status, run.info.end_time, run.info.run_name


def test_a_server_gives_the_same_tables(server, location):
    served = written_run(server, "served")
    assert (served, served[0]["seed"]) == (written_run(location, "direct"), "4")
    write_two_tools(server)
    results = load("s", tracking_uri=server.uri)
    assert list(results.curves["coverage/javascript"]) == [0, 20, 0, 20, 0, 30, 0, 10]
    assert (len(results.exclusive), len(results.findings), len(results.states)) == (2, 2, 1)


def test_an_export_gives_the_same_report_without_a_store(location, guisweep, project, monkeypatch):
    write_two_tools(location)
    stored = load("s")
    assert guisweep("export", "s")[1].startswith("s.json.gz holds 4 trials (4 finished)")
    assert str(project.folder).encode() not in gzip.decompress(Path("s.json.gz").read_bytes())
    shutil.rmtree(project.folder / ".guisweep")

    exported = load("s.json.gz")
    scores = ["contender", "seed", "status", "states", "coverage/javascript", "coverage_feedback"]
    pd.testing.assert_frame_equal(exported.trials[scores], stored.trials[scores])
    pd.testing.assert_frame_equal(exported.findings, stored.findings)
    pd.testing.assert_frame_equal(exported.pairs, stored.pairs)
    assert exported.curves["states"].tolist() == stored.curves["states"].tolist()
    status, printed = guisweep("report", "s.json.gz", "--out", "out")
    assert (status, stored.verdict.headline in printed, "resume" in printed) == (0, True, False)
    assert "come from an export" in Path("out/index.html").read_text()

    first = Path("s.json.gz").read_bytes()
    assert guisweep("export", "s.json.gz")[0] == 0
    assert Path("s.json.gz").read_bytes() == first


def test_a_sweep_is_compared_with_an_export_and_different_hardware_is_noted(location, guisweep):
    theirs = Writer(location, "theirs", "tool=random trials=1")
    theirs.attempt("random", 0, 3, scripts={"a.js": (4, "12")}, tags={"hardware": "a server"})
    guisweep("export", "theirs")
    mine = Writer(location, "mine", "tool=ats trials=1")
    mine.attempt("ats", 0, 5, scripts={"b.js": (6, "1")}, tags={"hardware": "a laptop"})

    results = load("theirs.json.gz", "mine")
    assert results.contenders == ["random", "ats"]
    assert results.trials["coverage/javascript"].tolist() == [20, 10]
    assert results.exclusive["contender"].tolist() == ["random", "random", "ats"]
    printed = guisweep("report", "theirs.json.gz", "mine")[1]
    assert "affects time budgets: random on a server; ats on a laptop." in printed


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (None, "cannot read"),
        (b"{}", "is not gzipped"),
        (gzip.compress(b"{}" * 100)[:-9], "truncated"),
        (gzip.compress(b"[1"), "was not written by `guisweep export`"),
        (gzip.compress(b'{"format": 3}'), "newer format"),
        (gzip.compress(b'{"format": 1, "sweeps": [{}]}'), "damaged at sweeps.0.manifest"),
        (gzip.compress(b'{"format": 1, "sweeps": []}'), "nothing to report"),
    ],
    ids=range(7),
)
def test_a_bad_export_is_refused_with_its_cause(guisweep, content, problem):
    if content:
        Path("bad.json.gz").write_bytes(content)
    status, printed = guisweep("report", "bad.json.gz")
    assert (status, problem in printed) == (2, True)


def test_a_fault_whose_last_step_the_new_build_never_took_is_not_fixed(location, guisweep):
    for name, steps in (("old", 400), ("new", 3)):
        words = ("tool=crawler", "app=maze", "app.rooms=4", "seed=0", f"budget.steps={steps}")
        assert guisweep("run", f"name={name}", *words, "--in-process")[0] == 0
    changes = load("old", "new").changes.query("id != ''")
    assert set(changes["change"]) == {"not reached"}


def click(target, url="/", **line):
    return {"action": {"click": target}, "url": url, **line}


def test_a_step_has_its_own_screenshot_or_none(location):
    trace = [
        click("#one", "/item/1", state="b", reward=1),
        click("#two", "/item/2", state="b"),
        click("#boom", "/item/2", state="b", reward=100, faults=["f1"]),
        click("#home"),
        click("#unpictured", state="c", reward=1),
    ]
    files = {f"states/{name}.jpg": {} for name in ("a", "b", "step-3")}
    Writer(location, "s", "trials=1").attempt("random", 0, 3, trace=trace, files=files)
    steps = load("s").steps
    names = [name.rpartition("/")[2] for name in steps["screenshot"]]
    assert names == ["b.jpg", "", "step-3.jpg", "", ""]
    assert set(steps["trial_steps"]) == {10}


def test_what_was_not_reached_is_listed_only_where_it_is_true(location, guisweep):
    def form(button, tries, *names, **more):
        facts = {"tries": tries, "is_taken": bool(tries), "names": names}
        return {"url": "/", "button": button, **facts, **more}

    def unreached(forms, pressed, labels):
        buttons = {key: ["/", label] for key, label in labels.items()}
        record = {"opened": [], "links": {}, "forms": forms, "pressed": pressed, "buttons": buttons}
        return {"unreached.json": record}

    forms = {"iframe >>> #find q": form("Find", 0), "#pay": form("Pay", 0), "#x": form("Wipe", 0)}
    forms["#pay-too"] = form("Pay", 0)
    forms["#plan"] = form("Choose", 1, is_taken=False, complaint="No", fields=["plan", "plan"])
    forms["#find"] = form("Find", 0, "tag")
    forms["#q q"] = form("#q", 0, "q", is_sent_by_enter=True)
    files = unreached(forms, [], {"#a": "Print", "iframe >>> #b": "Zoom", "#c": "Delete"})
    writes = {"POST /delete": ["/", "Delete"], "Wipe": ["/", "Wipe"]}
    files["held_back.json"] = {"protects": "data", "key": "app.disposable=true", "writes": writes}
    code = {"used.js": (4, {"1": 1}, [[2, 4]]), "unused.js": (3, {}, [[1, 3]])}
    code = {name: dict(zip(("total", "hit", "unrun"), f, strict=True)) for name, f in code.items()}
    files["coverage/javascript.json"] = {"files": code}
    writer = Writer(location, "s", "app=roundup trials=2")
    writer.attempt("random", 0, 1, scripts={"used.js": (4, "1")}, files=files)
    writer.attempt(
        "random", 1, 1, files=unreached({"#find q": form("Find", 2, "q", "tag")}, ["#b"], {})
    )

    assert load("s").unreached[["kind", "where", "what"]].to_numpy().tolist() == [
        ["form", "/", '"Pay" was never sent'],
        ["form", "/", '"Choose" was rejected 1 time: No'],
        ["held_back", "/", '"Delete" sends POST /delete'],
        ["held_back", "/", '"Wipe"'],
        ["button", "/", "Print"],
        ["excluded", "/user1", "pages"],
        ["excluded", "/user2", "pages"],
        ["code", "used.js", "lines 2-4"],
        ["file", "unused.js", "all of it"],
    ]
    assert load("s").unreached["advice"][1].endswith('`inputs: {"plan": VALUE}`')
    assert "1 whole file and part of 1 file." in guisweep("report", "s")[1]


def test_a_known_fault_is_fixed_only_where_the_night_reached_its_place(location, guisweep):
    def night(name, trace, operations=(), **more):
        found = [(n, fault) for n, line in enumerate(trace, 1) for fault in line.get("faults", ())]
        faults = [{"id": f, "message": f, "step": n} | more.get(f, {}) for n, f in found]
        tallies = {name: {"succeeded": 1} for name in operations}
        routes = {"format": 2, "operations": tallies, "values": [], "keys": [], "start_links": 0}
        writer = Writer(location, name, "trials=1 budget.steps=10")
        writer.attempt("random", 0, 1, faults=faults, trace=trace, files={"routes.json": routes})

    def standings(name):
        return {item.id: item.group for item in load(name).job.items}

    first = [
        click("#stays", faults=["stays"]),
        click("#hidden", faults=["hidden"]),
        click("#stays", faults=["twin"]),
        click("#open-7", "/orders/7"),
        click("#pay-7", "/orders/7", faults=["paid"]),
        click("#stays", "/orders/7", faults=["elsewhere"]),
        click("#pdf", "/orders/7", faults=["got"]),
        click("#send", "/orders/7", faults=["unsent"]),
    ]
    stack = {"stack": "TypeError\n    at pay (/app.js?v=2:10:3)"}
    requests = {"got": {"operation": "GET /pdf"}, "unsent": {"operation": "POST /send"}}
    night("first", first, paid=stack, twin={"message": "stays"}, **requests)
    assert guisweep("faults", "first", "--write-known", "known.yaml")[0] == 0
    assert load("first").job is None
    known = Path("known.yaml")
    known.write_text(known.read_text().replace("faults:\n", "faults:\n  - placeless\n", 1))

    second = [first[0], click("#hidden", faults=["fresh"]), click("#open-8", "/orders/8")]
    night("second", [*second, click("#pay-8", "/orders/8"), click("#send")], ["GET /pdf"])
    assert guisweep("faults", "second", "--known", "known.yaml", "--fail-on-fault")[0] == 3
    known.unlink()
    assert standings("second") == {
        "fresh": "new",
        "stays": "known",
        "paid": "fixed",
        "got": "fixed",
        **dict.fromkeys(("hidden", "twin", "elsewhere", "unsent", "placeless"), "not reached"),
    }
    (paid,) = (item for item in load("second").job.items if item.id == "paid")
    assert (paid.page, paid.action, paid.code) == (
        "/orders/*",
        "click #pay-7",
        "pay (/app.js:10:3)",
    )
    assert load("second").job.headline == "The job failed: 1 new fault."


def test_the_terminal_lists_few_of_many_faults_and_the_failing_ones_first(location, guisweep):
    faults = [{"id": f"f{n:02}", "verdict": "unchecked"} for n in range(60)] + [{"id": "worst"}]
    Writer(location, "s", "trials=1 budget.steps=10").attempt("random", 0, 1, faults=faults)
    status, printed = guisweep("faults", "s", "--out", "out", "--fail-on-fault")
    assert (status, printed.split()[0], "And 41 more faults." in printed) == (3, "worst", True)
    assert (printed.count("found in 1 trial"), printed.count("is unchecked:")) == (20, 20)
    assert Path("out/junit.xml").read_text().count("<testcase") == 61


@pytest.mark.slow
def test_a_copy_of_a_store_keeps_its_own_job_result(location, project):
    Writer(location, "s", "trials=1 budget.steps=10").attempt("random", 0, 1)
    shutil.copytree(".guisweep", "copy")
    # In a process of its own, since MLflow remembers where it has written a run's files.
    command = project.start("faults", "s", "--fail-on-fault", "--tracking-uri", "copy/mlflow.db")
    assert "No new fault." in command.communicate()[0]
    assert load("s", tracking_uri="copy/mlflow.db").job.headline == "The job passed: no new fault."
    assert not list(Path(".guisweep").rglob("job.json"))
