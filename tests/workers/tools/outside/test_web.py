"""Outside tools in a browser that the referee watches."""

import pytest
from needs import need
from sites import PASSWORD
from trials import Record

from guisweep_workers.core.errors import AppError
from guisweep_workers.core.events import STALLED
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.entry.checks import missing_requirements
from guisweep_workers.entry.installing import install
from guisweep_workers.runner import run_trial

# Logs out in two ways, presses what is excluded, leaves for another origin and causes two faults.
UNRULY = """async (seed, startUrl) => {
  for (const control of document.querySelectorAll("#leave, #wipe, a, #go")) control.click();
  await fetch("/logout").catch(() => {});
  await fetch("/status/503");
  location.assign("OTHER/blank.html");
}"""
CONTROLS = """<button id="leave" onclick="fetch('/pressed')">Sign out</button>
<button id="wipe" onclick="fetch('/pressed')">Wipe</button>
<a href="/billing/pay?now" onclick="fetch('/pressed')">Pay</a>
<button id="go" onclick="null.length">Go</button>"""
# Draws late, makes new ids on each load, has its own `URL`, and hides a control at first.
SINGLE_PAGE_APP = """<body><script>
URL = { name: "app" };
setTimeout(() => document.body.innerHTML = `
  <svg width="0" height="0"><use xlink:href="#icon"></use></svg>
  <div role="button" id="a${Math.random()}"
    onclick="save.hidden = false; fetch('/opened/' + window.URL.name)">Open</div>
  <button id="save" hidden onclick="fetch('/saved/' + window.URL.name)">Save</button>`, 1500);
</script>"""
CLOSER = """import sys, time
from guisweep_workers.drivers.web.browsers.connection import Connection
Connection(sys.argv[1]).send("Browser.close")
time.sleep(60)"""


@pytest.fixture
def run(resources, shipped, tmp_path):
    def run(function, seconds, **app):
        (tmp_path / "tool.js").write_text(function)
        command = f"exec {{python}} -P {{outside}}/inject.py {{tab}} {{url}} 0 {tmp_path}/tool.js"
        tool = shipped("tool", "gremlins", install=None, needs={}, command=command)
        page = Component("page", app | {"coverage": []}, tmp_path)
        run_trial(Trial(tool, page, Budget(None, seconds)), resources, record := Record())
        return record

    return run


def test_a_tool_is_kept_to_our_rules_and_its_faults_are_counted(run, site, other_site):
    site.replaced["/controls"] = CONTROLS
    exclude = {"selectors": ["#wipe"], "urls": ["/billing/*"]}
    app = {"url": f"{site.url}/controls", "exclude": exclude}
    record = run(UNRULY.replace("OTHER", other_site.url), 2, **app)
    assert not {"/pressed", "/logout"} & set(site.paths)
    assert other_site.requests == []
    first, second = sorted(fault["message"] for fault in record.faults)
    assert ("503" in first, "TypeError" in second) == (True, True)
    assert not {"warning/idle", STALLED} & set(record.tags)


@pytest.mark.slow
def test_a_lost_login_is_renewed_and_the_tool_started_again(run, site):
    forgets = "() => { document.cookie = 'id=none; path=/'; setTimeout(() => again.click(), 300) }"
    login = [{"submit": "button", "fields": {"[name=user]": "tester", "[name=password]": PASSWORD}}]
    record = run(forgets, 5, url=f"{site.url}/private", login=login)
    assert site.logins > 1
    assert "warning/restarts" in record.tags


@pytest.mark.slow
def test_a_tool_that_does_nothing_is_reported(run, site):
    tags = run("() => {}", 1, url=f"{site.url}/blank.html").tags
    assert tags[STALLED] == "The tool did nothing to the app."
    assert tags["warning/idle"].startswith(tags[STALLED])


def run_command(resources, shipped, site, command, seconds, record):
    tool = shipped("tool", "gremlins", install=None, needs={}, command=command, ready="loaded")
    page = Component("page", {"url": f"{site.url}/blank.html", "coverage": []})
    run_trial(Trial(tool, page, Budget(None, seconds)), resources, record)


@pytest.mark.slow
def test_a_tool_that_loads_and_finds_nothing_to_do_stalls_but_does_not_fail(
    resources, shipped, site
):
    run_command(resources, shipped, site, "echo loaded; sleep 0.1", 10, record := Record())
    assert record.series("train/starts")[-1] > 3
    assert record.tags[STALLED] == "The tool did nothing to the app."


@pytest.mark.slow
def test_a_tool_that_keeps_crashing_stalls_and_fails(resources, shipped, site):
    with pytest.raises(AppError, match="keeps ending at once"):
        run_command(
            resources, shipped, site, "echo loaded; sleep 1; exit 7", 60, record := Record()
        )
    assert record.tags[STALLED] == "The tool kept exiting, with status 7."


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bombadil", "gremlins", "crawljax", "fraggen", "katana"])
@pytest.mark.timeout(900)  # with its install
def test_each_shipped_tool_gains_coverage_on_the_shop(resources, shipped, name):
    missing = missing_requirements(tool := shipped("tool", name))
    need(not missing, missing)
    install(tool, print)
    run_trial(Trial(tool, shipped("app", "shop"), Budget(None, 15)), resources, record := Record())
    assert record.series("gained/lines")[-1] > 0
    assert STALLED not in record.tags


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bombadil", "crawljax"])
@pytest.mark.timeout(900)  # with its install
def test_a_crawler_gets_into_a_single_page_app(resources, shipped, site, name):
    missing = missing_requirements(tool := shipped("tool", name))
    need(not missing, missing)
    install(tool, print)
    site.replaced["/app"] = SINGLE_PAGE_APP
    page = Component("page", {"url": f"{site.url}/app", "coverage": []})
    run_trial(Trial(tool, page, Budget(None, 20)), resources, record := Record())
    assert {"/opened/app", "/saved/app"} <= set(site.paths)
    assert STALLED not in record.tags


@pytest.mark.slow
def test_a_tool_that_closes_the_browser_gets_another(resources, shipped, site, tmp_path):
    (tmp_path / "closer.py").write_text(CLOSER)
    command = f"exec {{python}} {tmp_path}/closer.py {{tab}}"
    tool = shipped("tool", "gremlins", install=None, needs={}, command=command, ready="")
    page = Component("page", {"url": f"{site.url}/blank.html"}, tmp_path)
    run_trial(Trial(tool, page, Budget(None, 4)), resources, record := Record())
    assert record.series("train/starts")[-1] > 1
