from datetime import timedelta

from django.test import Client

from orders.models import Customer, Order, ShopWrite
from orders.store.importer import import_shop
from support_bot.channels.cards import write_card
from support_bot.channels.receipt_page import receipt_path
from support_bot.models import ChannelMessage, Turn
from tests.helpers import deliver_all
from tests.samples import order


def ask_for_link(chat, number="A2025"):
    return chat.client.get("/api/v1/receipt-link", {"order_number": number})


def test_a_receipt_shows_the_tax_payments_and_refunds_as_text(chat):
    lines = [{"name": "<b>Flask</b>", "quantity": 1, "unit_price": "199.00"}]
    payments = [{"kind": "payment", "amount": "211.00", "method": "wallet"}, {"kind": "refund", "amount": "11.00"}]
    import_shop({"orders": [order("R1", tax="24.27", tax_included=True, lines=lines, payments=payments)]})
    response = Client().get(ask_for_link(chat, "R1").json()["url"])
    for words in ("&lt;b&gt;Flask", "24.27", "Payment · Alipay", "-CN¥11.00", "CN¥200.00"):
        assert words in response.text
    assert "tax invoice" not in response.text.lower()
    assert "no-store" in response["Cache-Control"]


def test_only_the_customer_gets_a_link_and_only_for_what_was_paid(chat):
    import_shop({"orders": [order("R1", "unpaid")]})
    assert ask_for_link(chat, "B2025").status_code == 404
    assert "no receipt" in ask_for_link(chat, "R1").json()["detail"]
    assert Client().get("/api/v1/receipt-link?order_number=A2025").status_code in (401, 403)


def test_a_link_opens_one_order_for_a_while_and_ends_with_its_customers_address(chat):
    own, other = (Order.objects.get(number=number) for number in ("A2025", "A2024"))
    url = ask_for_link(chat).json()["url"]
    assert Client().get(url.replace(f"/{own.pk}/", f"/{other.pk}/")).status_code == 404
    assert Client().get(receipt_path(own, lasts=timedelta(seconds=-2))).status_code == 410
    Customer.objects.filter(pk="lin").update(email="new@example.com")
    assert Client().get(url).status_code == 404


def test_with_no_model_a_card_offers_the_receipt_and_a_message_has_its_link(chat):
    chat.say("I need a receipt for A2025")
    assert [button["tool"] for button in chat.cards[-1]["changes"]] == ["request_invoice"]
    written = write_card(Turn.objects.get(card__kind="printable"), ChannelMessage(), words="")
    assert "Receipt for order A2025" in Client().get(written.button["url"]).text


def test_staff_get_a_request_for_an_invoice_and_answer_it(chat, boss):
    details = {"order_number": "A2025", "company": "示例科技有限公司", "tax_number": "91330100MA0000000X"}
    assert chat.decide(chat.propose("request_invoice", **details))["status"] == "with_staff"
    assert "asked for this already" in chat.propose("request_invoice", **details).json()["detail"]
    page = boss.client.get("/admin/requests/").text
    assert details["company"] in page
    assert details["tax_number"] in page
    boss.client.post(f"/admin/requests/{ShopWrite.objects.get().pk}/", {"act": "done", "reason": "Sent by e-mail."})
    deliver_all()
    assert chat.turns[-1]["text"].endswith("Note from the shop: Sent by e-mail.")
    assert Turn.objects.latest("seq").staff == boss.user


def test_no_invoice_is_offered_by_a_shop_that_issues_none(chat, settings):
    settings.SUPPORT_CHANGES_OFF = ["request_invoice"]
    assert chat.say("I need a receipt for A2025") == "The card above opens your receipt."
    assert not chat.cards[-1]["changes"]
