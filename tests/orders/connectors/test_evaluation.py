from orders.connectors import connected_shop


def test_an_evaluation_has_no_shop_to_write_to(settings):
    settings.SHOPIFY_SHOP, settings.SHOPIFY_ACCESS_TOKEN = "example.myshopify.com", "token"
    assert connected_shop()
    settings.SUPPORT_EVALUATION = True
    assert not connected_shop()
