"""Puts the shop together."""

import hashlib

from flask import Flask, Response, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from . import account, cart, catalogue, checkout, login, orders
from .store import Store, money


class IdConverter(IntegerConverter):
    regex = r"[0-9]{1,9}"


def create_app(password: str) -> Flask:
    app = Flask(__name__)
    app.config.update(
        PASSWORD=password,
        SECRET_KEY=hashlib.sha256(password.encode()).digest(),
        SESSION_COOKIE_NAME="shop",
        SEND_FILE_MAX_AGE_DEFAULT=3600,
    )
    app.url_map.converters["id"] = IdConverter
    app.extensions["store"] = app.jinja_env.globals["store"] = Store()
    app.add_template_filter(money)
    for part in (login, catalogue, cart, checkout, orders, account):
        app.register_blueprint(part.pages)
    app.register_error_handler(HTTPException, error_page)
    app.after_request(forbid_caching)
    return app


def error_page(error: HTTPException) -> tuple[str, int]:
    return render_template("error.html", error=error), error.code or 500


def forbid_caching(response: Response) -> Response:
    if request.endpoint != "static":
        response.cache_control.no_store = True
    return response
