"""Serves a stock project on loopback: serve.py PROJECT PORT. Runs in Wagtail's environment.

With no port, it makes the database.
"""

import os
import socket
import sys

import django
import waitress
from django.apps import apps
from django.contrib.auth import get_user_model
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application


def prepare() -> None:
    django.setup()
    call_command("migrate", verbosity=0)
    get_user_model().objects.create_superuser("admin", "admin@example.com")
    get_user_model().objects.create_user("editor", "editor@example.com")
    apps.get_model("home.HomePage").objects.get().save_revision().publish()  # as an import would


def serve(port: str) -> None:
    # Writing a mail would ask a name server for this machine's name.
    socket.getfqdn = lambda name="": "localhost"
    app = StaticFilesHandler(get_wsgi_application())
    admin = get_user_model().objects.get(username="admin")
    admin.set_password(os.environ["WAGTAIL_PASSWORD"])
    admin.save()
    # An older Django cannot make requests queue for the database.
    waitress.serve(app, host="127.0.0.1", port=port, threads=4 if django.VERSION >= (5, 1) else 1)


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
    if sys.argv[2:]:
        serve(sys.argv[2])
    else:
        prepare()
