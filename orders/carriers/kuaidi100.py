import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl
from zoneinfo import ZoneInfo

import httpx2
from django.conf import settings
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from orders.carriers.base import TIMEOUT_SECONDS, BadSignature, CarrierError, News, event
from orders.models import Shipment
from orders.models.parcels import chinese_carrier

Status = Shipment.Status
CHINA = ZoneInfo("Asia/Shanghai")
STATES = {
    **dict.fromkeys(["0", "1", "7", "8", "10", "11", "12"], Status.IN_TRANSIT),
    **dict.fromkeys(["2", "13", "14"], Status.PROBLEM),
    **dict.fromkeys(["4", "6"], Status.RETURNING),
    "5": Status.OUT_FOR_DELIVERY,
    "3": Status.DELIVERED,
}
NO_RESULT_YET = "500"
SUBSCRIBED = ("200", "501")


def sign(*parts: str) -> str:
    return hashlib.md5("".join(parts).encode()).hexdigest().upper()


def news_in(result: dict[str, Any]) -> News:
    events = [
        event(datetime.fromisoformat(entry["time"]).replace(tzinfo=CHINA), entry.get("areaName"), entry["context"])
        for entry in result.get("data") or []
    ]
    status, as_of = STATES.get(str(result.get("state")), ""), max((each.at for each in events), default=None)
    return News(
        tracking_number=result["nu"], carrier=result.get("com") or "", status=status, events=events, as_of=as_of
    )


class Kuaidi100:
    name = "kuaidi100"
    pause = timedelta(minutes=31)  # A number that is asked more often than every half hour gets locked.
    acknowledgement: dict[str, Any] = {"result": True, "returnCode": "200", "message": "成功"}

    def covers(self, parcel: Shipment) -> bool:
        return bool(chinese_carrier(parcel.carrier))

    def look_up(self, parcel: Shipment, remote_id: str) -> News:
        # SF and ZTO want the recipient's last four digits. For a relay number those are the ones after the hyphen.
        phone = "".join(filter(str.isdigit, (parcel.order.address or {}).get("phone") or parcel.order.customer.phone))
        options = {"resultv2": "1"} | ({"phone": phone[-4:]} if phone else {})
        param = json.dumps({"com": chinese_carrier(parcel.carrier), "num": parcel.tracking_number} | options)
        customer = settings.KUAIDI100_CUSTOMER
        answer = self.post(
            "/poll/query.do", customer=customer, param=param, sign=sign(param, settings.KUAIDI100_KEY, customer)
        )
        if answer.get("result") is False and str(answer.get("returnCode")) != NO_RESULT_YET:
            raise CarrierError(f"{answer.get('returnCode')} {answer.get('message')}")
        news = news_in(answer | {"nu": parcel.tracking_number} if "data" in answer or "result" in answer else {})
        if settings.KUAIDI100_SALT and not remote_id and news.status != Status.DELIVERED:
            with suppress(CarrierError):  # The next look-up tries again.
                news.remote_id = self.subscribe(parcel, options)
        return news

    def subscribe(self, parcel: Shipment, options: dict[str, str]) -> str:
        path = reverse("carrier-push", args=[self.name])
        callback = settings.KUAIDI100_CALLBACK_URL or settings.SUPPORT_PUBLIC_URL + path
        param = {
            "company": chinese_carrier(parcel.carrier),
            "number": parcel.tracking_number,
            "key": settings.KUAIDI100_KEY,
        }
        parameters = {"callbackurl": callback, "salt": settings.KUAIDI100_SALT} | options
        answer = self.post("/poll", schema="json", param=json.dumps(param | {"parameters": parameters}))
        return "subscribed" if str(answer.get("returnCode")) in SUBSCRIBED else ""

    def post(self, path: str, **form: str) -> dict[str, Any]:
        try:
            return dict(
                httpx2.post(settings.KUAIDI100_URL + path, data=form, timeout=TIMEOUT_SECONDS).raise_for_status().json()
            )
        except (httpx2.HTTPError, ValueError, TypeError) as error:
            raise CarrierError(type(error).__name__) from None

    def read_push(self, body: bytes, headers: Mapping[str, str]) -> News:
        form, salt = dict(parse_qsl(body.decode(errors="replace"))), settings.KUAIDI100_SALT
        if not (salt and constant_time_compare(form.get("sign", "").upper(), sign(form.get("param", ""), salt))):
            raise BadSignature
        push = json.loads(form["param"])
        news = news_in(push["lastResult"])
        news.carrier = push.get("comOld") or news.carrier  # Where it corrects a carrier, our parcel has the old one.
        return news
