"""A bare request goes out in the browser's session, under the rules of the app's file."""

import json
import secrets
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import parse_qs

import pytest
from sites import PASSWORD
from trials import Record

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.requests import link_request
from guisweep_workers.core.trial import Budget
from guisweep_workers.referee.exploration import Exploration


@pytest.fixture
def record():
    return Record()


@pytest.fixture
def explore(visit, record):
    with ExitStack() as stack:

        def explore(page="p", **keys):
            driver = visit(page, **keys)
            return stack.enter_context(Exploration(driver, Budget(100), record, screenshots=0))

        yield explore


def get(exploration, url, page="/p"):
    return exploration.send(link_request(url), page)


def with_values(request, **values):
    return replace(request, fields=tuple((dict(request.fields) | values).items()))


def test_cookies_go_both_ways(explore, site):
    site.replaced["/p"] = "<script>document.cookie='a=1'; document.cookie='c=3'</script>Home"
    site.handlers["/set"] = lambda request: (302, "", {"Set_Cookie": "b=2", "Location": "/unset"})
    site.handlers["/unset"] = lambda request: (200, "", {"Set_Cookie": "c=; Max-Age=0"})
    site.handlers["/echo"] = lambda request: (
        f"<p>{request.headers['Cookie']}</p><a href=/echo>x</a>"
    )
    site.replaced["/p"] += "<a href=/echo>Echo</a>"
    exploration = explore()
    assert [request.status for request in get(exploration, "/set").requests] == [302, 200]
    assert site.requests[-1][1]["Cookie"] == "a=1; c=3; b=2"
    assert exploration.goto("/echo").widgets[0].text == "a=1; b=2"


def test_each_write_gets_a_token_that_is_not_spent(explore, site, record):
    issued, unspent = [], set()

    def page(request):
        issued.append(f"Qm83{secrets.token_hex(12)}")
        unspent.add(issued[-1])
        return f"<form method=post action=/save><input type=hidden name=csrf value={issued[-1]}>"

    def save(request):
        (token,) = parse_qs(request.body)["csrf"]
        status = 200 if token in unspent else 403
        unspent.discard(token)
        return status, "", {}

    site.handlers |= {"/p": page, "/save": save}
    exploration = explore()
    (form,) = get(exploration, "/p").document.forms
    assert [exploration.send(form.request(), "/p").document.status for _ in range(3)] == [200] * 3
    get(exploration, "/p")
    unspent.clear()
    exploration.restart()
    assert exploration.send(form.request(), "/p").document.status == 200
    assert not [token for token in issued if token in repr(record)]


def test_only_what_a_user_can_enter_is_offered(explore, site):
    site.replaced["/p"] = """<form method=post action=/save><input type=hidden name=id value=7>
        <input name=title maxlength=9 required><input type=number name=count min=1 value=1>
        <select name=size><option>S<option value=l>Large</select><button name=go value=1>Go"""
    exploration = explore()
    (form,) = get(exploration, "/p").document.forms
    valid = with_values(form.request(), title="a")
    assert valid.fields == (("id", "7"), ("title", "a"), ("count", "1"), ("size", "S"), ("go", "1"))
    assert exploration.is_offered(with_values(valid, title="<é>", count="99", size="l"))
    for change in (
        *({"id": "8"}, {"title": ""}, {"title": "x" * 10}, {"title": "a\nb"}, {"count": "0"}),
        *({"count": "x"}, {"count": "1.5"}, {"size": "XL"}, {"other": "1"}),
    ):
        assert not exploration.is_offered(with_values(valid, **change)), change
    assert not exploration.is_offered(replace(valid, fields=valid.fields[1:]))


def test_the_links_in_the_response_to_a_hand_made_request_are_not_offered(explore, site):
    site.handlers["/p"] = lambda request: f"<a href='{request.path}&page=2'>Next</a>"
    exploration = explore("p?a=1")
    (offered,) = get(exploration, "/p?a=1&page=2").document.links
    (tainted,) = get(exploration, "/p?a=word").document.links
    assert [exploration.allow_goto(url) for url in (offered, tainted)] == [True, False]


def test_nothing_that_the_app_file_excludes_is_requested(explore, site, other_site):
    site.replaced["/p"] = f"""<a href=/ok>Ok</a><a href=/secret>A</a><a href=/bye>Log out</a>
        <nav class=danger><a href=/wipe>B</a></nav><a href={other_site.url}/>C</a>
        <form method=post action=/save><input name=host value=db><input name=title>
        <button>Save</button><button class=danger name=drop>Drop</button></form>"""
    exploration = explore(exclude={"urls": ["/secret"], "selectors": [".danger", "[name=host]"]})
    document = get(exploration, "/p").document
    (form,) = document.forms
    assert (document.links, form.label) == (("/ok",), "Save")
    site.requests.clear()
    assert get(exploration, "/secret").document is None
    assert get(exploration, "/logout").document is None
    assert exploration.send(with_values(form.request(), host="other"), "/p").document is None
    for target in ("/secret", other_site.url):
        assert get(exploration, f"/redirect?{target}").document.status == 302
    assert (site.paths, other_site.requests) == (["/redirect"] * 2, [])


def test_an_app_whose_data_must_be_kept_gets_only_the_links_of_its_screens(explore, site):
    site.replaced["/p"] = "<a href=/list>List</a><form method=post><button>Go</button></form>"
    site.replaced["/list"] = "<a href='/item?op=3' onclick='return confirm()'>Delete</a>"
    exploration = explore(disposable=False)
    document = get(exploration, "/list").document
    assert (document.status, document.links) == (200, ())
    for target in ("GET /list?page=x", "GET /item?op=3", "POST /p"):
        assert exploration.send(Action(Kind.REQUEST, target), "/p").document is None
    assert site.writes == []


def test_an_app_cannot_make_a_request_carry_a_variable(explore, site, monkeypatch):
    monkeypatch.setenv("PRIVATE", "hunter")
    site.replaced["/p"] = """<a href="/a?x=${oc.env:PRIVATE}">A</a><code>${oc.env:PRIVATE}</code>
        <form method=post><input name=a value="${oc.env:PRIVATE}">
        <select name=b><option>1<option>${oc.env:PRIVATE}</select></form>"""
    assert "PRIVATE" not in repr(get(explore(), "/p").document)


@pytest.mark.chromium_only
def test_a_scripts_call_is_repeated_with_its_headers_here_and_in_a_replay(visit, site, record):
    token = f"Qm83{secrets.token_hex(12)}"
    headers = {
        "Content-Type": "application/json",
        "Authorization": f"Bearer {token}",
        "X-Api": "v2",
    }
    options = json.dumps({"method": "POST", "body": '{"n": 1}', "headers": headers})
    site.replaced["/p"] = f"""<button id=go>Go</button><script>
        localStorage.auth = JSON.stringify({{token: "{token}"}});
        go.onclick = () => fetch("/api", {options});</script>"""

    def api(request):
        if (request.headers["Authorization"], request.headers["X-Api"]) != (
            f"Bearer {token}",
            "v2",
        ):
            return 401, "", {}
        return 200 if json.loads(request.body)["n"] == 1 else 500, "", {}

    site.handlers["/api"] = api
    with Exploration(driver := visit("p"), Budget(9), record, screenshots=0) as exploration:
        exploration.step(Action(Kind.CLICK, "#go"))
        (call,) = (call.request for call in exploration.browser_calls() if not call.is_page)
        assert exploration.send(call, "/p").is_offered
        reply = exploration.send(mutant := replace(call, value='{"n": null}'), "/p")
    assert (reply.is_offered, [f.message for f in reply.faults]) == (False, ["500 POST /api"])
    assert token not in repr(record)
    assert driver.perform(mutant)
    assert tuple(driver.faults()) == reply.faults


def test_a_lost_login_is_renewed_and_is_never_repeated_by_a_tool(explore, site):
    login = [{"submit": "button", "fields": {"[name=password]": PASSWORD}}]
    exploration = explore("private", login=login, restart="true")
    assert {call.request.target for call in exploration.browser_calls()} <= {"GET /private"}
    get(exploration, "/private", "/private")
    site.sessions.clear()
    assert get(exploration, "/private", "/private").document.has_password_field
    assert not get(exploration, "/private", "/private").document.has_password_field
    assert site.logins == 2


@pytest.mark.parametrize(
    ("url", "kinds"),
    [
        ("/status/500", ["server_error"]),
        ("/status/501", []),
        ("/status/404", []),
        ("/hang-up", ["no_answer"]),
        ("/loop", ["redirect_loop"]),
    ],
)
def test_a_failed_request_is_a_fault(explore, site, url, kinds):
    site.replaced["/p"] = "Home"
    assert [fault.kind for fault in get(explore(extra_faults=["broken_link"]), url).faults] == kinds


APOLOGISING = """
import logging, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, _, query = self.path.partition("?")
        level, _, status = query.partition("=")
        try:
            level and int(level)
        except ValueError:
            getattr(logging, level)("It failed", exc_info=True)
        self.send_response(int(status or 200))
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<a href=/?error=200>Sorry</a>")

HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def test_a_traceback_behind_a_successful_response_is_a_fault(explore, tmp_path):
    (tmp_path / "app.py").write_text(APOLOGISING)
    exploration = explore("http://127.0.0.1:{port}/", start="{python} app.py {port}")
    assert get(exploration, "/?warning=200", "/").faults == ()
    assert get(exploration, "/?error=400", "/").faults == ()
    (fault,) = get(exploration, "/?error=200", "/").faults
    assert (fault.kind, fault.cause.partition(":")[0]) == ("server_log", "ValueError")
    assert exploration.goto("/?error=200").url == "/?error=200"
    assert exploration.board.findings[fault.id].times == 2
