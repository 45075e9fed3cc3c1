import hmac
import time

SHOP, CLIENT_SECRET = "shop-name.myshopify.com", "hush"


def forwarded(customer_id, **others):
    """The query that Shopify's app proxy sends."""
    query = {"shop": SHOP, "logged_in_customer_id": customer_id, "path_prefix": "/apps/support-bot"}
    query |= {"timestamp": int(time.time())} | others
    text = "".join(sorted(f"{key}={value}" for key, value in query.items()))
    return query | {"signature": hmac.new(CLIENT_SECRET.encode(), text.encode(), "sha256").hexdigest()}
