import pytest
from driving import do, texts
from sites import PASSWORD, TOKEN

from guisweep_workers.core.errors import AppError
from guisweep_workers.core.model import RESTART


def script(password):
    return [{"submit": "button", "fields": {"[name=user]": "tester", "[name=password]": password}}]


@pytest.mark.parametrize("check", [None, "#inside"])
@pytest.mark.parametrize("step", ["click #again", "reset"])
def test_a_script_logs_in_and_a_lost_login_is_redone(visit, site, monkeypatch, check, step):
    monkeypatch.setenv("SITE_PASSWORD", PASSWORD)
    driver = visit("private", login={"script": script("${oc.env:SITE_PASSWORD}"), "check": check})
    do(driver, step)
    assert ("Private" in texts(driver), site.logins) == (True, 1)
    site.sessions.clear()
    do(driver, step)
    assert ("Private" in texts(driver), site.logins) == (True, 2)


@pytest.mark.parametrize(
    ("on_load", "loads"),
    [
        ("", 2),
        ("if (visits == 2) document.write('<span>Welcome back</span>')", 3),
        ("if (visits == 3) throw new Error('second visit')", 3),
    ],
)
def test_a_restart_skips_loading_the_start_page_again_only_if_that_changes_nothing(
    visit, site, on_load, loads
):
    count = "const visits = localStorage.visits = +(localStorage.visits ?? 0) + 1"
    page = f"<a id=enter href='/home?'>Enter</a><script>{count}; {on_load}</script>"
    site.handlers["/home"] = lambda request: (200, page, {"Cache_Control": "no-store"})
    driver = visit("home?", login=[{"click": "#enter"}])
    first = repr(driver.observe()), [fault.id for fault in driver.faults()]
    site.requests.clear()
    driver.perform(RESTART)
    assert site.paths.count("/home") == loads
    assert (repr(driver.observe()), [fault.id for fault in driver.faults()]) == first


def test_a_wrong_password_fails_and_is_not_repeated(visit):
    with pytest.raises(AppError, match="login failed") as failure:
        visit("private", login=script("wrong-password"))
    assert "wrong-password" not in str(failure.value)


def test_a_step_that_does_not_fit_is_named(visit):
    with pytest.raises(AppError, match=r"step 1: '#nowhere' is not on"):
        visit("private", login=[{"click": "#nowhere"}], wait_seconds=1)


def test_a_login_may_pass_through_another_origin(visit, site, other_site):
    site.sessions = other_site.sessions  # cookies do not depend on the port
    steps = [{"goto": f"{other_site.url}/private"}, *script(PASSWORD)]
    driver = visit("private", login=steps, origins={"login": [other_site.url]})
    assert ("Private" in texts(driver), other_site.logins) == (True, 1)


def test_a_cookie_logs_in_and_stays_out_of_faults(visit, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", TOKEN)
    driver = visit("private", login={"cookies": {"id": "${oc.env:SITE_TOKEN}"}})
    do(driver, "click #go")
    assert [fault.message for fault in driver.faults()] == [
        "Error: bad key id=${oc.env:SITE_TOKEN}"
    ]


def test_a_header_logs_in_and_goes_to_the_app_alone(visit, other_site):
    keys = {"login": {"headers": {"X-Token": TOKEN}}, "origins": {"request": [other_site.url]}}
    driver = visit("private", **keys)
    assert "Private" in texts(driver)
    do(driver, f"goto /faults/reach_out.html?other={other_site.url}")
    do(driver, "click #call")
    assert {headers["X-Token"] for _, headers in other_site.requests} == {None}


def test_credentials_in_the_url_are_sent_as_basic_auth(visit, site):
    assert texts(visit(site.url.replace("://", "://tester:word@") + "/basic-auth")) == ["done"]


def test_every_trial_has_a_clean_profile(visit):
    assert "Private" in texts(visit("private", login=script(PASSWORD)))
    assert "Private" not in texts(visit("private"))


@pytest.mark.parametrize("check", [None, "#inside"])
def test_a_field_to_change_the_password_is_no_lost_login_and_its_page_stays(visit, site, check):
    site.replaced["/change.html"] = (
        '<!doctype html><p>Settings</p><button id=open onclick="document.body.insertAdjacentHTML('
        "'beforeend', '<p>New password</p><input name=password type=password>')\">Change</button>"
    )
    driver = visit("private", login={"script": script(PASSWORD), "check": check})
    do(driver, "goto /change.html")
    do(driver, "click #open")
    assert ("New password" in texts(driver), site.logins) == (True, 1)


def test_a_cookie_that_has_expired_fails_the_trial(visit, site):
    driver = visit("private", login={"cookies": {"id": TOKEN}, "check": "#inside"}, wait_seconds=1)
    site.sessions.clear()
    with pytest.raises(AppError, match="login failed"):
        do(driver, "click #again")


def test_a_start_page_that_is_slow_to_show_the_check_is_not_taken_for_a_lost_login(visit, site):
    site.replaced["/slow_start"] = """<body><script>
    const show = () => document.body.innerHTML = localStorage.in
      ? "<p id=inside>Private</p>"
      : "<button onclick='localStorage.in = 1; fetch(`/logged_in`)'>Enter</button>";
    const { port1, port2 } = new MessageChannel(), end = Date.now() + 700 * !!localStorage.in;
    port1.onmessage = () => (Date.now() < end ? port2.postMessage(0) : show());
    port2.postMessage(0);
    </script>"""
    driver = visit("slow_start", login={"script": [{"click": "button"}], "check": "#inside"})
    assert texts(driver) == ["Private"]
    do(driver, "reset")
    assert (texts(driver), site.paths.count("/logged_in")) == (["Private"], 1)
