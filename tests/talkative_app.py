"""An app that prints, shows and throws every secret that it gets: talkative_app.py PORT SEED.

The secrets that it hands out follow from the seed, so that a test knows them.
"""

import json
import os
import random
import string
import sys
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

VARIABLES = ("STRIPE_TOKEN", "DB_PASS", "PAYMENTS", "DATABASE_URL", "SECRET_KEY", "SIGNING_KEY")
SOURCES = (
    *VARIABLES,
    *("password", "login_cookie", "login_header", "url_token", "saved_cookie", "saved_item"),
    *("saved_record", "session", "renewed_session", "link_token", "call_token", "stored_token"),
    "script_header",
)
PAGE = """<p>Hello</p><a href="/crash?id=1&csrf_token={link_token}">Report</a>
<button id=call onclick="fetch('/crash?access_token={call_token}',
  {{headers: {{'X-CSRF-Token': '{script_header}'}}}})">Call</button>
<button id=throw onclick="throw new Error(JSON.stringify([localStorage, sessionStorage,
  document.cookie, window.record]))">Throw</button>
<script>sessionStorage.auth = JSON.stringify({{refreshToken: "{stored_token}"}});
indexedDB.open("db").onsuccess = ({{target}}) => {{
  target.result.transaction("s").objectStore("s").getAll().onsuccess = (got) =>
    (window.record = got.target.result) }}</script>"""


def planted(seed):
    rng, signs = random.Random(seed), string.ascii_letters + string.digits
    return {name: "".join(rng.choices(signs, k=rng.randint(28, 40))) for name in SOURCES}


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        cookie = f"id={quote('s:' + SECRETS['session'])}; HttpOnly"
        is_right = form["password"] == [SECRETS["password"]]
        self.answer(303, "", Location="/", Set_Cookie=cookie if is_right else "id=")

    def do_GET(self):
        address, cookie = urlsplit(self.path), unquote(self.headers.get("Cookie", ""))
        if "s:" not in cookie:
            self.answer(200, "<form method=post><input type=password name=password><button>In")
        elif address.path != "/crash":
            self.answer(200, PAGE.format(**SECRETS))
        else:
            words = [word for value in self.headers.values() for word in unquote(value).split()]
            known = [*words, *parse_qs(address.query).values(), *map(os.environ.get, VARIABLES)]
            told = json.dumps([*known, SECRETS["password"], SECRETS["renewed_session"]])
            try:
                raise PermissionError(f"refused: {told}")
            except PermissionError:
                print(told, traceback.format_exc(), sep="\n", file=sys.stderr, flush=True)
            shown = "".join(f"<p>Wrong: {value}" for value in known)
            renewed = f"id={quote('s:' + SECRETS['renewed_session'])}; HttpOnly"
            self.answer(500, f"{shown}<a href=/>Home</a>", Set_Cookie=renewed)


if __name__ == "__main__":
    SECRETS = planted(int(sys.argv[2]))
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
