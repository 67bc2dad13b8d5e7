"""The driver says why it waited, and why it logged in again."""

import logging
import re

import pytest
from driving import do
from sites import PASSWORD

from guisweep_workers.core.logs import logging_to


@pytest.fixture
def log():
    with logging_to((lines := []).append, "guisweep_workers"):
        yield lines


def test_a_long_wait_names_its_request(visit, log):
    driver = visit("waiting/slow_request.html")
    do(driver, "click #go")
    assert any(re.fullmatch(r"Waited \d\.\d s for GET /slow\.", line) for line in log), log


def test_a_renewed_login_is_explained_and_its_password_is_never_logged(visit, site, log):
    fields = {"[name=user]": "tester", "[name=password]": PASSWORD}
    driver = visit("private", login=[{"submit": "button", "fields": fields}])
    site.sessions.clear()
    do(driver, "click #again")
    assert "Logging in again, since the start page shows that the login is lost." in log
    # Only the driver knows that this value is a password.
    logging.getLogger("guisweep_workers.tools.mine").info("It shows %s", PASSWORD)
    assert log[-1] == "It shows ${oc.env:APP_PASSWORD}"
