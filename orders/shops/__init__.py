"""The live link to a shop's own system. docs/run/connectors.md describes it."""

from django.utils.translation import gettext as _

from orders.changes import shop
from orders.common.registry import Registry
from orders.shops.base import Connector

CONNECTORS: Registry[Connector] = Registry()


def register_connector(connector: Connector) -> Connector:
    return CONNECTORS.add(connector.name, connector)


def configured_shops() -> list[Connector]:
    return [connector for connector in CONNECTORS.values() if connector.is_configured()]


def only_one_shop() -> str:
    names = ", ".join(shop.label for shop in configured_shops())
    return _("Only one shop can be connected. Remove the settings of all but one of these: %(names)s.") % {
        "names": names
    }


def connected_shop() -> Connector | None:
    return next(iter(configured_shops()), None)


shop.connected = connected_shop
