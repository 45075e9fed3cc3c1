from tests.helpers import exported
from tests.samples import order


def sync(client, shop, key="key"):
    return client.post(
        "/api/v1/shop/sync", shop, content_type="application/json", headers={"Authorization": f"Bearer {key}"}
    )


def test_sync_needs_its_key_and_stores_all_or_nothing(shop, client, settings):
    assert sync(client, {}, key="").status_code == 401
    settings.SUPPORT_SHOP_API_KEY = "key"
    assert sync(client, {}, key="wrong").status_code == 401
    refused = sync(client, {"orders": [order("A2025", "shipped"), order("X", total="?")]})
    assert (refused.status_code, exported("A2025")["status"]) == (400, "paid")
    assert sync(client, {"orders": [order("A2025", "shipped")]}).json()["orders"]["changed"] == 1
