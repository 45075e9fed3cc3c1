"""The live link to a shop's own system. docs/connectors.md describes it."""

from orders.changes import shop
from orders.connectors.base import Connector
from orders.registry import Registry

CONNECTORS: Registry[Connector] = Registry()


def register_connector(connector: Connector) -> Connector:
    return CONNECTORS.add(connector.name, connector)


def connected_shop() -> Connector | None:
    return next((connector for connector in CONNECTORS.values() if connector.is_configured()), None)


shop.connected = connected_shop
