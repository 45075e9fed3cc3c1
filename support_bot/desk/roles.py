"""The two staff roles. They are made once, so a shop's later changes to them stay."""

from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

SHOP = ["customer", "paymentmethod", "order", "line", "payment", "shipment", "trackingevent", "product", "variant"]
SHOP += ["shippingrate", "return", "article"]
AGENT = [f"view_{model}" for model in [*SHOP, "historyentry", "gap", "conversation"]] + [
    "answer_conversation",
    "change_return",
]
SUPERVISOR = [
    *AGENT,
    *(f"{verb}_{model}" for verb in ("add", "change") for model in SHOP),
    *("view_modelcall", "view_toolcall", "view_importconflict", "change_importconflict"),
    *("view_webhook", "change_webhook", "delete_article", "delete_gap"),
    *("view_dashboard", "ask_about_shop", "export_conversation"),
]


def create_groups(*, apps: Apps = installed_apps, **signal: object) -> None:
    for label in ("orders", "support_bot"):  # Django's own receiver, which makes these, runs after this one.
        create_permissions(installed_apps.get_app_config(label), verbosity=0, apps=apps)
    for name, codenames in {"Agent": AGENT, "Supervisor": SUPERVISOR}.items():
        if not Group.objects.filter(name=name).exists():
            Group.objects.create(name=name).permissions.set(Permission.objects.filter(codename__in=codenames))
