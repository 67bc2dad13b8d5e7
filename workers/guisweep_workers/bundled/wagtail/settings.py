"""The stock project's settings, with its data in WAGTAIL_DATA and nothing from outside."""

import os
import secrets
from pathlib import Path

import django
from stock.settings.base import *  # noqa: F403

DATA = Path(os.environ["WAGTAIL_DATA"])

SECRET_KEY = secrets.token_hex()
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]  # previews are asked for under the site's own name
ROOT_URLCONF = "urls"
# Requests queue for the database, where by default one would fail with "locked".
QUEUE = {"transaction_mode": "IMMEDIATE", "init_command": "PRAGMA synchronous=OFF"}
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA / "wagtail.db",
        "OPTIONS": QUEUE if django.VERSION >= (5, 1) else {},
    }
}
if django.VERSION < (5, 0):  # whose project asks for a manifest of static files, which is not made
    STATICFILES_STORAGE = "django.contrib.staticfiles.storage.StaticFilesStorage"
MEDIA_ROOT = DATA / "media"
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
# A proper hasher would add a second to every start, for an account that lasts one trial.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "loggers": {"django.request": {"handlers": ["console"], "level": "ERROR"}},
}

WAGTAILADMIN_BASE_URL = "http://127.0.0.1"
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAILEMBEDS_FINDERS: list[object] = []
