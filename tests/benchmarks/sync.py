"""Time and memory for `sync_shop`. It is also the plug-in whose shop makes up the orders."""

import os

PAGE = 100
TIME_THE_SHOP = """
import time
from tests.shops.memory import CONNECTORS
shop, started = CONNECTORS["memory"], time.process_time()
for batch in shop.read_since({}): pass
print(f"{time.process_time() - started:.1f} s")
"""


def connect(orders):
    from support_bot.plugins import Batch, register_connector
    from tests.shops.memory import MUGS, MemoryShop, shop_order

    def order(n):
        buyer = {"id": str(n), "name": f"Buyer {n}", "email": f"{n}@example.com"}
        return shop_order(str(n), buyer, lines=[MUGS, MUGS | {"sku": "PAN"}])

    class LargeShop(MemoryShop):
        def read_since(self, cursor):
            for start in range(cursor.get("at", 0), orders, PAGE):
                yield Batch(orders=[order(n) for n in range(start, start + PAGE)], cursor={"at": start + PAGE})

    register_connector(LargeShop())


def main():
    from tests.benchmarks.commands import USUAL, durable_stack, report, timed

    def measure(orders):
        with durable_stack(SUPPORT_PLUGINS="tests.benchmarks.sync", ORDERS=str(orders)) as stack:
            return {
                f"A first `sync_shop` of {USUAL:,} orders, from a shop in the same process": timed(stack, "sync_shop"),
                "The shop's own part of that": stack.manage("shell", "-v0", "-c", TIME_THE_SHOP).strip(),
                "`sync_shop --full`, when nothing has changed": timed(stack, "sync_shop", "--full"),
            }

    report(measure)


if __name__ == "__main__":
    main()
else:
    connect(int(os.environ["ORDERS"]))
