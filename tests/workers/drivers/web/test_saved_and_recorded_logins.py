"""Logins from Playwright's storage state, roles, recorded logins, and a failed login's message."""

import json

import pytest
from driving import do, texts
from sites import TOKEN
from waiting import eventually

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.errors import AppError, InputError
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.secrets import mask
from guisweep_workers.core.trial import Component
from guisweep_workers.drivers.web.browsers.signals import Input
from guisweep_workers.drivers.web.recording.person import PersonsSteps
from guisweep_workers.drivers.web.url_scope import UrlScope
from guisweep_workers.entry.checks import check_app

URL = "http://127.0.0.1:1/"
JWT = "eyJhbGciOiJIUzI1NiJ9.e30"
COOKIE = {"name": "id", "value": TOKEN, "domain": "LocalHost", "path": "/", "expires": -1}
STATE = {
    "cookies": [COOKIE | {"httpOnly": True, "secure": False, "sameSite": "Lax"}],
    "origins": [
        {"origin": "http://localhost:3000", "localStorage": [{"name": "jwt", "value": JWT}]}
    ],
}
FORM = """<form action=/done onsubmit="return Boolean(window.sends)">
<label>Name <input id=name></label>
<input id=secret type=password><input id=keep type=checkbox>
<select id=kind><option>a<option>b</select><button id=enter>Log in</button></form>
<a id=link href=/next>Next</a>"""


@pytest.mark.parametrize("login", ["auth.json", {"storage_state": "auth.json"}])
def test_a_storage_state_logs_in_on_any_port_and_its_tokens_stay_secret(
    visit, site, tmp_path, login
):
    (tmp_path / "auth.json").write_text(json.dumps(STATE), "utf-8-sig")
    site.replaced["/app"] = "<script>document.write(`<p>in as ${localStorage.jwt}</p>`)</script>"
    driver = visit("app", login=login)
    assert texts(driver) == ["in as ***"]
    assert site.requests[-1][1]["Cookie"] == f"id={TOKEN}"
    driver.session.page.window.evaluate("localStorage.jwt = 'renewed'")
    do(driver, "goto /app")
    assert texts(driver) == ["in as renewed"]


def test_a_storage_state_that_no_longer_holds_fails_the_login(visit, site, tmp_path):
    (tmp_path / "auth.json").write_text(json.dumps(STATE))
    site.sessions.clear()
    with pytest.raises(AppError, match="asks for a password"):
        visit("private", login="auth.json")


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"cookies": [COOKIE | {"expires": 5}]}, "have expired"),
        ({"cookies": [COOKIE | {"domain": "example.com"}]}, "no cookie and no local storage"),
        ({"cookies": [COOKIE | {"expires": 5}, COOKIE | {"name": "b"}]}, "'id' in the storage"),
        ({"cookies": [{"name": "id"}]}, "the key 'cookies.0.value' is missing"),
        ({"origins": [{"origin": "http://localhost:x"}]}, "no web address"),
    ],
)
def test_a_useless_storage_state_is_refused_before_anything_starts(tmp_path, state, message):
    (tmp_path / "auth.json").write_text(json.dumps(state))
    with pytest.raises(InputError, match=message):
        check_app(Component("a", {"url": URL, "login": "auth.json"}, tmp_path))


def test_a_cookie_as_firefox_saves_it_logs_in(visit, site, tmp_path):
    cookies = [COOKIE | {"sameSite": "None"}, COOKIE | {"name": "_gid", "expires": 5}]
    (tmp_path / "auth.json").write_text(json.dumps({"cookies": cookies}))
    visit("blank.html", login="auth.json")
    assert site.requests[-1][1]["Cookie"] == f"id={TOKEN}"


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        ({"expires": 5}, "'id' in the storage state has expired"),
        ({"value": "long" * 1100}, "refuses"),
    ],
)
def test_a_cookie_that_the_browser_would_drop_fails_the_login(visit, tmp_path, lost, message):
    cookies = [COOKIE | lost, COOKIE | {"name": "theme", "value": "dark"}]
    (tmp_path / "auth.json").write_text(json.dumps({"cookies": cookies}))
    with pytest.raises((AppError, InputError), match=message):
        visit("blank.html", login="auth.json")


def test_with_a_check_the_app_decides_whether_it_needs_an_expired_cookie(visit, tmp_path):
    cookies = [COOKIE, COOKIE | {"name": "access", "expires": 5}]
    (tmp_path / "auth.json").write_text(json.dumps({"cookies": cookies}))
    assert texts(visit("blank.html", login={"storage_state": "auth.json", "check": "body"}))


@pytest.mark.parametrize(
    "record",
    [
        {"value": {"id": "me", "seen": [1999]}},
        {"valueEncoded": ["o", "id", "me", "seen", ["a", {"d": "1999-06-01T00:00:00Z"}]]},
        {
            "valueEncoded": {
                "o": [{"k": "id", "v": "me"}, {"k": "seen", "v": {"a": [{"bi": "1999"}]}}]
            }
        },
    ],
)
def test_a_login_in_indexeddb_is_there_before_the_page_asks(visit, site, tmp_path, record):
    index = {"name": "by_id", "keyPath": "id", "multiEntry": False, "unique": True}
    store = {"name": "users", "keyPath": "id", "indexes": [index], "records": [record]}
    databases = [{"name": "auth", "version": 2, "stores": [store]}]
    origin = {"origin": "http://localhost:3000", "localStorage": [], "indexedDB": databases}
    (tmp_path / "auth.json").write_text(json.dumps({"cookies": [], "origins": [origin]}))
    site.replaced["/app"] = """<p id=who></p><script>
    indexedDB.open("auth", 2).onsuccess = ({ target }) => {
      const users = target.result.transaction("users").objectStore("users");
      users.index("by_id").get("me").onsuccess = (got) => who.append(got.target.result.seen[0]);
    }</script>"""
    driver = visit("app", login={"storage_state": "auth.json", "check": "#who:not(:empty)"})
    assert "1999" in texts(driver)[0]


def test_no_copy_of_a_storage_state_is_stored(tmp_path):
    (tmp_path / "auth.json").write_text(json.dumps(STATE))
    facts = check_app(Component("a", {"url": URL, "login": "auth.json"}, tmp_path))
    assert (facts.files, facts.packed) == ((), (tmp_path / "auth.json",))


def test_a_failed_login_names_the_nearest_locators_and_keeps_the_page(visit, site):
    site.replaced["/form"] = FORM
    with pytest.raises(AppError, match=r"'#log-in' is not on .* nearest there: #enter") as error:
        visit("form", login=[{"click": "#log-in"}], wait_seconds=0.2)
    assert error.value.screenshot.startswith(b"\xff\xd8")


ROLES = {"admin": {"cookies": {"id": "one"}}, "viewer": "viewer.yaml", "visitor": None}


@pytest.mark.parametrize(
    ("role", "login"),
    [
        (None, {"cookies": {"id": "one"}, "check": "#me"}),
        ("viewer", {"script": "viewer.yaml", "check": "#me"}),
        ("visitor", {}),
    ],
)
def test_a_role_gives_the_login_and_shares_its_other_keys(role, login):
    spec = AppSpec.parse({"url": URL, "login": {"check": "#me"}, "roles": ROLES, "role": role}, "a")
    assert spec.login.model_dump(exclude_defaults=True) == login


def test_an_unknown_role_is_refused_and_a_roles_secrets_are_masked():
    with pytest.raises(InputError, match="Did you mean 'admin'"):
        AppSpec.parse({"url": URL, "roles": ROLES, "role": "admn"}, "a")
    assert mask({"roles": ROLES})["roles"] == ROLES | {"admin": {"cookies": {"id": "***"}}}


@pytest.fixture
def recording(visit, site):
    site.replaced |= {"/form": FORM, "/next": "<p>next</p>", "/typed": "<p>typed</p>"}
    driver = visit("form")
    recorder, events = PersonsSteps(driver.session.page.profile.scope, str), []
    driver.session.page.window.hand_to_user(lambda event: (events.append(event), recorder(event)))
    eventually(lambda: events, 10)
    return driver, recorder, events


@pytest.mark.chromium_only
@pytest.mark.parametrize("last", ["click #enter", "enter #secret"])
def test_a_recorded_form_is_one_step_whose_password_is_a_reference(recording, last):
    driver, recorder, events = recording
    for step, value in (("type #name", "Ada"), ("click #keep", None), ("select #kind", "b")):
        do(driver, step, value)
    do(driver, "type #secret", "hunter2")
    do(driver, last)
    fields = {"#name": "Ada", "#keep": "true", "#kind": "b", "#secret": "${oc.env:APP_PASSWORD}"}
    assert recorder.steps == (Action(Kind.SUBMIT, last.split()[1], fields=tuple(fields.items())),)
    assert "hunter" not in str(events)


@pytest.mark.chromium_only
def test_a_typed_address_is_recorded_and_the_page_behind_a_link_is_not(recording):
    driver, recorder, _ = recording
    steps = ["click #keep", "click #link", "back", "goto /typed"]
    for step in steps:
        do(driver, step)
    assert list(map(str, recorder.steps)) == steps


@pytest.mark.parametrize("order", [("back", "loaded"), ("loaded", "back")])
def test_going_back_is_one_step_whichever_of_its_events_comes_first(order):
    recorder = PersonsSteps(UrlScope("http://app"), str)
    for kind in (*order, "arrived", "loaded"):
        recorder(Input("tab", kind, target="http://app/form"))
    assert list(map(str, recorder.steps)) == ["back", "goto /form"]
