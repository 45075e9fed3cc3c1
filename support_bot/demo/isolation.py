"""Takes out every way to another system that code has registered. No setting can, as a plug-in reads its own."""

from dataclasses import replace

from django.utils.translation import gettext as _

from orders.carriers import CARRIERS
from orders.common.registry import is_built_in
from orders.models import Delivery
from orders.outbox import KINDS, NotDelivered
from orders.shops import CONNECTORS
from support_bot.channels.base import CHANNELS


def unplug() -> None:
    """Call it once all apps are loaded. Plug-ins keep their tools, changes and model providers."""
    CONNECTORS.clear()
    CARRIERS.clear()
    for name in [name for name, channel in CHANNELS.items() if not is_built_in(channel)]:
        del CHANNELS[name]
    for kind in [kind for kind in KINDS.values() if not is_built_in(kind.send)]:
        KINDS[kind.name] = replace(kind, send=refuse_to_send, on_given_up=None)


def refuse_to_send(delivery: Delivery) -> None:
    raise NotDelivered(_("The demo sends nothing to another system."), final=True)
