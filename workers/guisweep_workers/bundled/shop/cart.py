"""The cart."""

from flask import Blueprint, render_template
from werkzeug.wrappers import Response

from .store import MAX_QUANTITY, PRODUCTS, VOUCHERS, Purchase, money
from .web import Form, done, found, refuse, store

pages = Blueprint("cart", __name__, url_prefix="/cart")


@pages.get("")
def show() -> str:
    return render_template("cart.html", vouchers=VOUCHERS, most=MAX_QUANTITY)


@pages.post("/<id:number>/add")
def add(number: int) -> Response:
    form = Form(f"/products/{number}")
    if not found(PRODUCTS, number).in_stock:
        refuse("This product is sold out.", form.page)
    quantities = store().cart.quantities
    wanted = quantities.get(number, 0) + form.number("quantity", 1, MAX_QUANTITY)
    quantities[number] = min(wanted, MAX_QUANTITY)
    return done("Added to your cart.", "/cart")


@pages.post("/<id:number>/quantity")
def set_quantity(number: int) -> Response:
    quantities = store().cart.quantities
    found(quantities, number)
    quantity = Form("/cart").number("quantity", 0, MAX_QUANTITY)
    # Planted (zero_quantity): zero is allowed, and is divided by.
    each = PRODUCTS[number].price_of(quantity) / quantity
    quantities[number] = quantity
    return done(f"Updated. You pay {money(each)} each.", "/cart")


@pages.post("/<id:number>/remove")
def remove(number: int) -> dict[str, str]:
    cart = store().cart
    store().removed[number] = found(cart.quantities, number)
    del cart.quantities[number]
    return summary(cart)


@pages.post("/<id:number>/restore")
def restore(number: int) -> dict[str, str]:
    cart = store().cart
    cart.quantities[number] = found(store().removed, number)
    del store().removed[number]
    return summary(cart)


def summary(cart: Purchase) -> dict[str, str]:
    return {"subtotal": money(cart.goods - cart.discount)}


@pages.post("/voucher")
def apply_voucher() -> Response:
    voucher = store().cart.voucher = Form("/cart").choice("voucher", ["", *VOUCHERS])
    return done("The voucher is applied." if voucher else "No voucher is applied.", "/cart")
