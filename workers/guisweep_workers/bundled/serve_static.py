"""Serves a folder on loopback: serve_static.py PORT FOLDER."""

import sys
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from socketserver import ThreadingTCPServer


class Server(ThreadingTCPServer):
    """Not `HTTPServer`, which looks up its own name when it starts."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        # Browsers ask for an icon on their own, so its absence is not the app's broken link.
        if self.path == "/favicon.ico":
            self.send_response(HTTPStatus.NO_CONTENT)
            self.end_headers()
        else:
            super().do_GET()

    def do_OPTIONS(self) -> None:
        # An app may ask whether it can save here. The default, 501, would count as its fault.
        self.send_response(HTTPStatus.NO_CONTENT)
        self.send_header("Allow", "GET, HEAD, OPTIONS")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


if __name__ == "__main__":
    port, folder = sys.argv[1:]
    Server(("127.0.0.1", int(port)), partial(Handler, directory=folder)).serve_forever()
