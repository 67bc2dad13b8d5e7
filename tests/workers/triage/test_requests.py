"""A fault that a bare request found is an ordinary one if a user's actions show it too."""

import math
import secrets
from contextlib import closing
from urllib.parse import parse_qs

import pytest

from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.moves import Move
from guisweep_workers.core.trial import Component
from guisweep_workers.scripts.format import dump_steps, parse_step
from guisweep_workers.triage.replayer import FaultReplayer
from guisweep_workers.triage.verdicts import triage

PAGE = """<!doctype html><a id=report href="/report?b=2&a=1">Report</a>
<p hidden><a href=/report?a=hidden>Menu</a></p>
<form method=post action=/save><input type=hidden name=row value=1><input name=title>
<button>Save</button></form>
<form method=post action=/save><input type=hidden name=row value=2>
<input type=hidden name=csrf_token value=TOKEN><input id=title name=title value=old>
<input id=red type=checkbox name=tag value=red>
<input id=blue type=checkbox name=tag value=blue checked>
<input id=size type=number name=size><button id=save>Save</button></form>
<form action=/report><input id=query name=a><button id=search>Search</button></form>"""


@pytest.fixture
def driver(resources, browser_name, site, tmp_path):
    tokens = []

    def page(request):
        tokens.append(f"Qm83{secrets.token_urlsafe(16)}")
        return PAGE.replace("TOKEN", tokens[-1])

    def save(request):
        form = parse_qs(request.body)
        if form.get("csrf_token") != tokens[-1:]:
            return 403, "Forbidden", {}
        is_bad = form["row"] == ["x"] or form.get("size") == ["word"]
        return 500 if is_bad or (form["title"], form["tag"]) == (["a"], ["red"]) else 200, "", {}

    site.handlers |= {"/p": page, "/save": save, "/report": lambda request: (500, "Error", {})}
    app = Component("page", {"url": f"{site.url}/p", "coverage": [], "restart": "true"}, tmp_path)
    with closing(resources.open(app, browser_name)) as driver:
        yield driver


def found(driver, *steps):
    """Take the steps on the start page, and return the last one's fault as a finding."""
    driver.perform(Action(Kind.GOTO, "/p"))
    moves = tuple(Move("/p", parse_step(step), "/p") for step in steps)
    for move in moves:
        driver.faults()
        assert driver.perform(move.action)
    (fault,) = driver.faults()
    return Finding(fault, len(moves), 1, moves)


def triaged(driver, finding, reproductions=None, minimize=False):
    replayer = FaultReplayer(driver)
    replayer.is_fresh = False
    list(
        triage(
            [finding],
            replayer,
            60,
            {} if reproductions is None else reproductions,
            minimize=minimize,
        )
    )
    assert finding.verdict is Verdict.REPRODUCIBLE
    return dump_steps(finding.steps), finding.request_only


def saving(**fields):
    sent = {"row": "2", "csrf_token": "***", "title": "old", "tag": ["red", "blue"]}
    return {"request": "POST /save", "fields": sent | fields}


@pytest.mark.parametrize(
    ("request_step", "user_step"),
    [
        ({"request": "GET /report?a=1&b=2"}, {"click": "#report"}),
        ({"request": "GET /report?a=hidden"}, {"goto": "/report?a=hidden"}),
        ({"request": "GET /report?a=x+y"}, {"submit": "#search", "fields": {"#query": "x y"}}),
        (
            saving(title="a", tag="red"),
            {"submit": "#save", "fields": {"#title": "a", "#red": "true", "#blue": "false"}},
        ),
    ],
)
def test_a_request_that_a_link_or_a_form_sends_becomes_a_users_step(
    driver, request_step, user_step
):
    assert triaged(driver, found(driver, request_step)) == ([user_step], False)


@pytest.mark.parametrize("step", [saving(row="x"), saving(size="word")])
def test_a_value_that_no_user_can_enter_makes_a_fault_request_only(driver, step):
    assert triaged(driver, found(driver, saving(), step), minimize=True) == ([step], True)


def test_a_link_that_stands_for_a_request_does_not_move_the_next_request(driver, site):
    site.handlers["/report"] = lambda request: "<h1>Report</h1>"
    finding = found(driver, {"request": "GET /report?a=1&b=2"}, saving(title="a", tag="red"))
    replayer = FaultReplayer(driver)
    replayer.deadline = math.inf
    driver.faults()
    replayed = replayer.attempt(finding.moves, finding.fault, as_user=True)
    assert [step.kind for step in replayed.steps] == [Kind.CLICK, Kind.GOTO, Kind.SUBMIT]


def test_a_trial_that_needed_no_request_does_not_take_over_an_earlier_trials_request(driver):
    reproductions = {}
    assert triaged(driver, found(driver, saving(row="x")), reproductions)[1]
    step = {"submit": "#save", "fields": {"#title": "a", "#red": "true", "#blue": "false"}}
    assert triaged(driver, found(driver, step), reproductions) == ([step], False)
    assert triaged(driver, found(driver, saving(row="x")), reproductions) == ([step], False)


def test_without_minimizing_a_fault_is_replayed_once_in_all_trials(driver, site):
    reproductions, findings = {}, [found(driver, {"click": "#report"}) for _ in range(2)]
    site.requests.clear()
    for finding in findings:
        triaged(driver, finding, reproductions)
    assert site.paths.count("/report") == 1


def test_a_request_to_an_excluded_url_is_not_sent(resources, browser_name, site, tmp_path):
    site.replaced["/p"] = PAGE
    config = {"url": f"{site.url}/p", "coverage": [], "exclude": {"urls": ["/save"]}}
    with closing(resources.open(Component("page", config, tmp_path), browser_name)) as driver:
        assert not driver.perform(parse_step(saving()))
    assert site.writes == []
