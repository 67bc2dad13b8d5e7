"""Bare requests find each kind of crash, and a replay says whether a user can reach it."""

import sys

import pytest
from depot import Depot
from trials import Record

from guisweep_workers.core.events import Stepped
from guisweep_workers.core.model import Kind
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.runner import run_trial
from guisweep_workers.tools.app_model.model import AppModel
from guisweep_workers.tools.requests import time_share
from guisweep_workers.tools.requests.explorer import request_explorer


@pytest.fixture
def depot(site, tmp_path):
    Depot(site)
    fetch = f"import urllib.request as r; r.urlopen('{site.url}/reset')"
    keys = {"url": f"{site.url}/", "coverage": [], "restart": f'{sys.executable} -c "{fetch}"'}
    return Component("depot", keys, tmp_path)


@pytest.fixture
def eager(monkeypatch):
    """Gives bare requests nearly all of a budget in steps, as they get in seconds."""
    monkeypatch.setattr(time_share, "_STEPS_PER_DULL_STEP", 100)


def labels(record):
    assert {fault["verdict"] for fault in record.faults} == {"reproducible"}
    return {fault["message"].rpartition("/")[2]: fault["request_only"] for fault in record.faults}


def trial(resources, tool, app, steps):
    described = Trial(tool, app, Budget(steps), screenshots=0, shrink_seconds=120, minimize=False)
    run_trial(described, resources, record := Record())
    return record


def test_scout_finds_every_crash_and_labels_those_that_no_user_reaches(
    resources, shipped, depot, eager
):
    record = trial(resources, shipped("tool", "scout"), depot, 1000)
    assert labels(record) == dict.fromkeys(Depot.BY_USER, False) | dict.fromkeys(
        Depot.BY_REQUEST, True
    )


def test_ats_sends_only_what_a_user_could(resources, shipped, depot, eager):
    record = trial(resources, shipped("tool", "ats"), depot, 1000)
    assert labels(record) == dict.fromkeys(Depot.BY_USER, False)
    requests = [step for step in record.of(Stepped) if step.action.kind is Kind.REQUEST]
    assert len(requests) == record.series("bare_requests")[-1] > 300
    assert all(step.is_offered for step in requests)


@pytest.mark.parametrize(
    ("name", "keys", "offered"),
    [
        ("fuzzer", {}, {True, False}),
        ("ppo", {}, {True}),
        *((name, {"mutate_requests": False}, {True}) for name in ("scout", "fuzzer")),
        *((name, {"requests": False}, set()) for name in ("scout", "ats", "ppo", "fuzzer")),
    ],
)
def test_a_tools_keys_choose_its_requests(resources, shipped, depot, eager, name, keys, offered):
    described = Trial(shipped("tool", name, **keys), depot, Budget(100 if offered else 15))
    run_trial(described, resources, record := Record())
    assert {step.is_offered for step in record.of(Stepped) if step.page} == offered


@pytest.mark.parametrize(
    ("keys", "further"),
    [({}, ()), ({"properties": {"a": {"page": "/e*", "text": "elm"}}}, ["/elm"])],
)
def test_only_a_page_that_looks_new_or_has_a_property_is_left_for_the_browser(
    visit, site, eager, keys, further
):
    site.replaced["/p"] = "".join(f"<a href=/{name}>{name}</a> " for name in ("ash", "elm", "map"))
    site.replaced |= {f"/{name}": f"<h1 class=tree>{name}</h1>" for name in ("ash", "elm")}
    site.replaced["/map"] = "<canvas class=map></canvas>"
    with Exploration(visit("p", **keys), Budget(40), screenshots=0) as exploration:
        requests = request_explorer(exploration, requests=True)
        model = AppModel(exploration, addresses=True, forms=True, requests=requests)
        model.take(model.choice_for(exploration.screen.actions[-1]))
        model.take(next(choice for choice in model.choices() if choice.kind is Kind.RESET))
        model.send_requests()
        untried = {c.url for c in model.choices() if c.url and not model.tries[c.keys.name]}
    assert untried == {"/ash", "/map", *further}
