"""Logging in and out."""

import hmac

from flask import Blueprint, current_app, redirect, render_template, request, session
from werkzeug.wrappers import Response

from .web import done, refuse

pages = Blueprint("login", __name__)


@pages.before_app_request
def require_login() -> Response | None:
    if "user" in session or request.endpoint in ("static", "login.form", "login.log_in"):
        return None
    return redirect("/login", 303)


@pages.get("/login")
def form() -> str | Response:
    return redirect("/", 303) if "user" in session else render_template("login.html")


@pages.post("/login")
def log_in() -> Response:
    given = request.form.get("password", "").encode()
    right = hmac.compare_digest(given, current_app.config["PASSWORD"].encode())
    if request.form.get("username") != "customer" or not right:
        refuse("Wrong user name or password.", "/login")
    session["user"] = "customer"
    return redirect("/", 303)


@pages.post("/logout")
def log_out() -> Response:
    session.clear()
    return done("You are logged out.", "/login")
