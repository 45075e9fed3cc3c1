"""Time and memory for importing and exporting orders, each with its own buyer and two lines."""

import csv

from tests.benchmarks.commands import USUAL, durable_stack, report, timed

HEADER = "Name,Email,Financial Status,Fulfillment Status,Currency,Total,Shipping,Created at,Shipping Name,"
HEADER += "Shipping Address1,Shipping City,Shipping Country,Lineitem name,Lineitem sku,Lineitem quantity,Lineitem price"
HEADER += ",Discount Amount,Taxes,Lineitem discount,Lineitem fulfillment status"


def write_export(path, orders):
    with path.open("w", newline="") as file:
        writer, unused = csv.writer(file), 59  # Shopify's export has 79 columns.
        writer.writerow(HEADER.split(",") + [f"Other {n}" for n in range(unused)])
        for n in range(orders):
            order = [f"#{n}", f"{n}@example.com", "paid", "fulfilled", "USD", f"{n % 900}.50", "6.00"]
            order += ["2026-03-02 09:58:12 -0500", f"Buyer {n}", f"{n} Elm Street", "Boston", "US"]
            writer.writerow(
                [*order, "Mug, 12 oz", "MUG-12", 2, "12.50", "5.00", "4.08", "0.00", "fulfilled", *["other"] * unused]
            )
            writer.writerow(
                [*order[:2], *[""] * 10, "Skillet", "PAN-10", 1, "48.00", "", "", "0.00", "fulfilled", *[""] * unused]
            )


def measure(orders):
    with durable_stack() as first, durable_stack() as second:
        export, shop = first.folder / "orders.csv", first.folder / "shop.json"
        write_export(export, orders)
        return {
            f"`import_orders` of Shopify's CSV with {USUAL:,} orders": timed(first, "import_orders", export),
            "The same file again": timed(first, "import_orders", export),
            "`export_orders` of them": timed(first, "export_orders", output=shop),
            "`import_orders` of that export, into an empty shop": timed(second, "import_orders", shop),
        }


if __name__ == "__main__":
    report(measure)
