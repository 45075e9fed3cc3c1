"""The two staff roles. A shop's changes to them stay: an upgrade adds only the permissions that it brings."""

from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

SHOP = ["customer", "paymentmethod", "order", "line", "payment", "shipment", "trackingevent", "product", "variant"]
SHOP += ["shippingrate", "return", "article"]
AGENT = [f"view_{model}" for model in [*SHOP, "historyentry", "gap", "conversation"]] + [
    "answer_conversation",
    "change_return",
    "handle_request",
    "act_on_orders",
    *("view_savedreply", "view_tag", "add_tag"),
]
SUPERVISOR = [
    *AGENT,
    *(f"{verb}_{model}" for verb in ("add", "change") for model in SHOP),
    *("view_modelcall", "view_toolcall", "view_importconflict", "change_importconflict"),
    *("view_webhook", "change_webhook", "delete_article", "delete_gap"),
    *("view_shopconnection", "change_shopconnection"),
    *("view_dashboard", "ask_about_shop", "export_conversation", "approve_refund"),
    *("manage_team", "refund_without_limit", "change_tag", "delete_tag"),
    *("add_savedreply", "change_savedreply", "delete_savedreply"),
]


def create_groups(*, apps: Apps = installed_apps, **signal: object) -> None:
    known = list(Permission.objects.values_list("pk", flat=True))
    for label in ("orders", "support_bot"):  # Django's own receiver, which makes these, runs after this one.
        create_permissions(installed_apps.get_app_config(label), verbosity=0, apps=apps)
    for name, codenames in {"Agent": AGENT, "Supervisor": SUPERVISOR}.items():
        group, is_new = Group.objects.get_or_create(name=name)
        permissions = Permission.objects.filter(codename__in=codenames)
        group.permissions.add(*(permissions if is_new else permissions.exclude(pk__in=known)))
