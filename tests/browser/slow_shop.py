"""A plug-in that connects the demo to a shop which takes a write only once the test lets it."""

import os
from pathlib import Path

from django.core.signals import request_started

from orders.shops import CONNECTORS, register_connector
from tests.samples import order
from tests.services import wait_for
from tests.shops.writable import WritableShop

shop = WritableShop([order("L100", customer="demo-lin")])
shop.link_to = lambda shop_id: f"https://shop.example/orders/{shop_id}"
shop.faults["send"] = [lambda: wait_for(Path(os.environ["SLOW_SHOP_GATE"]).exists, seconds=40)]
register_connector(shop)
# The demo takes out every shop as it starts. This one is in memory, and puts itself back.
request_started.connect(lambda **signal: CONNECTORS.setdefault(shop.name, shop), weak=False)
