"""The shop's webhooks, each of which is only a hint to read a record again."""

import base64
import hmac
import html
import json
import re
from collections.abc import Mapping

from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac

from orders.carriers.base import BadSignature
from orders.shops.base import Reference
from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson

TOPICS = (
    *("order.created", "order.updated", "order.deleted"),
    *("product.created", "product.updated", "product.deleted"),
    *("customer.created", "customer.updated"),
)


def reference_in(body: bytes, headers: Mapping[str, str]) -> Reference | None:
    if re.fullmatch(rb"webhook_id=\d+", body):  # The ping is never signed.
        return None
    secret = html.unescape(settings.WOOCOMMERCE_WEBHOOK_SECRET)  # As WooCommerce does before it signs.
    expected = base64.b64encode(hmac.digest(secret.encode(), body, "sha256"))
    if not secret or not constant_time_compare(expected, headers.get("X-WC-Webhook-Signature", "")):
        raise BadSignature
    try:
        record = json.loads(body)
    except ValueError:
        return None
    match headers.get("X-WC-Webhook-Topic", "").partition(".")[0], record:
        case "product", {"type": "variation", "parent_id": int(key)}:
            return Reference("product", str(key))
        case "order" | "product" | "customer" as kind, {"id": int(key)}:
            return Reference(kind, str(key))
    return None  # Even a signed body can be an error object.


def name_for(topic: str) -> str:
    """The shop never shows a webhook's secret, so the name tells whether it has the present one."""
    fingerprint = salted_hmac("name", topic, settings.WOOCOMMERCE_WEBHOOK_SECRET, algorithm="sha256").hexdigest()
    return f"Customer service: {topic} ({fingerprint[:6]})"


def faulty(url: str) -> dict[str, WooJson | None]:
    """The topics that have no working webhook, each with the one to repair if there is any."""
    ours = [hook for hook in client.get_all("webhooks") if hook["delivery_url"] == url]
    working = {hook["topic"] for hook in ours if hook["status"] == "active" and hook["name"] == name_for(hook["topic"])}
    by_topic = {hook["topic"]: hook for hook in ours}
    return {topic: by_topic.get(topic) for topic in TOPICS if topic not in working}


def register(url: str) -> None:
    secret = settings.WOOCOMMERCE_WEBHOOK_SECRET
    if not secret:
        return
    for topic, hook in faulty(url).items():
        fields = {"name": name_for(topic), "status": "active", "secret": secret}
        if hook:
            client.send("PUT", f"webhooks/{hook['id']}", fields)
        else:
            client.send("POST", "webhooks", fields | {"topic": topic, "delivery_url": url})
