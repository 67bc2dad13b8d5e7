"""The checkout: address, delivery, payment and review."""

from flask import Blueprint, redirect, render_template, request
from werkzeug.wrappers import Response

from .store import MAX_TREES, PAYMENTS, POSTAGE, Order, Purchase
from .web import Form, done, refuse, store

pages = Blueprint("checkout", __name__, url_prefix="/checkout")
STEPS = ("address", "delivery", "payment", "review")


@pages.before_request
def require_earlier_steps() -> None:
    cart = store().cart
    if not cart.quantities:
        refuse("There is nothing to check out.", "/cart")
    for step in STEPS[: STEPS.index(request.path.rpartition("/")[2])]:
        if not getattr(cart, step):
            refuse(f"Please choose the {step} first.", f"/checkout/{step}")


@pages.get("/<any(address, delivery, payment, review):step>")
def show(step: str) -> str:
    return render_template(
        f"checkout_{step}.html",
        step=step,
        steps=STEPS,
        postage=POSTAGE,
        payments=PAYMENTS,
        most_trees=MAX_TREES,
    )


@pages.post("/address")
def choose_address() -> Response:
    addresses = store().addresses
    chosen = Form(request.path).choice("address", [str(number) for number in addresses])
    store().cart.address = addresses[int(chosen)]
    return redirect("/checkout/delivery", 303)


@pages.post("/delivery")
def choose_delivery() -> Response:
    form, cart = Form(request.path), store().cart
    cart.delivery = form.choice("delivery", POSTAGE)
    cart.gift_wrap = form.ticked("gift_wrap")
    return redirect("/checkout/payment", 303)


@pages.post("/payment")
def choose_payment() -> Response:
    form, cart = Form(request.path), store().cart
    cart.trees = form.number("trees", 0, MAX_TREES) if request.form.get("trees") else 0
    cart.payment = form.choice("payment", PAYMENTS)
    return redirect("/checkout/review", 303)


@pages.post("/review")
def place_order() -> Response:
    data = store()
    order = Order(1001 + len(data.orders), data.cart)
    data.orders[order.id] = order
    data.reserved[order.id] = dict(data.cart.quantities)
    data.cart = Purchase()
    data.removed.clear()
    return done("Thank you for your order.", f"/orders/{order.id}")
