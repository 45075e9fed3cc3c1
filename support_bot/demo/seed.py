"""Fills the database with the demo shop."""

import json
import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.exporting import Data
from orders.importing.importer import SECTIONS, import_shop
from orders.models import Customer, Order, Product, ShippingRate
from support_bot.help.loading import import_articles

# Times in shop.json are written "3 days ago at 14:05", so that the shop is always dated from today.
RELATIVE_TIME = re.compile(r"(\d+) days? ago at (\d\d):(\d\d)")


@dataclass(frozen=True)
class Account:
    username: str
    name: str
    description: str
    group: str = ""


def demo_accounts() -> list[Account]:
    return [
        Account("demo-lin", "林晓", _("A customer in Hangzhou, with order A2024 on its way")),
        Account("demo-emma", "Emma Carter", _("A customer in Portland, with orders in dollars")),
        Account("demo-agent", _("Agent"), _("Works the queue and answers customers"), "Agent"),
        Account("demo-admin", _("Supervisor"), _("Also sees the dashboard and asks about the shop"), "Supervisor"),
    ]


def demo_shop() -> dict[str, list[Data]]:
    def dated(match: re.Match[str]) -> str:
        days, hour, minute = map(int, match.groups())
        return (
            (timezone.localtime() - timedelta(days))
            .replace(hour=hour, minute=minute, second=0, microsecond=0)
            .isoformat()
        )

    return json.loads(RELATIVE_TIME.sub(dated, Path(__file__).with_name("shop.json").read_text(encoding="utf-8")))


@transaction.atomic
def seed_demo() -> None:
    """Adds what is missing, and leaves alone whatever has been tried out since."""
    shop = demo_shop()
    tables: dict[str, type[Customer | Product | ShippingRate | Order]] = {
        "customers": Customer,
        "products": Product,
        "shipping_rates": ShippingRate,
        "orders": Order,
    }
    for section, model in tables.items():
        key = SECTIONS[section][1]
        shop[section] = [r for r in shop[section] if not model.objects.filter(**{key: r[key]}).exists()]
    import_shop(shop)
    import_articles([Path(__file__).with_name("articles")], replace=False)
    for account in demo_accounts():
        defaults = {"password": make_password(None), "is_staff": bool(account.group)}
        user, _created = User.objects.get_or_create(username=account.username, defaults=defaults)
        if not user.has_usable_password():
            user.groups.add(*Group.objects.filter(name=account.group))
        Customer.objects.filter(pk=account.username, user=None).update(user=user)
