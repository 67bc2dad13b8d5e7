"""An outside tool's steps are recorded, so that its faults are replayed like any other."""

import threading
from dataclasses import replace

import pytest
import yaml
from trials import Record

from guisweep_workers.core.fault_identity import in_server_log
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.drivers.web.browsers.signals import Response
from guisweep_workers.drivers.web.oracles.logged_bugs import step_that_logged
from guisweep_workers.drivers.web.oracles.oracle import Evidence
from guisweep_workers.drivers.web.url_scope import UrlScope
from guisweep_workers.runner import run_trial

# "Save" fails once "Arm" was pressed. The page clicks "#echo" itself, which is no step.
PAGE = """<button id="other" onclick="echo.click()">Other</button> <button id="echo">Echo</button>
<button id="arm" onclick="window.armed = true; this.textContent = 'Armed'">Arm</button>
<button id="save" onclick="window.armed && null.length">Save</button>
<button id="add" onclick="total.textContent = 'Total: NaN'">Add</button> <p id="total">Total: 0</p>
<span id="menu" onmouseenter="0" ondblclick="0">Menu</span>
<p id="card" class="draggable">Card</p> <p id="bin" class="dropzone">Bin</p>
<form action="/next"><input id="name" name="name"> <input id="pin" type="password">
<input id="keep" type="checkbox"> <select id="kind"><option>a<option>b</select>
<button id="send">Send</button></form> <a id="link" href="/next">Next</a>"""
SELENIUM = """import sys, time
from selenium import webdriver
from selenium.webdriver.support.select import Select

options = webdriver.ChromeOptions()
options.debugger_address = sys.argv[1]
browser = webdriver.Chrome(options, webdriver.ChromeService(sys.argv[2]))
find = lambda name: browser.find_element("id", name)
gesture = lambda: webdriver.ActionChains(browser, duration=0)
find("other").click()
find("arm").click()
gesture().move_to_element(find("menu")).perform()
gesture().send_keys("j").perform()
gesture().double_click(find("menu")).perform()
gesture().drag_and_drop(find("card"), find("bin")).perform()
find("save").click()
find("name").send_keys("Ada")
find("pin").send_keys("hunter2-pin")
find("keep").click()
Select(find("kind")).select_by_visible_text("b")
find("send").click()
browser.back()
browser.switch_to.new_window("tab")
browser.get(sys.argv[3] + "?again")
find("link").click()
print("done", flush=True)
time.sleep(60)"""
IN_PAGE = """async () => {
  const post = (body) => fetch("/status/503", { method: "POST", body, referrer: "/next" });
  const form = new FormData();
  form.append("photo", new File(["GIF"], "a.gif"));
  const encoded = new Response(form), { headers } = encoded;
  await fetch("/blank.html", { method: "POST", headers, body: await encoded.bytes() });
  other.click();
  await post(new URLSearchParams({ to: "a&b" }));
}"""


@pytest.fixture
def run(resources, shipped, site, tmp_path):
    site.replaced |= {"/page": PAGE, "/next": "<p>next</p>"}

    def run(command, budget, ready="injected", shrink_seconds=0, **app):
        tool = shipped("tool", "gremlins", install=None, needs={}, command=command, ready=ready)
        page = Component("page", {"url": f"{site.url}/page", "coverage": [], **app}, tmp_path)
        trial = Trial(tool, page, budget, shrink_seconds=shrink_seconds)
        run_trial(trial, resources, record := Record())
        return record

    return run


@pytest.fixture
def in_page(tmp_path):
    def command(function):
        (tmp_path / "tool.js").write_text(function)
        return f"exec {{python}} -P {{outside}}/inject.py {{tab}} {{url}} 0 {tmp_path}/tool.js"

    return command


def scripts(record):
    files = record.files.items()
    return [yaml.safe_load(data)["steps"] for path, data in files if path.endswith("script.yaml")]


def test_a_selenium_script_gives_a_trace_and_a_shrunk_test(run, tmp_path):
    (tmp_path / "tool.py").write_text(SELENIUM)
    command = f"exec {{python}} {tmp_path}/tool.py {{devtools}} {{chromedriver}} {{url}}"
    record = run(command, Budget(None, 1), ready="done", shrink_seconds=60)
    assert list(map(str, record.actions)) == [
        *("click #other", "click #arm", "hover #menu", "key j", "double_click #menu", "drag #card"),
        *("click #save", "type #name", "type #pin", "click #keep", "select #kind", "submit #send"),
        *("back", "goto /page?again", "click #link"),
    ]
    pin = "${oc.env:APP_TOOL_PASSWORD}"
    fields = {"#name": "Ada", "#pin": pin, "#keep": "true", "#kind": "b"}
    assert dict(record.actions[11].fields) == fields
    assert "hunter" not in str(record)
    [fault] = record.faults
    assert (fault["step"], fault["verdict"], fault["minimal"]) == (7, "reproducible", True)
    assert scripts(record) == [[{"click": "#arm"}, {"click": "#save"}]]
    assert b"#save" in record.files[f"faults/{fault['id']}/test_case.json"]
    assert record.series("states")[-1] >= 2  # The last page counts if it has rested in time.


def test_a_scripts_events_and_requests_are_steps_and_the_apps_are_not(run, in_page):
    record = run(in_page(IN_PAGE), Budget(4, 30))
    upload = {"fields": (("photo", "sample.gif"),), "content_type": "multipart/form-data"}
    assert record.actions[1:] == [
        Action(Kind.REQUEST, "POST /blank.html", **upload),
        Action(Kind.CLICK, "#other"),
        Action(Kind.REQUEST, "POST /status/503", fields=(("to", "a&b"),)),
    ]
    assert [fault["step"] for fault in record.faults] == [4]


def test_a_fault_after_a_redirect_belongs_to_its_request(run, in_page, site):
    second_has_ended = threading.Event()
    site.handlers |= {
        "/first": lambda request: (302, "", {"Location": "/fails"}),
        "/fails": lambda request: (second_has_ended.wait(30), (500, "", {}))[1],
        "/go": lambda request: second_has_ended.set() or "",
    }
    tool = """async () => {
      fetch("/first");
      await new Promise((resolve) => setTimeout(resolve, 300));
      await fetch("/next");
      await fetch("/go");
    }"""
    record = run(in_page(tool), Budget(4, 30))
    [fault] = record.faults
    assert record.actions[fault["step"] - 1].target == "GET /first"


@pytest.mark.slow
def test_a_form_that_a_script_submits_is_a_step(run, in_page):
    record = run(in_page("() => document.forms[0]?.submit()"), Budget(2, 30))
    assert list(map(str, record.actions)) == ["goto /page", "goto /next?name="]


OPENER = """<button id="open">Open</button> <script>eval(`document.querySelector("#open").onclick =
  async () => {
    await fetch("/blank.html");
    window.open("OTHER", "_blank", "noopener");
    window.popup = window.open("/popup");
  } //# sourceURL=module`)</script>"""
IN_POPUP = """() => {
  document.querySelector("#open").click();
  setInterval(() => window.popup?.inner?.click(), 200);
}"""


def test_a_pop_up_is_recorded_and_the_apps_evaluated_code_is_not(run, in_page, site, other_site):
    opener = OPENER.replace("OTHER", other_site.url)
    site.replaced |= {"/page": opener, "/popup": '<button id="inner">Inner</button>'}
    record = run(in_page(IN_POPUP), Budget(3, 10))
    assert record.faults == []
    assert list(map(str, record.actions)) == ["goto /page", "click #open", "click #inner"]


@pytest.mark.parametrize(("printed", "index"), [("ERROR bad query", 1), ("ERROR at the end", 2)])
def test_a_logged_bug_belongs_to_the_request_that_the_server_logs_next(printed, index):
    output = "GET /a 200\nERROR bad query\nGET /b 400\nGET /c 200\nERROR at the end"
    scope = UrlScope("http://app")
    responses = (Response(200, "GET", f"http://app/{path}", True) for path in "abc")
    steps = [Evidence(scope, str, response.url, [response]) for response in responses]
    assert step_that_logged(replace(in_server_log("bug", printed), output=output), steps) == index


def test_a_property_is_checked_after_the_step_that_triggers_it(run, in_page):
    rules = {
        "after_add": {"after": "#add", "no_text": "NaN"},
        "after_arm": {"after": "#arm", "no_text": "NaN"},
    }
    tool = in_page("() => setInterval(() => add.click(), 600)")
    record = run(tool, Budget(4, 60), shrink_seconds=60, properties=rules)
    [fault] = record.faults
    assert ("after_add" in fault["message"], fault["verdict"]) == (True, "reproducible")
    assert scripts(record) == [[{"click": "#add"}]]
