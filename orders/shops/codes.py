"""Our copy of a connected shop's discount codes. A sync reads the newest, and one that is asked about is read anew."""

import logging
from collections.abc import Iterable
from itertools import islice

from django.db import transaction

from orders.common.text import fold
from orders.models import DiscountCode
from orders.shops.base import Connector, ShopRefused, ShopUnavailable
from orders.shops.reading import calling
from orders.store import writer
from orders.store.records import CodeRecord
from orders.store.shop_format import CodeJson
from orders.store.writer import Entry, Source

logger = logging.getLogger(__name__)
# Some shops make a code for each subscriber, and have far too many to read every hour.
NEWEST_CODES = 500
# A plug-in can put anything in a coupon.
READING_FAILED = (ShopUnavailable, ShopRefused, LookupError, TypeError, ValueError, ArithmeticError)


def records_of(codes: Iterable[CodeJson]) -> list[CodeRecord]:
    """If two are spelt alike, the newer counts."""
    records: dict[str, CodeRecord] = {}
    for code in islice(codes, NEWEST_CODES):
        records.setdefault(fold(code["code"]), CodeRecord.model_validate(code))
    return list(records.values())


def read_codes(shop: Connector, only: str = "") -> bool:
    """Whether the shop answered. If not, the codes read before stay. The owner's own always do."""
    try:
        with calling(shop):
            records = records_of(shop.read_codes(only))
    except READING_FAILED as error:
        logger.warning("The shop's discount codes could not be read: %s", error)
        return False
    replaced = DiscountCode.objects.filter(from_shop=True)
    with transaction.atomic():
        (replaced.filter(key=fold(only)) if only else replaced).delete()
        writer.write_codes([Entry(record, Source(from_shop=True, import_digest="")) for record in records])
    return True
