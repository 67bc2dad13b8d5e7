"""Runs I Hate Money in its own environment: serve.py FOLDER [PORT].

Without a port, it only makes the database in that folder.
"""

import secrets
import socket
import sys
from types import SimpleNamespace
from typing import Any

import email_validator
import waitress
from flask import request, session
from ihatemoney.currency_convertor import CurrencyConverter
from ihatemoney.models import Project, db
from ihatemoney.run import create_app
from werkzeug.security import generate_password_hash

EMPTY_PROJECT = "holiday"


def stay_offline() -> None:
    currencies = CurrencyConverter().get_currencies()
    rates = {code: 1 + position / 100 for position, code in enumerate(currencies)}
    CurrencyConverter.get_rates = lambda _: rates
    # Both would ask a name server: for a mail domain, and for this machine's name.
    email_validator.CHECK_DELIVERABILITY = False
    socket.getfqdn = lambda name="": "localhost"


def offer_empty_project() -> None:
    """Lists a project without participants in the menu, since it shows pages that others do not."""
    if request.endpoint == "main.demo":
        session["projects"] = session.get("projects", {}) | {EMPTY_PROJECT: EMPTY_PROJECT}


def add_projects(app: Any) -> None:
    with app.app_context():
        Project.create_demo_project()
        project = Project(
            id=EMPTY_PROJECT,
            name=EMPTY_PROJECT,
            password=generate_password_hash(secrets.token_hex()),
            contact_email="admin@example.com",
            default_currency="EUR",
        )
        db.session.add(project)
        db.session.commit()


def main(folder: str, port: str = "") -> None:
    stay_offline()
    settings = SimpleNamespace(
        SQLALCHEMY_DATABASE_URI=f"sqlite:///{folder}/ihatemoney.db",
        SECRET_KEY=secrets.token_hex(),
        SESSION_COOKIE_SECURE=False,
        MAIL_SUPPRESS_SEND=True,
        RATELIMIT_ENABLED=False,
        SEND_FILE_MAX_AGE_DEFAULT=3600,
    )
    app = create_app(settings, instance_path=folder)
    if port:
        app.before_request(offer_empty_project)
        waitress.serve(app, host="127.0.0.1", port=port)
    else:
        add_projects(app)


if __name__ == "__main__":
    main(*sys.argv[1:])
