"""The shop's data. It lives in memory, and prices are in cents."""

from dataclasses import dataclass, field
from decimal import Decimal


@dataclass(frozen=True)
class Product:
    id: int
    name: str
    category: str
    price: int
    description: str
    in_stock: bool = True

    def price_of(self, quantity: int) -> int:
        """Every third one is free."""
        return self.price * (quantity - quantity // 3)


@dataclass
class Review:
    stars: int
    text: str
    helpful: bool = False


@dataclass(frozen=True)
class Address:
    recipient: str
    street: tuple[str, ...]
    city: str
    country: str


@dataclass
class Profile:
    nickname: str = "Customer"
    email: str = "customer@example.com"
    newsletter: bool = False


@dataclass
class Purchase:
    """A cart, with the choices made so far at the checkout."""

    quantities: dict[int, int] = field(default_factory=dict)
    voucher: str = ""
    address: Address | None = None
    delivery: str = ""
    gift_wrap: bool = False
    payment: str = ""
    trees: int = 0

    @property
    def lines(self) -> list[tuple[Product, int]]:
        return [(PRODUCTS[number], quantity) for number, quantity in self.quantities.items()]

    @property
    def goods(self) -> int:
        return sum(product.price_of(quantity) for product, quantity in self.lines)

    @property
    def discount(self) -> int:
        return int(self.goods * VOUCHERS.get(self.voucher, 0))

    @property
    def extras(self) -> int:
        return POSTAGE.get(self.delivery, 0) + 200 * self.gift_wrap + 100 * self.trees

    @property
    def total(self) -> int:
        return self.goods - self.discount + self.extras


@dataclass
class Order:
    id: int
    purchase: Purchase
    cancelled: bool = False


PRODUCTS = {
    product.id: product
    for product in (
        Product(1, "Breakfast blend", "tea", 650, "A strong, malty black tea that takes milk."),
        Product(2, "Jasmine pearls", "tea", 1200, "Rolled green tea, scented with blossoms."),
        Product(3, "Smoked oolong", "tea", 980, "Dried over pine wood.", in_stock=False),
        Product(4, "House espresso", "coffee", 890, "A dark roast with notes of cocoa."),
        Product(5, "Highland filter", "coffee", 1050, "A light roast, bright and fruity."),
        Product(6, "Glass teapot", "equipment", 2400, "Holds a litre, and has a steel strainer."),
        Product(7, "Hand grinder", "equipment", 3900, "Ceramic burrs, from fine to coarse."),
        Product(8, "Stoneware mug", "equipment", 1400, "Glazed in blue. Dishwasher safe."),
    )
}
CATEGORIES = ("tea", "coffee", "equipment")
COUNTRIES = ("Ireland", "France", "Germany", "Spain")
VOUCHERS = {"welcome": Decimal("0.10"), "loyalty": Decimal("0.15")}
POSTAGE = {"standard": 400, "express": 900, "collection": 0}
PAYMENTS = ("invoice", "transfer", "cash")
MAX_QUANTITY = 20
MAX_TREES = 50


class Store:
    """Everything that the one customer can change."""

    def __init__(self) -> None:
        self.profile = Profile()
        self.addresses = {
            1: Address("Home", ("1 Sample Street",), "Dublin", "Ireland"),
            2: Address("Office", ("2 Example Road",), "Cork", "Ireland"),
        }
        self.reviews: dict[int, list[Review]] = {number: [] for number in PRODUCTS}
        self.reviews[1].append(Review(5, "Just right for the morning."))
        self.reviews[6].append(Review(3, "Pours well, but the lid rattles."))
        self.wishlist: set[int] = set()
        self.cart = Purchase()
        self.removed: dict[int, int] = {}  # cart lines that can be put back
        self.orders: dict[int, Order] = {}
        self.reserved: dict[int, dict[int, int]] = {}  # goods set aside, by order
        self.outbox: list[bytes] = []


def money(cents: float) -> str:
    return f"€{cents / 100:.2f}"
