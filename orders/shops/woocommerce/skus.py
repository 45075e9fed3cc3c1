"""One SKU for each thing that can be bought, the same on an order's line as in the catalogue."""

from collections.abc import Iterable

from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson, item_id_of

SKUS_PER_REQUEST = 40


class Skus:
    """A variation with no SKU shows its parent's, and plug-ins let products share one. Only its owner keeps it."""

    def __init__(self) -> None:
        self.owners: dict[str, int | None] = {}

    def look_up(self, items: Iterable[WooJson]) -> None:
        """Many at once, which spares `of` a request for each."""
        wanted = sorted({str(item["sku"]) for item in items if item.get("sku")} - self.owners.keys())
        # The filter splits at commas, but also tries its whole value.
        groups = [[sku] for sku in wanted if "," in sku]
        plain = [sku for sku in wanted if "," not in sku]
        groups += [plain[start : start + SKUS_PER_REQUEST] for start in range(0, len(plain), SKUS_PER_REQUEST)]
        for group in groups:
            found = list(client.get_all("products", sku=",".join(group), _fields="id,sku"))
            for sku in group:
                self.owners[sku] = min((each["id"] for each in found if each.get("sku") == sku), default=None)

    def of(self, item: WooJson, item_id: int) -> str:
        self.look_up([item])
        sku = str(item.get("sku") or "")
        return sku if sku and self.owners[sku] in (item_id, None) else f"wc-{item_id}"

    def of_line(self, line: WooJson) -> str:
        item_id = item_id_of(line)
        return self.of(line, item_id) if item_id else f"wc-line-{line['id']}"  # Its product is deleted.
