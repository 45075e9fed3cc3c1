"""Reads everything that has changed, losing nothing while the shop goes on changing.

WooCommerce pages only by offset, and its times are whole seconds, so neither can mark a place in a list. But the
records that were last changed before a fixed moment can only become fewer, which moves the others to earlier pages.
So the pages are read from the last to the first, and whatever changes meanwhile is left to the next reading.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import Literal

from django.utils import timezone
from pydantic import BaseModel

from orders.shops.base import Batch, Cursor, Reference, ShopFailed
from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson
from orders.shops.woocommerce.reading import Reader

# A record is dated before it is saved, and the web server's clock may not be the database's.
OVERLAP = timedelta(minutes=2)
# Lists leave out the bin unless they are asked for it.
LISTS = (("products", "any"), ("products", "trash"), ("customers", ""), ("orders", "any"), ("orders", "trash"))
KINDS: dict[str, Literal["order", "product", "customer"]] = {
    "orders": "order",
    "products": "product",
    "customers": "customer",
}


class Place(BaseModel):
    """The cursor."""

    since: datetime | None = None
    next_since: datetime | None = None
    step: int = 0  # In `LISTS`.
    until: datetime | None = None  # Set while a list of several pages is being read, as are the next two.
    page: int = 0
    total: int = 0


def as_filter(moment: datetime) -> str:
    """With a `Z` or an offset, WooCommerce would shift the time by the shop's zone."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"


def query_for(place: Place) -> WooJson:
    kind, status = LISTS[place.step]
    query = {"orderby": "id", "order": "asc"}
    if kind == "customers":
        return query | {"role": "all"}
    limits = {"modified_after": place.since, "modified_before": place.until}
    return query | {"status": status, "dates_are_gmt": "true"} | {k: as_filter(v) for k, v in limits.items() if v}


def pages_in(records: int) -> int:
    return ceil(records / client.PAGE_SIZE)


def next_records(place: Place, **only: str) -> list[WooJson]:
    """Read one page, and move `place` past it. Its `page` is 0 once the list is finished."""
    kind = LISTS[place.step][0]
    if kind == "customers" and place.since:
        # This list has no filter by date. Older accounts come with their orders and by webhook.
        newest = client.get_page(kind, role="all", orderby="id", order="desc", **only).records
        return [each for each in newest if (each.get("date_modified_gmt") or "9") > as_filter(place.since)]
    page = client.get_page(kind, page=place.page or 1, **query_for(place), **only)
    place.next_since = place.next_since or min(page.at, timezone.now()) - OVERLAP
    if not place.page:
        if page.total <= len(page.records):
            return page.records
        place.until, place.page, place.total = page.at + timedelta(seconds=1), pages_in(page.total), page.total
        return []
    # A record that was saved in the very second of `until` can still join, and push others onto pages already read.
    joined = page.total - place.total
    place.page += pages_in(joined) if joined > 0 else -1
    if page.records:  # Past the end, the total is given as 0.
        place.total = page.total
    return page.records


def read_since(cursor: Cursor) -> Iterator[Batch]:
    place, reader = Place.model_validate(cursor), Reader()
    while True:
        kind, start = LISTS[place.step][0], place.model_copy()
        try:
            batch = reader.batch(kind, next_records(place))
        except ShopFailed:
            place = start
            listed = next_records(place, _fields="id,date_modified_gmt")
            batch = reader.one_by_one([Reference(KINDS[kind], str(each["id"])) for each in listed])
        if kind == "orders":
            batch.remaining = min(place.total, place.page * client.PAGE_SIZE)
        if not place.page:
            place = Place(since=place.since, next_since=place.next_since, step=place.step + 1)
        is_finished = place.step == len(LISTS)
        if is_finished:
            place = Place(since=place.next_since)
        batch.cursor = place.model_dump(mode="json", exclude_defaults=True)
        yield batch
        if is_finished:
            return
