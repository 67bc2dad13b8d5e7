from types import SimpleNamespace

import pytest

from guisweep_workers.core.model import Action, Kind, Request, Screen
from guisweep_workers.core.operations import Operations
from guisweep_workers.core.writes import Write
from guisweep_workers.triage.flows import WriteWatcher

TIPS = Request("GET", "/tips", 404, "GET /tips")
REFUSED = Request("POST", "/projects", 400, "POST /projects")


@pytest.mark.parametrize(
    ("requests", "problem"), [([TIPS], ""), ([TIPS, REFUSED], "400 POST /projects")]
)
def test_another_requests_error_is_not_given_as_the_reason_for_a_failed_write(requests, problem):
    driver = SimpleNamespace(
        observe=lambda: Screen("/projects", ()),
        perform=lambda action: True,
        requests=lambda: requests,
        faults=list,
        operations=Operations(),
    )
    watcher = WriteWatcher(driver, keeps_data=False)
    watcher.wanted = Write("POST /projects", "click #create", "/projects")
    watcher.perform(Action(Kind.CLICK, "#create"))
    assert watcher.problem == problem
