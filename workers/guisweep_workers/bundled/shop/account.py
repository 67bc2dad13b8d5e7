"""The customer's profile and address book."""

import textwrap

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from .store import COUNTRIES, Address, Profile
from .web import Form, done, found, refuse, store

pages = Blueprint("account", __name__, url_prefix="/account")
LABEL_WIDTH = 32


@pages.get("")
def overview() -> str:
    return render_template("account.html")


@pages.get("/profile")
def profile() -> str:
    return render_template("profile.html")


@pages.post("/profile")
def save_profile() -> Response:
    form = Form(request.path)
    email = form.text("email", longest=100)
    if "@" not in email:
        refuse("That is not an email address.", form.page)
    store().profile = Profile(form.text("nickname", longest=40), email, form.ticked("newsletter"))
    return done("Your profile is saved.", "/account")


@pages.get("/addresses")
def addresses() -> str:
    return render_template("addresses.html")


@pages.get("/addresses/new")
def new_address() -> str:
    return render_template("new_address.html", countries=COUNTRIES)


@pages.post("/addresses")
def add_address() -> Response:
    form, book = Form("/account/addresses/new"), store().addresses
    # The street comes first, so that a mistake in another field does not hide its fault.
    street = label_lines(request.form.get("street", ""))
    if not street:
        refuse("Please fill in the street.", form.page)
    book[max(book) + 1] = Address(
        form.text("recipient", longest=60),
        street,
        form.text("city", longest=60),
        form.choice("country", COUNTRIES),
    )
    return done("The address is saved.", "/account/addresses")


def label_lines(street: str) -> tuple[str, ...]:
    label = ["", ""]
    # Planted (long_street): a parcel label has two lines, and a long street needs more.
    for row, line in enumerate(textwrap.wrap(street.strip(), LABEL_WIDTH)):
        label[row] = line
    return tuple(filter(None, label))


@pages.post("/addresses/<id:number>/delete")
def delete_address(number: int) -> Response:
    book = store().addresses
    found(book, number)
    if len(book) == 1:
        refuse("You need at least one address.", "/account/addresses")
    del book[number]
    return done("The address is deleted.", "/account/addresses")
