"""Orders that were placed."""

from typing import Any

from flask import Blueprint, render_template
from werkzeug.wrappers import Response

from .store import VOUCHERS, Order
from .web import done, found, store

pages = Blueprint("orders", __name__, url_prefix="/orders")
CARRIERS = {
    "standard": {"name": "the post", "hotline": "555-0100"},
    "express": {"name": "a courier", "hotline": "555-0199"},
}
REFUND_SHARE = 1.0


@pages.get("")
def history() -> str:
    return render_template("orders.html")


@pages.get("/<id:number>")
def show(number: int) -> str:
    return render_template("order.html", order=found(store().orders, number))


@pages.get("/<id:number>/tracking")
def tracking(number: int) -> dict[str, object]:
    return {"carrier": CARRIERS.get(found(store().orders, number).purchase.delivery)}


@pages.post("/<id:number>/cancel")
def cancel(number: int) -> Response:
    order = found(store().orders, number)
    # Planted (cancel_twice): the goods were released the first time.
    del store().reserved[number]
    order.cancelled = True
    return done("Your order is cancelled.", f"/orders/{number}")


@pages.get("/<id:number>/invoice")
def invoice(number: int) -> str:
    order = found(store().orders, number)
    return render_template("invoice.html", order=order, refund=refund(order))


def refund(order: Order) -> float:
    if not order.cancelled:
        return 0
    paid_share: Any = 1 - VOUCHERS.get(order.purchase.voucher, 0)
    # Planted (refund_with_voucher): a voucher makes the share a Decimal, which no float multiplies.
    return float(REFUND_SHARE * paid_share * order.purchase.goods + order.purchase.extras)
