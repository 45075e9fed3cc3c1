import hmac
import json
import unicodedata
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import httpx2
from django.conf import settings
from django.utils.crypto import constant_time_compare

from orders.carriers.base import TIMEOUT_SECONDS, BadSignature, CarrierError, News, event
from orders.models import Shipment
from orders.models.parcels import chinese_carrier

Status = Shipment.Status
STATUSES = {status: status for status in Status.values} | {"return_to_sender": Status.RETURNING.value}
STATUSES |= dict.fromkeys(["failure", "cancelled", "error"], Status.PROBLEM.value)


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
        tracker = {"tracking_code": parcel.tracking_number} | ({"carrier": parcel.carrier} if parcel.carrier else {})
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
            raise CarrierError(f"{response.status_code} {response.text[:200]}")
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
