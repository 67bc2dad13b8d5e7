"""A small web app with one trouble, which its arguments name: PORT TROUBLE."""

import os
import sys
import time
import traceback
import uuid
from functools import partial
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from urllib.parse import parse_qs

PASSWORD = 'Zq7 k&"x/W9'
LOGIN = """<form method=post action=/login><input name=user><input name=password type=password>
<button id=enter>Log in</button></form>"""
PROFILE = """<form method=post action=/profile><label>Name <input name=name value="{}"></label>
<button id=save>Save</button></form>"""
NEW_PASSWORD = """<form method=post action=/password><input name=password type=password>
<button id=change>Change</button></form>
<button id=more onclick="this.after('Opened')">More</button>"""
SHOP_PAGES = {
    "/checkout": """<form method=post><input id=name name=name><button id=pay>Pay</button></form>
<script src=/page-checkout.js></script>""",
    "/orders": "<script src=/page-orders.js></script><script>fetch('/api/orders')</script>",
}
WITH_LOGIN = ("expires", "expires_quietly", "account", "echoes", "shuts_out", "logs_out")


class App(ThreadingHTTPServer):
    def __init__(self, trouble, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.trouble = trouble
        self.user, self.password = "tester", PASSWORD
        self.requests = self.logins = 0
        self.sessions = {}  # each with its number of requests
        self.is_locked = False
        self.names, self.turns = set(), cycle((False, False, True))
        self.log = sys.stderr

    def handle_error(self, request, client_address):
        """Browsers hang up all the time."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.form = {key: value for key, (value, *_) in parse_qs(body).items()}
        try:
            if self.server.trouble == "shuts_out" and self.server.requests > 12:
                self.send(429, "Too many requests")
            elif self.server.trouble not in WITH_LOGIN or self.admits():
                getattr(self, self.server.trouble)()
        except (LookupError, ArithmeticError):
            traceback.print_exc(file=self.server.log)
            self.server.log.flush()
            self.page("Sorry", 500)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *args):
        pass

    def send(self, status, body="", **headers):
        self.send_response(status)
        for name, value in (
            {"Content_Type": "text/html", "Cache_Control": "no-store"} | headers
        ).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def page(self, content="", status=200, links=("a", "b", "c")):
        menu = " ".join(f"<a id=to-{name} href=/{name}>Page {name}</a>" for name in links)
        head = "<!doctype html><link rel=icon href=data:,><a id=home href=/>Home</a>"
        self.send(status, f"{head} {menu}<h1>{escape(self.path)}</h1>{content}")

    def admits(self):
        server, session = self.server, self.headers.get("Cookie", "")
        if self.path == "/login" and self.form == {
            "user": server.user,
            "password": server.password,
        }:
            server.logins += 1
            server.sessions[session := f"id={uuid.uuid4()}"] = 0
            self.send(303, Location="/", Set_Cookie=session)
        elif session not in server.sessions:
            self.send(200, LOGIN)
        else:
            server.sessions[session] += 1
            return True
        return False

    def inner(self, respond):
        self.page() if self.path == "/" else respond()

    # The troubles

    def none(self):
        self.page()

    def dies_late(self):
        self.page(status=500 if self.server.requests > 12 else 200)

    def many_faults(self):
        links = [f"old-{letter}" for letter in "abcdefghijkl"]
        if self.path.startswith("/old") or self.path == "/new":
            self.page("Sorry", 500, ())
        else:
            self.page(links=links + ["new"] * Path("has-new-fault").exists())

    def exits(self):
        os._exit(1) if self.path == "/b" else self.page()

    def deadlocks(self):
        self.server.is_locked |= self.path == "/b"
        time.sleep(60) if self.server.is_locked else self.page()

    def has_dead_calls(self):
        buttons = (
            f"<button onclick=fetch('/{name}').then(()=&gt;1)>{name}</button>" for name in "ab"
        )
        self.send(200, "".join(buttons)) if self.path in ("/", "/favicon.ico") else time.sleep(60)

    def exits_once(self):
        if self.path == "/b" and not Path("has-exited").exists():
            Path("has-exited").touch()
            os._exit(1)
        self.page()

    def needs_a_number(self):
        self.page(
            status=200 if self.path.partition("=")[2].isdecimal() or "=" not in self.path else 500
        )

    def fails_once(self):
        is_first = self.path == "/b" and not Path("has-failed").exists()
        if is_first:
            Path("has-failed").touch()
        self.page(status=500 if is_first else 200)

    def closes(self):
        self.inner(self.connection.close)

    def loops(self):
        self.inner(lambda: self.send(302, Location=self.path))

    def forbids(self):
        self.page(status=403)

    def lacks_script(self):
        self.send(
            200, "<div id=app></div><script src=/app.js></script>"
        ) if self.path == "/" else self.send(404)

    def has_dead_buttons(self):
        self.send(
            200, "<button>Go</button><script src=/app.js></script>"
        ) if self.path == "/" else self.send(404)

    def lacks_pages(self):
        self.inner(lambda: self.page("Not found", 404))

    def has_empty_pages(self):
        self.inner(lambda: self.send(200))

    def lacks_one_page(self):
        self.page(status=404 if self.path == "/b" else 200)

    def lacks_links(self):
        self.page(links=())

    def two_bugs(self):
        if self.path == "/bug?first":
            self.form["absent"]
        elif self.path == "/bug?second":
            self.send(1 // 0)
        self.page("<a href=/bug?first>First</a> <a href=/bug?second>Second</a>", links=())

    def expires(self, status=403):
        if self.server.sessions[self.headers["Cookie"]] > 20:
            self.send(status, f"<h1>Session expired on {escape(self.path)}</h1>")
        else:
            self.page("<p id=inside>Logged in</p>")

    def expires_quietly(self):
        self.expires(200)

    shuts_out = expires

    def logs_out(self):
        if self.path == "/":
            self.page("<p id=inside>Logged in</p>")
        else:
            self.server.sessions.clear()
            self.send(303, Location="/")

    def account(self):
        server = self.server
        if self.command == "POST":
            server.user = self.form.get("name", server.user)
            server.password = self.form.get("password", server.password)
        forms = {"/profile": PROFILE.format(escape(server.user)), "/password": NEW_PASSWORD}
        content = forms.get(self.path, "<p id=inside>Logged in</p><a href=/bug>Bug</a>")
        self.page(content, 500 if self.path == "/bug" else 200, ("profile", "password"))

    def sells(self):
        """A shop with one old bug, and with the break that its server's `broken` names."""
        broken, name = getattr(self.server, "broken", ""), self.form.get("name", "")
        page = partial(self.page, links=("checkout", "orders"))
        if broken == "flickers" and self.path == "/orders" and next(self.server.turns):
            page("Sorry", 500)
        elif self.path == "/api/orders":
            time.sleep({"hangs": 60, "is_slow": 2.5}.get(broken, 0))
            self.send(200, "Two orders")
        elif self.path.endswith(".js"):
            self.send(404 if (broken, self.path) == ("lacks_script", "/page-checkout.js") else 200)
        elif self.command == "GET":
            page(SHOP_PAGES.get(self.path, ""))
        elif broken.isdigit() or not name.isascii() or name in self.server.names:
            page("Sorry", int(broken) if broken.isdigit() else 422 if name.isascii() else 500)
        else:
            self.server.names.update([name] * (broken == "keeps_names"))
            page("" if broken == "forgets" else f"<p>Ordered by {escape(name)}</p>")

    def echoes(self):
        script = "throw new Error('bad ' + JSON.stringify({password: this.textContent}))"
        if self.path == "/a":
            raise KeyError(repr(self.server.password))
        button = f'<button onclick="{script}">{escape(PASSWORD)}</button>'
        self.page(f"<p id=inside>Hello</p>{button}<button>No</button>")


if __name__ == "__main__":
    App(sys.argv[2], int(sys.argv[1])).serve_forever()
