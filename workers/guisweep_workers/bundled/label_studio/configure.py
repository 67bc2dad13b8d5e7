"""Loads Label Studio's settings, with nothing from outside. Its data is in BASE_DATA_DIR."""

import os
import sys

import label_studio  # type: ignore[import-not-found]
from django.conf import settings


def configure() -> None:
    # Its modules import each other by short names, so its own launcher does this too.
    sys.path.insert(0, label_studio.__path__[0])
    os.environ.update(
        DJANGO_SETTINGS_MODULE="label_studio.core.settings.label_studio",
        LATEST_VERSION_CHECK="false",
        COLLECT_ANALYTICS="false",
        SENTRY_DSN="",
        FRONTEND_SENTRY_DSN="",
    )
    # Requests queue for the database, where by default one would fail with "locked".
    settings.DATABASES["default"]["OPTIONS"].update(
        transaction_mode="IMMEDIATE", init_command="PRAGMA synchronous=OFF"
    )
    # A proper hasher would add a second to every start, for an account that lasts one trial.
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
