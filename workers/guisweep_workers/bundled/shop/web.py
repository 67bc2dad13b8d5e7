"""What all the shop's pages need: its data, checked form values, and redirects."""

from collections.abc import Collection, Mapping
from typing import NoReturn, TypeVar

from flask import abort, current_app, flash, redirect, request
from werkzeug.wrappers import Response

from .store import Store

T = TypeVar("T")


def store() -> Store:
    data: Store = current_app.extensions["store"]
    return data


def found(items: Mapping[int, T], number: int) -> T:
    return items[number] if number in items else abort(404)


def done(message: str, page: str) -> Response:
    flash(message, "status")
    return redirect(page, 303)


def refuse(message: str, page: str) -> NoReturn:
    flash(message, "alert")
    abort(redirect(page, 303))


class Form:
    """The posted form. A bad value sends the customer back to `page`."""

    def __init__(self, page: str) -> None:
        self.page = page

    def text(self, name: str, longest: int) -> str:
        value = request.form.get(name, "").strip()
        if not value:
            refuse(f"Please fill in the {name}.", self.page)
        if len(value) > longest:
            refuse(f"The {name} is too long.", self.page)
        return value

    def number(self, name: str, lowest: int, highest: int) -> int:
        value = request.form.get(name, type=int)
        if value is None or not lowest <= value <= highest:
            refuse(f"The {name} must be from {lowest} to {highest}.", self.page)
        return value

    def choice(self, name: str, options: Collection[str]) -> str:
        value = request.form.get(name, "")
        if value not in options:
            refuse(f"Please choose the {name}.", self.page)
        return value

    def ticked(self, name: str) -> bool:
        return name in request.form
