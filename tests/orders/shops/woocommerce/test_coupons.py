from decimal import Decimal

import pytest

from orders.changes.ledger import Ledger
from orders.models import DiscountCode, Order, ShopWrite
from tests.helpers import Chat, Staff, deliver_all, exported
from tests.orders.shops.woocommerce.helpers import sync
from tests.shops.woocommerce import MEDIUM


def coupon(code="ten", **fields):
    return {"id": 1, "code": code, "discount_type": "percent", "amount": "10.00", "minimum_amount": "0.00"} | fields


@pytest.mark.parametrize(
    ("fields", "read"),
    [
        ({"discount_type": "fixed_cart", "minimum_amount": "50.00"}, {"amount": "10.00", "minimum_spend": "50.00"}),
        ({"usage_limit": 3, "usage_count": 4}, {"uses_left": 0}),
        ({"date_expires_gmt": "2026-03-01T00:00:00"}, {"ends_at": "2026-03-01T00:00:00Z"}),
        ({"product_ids": [5], "usage_limit_per_user": 1}, {"conditions": ["products", "per_customer"]}),
        ({"email_restrictions": ["a@example.com"], "maximum_amount": "9"}, {"conditions": ["customers", "other"]}),
        ({"discount_type": "store_credit"}, {"conditions": ["other"]}),
    ],
)
def test_a_coupon_is_read_with_what_cannot_be_judged_here(woo, fields, read):
    woo.coupons = [coupon(**fields), coupon("draft", status="draft")]
    sync()
    (code,) = exported()["discount_codes"]
    assert code.items() >= read.items()


def test_a_code_that_is_asked_about_is_read_anew(woo):
    woo.place(1)
    woo.coupons = [coupon()]
    sync()
    woo.coupons = [coupon("later")]
    chat = Chat("8")
    assert chat.propose("apply_discount_code", order_number="1", code="LATER").status_code == 201
    assert "No such" in chat.propose("apply_discount_code", order_number="1", code="TEN").json()["detail"]
    assert DiscountCode.objects.get().code == "later"


@pytest.mark.parametrize("limit", [100, 0])
def test_a_forgotten_code_needs_no_second_approval_and_later_refunds_are_less(woo, settings, limit):
    settings.SUPPORT_GOODWILL_UP_TO, settings.SUPPORT_AUTO_REFUND_UP_TO = limit, 0
    woo.place(1, {MEDIUM: 2})
    woo.coupons = [coupon(amount="50.00")]
    sync()
    chat, line = Chat("8"), Order.objects.get().lines.get()
    chat.decide(chat.propose("apply_discount_code", order_number="1", code="TEN"))
    if not limit:
        Staff("sue", "Supervisor").client.post(f"/admin/requests/{ShopWrite.objects.get().pk}/", {"act": "allow"})
    deliver_all()
    settings.SUPPORT_AUTO_REFUND_UP_TO = 100
    chat.decide(chat.propose("remove_order_items", order_number="1", skus=[line.sku]))
    deliver_all()
    first, second = (Decimal(refund["amount"]) for refund in sorted(woo.refunds[1], key=lambda each: each["id"]))
    assert abs(first - line.total / 2) <= Decimal("0.01")
    assert abs(second - line.total / 4) <= Decimal("0.01")
    assert set(ShopWrite.objects.values_list("status", flat=True)) == {"done"}
    ledger = Ledger(Order.objects.get())
    assert not (ledger.outstanding() or ledger.unexplained_refund() or ledger.unexplained_payment())
