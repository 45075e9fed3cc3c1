"""Time and memory for `sync_shop` on Postgres. It is also the plug-in whose shop makes up the orders."""

import os
import subprocess
import time

ORDERS, PAGE = int(os.environ.get("ORDERS", 100_000)), 100


def connect():
    from support_bot.plugins import Batch, register_connector
    from tests.shops.memory import MUGS, MemoryShop, shop_order

    def order(n):
        buyer = {"id": str(n), "name": f"Buyer {n}", "email": f"{n}@example.com"}
        return shop_order(str(n), buyer, lines=[MUGS, MUGS | {"sku": "PAN"}])

    class LargeShop(MemoryShop):
        def read_since(self, cursor):
            for start in range(cursor.get("at", 0), ORDERS, PAGE):
                yield Batch(orders=[order(n) for n in range(start, start + PAGE)], cursor={"at": start + PAGE})

    register_connector(LargeShop())


def main():
    from tests.stack import MANAGE, Stack

    with Stack(durable=True) as stack:
        environment = stack.environment | {"SUPPORT_PLUGINS": "tests.benchmarks.sync"}
        for what, orders in (("A tenth", ORDERS // 10), ("All", ORDERS), ("All again", ORDERS)):
            started = time.perf_counter()
            command = [*MANAGE, "sync_shop", "--full"]
            process = subprocess.Popen(command, env=environment | {"ORDERS": str(orders)}, stdout=subprocess.DEVNULL)
            _pid, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            print(
                f"{what}, {orders:,}: {time.perf_counter() - started:.0f} s, {usage.ru_maxrss // 1024} MB", flush=True
            )


if __name__ == "__main__":
    main()
else:
    connect()
