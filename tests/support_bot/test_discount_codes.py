from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from orders.changes import CHANGES
from orders.changes.base import CUSTOMER
from orders.changes.ledger import Ledger
from orders.changes.units import pick_units
from orders.common.errors import Refused
from orders.models import Customer, DiscountCode, Gift, Order, ShopWrite
from orders.store.importer import import_shop
from orders.writes import writing
from support_bot.chat import code_tries
from support_bot.models import Conversation
from support_bot.tools.toolbox import Toolbox
from tests.helpers import Chat, exported
from tests.samples import order
from tests.standin import Step


def ago(days):
    return (timezone.now() - timedelta(days)).isoformat()


CODES = [
    {"code": "WELCOME10", "percent": "10.00"},
    {"code": "BIG", "amount": "100.00", "currency": "CNY", "minimum_spend": "500.00"},
    {"code": "HUGE", "amount": "100.00", "minimum_spend": "600.00"},
    {"code": "OLD", "percent": "10", "ends_at": ago(5)},
    {"code": "JUST-ENDED", "percent": "10", "ends_at": ago(1)},
    {"code": "NEW", "percent": "10", "starts_at": ago(1)},
    {"code": "GONE", "percent": "10", "uses_left": 0},
    {"code": "ONCE", "percent": "10", "uses_left": 1},
    {"code": "LAMPS", "percent": "10", "conditions": ["products"]},
    {"code": "DOLLARS", "amount": "5.00", "currency": "USD"},
]


def sell(number="C1", status="paid", **fields):
    """Three flasks at 199, and 12 for shipping."""
    lines = [{"sku": "white", "name": "Flask", "quantity": 3, "unit_price": "199.00"}]
    payments = [{"kind": "payment", "amount": "609.00", "method": "wallet"}]
    record = {"total": "609.00", "lines": lines, "payments": payments, "placed_at": ago(2)} | fields
    import_shop({"orders": [order(number, status, **record)]})


def refunds(number="C1"):
    return [entry["amount"] for entry in exported(number)["payments"] if entry["kind"] == "refund"]


def apply(chat, code, number="C1"):
    return chat.propose("apply_discount_code", order_number=number, code=code)


@pytest.fixture
def codes(shop, settings):
    settings.SUPPORT_GOODWILL_UP_TO = 100
    import_shop({"discount_codes": CODES})
    sell()


def test_codes_are_exported_as_they_were_imported_and_replaced_in_any_case(codes):
    assert exported()["discount_codes"][:2] == CODES[:2]
    import_shop({"discount_codes": [{"code": "big", "percent": "5"}]})
    assert exported()["discount_codes"][1] == {"code": "big", "percent": "5.00"}


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([{"code": "A"}], "either percent or amount"),
        ([{"code": "A", "percent": "5", "amount": "5"}], "either percent or amount"),
        ([{"code": "A", "percent": "101"}], "at most 100"),
        ([{"code": "A", "percent": "5"}, {"code": "a", "percent": "6"}], "more than once"),
    ],
)
def test_a_bad_code_is_refused_by_name(shop, records, reason):
    with pytest.raises(Refused, match=reason):
        import_shop({"discount_codes": records})
    assert not DiscountCode.objects.exists()


def test_a_supervisor_adds_a_code_in_admin_but_not_twice(boss):
    page, fields = "/admin/orders/discountcode/", {"code": "Spring", "percent": "15", "conditions": ["customers"]}
    assert boss.client.post(f"{page}add/", fields).status_code == 302
    assert "such a code already" in boss.client.post(f"{page}add/", fields | {"code": "SPRING"}).text
    assert "either percent or amount" in boss.client.post(f"{page}add/", fields | {"code": "X", "amount": "1"}).text
    assert "It takes 15% off the goods. It is only for some customers." in boss.client.get(page).text


def test_a_shop_with_no_codes_offers_no_tool_for_them(shop):
    assert not [name for name in Toolbox(Conversation(customer_id="lin")).tools if "discount" in name]


@pytest.mark.parametrize(
    ("code", "why"), [("big", "at least CN¥500.00"), ("OLD", "expired"), ("GONE", "used up"), ("WELCOME", "No such")]
)
def test_the_answer_says_why_a_code_fails_and_names_no_other(codes, chat, code, why):
    assert "by itself" in chat.say("my discount code doesn't work")
    answer = chat.say(code)
    assert why in answer
    assert "WELCOME10" not in answer


def visitor():
    token = Client().post("/api/v1/visitors").json()["token"]
    return Chat(client=Client(headers={"Authorization": f"Bearer {token}"}))


def test_visitors_can_check_a_code_and_share_a_limit(codes, monkeypatch):
    monkeypatch.setattr(code_tries, "TRIES_OF_ALL_VISITORS", 1)
    assert "10% off" in visitor().say("Is the code WELCOME10 still valid?")
    assert "too many" in visitor().say("Is the code WELCOME10 still valid?")


def test_the_button_and_both_tools_share_one_limit(codes, chat, model, monkeypatch):
    monkeypatch.setattr(code_tries, "TRIES", 3)
    assert "No such" in apply(chat, "GUESS1").json()["detail"]
    model.will_call("check_discount_code", code="GUESS2")
    chat.say("And this?")
    model.will_call("apply_discount_code", order_number="C1", code="GUESS3")
    chat.say("And this?")
    refusal = apply(Chat("lin"), "WELCOME10")
    assert refusal.status_code == 429
    assert refusal.json()["detail"].endswith(" minutes.")


def test_a_forgotten_code_is_refunded_once_and_a_cancellation_refunds_the_rest(codes, chat):
    second = apply(Chat("lin"), "BIG")
    chat.change("apply_discount_code", order_number="C1", code="welcome10")
    assert chat.decide(second)["status"] != "done"
    assert "only one" in apply(chat, "BIG").json()["detail"]
    chat.change("cancel_order", order_number="C1")
    assert refunds() == ["59.70", "549.30"]
    assert Gift.objects.get().amount == Decimal("59.70")


@pytest.mark.parametrize(
    ("code", "fields", "why"),
    [
        ("OLD", {}, "expired"),
        ("NEW", {}, "valid only from"),
        ("GONE", {}, "used up"),
        ("HUGE", {}, "needs a spend of CN¥600.00"),
        ("DOLLARS", {}, "orders in USD"),
        ("BIG", {"placed_at": ago(15)}, "within 14 days"),
        ("BIG", {"placed_at": None}, "not on record"),
        ("BIG", {"discount": "1.00"}, "only one"),
        ("BIG", {"total": "600.00"}, "only one"),
        ("BIG", {"payments": []}, "allow no refund"),
        ("BIG", {"status": "delivered", "returns": [{"kind": "return", "items": [{"sku": "white"}]}]}, "a return"),
    ],
)
def test_a_code_that_the_order_could_not_have_had_is_refused(codes, chat, code, fields, why):
    sell("C2", **fields)
    assert why in apply(chat, code, "C2").json()["detail"]


def test_a_code_counts_if_it_was_valid_when_the_order_was_placed_and_takes_its_tax_with_it(codes, chat):
    sell("C2", tax="59.70", total="668.70", payments=[{"kind": "payment", "amount": "668.70", "method": "wallet"}])
    chat.change("apply_discount_code", order_number="C2", code="JUST-ENDED")
    assert refunds("C2") == ["65.67"]


@pytest.mark.parametrize(("code", "limit"), [("LAMPS", 100), ("ONCE", 100), ("WELCOME10", 59)])
def test_staff_decide_with_one_click_what_the_rules_cannot(codes, chat, boss, settings, code, limit):
    settings.SUPPORT_GOODWILL_UP_TO = limit
    assert chat.decide(apply(chat, code))["status"] == "with_staff"
    assert refunds() == []
    boss.client.post(f"/admin/requests/{ShopWrite.objects.get().pk}/", {"act": "allow"})
    assert refunds() == ["59.70"]


def test_later_changes_count_only_what_is_left_of_each_unit(codes, chat):
    chat.change("apply_discount_code", order_number="C1", code="WELCOME10")
    chat.change("remove_order_items", order_number="C1", skus=["white"])
    chat.change("change_order_items", order_number="C1", swaps=[{"sku": "white", "new_sku": "small"}])
    chat.change("remove_order_items", order_number="C1", skus=["small"])
    assert refunds() == ["59.70", "179.10", "45.00", "134.10"]
    ledger = Ledger(Order.objects.get(number="C1"))
    assert (ledger.order.total, ledger.net) == (211, Decimal("191.10"))
    assert not (ledger.outstanding() or ledger.unexplained_refund() or ledger.unexplained_payment())
    Order.objects.filter(number="C1").update(status="delivered")
    chat.propose("request_return", order_number="C1", skus=["white"])
    assert "179.10" in str(chat.cards[-1])


def test_a_swap_for_a_dearer_variant_does_not_enlarge_what_was_given(codes, chat):
    chat.change("apply_discount_code", order_number="C1", code="BIG")
    chat.change("change_order_items", order_number="C1", swaps=[{"sku": "white", "new_sku": "green"}] * 3)
    ledger = Ledger(Order.objects.get(number="C1"))
    assert (ledger.order.total - ledger.net, ledger.outstanding(), ledger.unexplained_payment()) == (100, 0, 0)


def test_the_codes_minimum_spend_still_holds(codes, chat):
    chat.change("apply_discount_code", order_number="C1", code="BIG")
    assert chat.decide(chat.propose("remove_order_items", order_number="C1", skus=["white"]))["status"] == "with_staff"
    assert "The code BIG needs a spend of CN¥500.00" in str(chat.cards[-1])


def test_with_no_model_the_orders_card_has_the_button(codes, chat):
    sell("C1002")
    chat.say("I forgot to use my code on order C1002. PLEASE apply it")
    assert "apply_discount_code" in [button["tool"] for button in chat.cards[-1]["changes"]]


def test_with_no_model_a_named_code_is_proposed_or_refused_with_the_reason(codes, chat):
    sell("C1002"), sell("C1003", placed_at=ago(20))
    assert "within 14 days" in chat.say("I forgot to use WELCOME10 on order C1003. Can you apply it?")
    chat.say("I forgot to use welcome10 on order C1002. Can you apply it?")
    assert refunds("C1002") == []
    chat.decide(chat.actions[-1])
    assert refunds("C1002") == ["59.70"]


def test_with_no_model_a_code_is_checked_by_buttons(codes, chat, client):
    assert "Check a discount code" in client.get("/").text
    assert "by itself" in chat.say("Check a discount code")
    assert "expired" in chat.say("OLD")
    chat.say("WELCOME10")
    assert "10% off" in chat.say(chat.cards[-1]["choices"][0]["message"])


@transaction.atomic
def make(name, **arguments):
    change, customer = CHANGES[name](**arguments), Customer.objects.get(pk="lin")
    writing.begin(change.decide(customer, change.check(customer), CUSTOMER))


@examples(max_examples=20)
@given(
    counts=st.tuples(st.integers(2, 4), st.integers(2, 4)),
    price=st.decimals("1.00", "99.99", places=2),
    percent=st.integers(1, 100),
    removed=st.lists(st.sampled_from(["a", "b"]), max_size=2),
)
def test_what_is_left_of_the_units_always_comes_to_what_is_left_of_the_payment(
    shop, settings, counts, price, percent, removed
):
    settings.SUPPORT_GOODWILL_UP_TO, number = 10**6, uuid4().hex
    lines = [
        {"sku": sku, "name": sku, "quantity": count, "unit_price": each}
        for sku, count, each in zip("ab", counts, (price, Decimal("3.33")), strict=True)
    ]
    total = 12 + sum(line["quantity"] * line["unit_price"] for line in lines)
    sell(number, lines=lines, total=total, payments=[{"kind": "payment", "amount": total, "method": "wallet"}])
    import_shop({"discount_codes": [{"code": number, "percent": percent}]})
    make("apply_discount_code", order_number=number, code=number)
    for sku in removed:
        make("remove_order_items", order_number=number, skus=[sku])
    ledger = Ledger(Order.objects.get(number=number))
    skus = [line.sku for line in ledger.order.lines.all() for _unit in range(line.quantity)]
    assert sum(unit.old.charged for unit in pick_units(ledger.order, skus, unshipped=True)) == ledger.net - 12


def test_a_true_reply_about_an_applied_code_is_let_through(codes, chat, model):
    chat.change("apply_discount_code", order_number="C1", code="WELCOME10")
    reply = "I've applied WELCOME10 to your order, and CN¥59.70 has been refunded."
    model.will(Step(reply))
    assert chat.say("Did it work?") == reply
