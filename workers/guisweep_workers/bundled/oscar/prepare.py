"""Makes Oscar's database, with a few products, in OSCAR_DATA. Runs in Oscar's environment."""

import os
import shutil
from decimal import Decimal
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.staticfiles import finders
from django.core.management import call_command

PRODUCTS = (
    ("Fiction", "A long voyage", "8.99", 20),
    ("Fiction", "The quiet harbour", "12.50", 3),
    ("Fiction", "Winter stories", "6.00", 0),
    ("Computing", "Testing by example", "31.00", 10),
    ("Computing", "A tour of compilers", "45.00", 5),
)


def create_tables() -> None:
    # Straight from the models: Oscar's migrations take minutes.
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    call_command("migrate", run_syncdb=True, verbosity=0)
    call_command("oscar_populate_countries")


def add_products() -> None:
    model = apps.get_model
    book = model("catalogue.ProductClass").objects.create(name="Book")
    partner = model("partner.Partner").objects.create(name="Warehouse")
    names = sorted({row[0] for row in PRODUCTS})
    categories = {name: model("catalogue.Category").add_root(name=name) for name in names}
    for number, (category, title, price, stock) in enumerate(PRODUCTS, 1):
        product = book.products.create(title=title, description=f"{title}.", upc=f"{number:012}")
        product.categories.add(categories[category])
        product.stockrecords.create(
            partner=partner, partner_sku=product.upc, price=Decimal(price), num_in_stock=stock
        )
    call_command("rebuild_index", interactive=False)
    # Else Oscar links it at the first request, and two requests at once collide.
    picture = finders.find(f"oscar/img/{settings.OSCAR_MISSING_IMAGE_URL}")
    shutil.copy(picture, settings.MEDIA_ROOT)


def prepare() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
    Path(settings.MEDIA_ROOT).mkdir(parents=True)
    django.setup()
    create_tables()
    add_products()
    get_user_model().objects.create_superuser("admin", "admin@example.com")
    get_user_model().objects.create_user("customer", "customer@example.com")


if __name__ == "__main__":
    prepare()
