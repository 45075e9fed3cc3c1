from django.contrib import admin
from django.urls import reverse

from orders.models import Customer, ShippingRate
from support_bot.demo.seed import seed_demo
from tests.samples import AUSTIN


def test_every_admin_page_opens(db, admin_client, subtests):
    seed_demo()
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        with subtests.test(name):
            assert admin_client.get(reverse(f"{name}_changelist"), {"q": "林"}).status_code == 200
            assert admin_client.get(reverse(f"{name}_add")).status_code in (200, 403)
            if row := model.objects.first():
                assert admin_client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200


def test_an_address_is_typed_in_parts_and_checked(db, admin_client):
    form = {"id": "new", "payment_methods-TOTAL_FORMS": 0, "payment_methods-INITIAL_FORMS": 0}
    form |= {f"{prefix}-{count}_FORMS": 0 for prefix in ["history"] for count in ("TOTAL", "INITIAL")}
    form |= {f"address_{part}": value for part, value in AUSTIN.items()}
    url = reverse("admin:orders_customer_add")
    assert "Street and number: is required" in admin_client.post(url, form | {"address_line1": ""}).text
    admin_client.post(url, form)
    assert Customer.objects.get().address == AUSTIN


def test_a_zone_is_typed_with_commas(db, admin_client):
    form = {"id": "r", "zone": "West", "countries": "CN", "regions": "新疆、西藏", "fee": "5", "currency": "cny"}
    admin_client.post(reverse("admin:orders_shippingrate_add"), form)
    assert ShippingRate.objects.values_list("regions", "currency").get() == (["新疆", "西藏"], "CNY")
