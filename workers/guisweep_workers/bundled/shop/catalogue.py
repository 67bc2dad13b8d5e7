"""Browsing, searching, reviews and the wish list."""

import shlex

from flask import Blueprint, abort, render_template, request
from werkzeug.wrappers import Response

from .store import CATEGORIES, PRODUCTS, Product, Review
from .web import Form, done, found, store

pages = Blueprint("catalogue", __name__)


@pages.get("/")
def home() -> str:
    return listing("All products", list(PRODUCTS.values()))


@pages.get("/categories/<name>")
def category(name: str) -> str:
    if name not in CATEGORIES:
        abort(404)
    return listing(name.title(), [p for p in PRODUCTS.values() if p.category == name])


@pages.get("/search")
def search() -> str:
    # Planted (search_quote): quotes keep a phrase together, and one that is left open is an error.
    phrases = shlex.split(request.args.get("q", "").lower())
    matches = [
        product
        for product in PRODUCTS.values()
        if all(phrase in f"{product.name} {product.description}".lower() for phrase in phrases)
    ]
    return listing("Search results", matches)


def listing(title: str, products: list[Product]) -> str:
    if request.args.get("sort") == "price":
        products.sort(key=lambda product: product.price)
    return render_template("listing.html", title=title, products=products, categories=CATEGORIES)


@pages.get("/products/<id:number>")
def product(number: int) -> str:
    return render_template("product.html", product=found(PRODUCTS, number))


@pages.get("/products/<id:number>/reviews")
def reviews(number: int) -> str:
    return render_template("reviews.html", product=found(PRODUCTS, number))


@pages.post("/products/<id:number>/reviews")
def add_review(number: int) -> Response:
    written = found(store().reviews, number)
    form = Form(f"/products/{number}/reviews")
    review = Review(form.number("rating", 1, 5), form.text("review", longest=500))
    # Planted (review_non_ascii): the moderator's mail is plain ASCII.
    store().outbox.append(f"Subject: New review\n\n{review.text}".encode("ascii"))
    written.append(review)
    return done("Thank you for your review.", form.page)


@pages.post("/products/<id:number>/reviews/<id:position>/helpful")
def mark_helpful(number: int, position: int) -> Response:
    found(dict(enumerate(found(store().reviews, number))), position).helpful = True
    return done("Thank you for your vote.", f"/products/{number}/reviews")


@pages.get("/wishlist")
def wishlist() -> str:
    return render_template(
        "wishlist.html", products=[PRODUCTS[n] for n in sorted(store().wishlist)]
    )


@pages.post("/wishlist/<id:number>")
def wish(number: int) -> Response:
    store().wishlist.add(found(PRODUCTS, number).id)
    return done("Saved to your wish list.", f"/products/{number}")


@pages.post("/wishlist/<id:number>/remove")
def unwish(number: int) -> Response:
    store().wishlist.discard(number)
    return done("Removed from your wish list.", "/wishlist")


@pages.get("/help")
def help_page() -> str:
    return render_template("help.html")
