"""A loopback server for the tiny pages, with a few routes that misbehave."""

import base64
import contextlib
import hashlib
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

PAGES = Path(__file__).with_name("pages")
PASSWORD = "s3cret & <odd>"
TOKEN = "token-abcdef"


class Site(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.requests = []  # path and headers
        self.folders = {}  # by the start of the path
        self.replaced = {}  # pages that stand in for files, by path
        self.handlers = {}  # by path; each returns a body, or a status, a body and headers
        self.on_message = lambda text: text  # returns a socket's reply
        self.writes = []  # method and path
        self.sessions = {TOKEN}
        self.logins = 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()

    def handle_error(self, request, client_address):
        """Browsers hang up all the time."""


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        self.server.requests.append((path, self.headers))
        name = path.split("/")[1].replace("-", "_")
        self.server.writes += [f"{self.command} {path}"] * (self.command != "GET")
        if handler := self.server.handlers.get(path):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(
                errors="replace"
            )
            response = handler(self)
            status, body, headers = (200, response, {}) if isinstance(response, str) else response
            self.answer(status, body, **headers)
        elif path in self.server.replaced:
            self.answer(200, self.server.replaced[path])
        elif route := getattr(self, f"route_{name}", None):
            with contextlib.suppress(OSError):
                route(path, query)
        else:
            super().do_GET()

    do_POST = do_DELETE = do_GET  # noqa: N815

    def translate_path(self, path):
        path = path.partition("?")[0]
        for start, folder in self.server.folders.items():
            if path.startswith(start):
                return str(folder / path.removeprefix(start))
        return str(PAGES / path.lstrip("/"))

    def log_message(self, *args):
        pass

    def answer(self, status, body="<p>done</p>", **headers):
        self.send_response(status)
        kind = "text/javascript" if self.path.endswith(".js") else "text/html"
        headers = {"Content_Type": kind, "Access_Control_Allow_Origin": "*"} | headers
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def route_status(self, path, query):
        self.answer(int(path.split("/")[2]))

    def route_slow(self, path, query):
        self.server.closing.wait(float(query))
        self.answer(200, Cache_Control="no-store")

    def route_redirect(self, path, query):
        self.answer(302, Location=query)

    def route_download(self, path, query):
        self.answer(200, Content_Disposition="attachment; filename=report.txt")

    def route_basic_auth(self, path, query):
        self.answer(
            200 if self.headers["Authorization"] else 401, WWW_Authenticate='Basic realm="x"'
        )

    def route_sandboxed(self, path, query):
        self.answer(200, Content_Security_Policy="sandbox")

    def route_private(self, path, query):
        shown = f"{self.headers['Cookie']} {self.headers['X-Token']}"
        inside = any(session in shown for session in self.server.sessions)
        page = PAGES / "login" / ("private.html" if inside else "form.html")
        self.answer(200, page.read_text(), Cache_Control="no-store")

    def route_login(self, path, query):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if form.get("password") != [PASSWORD]:
            self.answer(303, Location="/private")
            return
        self.server.logins += 1
        self.server.sessions.add(session := f"session-{self.server.logins}")
        self.answer(303, Location="/private", Set_Cookie=f"id={session}")

    def route_graphql(self, path, query):
        codes = {"no price": "INTERNAL_SERVER_ERROR", "no such coupon": "BAD_USER_INPUT"}
        errors = [
            {"message": message, "path": ["cart", 0, "total"], "extensions": {"code": code}}
            for message, code in codes.items()
        ]
        self.answer(200, json.dumps({"data": None, "errors": errors}))

    def route_socket(self, path, query):
        """A WebSocket for short texts. With a code as its query, it closes at once."""
        key = f"{self.headers['Sec-WebSocket-Key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
        self.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        self.wfile.write(b"Sec-WebSocket-Accept: %s\r\n\r\n" % accept)
        if query:
            self.wfile.write(b"\x88\x02" + int(query).to_bytes(2))
        while (head := self.rfile.read(6))[:1] == b"\x81":
            text = bytes(b ^ head[2 + i % 4] for i, b in enumerate(self.rfile.read(head[1] & 127)))
            if reply := (self.server.on_message(text.decode()) or "").encode():
                size = bytes([len(reply)]) if len(reply) < 126 else b"~" + len(reply).to_bytes(2)
                self.wfile.write(b"\x81" + size + reply)

    def route_hang_up(self, path, query):
        self.connection.close()

    def route_loop(self, path, query):
        self.answer(302, Location=path)
