"""The nightly job. Each test runs the real command in Chromium, on an app with one defect."""

import json
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import pytest
import troubled_app
import yaml
from exported import run_exported

from guisweep import load
from guisweep_workers.core.processes import free_port
from guisweep_workers.entry.resources import ActorResources

LOGIN = {
    "script": [
        {
            "submit": "#enter",
            "fields": {"[name=user]": "tester", "[name=password]": "${oc.env:WORD}"},
        }
    ],
    "check": "#inside",
}
SCRIPTED = """
    from pathlib import Path

    from guisweep_workers.scripts.format import parse_step


    class Mine:
        def __init__(self, steps=(), raises_once=False):
            self.steps, self.raises_once = steps, raises_once

        def run(self, exploration):
            if self.raises_once and Path("has-raised").exists():
                self.steps = [{"click": "#home"}]
            while self.steps:
                for step in self.steps:
                    exploration.step(parse_step(step))
                if self.raises_once and not Path("has-raised").exists():
                    Path("has-raised").touch()
                    raise RuntimeError("a bug in the tool")
"""


@pytest.fixture
def app(project, monkeypatch):
    """Write the app file. With `running`, the test serves the app, and it cannot restart."""
    monkeypatch.setenv("WORD", troubled_app.PASSWORD)
    with ExitStack() as servers:

        def app(trouble, running=False, **keys):
            keys |= {"login": LOGIN} if trouble in troubled_app.WITH_LOGIN else {}
            server = servers.enter_context(troubled_app.App(trouble)) if running else None
            if server:
                threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
                servers.callback(server.shutdown)
            start = f"{{python}} -S {troubled_app.__file__} {{port}} {trouble}"
            file = {"url": "http://127.0.0.1:{port}/", "start": start}
            file = {"url": server.url} if server else file
            file |= {"wait_seconds": 1, "coverage": []} | keys
            project.write("conf/app/mine.yaml", yaml.safe_dump(file))
            return server

        yield app


@pytest.fixture
def night(location, guisweep, resources, monkeypatch):
    """Run a job. Return its exit status, and what it printed after the trials' summary."""

    class SharedBrowser(ActorResources):
        def browser(self, name):
            return resources.browser(name)

    monkeypatch.setattr("guisweep.cluster.actor.ActorResources", SharedBrowser)
    monkeypatch.setattr("guisweep.cli.run.close_with_report", lambda *_: None)

    def night(*words, name="n"):
        defaults = f"name={name} app=mine tool=crawler seed=0 budget.steps=12 screenshots=0"
        defaults += " cluster.retries=0"
        status, printed = guisweep(
            "run", *defaults.split(), *words, "--fail-on-fault", "--in-process"
        )
        return status, printed.rpartition("guisweep ui")[2] or printed

    return night


@pytest.fixture
def junit(guisweep):
    def junit(*words, name="n"):
        assert guisweep("faults", name, "--out", "out", *words)[0] == 0
        suite = ElementTree.parse("out/junit.xml").find("testsuite")
        return {key: int(suite.get(key)) for key in ("failures", "errors")}

    return junit


def scripted(project, *steps, **keys):
    project.write("conf/tool/mine.py", SCRIPTED)
    project.write(
        "conf/tool/mine.yaml",
        yaml.safe_dump({"_target_": "mine.Mine", "steps": list(steps), **keys}),
    )
    return "tool=mine"


def test_a_working_app_passes_unless_all_trials_ran_on_an_earlier_night(app, night, junit):
    app("none")
    assert night() == (0, "\n\nNo new fault.\n")
    assert junit() == {"failures": 0, "errors": 0}
    status, printed = night()
    assert (status, "Nothing was tested" in printed) == (1, True), printed
    assert junit() == {"failures": 0, "errors": 1}
    assert [night("app.version=7", name="pinned")[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("running", [False, True])
def test_an_app_that_starts_failing_every_request_counts_as_down(app, night, running):
    app("dies_late", running)
    status, printed = night("budget.steps=14", "shrink.seconds=2")
    assert (status, "The app went down: it gives status 500" in printed) == (3, True), printed
    assert "500 GET" not in printed


def test_a_deadlock_is_one_fault_and_not_a_hang_for_each_page(project, app, night):
    app("deadlocks")
    tool = scripted(project, {"click": "#to-b"}, {"click": "#to-a"})
    status, printed = night(tool, "budget.steps=2", "shrink.seconds=0.01")
    assert (status, "The app went down at GET /b: it timed out" in printed) == (3, True), printed
    assert list(load("n").trials["faults"]) == [1]


def test_a_restart_does_not_hide_that_the_app_refused_every_request(app, night):
    app("shuts_out")
    status, printed = night("shrink.seconds=1")
    assert (status, "The app went down: it gives status 429" in printed) == (3, True), printed


def test_a_new_fault_is_replayed_before_the_known_ones(project, app, night, junit):
    app("many_faults")
    olds = [{"goto": f"/old-{letter}"} for letter in "abcdefghijkl"]
    night(scripted(project, *olds), "shrink.seconds=0.01", name="before")
    junit("--write-known", "known.yaml", name="before")
    project.write("conf/app/has-new-fault", "")
    tool = scripted(project, *olds, "reset", {"click": "#to-new"})
    status, printed = night(tool, "budget.steps=14", "shrink.seconds=4", "--known", "known.yaml")
    assert (status, "1 new reproducible fault" in printed) == (3, True), printed
    verdicts = load("n").faults.set_index("message")["verdict"]
    assert (verdicts["500 GET /new"], "unchecked" in set(verdicts)) == ("reproducible", True)


def test_a_link_that_ends_the_server_is_a_fault_with_a_script(app, night, junit, guisweep):
    app("exits")
    status, printed = night()
    assert (status, "The app went down at GET /b: its server exited" in printed) == (3, True), (
        printed
    )
    junit()
    (script,) = Path().glob("out/mine/*/script.yaml")
    assert yaml.safe_load(script.read_text())["steps"][-1] == {"click": "#to-b"}
    trace = Path(guisweep("fetch", "n", "trace.jsonl")[1].strip()).read_text().splitlines()
    assert len(trace) == 12
    fatal = {str(line["action"]) for line in map(json.loads, trace) if line["faults"]}
    assert fatal == {"{'click': '#to-b'}"}


def test_a_server_that_exits_only_once_fails_the_job_too(app, night):
    app("exits_once")
    status, printed = night()
    assert (status, "its server exited" in printed, "flaky" in printed) == (3, True, True), printed


def test_a_clean_retry_does_not_hide_what_the_first_attempt_found(project, app, night, junit):
    app("two_bugs")
    status, printed = night(
        scripted(project, {"goto": "/bug?first"}, raises_once=True), "cluster.retries=1"
    )
    assert (status, "500 GET /bug" in printed) == (3, True), printed
    assert list(load("n").trials["faults"]) == [1]  # as of the attempt that the tool broke
    assert junit() == {"failures": 1, "errors": 0}


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("closes", "No answer to GET /a: the connection was closed"),
        ("loops", "Redirect loop at GET /a"),
    ],
)
def test_a_page_that_never_loads_is_a_fault(project, app, night, trouble, message):
    app(trouble)
    status, printed = night(scripted(project, {"click": "#to-a"}), "budget.steps=1")
    assert (status, message in printed) == (3, True), printed


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        ("forbids", "its start page gives 403"),
        ("lacks_script", "its start page gives an empty page. /app.js gives 404"),
        ("has_dead_buttons", "no action had any effect. /app.js gives 404"),
        ("has_dead_calls", "every call of its pages gives no answer"),
        ("lacks_pages", "every page but the start page gives 404"),
        ("has_empty_pages", "every page but the start page gives an empty page"),
        ("logs_out", "every page but the start page gives a lost login"),
        ("account", "it never got past the page that asks for a password"),
    ],
)
def test_an_app_that_cannot_be_explored_fails_the_job(app, night, junit, trouble, reason):
    app(trouble)
    status, printed = night(*["app.login=null"] * (trouble == "account"), "budget.steps=6")
    assert (status, reason in printed) == (1, True), printed
    assert junit() == {"failures": 0, "errors": 1}


@pytest.mark.parametrize("trouble", ["expires", "expires_quietly"])
def test_a_session_that_expires_is_renewed(app, night, trouble):
    server = app(trouble, running=True)
    assert night("budget.steps=30")[0] == 0
    assert server.logins > 1
    assert list(load("n").trials["states"]) == [4]


def test_the_tool_does_not_change_its_account_if_the_app_cannot_be_restarted(app, night):
    server = app("account", running=True)
    status, printed = night("budget.steps=25")
    assert (status, "500 GET /bug" in printed) == (3, True), printed
    assert (server.user, server.password) == ("tester", troubled_app.PASSWORD)


def test_a_fault_that_a_renamed_user_cannot_replay_fails_the_job(project, app, night, junit):
    app("account", running=True, exclude={"account": False}, disposable=True)
    rename = {"submit": "#save", "fields": {"[name=name]": "other"}}
    status, printed = night(
        scripted(project, {"goto": "/bug"}, {"goto": "/profile"}, rename), "budget.steps=3"
    )
    assert (status, "could not be replayed: the login failed" in printed) == (1, True), printed
    assert junit() == {"failures": 0, "errors": 1}


def test_a_tool_that_takes_no_step_or_fails_fails_the_job(project, app, night, junit):
    app("none")
    status, printed = night(scripted(project))
    assert (status, "the tool took no step" in printed) == (1, True), printed
    assert night(scripted(project, "back", raises_once=True), name="raises")[0] == 1
    assert junit(name="raises") == {"failures": 0, "errors": 1}


def test_a_flaky_fault_fails_the_job_only_if_asked_to(app, night, junit, guisweep):
    app("fails_once")
    status, printed = night()
    assert (status, "1 new flaky fault" in printed) == (0, True), printed
    assert junit() == {"failures": 0, "errors": 0}
    assert guisweep("faults", "n", "--fail-on-flaky")[0] == 3


HAND_MADE = """
    from guisweep_workers.model import link_request


    class Mine:
        def run(self, exploration):
            exploration.step(exploration.screen.actions[0])
            while True:
                exploration.send(link_request("/a?page=last"), "/")
"""


def test_a_hand_made_request_fails_the_job_only_if_asked_to(project, app, night, junit, guisweep):
    app("needs_a_number")
    project.write("conf/tool/mine.py", HAND_MADE)
    project.write("conf/tool/mine.yaml", "_target_: mine.Mine")
    words = "name=n app=mine tool=mine seed=0 budget.steps=12 shrink.seconds=0 --in-process"
    assert guisweep("run", *words.split())[0] == 0
    status, printed = guisweep("faults", "n", "--fail-on-fault")
    assert (status, "unchecked, only by a hand-made request" in printed) == (0, True), printed
    printed = guisweep("triage", "n", "--in-process")[1]
    assert "reproducible, only by a hand-made request, 1 action" in printed, printed
    assert junit() == {"failures": 0, "errors": 0}
    assert guisweep("faults", "n", "--fail-on-request")[0] == 3


def test_a_night_that_reaches_far_less_fails_until_that_is_accepted(app, night, junit):
    app("none")
    night(name="before")
    junit("--write-known", "known.yaml", name="before")
    app("lacks_links")
    status, printed = night("--known", "known.yaml", name="fewer")
    assert (status, "states is 1, and the known-faults file requires at least 2" in printed) == (
        1,
        True,
    ), printed
    assert "links to 1 route, and the known-faults file requires at least 2" in printed
    app("lacks_one_page")
    status, printed = night("--known", "known.yaml")
    assert (status, "GET /b used to work" in printed) == (1, True), printed
    assert junit("--known", "known.yaml", "--write-known", "known.yaml")["errors"] == 1
    assert junit("--known", "known.yaml")["errors"] == 0


@pytest.mark.parametrize("running", [False, True])
def test_two_bugs_behind_one_route_have_their_own_tracebacks(project, app, night, junit, running):
    server = app("two_bugs", running, **({"log": "server.log"} if running else {}))
    with project.write("conf/app/server.log", "").open("a") as log:
        if server:
            server.log = log
        status, printed = night("budget.steps=8")
    assert (status, "2 new reproducible faults" in printed) == (3, True), printed
    assert "KeyError: 'absent', in two_bugs (troubled_app.py:" in printed
    junit()
    records = [json.loads(file.read_text()) for file in Path().glob("out/mine/*/fault.json")]
    assert {record["stack"].splitlines()[-1][:8] for record in records} == {"KeyError", "ZeroDivi"}
    assert {record["trial"] for record in records} == {"crawler mine seed=0"}
    assert all("Traceback" in file.read_text() for file in Path().glob("out/mine/*/server.log"))

    # The first release had one id for both.
    project.write(
        "known.yaml", f"format: 1\nfaults: [{{id: '{records[0]['coarse_id']}', ticket: T-1}}]"
    )
    assert junit("--known", "known.yaml", "--write-known", "known.yaml")["failures"] == 0
    upgraded = yaml.safe_load(Path("known.yaml").read_text())
    assert {(e["id"], e["ticket"]) for e in upgraded["faults"]} == {
        (r["id"], "T-1") for r in records
    }
    project.write("known.yaml", yaml.safe_dump(upgraded | {"faults": upgraded["faults"][:1]}))
    assert junit("--known", "known.yaml")["failures"] == 1


def test_a_released_file_of_format_2_still_matches_and_is_upgraded(project, app, night, junit):
    released = Path(troubled_app.__file__).with_name("released") / "known-faults-2.yaml"
    known = project.write("known.yaml", released.read_text())
    app("two_bugs")
    status, printed = night("budget.steps=8", "shrink.seconds=1e-9", "--known", "known.yaml")
    assert (status, "2 faults matched only an id of an earlier" in printed) == (0, True), printed
    junit("--write-known", "known.yaml")
    entries = yaml.safe_load(known.read_text())["faults"]
    assert {entry["id"] for entry in entries} == set(load("n").faults["id"])


def test_an_unchecked_fault_fails_the_job_and_can_be_replayed_later(app, night, junit, guisweep):
    app("two_bugs")
    status, printed = night("budget.steps=8", "shrink.seconds=1e-9")
    assert (status, "guisweep triage n" in printed) == (1, True), printed
    assert junit() == {"failures": 0, "errors": 2}
    status, printed = guisweep("triage", "n", "--in-process")
    assert (status, printed.count("reproducible, 1 action")) == (0, 2), printed
    assert junit() == {"failures": 2, "errors": 0}
    assert load("n").warnings.empty
    assert "is left to replay" in guisweep("triage", "n")[1]
    assert guisweep("triage", "n", "0123")[0] == guisweep("triage", "n", "--seconds", "0")[0] == 2


def test_triage_can_confirm_faults_without_shrinking_them(app, night, guisweep):
    app("two_bugs")
    night("budget.steps=8", "shrink.seconds=1e-9")
    status, printed = guisweep("triage", "n", "--confirm", "--in-process")
    assert (status, printed.count("reproducible, ")) == (0, 2), printed
    assert "is left to replay" in guisweep("triage", "n", "--confirm")[1]
    assert "Replaying 2 faults" in guisweep("triage", "n", "--in-process", "--seconds", "1e-9")[1]


def test_a_secret_with_a_quote_reaches_no_file_and_its_widget_still_works(
    project, app, night, junit, guisweep
):
    app("echoes")
    status, printed = night()
    assert (status, "2 new reproducible faults" in printed) == (3, True), printed
    junit()
    guisweep("report", "n")
    files = [f for top in (".guisweep", "out") for f in Path(top).rglob("*") if f.is_file()]
    assert "Zq7" not in printed
    assert [file for file in files if b"Zq7 k" in file.read_bytes()] == []


PAY = {"submit": "#pay", "fields": {"#name": "quokka elm"}}
PAY_ODDLY = {"submit": "#pay", "fields": {"#name": "quokka é"}}
BROWSE = ({"click": "#to-checkout"}, {"click": "#to-orders"})


@pytest.fixture
def shop(project, app, night, junit):
    """Accept a sweep of a shop. Return a function that breaks the shop and runs a job on it."""

    def shop(broken="", **keys):
        server = app("sells", running=True, **keys)
        server.broken = broken
        night(
            scripted(project, BROWSE[0], PAY, BROWSE[0], PAY_ODDLY, BROWSE[1]),
            "budget.steps=5",
            name="before",
        )
        junit("--write-known", "known.yaml", name="before")

        def later(broken, *steps, length=2):
            server.broken = broken
            tool = scripted(project, *(steps or BROWSE))
            return night(tool, f"budget.steps={length}", "--known", "known.yaml", name=f"n{broken}")

        return later

    return shop


def test_any_kind_of_regression_fails_the_job(shop):
    """No later night sends the form while it explores, so only its flow can tell."""
    later = shop(restart="true")
    reasons = {
        "422": "now fails: 422 POST /checkout",
        "500": "now fails: 500 POST /checkout",  # the known fault, but for any input
        "forgets": "does not show what was sent",
        "hangs": "GET /api/orders used to work",
        "lacks_script": "GET /page-checkout.js used to work",
    }
    for broken, reason in reasons.items():
        status, printed = later(broken)
        assert (status, reason in printed) == (1, True), printed
    status, printed = later("is_slow")
    assert status == 0, printed
    status, printed = later("", BROWSE[0], PAY_ODDLY)
    assert (status, "No new fault" in printed) == (0, True), printed


def test_an_app_with_persistent_data_passes_though_it_refuses_duplicate_names(shop):
    status, printed = shop("keeps_names")("keeps_names")
    assert status == 0, printed
    assert len(yaml.safe_load(Path("known.yaml").read_text())["reach"]["mine"]["flows"]) == 1


def test_a_known_fault_is_not_called_fixed_because_its_form_took_other_input(shop):
    assert shop(restart="true")("", BROWSE[0], PAY)[0] == 0
    (item,) = load("n").job.items
    assert (item.what, item.group) == ("500 POST /checkout", "not reached")
    assert "a trial got to its place, but the fault may also need" in item.note


def test_a_fault_that_keeps_occurring_fails_the_job(project, app, night, guisweep):
    app("sells", running=True, restart="true").broken = "flickers"
    status, printed = night(scripted(project, BROWSE[1]), "budget.steps=12", "shrink.seconds=20")
    assert (status, "flaky" in printed, "500 GET /orders" in printed) == (3, True, True), printed


def test_a_flow_in_the_app_file_must_pass(project, app, night):
    project.write("conf/app/flows/pay.yaml", yaml.safe_dump([BROWSE[0], PAY]))
    server, tool = app("sells", running=True, flows="flows"), scripted(project, BROWSE[1])
    assert night(tool, "budget.steps=1")[0] == 0
    server.broken = "400"
    status, printed = night(tool, "budget.steps=1", name="later")
    assert (status, "fails at pay.yaml, step 2 (submit): 400 POST" in printed) == (1, True), printed


@pytest.mark.parametrize(
    ("keys", "known", "message"),
    [
        ({}, "{faults: [], reach: {old_name: {}}}", "'reach' for old_name, and none for mine"),
        ({"ignore_faults": ["a.*b"]}, "[]", "Write '/a.*b/'"),
        ({"flows": "absent"}, "[]", "has no file that ends in"),
    ],
)
def test_a_misconfigured_job_is_refused(project, app, night, keys, known, message):
    app("none", **keys)
    status, printed = night("--known", str(project.write("known.yaml", known)))
    assert (status, message in " ".join(printed.split())) == (2, True), printed


@pytest.mark.slow
def test_stored_faults_are_replayed_on_ray_actors(project, app, night, junit):
    app("two_bugs")
    night("budget.steps=8", "shrink.seconds=1e-9")
    command = project.start("triage", "n", "cluster.workers=2")
    printed = command.communicate()[0]
    assert (command.returncode, junit()) == (0, {"failures": 2, "errors": 0}), printed


@pytest.mark.slow
def test_the_exported_test_of_an_outage_fails_until_it_is_fixed(project, app, night, junit):
    app("exits")
    night()
    junit()
    (test,) = Path().glob("out/mine/*/test_fault_*.py")
    port, source = free_port(), test.read_text()
    for trouble, status in (("exits", 1), ("none", 0)):
        with subprocess.Popen(
            [sys.executable, troubled_app.__file__, str(port), trouble]
        ) as server:
            (folder := project.folder / trouble).mkdir()
            result = run_exported(folder, source, APP_URL=f"http://127.0.0.1:{port}/")
            server.kill()
        assert (result[0], "AssertionError: The app went down" in result[1]) == (status, status), (
            result[1]
        )


def test_a_tool_that_stops_early_is_flagged_in_every_comparison(project, location, guisweep):
    words = ("name=s", scripted(project) + ",random", "app=maze", "trials=2", "budget.steps=20")
    printed = guisweep("run", *words, "--in-process")[1]
    results, sentence = load("s"), "mine stopped before its budget ended in 2 of 2 trials."
    assert sentence in printed
    assert sentence in str(results.verdict)
    assert sentence in Path(".guisweep/reports/s/index.html").read_text()
    assert dict(results.standings[["contender", "stopped_early"]].values) == {
        "mine": True,
        "random": False,
    }
    assert results.pairs["stopped_early"].all()
    assert results.comparisons["stopped_early"].all()
