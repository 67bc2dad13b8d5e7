"""Serves a tracker on loopback: serve.py PORT FOLDER. Runs in Roundup's environment."""

import os
import sys

import waitress
from roundup.cgi.client import Client
from roundup.cgi.wsgi_handler import RequestDispatcher
from roundup.password import Password


def log_error(client: object, subject: str, html: str, traceback: str) -> None:
    """Print what Roundup would mail to its administrator, since it logs no traceback."""
    print(f"Subject: {subject}", traceback, sep="\n", file=sys.stderr, flush=True)


def serve(port: str, home: str) -> None:
    Client.send_error_to_admin = log_error
    app = RequestDispatcher(home)
    config = app.tracker.config
    config["TRACKER_WEB"] = f"http://127.0.0.1:{port}/"
    db = app.tracker.open("admin")
    db.user.set(db.getuid(), password=Password(os.environ["ROUNDUP_PASSWORD"], config=config))
    db.commit()
    db.close()
    waitress.serve(app, host="127.0.0.1", port=port)


if __name__ == "__main__":
    serve(*sys.argv[1:])
