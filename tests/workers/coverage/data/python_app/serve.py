"""serve.py PORT threads|forks: runs the function of site_code.pages that the path names."""

import socketserver
import sys
from http.server import BaseHTTPRequestHandler

from site_code import pages


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        text = str(getattr(pages, self.path[1:] or "home")())
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())


Server = {"threads": socketserver.ThreadingTCPServer, "forks": socketserver.ForkingTCPServer}[
    sys.argv[2]
]
Server.allow_reuse_address = True
Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
