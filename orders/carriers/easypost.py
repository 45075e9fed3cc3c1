import hmac
import json
import re
import unicodedata
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import httpx2
from django.conf import settings
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from orders.carriers.base import TIMEOUT_SECONDS, BadSignature, CarrierError, News, event
from orders.models import Shipment
from orders.models.parcels import chinese_carrier

Status = Shipment.Status
STATUSES = {status: status for status in Status.values} | {"return_to_sender": Status.RETURNING.value}
STATUSES |= dict.fromkeys(["failure", "cancelled", "error"], Status.PROBLEM.value)

# By how a shop's name for the carrier starts. It often goes on with the service, as in "UPS Ground".
CARRIERS = {
    "usps": "USPS",
    "ups": "UPS",
    "fedex": "FedEx",
    "dhl ecommerce": "DhlEcs",
    "dhl express": "DHLExpress",
    "royal mail": "RoyalMail",
    "canada post": "CanadaPost",
    "australia post": "AustraliaPost",
}
UNNAMED = "other"  # Shopify's word for a carrier that is not on its list.


def carrier_code(name: str) -> str:
    """EasyPost runs a carrier's words together, as in `CanadaPost`. With none, it goes by the number."""
    words = re.findall(r"[^\W_]+", name)
    spaced = " ".join(words).lower()
    for start, code in CARRIERS.items():
        if f"{spaced} ".startswith(f"{start} "):
            return code
    return "" if spaced == UNNAMED else "".join(word[0].upper() + word[1:] for word in words)


def refusal_in(response: httpx2.Response) -> str:
    try:
        error = response.json()["error"]
        code, message = error["code"], error["message"]
    except (ValueError, LookupError, TypeError):
        return f"HTTP {response.status_code}"
    if code == "CREDENTIALS_NOT_FOUND":
        return _("This carrier needs an account of your own. Link one in EasyPost, under Carriers.")
    return f"{message} ({code})"


def news_in(tracker: dict[str, Any]) -> News:
    def place(detail: dict[str, Any]) -> str:
        return ", ".join(filter(None, map((detail.get("tracking_location") or {}).get, ("city", "state", "country"))))

    return News(
        tracking_number=tracker["tracking_code"],
        carrier=tracker.get("carrier") or "",
        status=STATUSES.get(tracker["status"], ""),
        events=[
            event(each["datetime"], place(each), each.get("message")) for each in tracker["tracking_details"] or []
        ],
        as_of=tracker["updated_at"],
        remote_id=tracker["id"],
    )


class EasyPost:
    name = "easypost"
    pause = timedelta(minutes=10)
    acknowledgement: dict[str, Any] = {}

    def covers(self, parcel: Shipment) -> bool:
        return not chinese_carrier(parcel.carrier)

    def look_up(self, parcel: Shipment, remote_id: str) -> News:
        url, auth = f"{settings.EASYPOST_URL}/trackers", (settings.EASYPOST_API_KEY, "")
        carrier = carrier_code(parcel.carrier)
        tracker = {"tracking_code": parcel.tracking_number} | ({"carrier": carrier} if carrier else {})
        try:
            # One try only, as a customer is waiting. Creating a tracker is also what subscribes to it.
            response = (
                httpx2.get(f"{url}/{remote_id}", auth=auth, timeout=TIMEOUT_SECONDS)
                if remote_id
                else httpx2.post(url, json={"tracker": tracker}, auth=auth, timeout=TIMEOUT_SECONDS)
            )
        except httpx2.HTTPError as error:
            raise CarrierError(type(error).__name__) from None
        if not response.is_success:
            raise CarrierError(refusal_in(response))
        return news_in(response.json())

    def read_push(self, body: bytes, headers: Mapping[str, str]) -> News | None:
        secret = unicodedata.normalize("NFKD", settings.EASYPOST_WEBHOOK_SECRET).encode()
        signature = "hmac-sha256-hex=" + hmac.new(secret, body, "sha256").hexdigest()
        if not (secret and constant_time_compare(headers.get("X-Hmac-Signature", ""), signature)):
            raise BadSignature
        pushed = json.loads(body)
        return (
            news_in(pushed["result"]) if pushed.get("description") in ("tracker.created", "tracker.updated") else None
        )
