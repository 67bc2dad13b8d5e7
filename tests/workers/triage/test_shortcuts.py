"""A `goto` is only a shortcut: a fault counts if clicks show it too, also in a new session."""

import secrets

import pytest
import yaml
from trials import Record

from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.runner import run_trial

TOOL = """
from guisweep_workers.scripts.format import parse_step


class Follower:
    def __init__(self, steps):
        self.steps = steps

    def run(self, exploration):
        for step in self.steps:
            if "open" in step:
                exploration.goto(exploration.screen.find(step["open"]).link)
            else:
                exploration.step(parse_step(step))
"""


@pytest.fixture
def trial(resources, browser_name, site, tmp_path):
    def trial(*steps, seconds=60):
        (tmp_path / "follower.py").write_text(TOOL)
        tool = Component("follower", {"_target_": "follower.Follower", "steps": steps}, tmp_path)
        app = Component(
            "page", {"url": f"{site.url}/p", "coverage": [], "restart": "true"}, tmp_path
        )
        run_trial(
            Trial(tool, app, Budget(20), browser=browser_name, shrink_seconds=seconds),
            resources,
            record := Record(),
        )
        return record

    return trial


def verdicts(record):
    return {fault["message"].rpartition(" ")[2]: fault["verdict"] for fault in record.faults}


@pytest.mark.parametrize(("seconds", "verdict"), [(0, "unchecked"), (60, "reproducible")])
def test_a_popups_error_without_its_opener_is_set_aside_and_its_real_bug_counts(
    site, trial, seconds, verdict
):
    site.replaced["/p"] = (
        """<!doctype html><button id=help onclick="window.open('/help')">Help</button>"""
    )
    site.replaced[
        "/help"
    ] = """<!doctype html><script>if (!opener) throw new Error("no opener")</script>
        <button id=apply onclick="throw new Error('a bug')">Apply</button>"""
    record = trial({"click": "#help"}, {"click": "#apply"}, {"goto": "/help"}, seconds=seconds)
    assert verdicts(record) == {"opener": "set aside", "bug": verdict}
    assert (record.series("faults")[-1], record.series("faults_set_aside")[-1]) == (1, 1)


def test_a_page_that_fails_only_when_opened_by_its_address_stops_scoring(site, trial):
    site.replaced["/p"] = (
        "<!doctype html><a id=a href=/back>Back</a> <a id=b href=/status/500>Bug</a>"
    )
    site.handlers["/back"] = lambda request: (
        200 if request.headers["Referer"] else 500,
        "Text",
        {},
    )
    record = trial({"open": "#a"}, "reset", {"open": "#b"})
    assert verdicts(record) == {"/back": "set aside", "/status/500": "reproducible"}
    assert (max(record.series("faults")), record.series("faults")[-1]) == (2, 1)


@pytest.mark.parametrize("parameter", ["_wpnonce", "k"])
def test_a_link_with_a_token_of_the_session_is_found_on_its_page_again(site, trial, parameter):
    def posts(_):
        tokens.append(f"{secrets.token_hex(5)}7e")
        return f"<!doctype html><a id=go href=/publish?id=1&{parameter}={tokens[-1]}>Publish</a>"

    tokens = []
    site.replaced["/p"] = "<!doctype html><a id=posts href=/posts>Posts</a>"
    site.handlers["/posts"] = posts
    site.handlers["/publish"] = lambda request: (
        500 if tokens[-1] in request.path else 403,
        "No",
        {},
    )
    record = trial({"click": "#posts"}, {"open": "#go"})
    (fault,) = record.faults
    script = yaml.safe_load(record.files[f"faults/{fault['id']}/script.yaml"])
    assert (fault["verdict"], script["steps"]) == (
        "reproducible",
        [{"goto": "/posts"}, {"click": "#go"}],
    )
