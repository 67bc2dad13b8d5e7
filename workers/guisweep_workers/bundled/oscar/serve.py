"""Serves the shop in OSCAR_DATA on loopback: serve.py PORT. Runs in Oscar's environment."""

import os
import socket
import sys

import django
import waitress
from django.apps import apps
from django.contrib.auth import get_user_model
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application


def serve(port: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
    # Writing a mail would ask a name server for this machine's name.
    socket.getfqdn = lambda name="": "localhost"
    app = StaticFilesHandler(get_wsgi_application())
    apps.get_model("sites.Site").objects.update(domain=f"127.0.0.1:{port}")
    admin = get_user_model().objects.get(username="admin")
    admin.set_password(os.environ["OSCAR_PASSWORD"])
    admin.save()
    # An older Django cannot make requests queue for the database.
    waitress.serve(app, host="127.0.0.1", port=port, threads=4 if django.VERSION >= (5, 1) else 1)


if __name__ == "__main__":
    serve(sys.argv[1])
