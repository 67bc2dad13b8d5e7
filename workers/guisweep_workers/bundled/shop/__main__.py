"""Serves the shop on loopback. Takes the port as its argument, and SHOP_PASSWORD."""

import os
import sys
import threading
from http.server import BaseHTTPRequestHandler

from werkzeug.test import EnvironBuilder
from werkzeug.wrappers import Response

from guisweep_workers.bundled.serve_static import Server
from guisweep_workers.bundled.shop.app import create_app

APP = create_app(os.environ["SHOP_PASSWORD"])
ONE_AT_A_TIME = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    """Keeps connections open, which Flask's own server does not."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def answer(self) -> None:
        path, _, query = self.path.partition("?")
        request = EnvironBuilder(
            path,
            query_string=query,
            method=self.command,
            headers=self.headers.items(),
            data=self.rfile.read(int(self.headers.get("Content-Length", 0))),
        )
        with ONE_AT_A_TIME:
            response = Response.from_app(APP, request.get_environ(), buffered=True)
        self.send_response_only(response.status_code)
        for name, value in response.headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.get_data())

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer  # noqa: N815


Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
