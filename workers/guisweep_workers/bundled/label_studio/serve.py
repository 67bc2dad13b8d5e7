"""Serves Label Studio on loopback: serve.py PORT. Runs in Label Studio's environment.

Its own launcher would spend seconds at each start on checking the migrations.
"""

import gc
import os
import sys

import waitress
from configure import configure  # type: ignore[import-not-found]
from django.contrib.auth import get_user_model
from django.core.wsgi import get_wsgi_application
from django.urls import resolve


def serve(port: str) -> None:
    gc.disable()  # Imports leave little garbage, and looking for it slows them.
    configure()
    app = get_wsgi_application()
    resolve("/")  # imports the views
    gc.freeze()
    gc.enable()
    admin = get_user_model().objects.get(email="admin@example.com")
    admin.set_password(os.environ["LABEL_STUDIO_PASSWORD"])
    admin.save()
    waitress.serve(app, host="127.0.0.1", port=port)


if __name__ == "__main__":
    serve(sys.argv[1])
