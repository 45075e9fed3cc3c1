"""`search_products` with 5,000 products and with 50,000."""

import random
from itertools import accumulate

from tests.benchmarks.timing import compare, django_on_a_stack

KINDS = ["shirt", "kettle", "teapot", "lamp", "apron", "skillet", "blanket", "backpack", "candle", "mug"]
COLOURS = ["white", "black", "green", "blue", "red", "grey"]
UNSPACED = ["不锈钢保温杯", "キャンバストートバッグ", "방수 가방"]
SEARCHES = [
    {},
    {"max_price": 60, "in_stock": True},
    {"max_price": 1},
    {"currency": "EUR"},
    {"query": "P77-0"},
    {"query": "kettle"},
    {"query": "green kettle"},
    {"query": "pot"},
    {"query": "保温杯"},
    {"query": "バッグ"},
    {"query": "durable"},
    {"query": "kettle", "max_price": 20, "in_stock": True},
    {"query": "zeppelin"},
    {"query": "cordless kettle"},
]
LATE_PAGES = [{"page": 5}, {"query": "kettle", "page": 5}, {"query": "durable", "page": 5}]
FRUITLESS = [{"query": "kettle", "max_price": 1}, {"query": "durable", "max_price": 1}]


def products(first, last):
    """One in ten is a kettle. Each has two variants and 60 words of description, of which one is `durable`."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(4, 9))) for _ in range(10_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    chance.seed(first)
    for n in range(first, last + 1):
        name = [*chance.choices(words, k=2), chance.choice(KINDS), *([chance.choice(UNSPACED)] if n % 10 == 0 else [])]
        variants = [
            {
                "sku": f"P{n}-{position}",
                "options": {"Colour": colour},
                "price": chance.randint(5, 500),
                "currency": "USD",
            }
            | {"available": chance.random() < 0.9}
            for position, colour in enumerate(chance.sample(COLOURS, 2))
        ]
        description = " ".join(["durable", *chance.choices(words, cum_weights=weights, k=59)])
        yield {"id": f"p{n}", "name": " ".join(name), "description": description, "variants": variants}


def grow(first, last):
    from orders.store.importer import import_shop

    import_shop({"products": list(products(first, last))})


def jobs():
    from support_bot.tools.catalogue import SearchProductsInput, search_products

    def searches(all_arguments):
        return [lambda each=each: search_products(None, SearchProductsInput(**each)) for each in all_arguments]

    return [
        ("Tools", f"`search_products` among 5,000, {len(SEARCHES)} searches", searches(SEARCHES)),
        ("Tools", "The same: a fifth page", searches(LATE_PAGES)),
        ("Tools", "The same: a common word, and a price that nothing meets", searches(FRUITLESS)),
    ]


if __name__ == "__main__":
    with django_on_a_stack() as stack:
        compare(stack, jobs(), grow, 5000)
