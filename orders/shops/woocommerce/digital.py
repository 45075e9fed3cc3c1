"""Which lines need no shipping. An order's line does not say, so its product is asked."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from orders.common.bulk import batched
from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson, item_id_of


class DigitalGoods:
    def __init__(self) -> None:
        self.known: dict[int, bool] = {}

    def look_up(self, lines: Iterable[WooJson]) -> None:
        """Many at once, which spares `holds` a request for each."""
        wanted: dict[str, set[int]] = defaultdict(set)
        for line in lines:
            if line.get("product_id") and item_id_of(line) not in self.known:
                path = f"products/{line['product_id']}/variations" if line.get("variation_id") else "products"
                wanted[path].add(item_id_of(line))
        for path, ids in wanted.items():
            for some in batched(map(str, ids), client.PAGE_SIZE):
                with suppress(client.Missing):
                    for item in client.get_all(path, include=",".join(some), _fields="id,virtual,downloadable"):
                        self.known[item["id"]] = bool(item.get("virtual") or item.get("downloadable"))
            self.known |= dict.fromkeys(ids - self.known.keys(), False)

    def holds(self, line: WooJson) -> bool:
        self.look_up([line])
        return self.known.get(item_id_of(line), False)
