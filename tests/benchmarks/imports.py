"""Time and memory for 100,000 orders on Postgres, each with its own buyer and two lines."""

import csv
import os
import subprocess
import time

from tests.stack import MANAGE, Stack

ORDERS = 100_000
HEADER = "Name,Email,Financial Status,Fulfillment Status,Currency,Total,Shipping,Created at,Shipping Name,"
HEADER += "Shipping Address1,Shipping City,Shipping Country,Lineitem name,Lineitem sku,Lineitem quantity,Lineitem price"
HEADER += ",Discount Amount,Taxes,Lineitem discount,Lineitem fulfillment status"


def write_export(path):
    with path.open("w", newline="") as file:
        writer, unused = csv.writer(file), 59  # Shopify's export has 79 columns.
        writer.writerow(HEADER.split(",") + [f"Other {n}" for n in range(unused)])
        for n in range(ORDERS):
            order = [f"#{n}", f"{n}@example.com", "paid", "fulfilled", "USD", f"{n % 900}.50", "6.00"]
            order += ["2026-03-02 09:58:12 -0500", f"Buyer {n}", f"{n} Elm Street", "Boston", "US"]
            writer.writerow(
                [*order, "Mug, 12 oz", "MUG-12", 2, "12.50", "5.00", "4.08", "0.00", "fulfilled", *["other"] * unused]
            )
            writer.writerow(
                [*order[:2], *[""] * 10, "Skillet", "PAN-10", 1, "48.00", "", "", "0.00", "fulfilled", *[""] * unused]
            )


def measure(stack, what, path):
    started = time.perf_counter()
    process = subprocess.Popen([*MANAGE, "import_orders", path], env=stack.environment, stdout=subprocess.DEVNULL)
    _pid, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(f"{what}: {time.perf_counter() - started:.0f} s, {usage.ru_maxrss // 1024} MB", flush=True)


def main():
    with Stack(durable=True) as first, Stack(durable=True) as second:
        export, shop = first.folder / "orders.csv", first.folder / "shop.json"
        write_export(export)
        measure(first, "Shopify CSV", export)
        measure(first, "The same again", export)
        with shop.open("w") as file:
            subprocess.run([*MANAGE, "export_orders"], env=first.environment, stdout=file, check=True)
        measure(second, "Shop format", shop)


if __name__ == "__main__":
    main()
