"""Calls to the REST API, with every failure turned into one of the protocol's exceptions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import count

import httpx2
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.destinations import guarding
from orders.shops.base import RefundInDoubt, ShopFailed, ShopRefused, ShopUnavailable
from orders.shops.woocommerce import fields
from orders.shops.woocommerce.fields import WooJson

PAGE_SIZE = 100
READ_TIMEOUT = httpx2.Timeout(30, connect=5)
WRITE_TIMEOUT = httpx2.Timeout(60, connect=5)  # A refund waits for the gateway.
# It comes alike for a gateway that declined and for one that paid and then timed out, and no refund stays on record.
REFUND_FAILED = "woocommerce_rest_cannot_create_order_refund"
# A security or maintenance plug-in may answer 404 too, with a code of its own.
NOT_THERE = re.compile(r"rest_no_route|(woocommerce_rest|wc_user|rest_setting)_(?=\w*invalid)\w+")


class Missing(ShopUnavailable):
    """WordPress itself says that there is no such record, or no such route."""

    def __init__(self, reason: str, code: str) -> None:
        super().__init__(reason)
        self.is_deleted = code.endswith("_invalid_id")


class Forbidden(ShopRefused):
    """The key may not write."""


@dataclass(frozen=True)
class Page:
    records: list[WooJson]
    total: int
    at: datetime  # By the shop's clock.


@cache
def http() -> httpx2.Client:
    # A redirect could lead the key to another host, and turns a write into a read.
    return httpx2.Client(follow_redirects=False, headers={"Accept": "application/json", "User-Agent": "support-bot"})


def time_in(header: str) -> datetime | None:
    with suppress(ValueError):
        moment = parsedate_to_datetime(header)
        return moment if moment.tzinfo else None
    return None


def seconds_to_wait(response: httpx2.Response) -> float:
    given = response.headers.get("Retry-After", "")
    if given.isdecimal():
        return int(given)
    moment = time_in(given)
    return max(0, (moment - timezone.now()).total_seconds()) if moment else 0


def call(
    method: str, path: str, query: WooJson | None = None, body: WooJson | None = None
) -> tuple[object, httpx2.Headers]:
    try:
        with guarding("WOOCOMMERCE_URL"):
            response = http().request(
                method,
                f"{settings.WOOCOMMERCE_URL}/wp-json/wc/v3/{path}",
                params=query,
                json=body,
                auth=(settings.WOOCOMMERCE_KEY, settings.WOOCOMMERCE_SECRET),
                timeout=READ_TIMEOUT if method == "GET" else WRITE_TIMEOUT,
            )
    except httpx2.HTTPError as error:
        raise ShopUnavailable(_("WooCommerce did not answer (%(error)s).") % {"error": type(error).__name__}) from error
    status, answer = response.status_code, None
    if 300 <= status < 400:
        message = _("The site redirects to %(url)s. Give the site's final address.")
        raise ShopUnavailable(message % {"url": response.headers.get("Location", "").partition("?")[0][:200]})
    with suppress(ValueError, RecursionError):
        answer = response.json()
    # A coupon or a country has a `code` too, so that alone does not make an answer an error.
    fault = answer if isinstance(answer, dict) and ("message" in answer or status == 404) else {}
    code = str(fault.get("code", ""))
    if response.is_success and answer is not None and not code:
        return answer, response.headers
    said = fields.text(fault.get("message", code), 300) if code else not_the_api()
    reason = _("WooCommerce answered HTTP %(status)d: %(message)s") % {"status": status, "message": said}
    if code == REFUND_FAILED:
        raise RefundInDoubt(reason)
    if method != "GET" and code and status in (400, 401, 403, 404):
        raise Forbidden(reason) if status in (401, 403) else ShopRefused(reason)
    if status == 404 and NOT_THERE.fullmatch(code):
        raise Missing(reason, code)
    wait = seconds_to_wait(response)
    raise ShopFailed(reason) if status == 500 and not wait else ShopUnavailable(reason, retry_after=wait)


def not_the_api() -> str:
    return _("The answer is not from the REST API. A firewall, a cache or a maintenance page may be in the way.")


def record_in(answer: object) -> WooJson:
    if not isinstance(answer, dict):
        raise ShopUnavailable(not_the_api())
    return answer


def get(path: str) -> WooJson:
    return record_in(call("GET", path)[0])


def send(method: str, path: str, body: WooJson) -> WooJson:
    return record_in(call(method, path, body=body)[0])


def get_page(path: str, **query: object) -> Page:
    answer, headers = call("GET", path, {"per_page": PAGE_SIZE} | query)
    if not isinstance(answer, list) or not all(isinstance(each, dict) and "id" in each for each in answer):
        raise ShopUnavailable(not_the_api())
    total = headers.get("X-WP-Total", "")
    at = time_in(headers.get("Date", "")) or timezone.now()
    return Page(answer, int(total) if total.isdecimal() else len(answer), at)


def get_all(path: str, **query: object) -> Iterator[WooJson]:
    """For short lists. One that is not paged, such as an order's notes, comes whole and with no total."""
    seen = 0
    for number in count(1):
        page = get_page(path, page=number, **query)
        yield from page.records
        seen += len(page.records)
        if not page.records or seen >= page.total:
            return
