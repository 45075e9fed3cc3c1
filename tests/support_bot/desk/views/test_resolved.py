"""What the dashboard counts as resolved, and why it says that staff were needed."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from orders.models import Customer, Order, ShopWrite
from support_bot.desk import figures
from support_bot.models import Conversation, DayFigures, Gap, Handoff, Proposal, Tag, ToolCall, Turn, Visitor
from support_bot.tasks import tidy
from support_bot.teaching.content import make_procedure
from support_bot.teaching.editing import add_procedure
from tests.helpers import Chat, Staff


def pass_time(**length):
    def earlier(*fields):
        return {field: F(field) - timedelta(**length) for field in fields}

    Conversation.objects.update(**earlier("created_at", "updated_at"))
    Turn.objects.update(**earlier("created_at", "rated_at"))
    ToolCall.objects.update(**earlier("created_at"))
    Handoff.objects.update(**earlier("asked_at"))


def dashboard(staff):
    return staff.client.get("/admin/dashboard/").context


def outcomes(staff):
    days = [day["review"]["outcomes"] for day in figures.last_days(30).values() if "review" in day]
    counts = {name: sum(day.get(name, 0) for day in days) for day in days for name in day}
    assert sum(row["count"] for row in dashboard(staff)["outcomes"]) == sum(counts.values())
    return counts


def reasons(staff):
    return {row["reason"].words: row["reason"].remedy.url for row in dashboard(staff)["reasons"]}


@pytest.fixture
def after(model):
    def chat_with_a_call(tool="list_orders", *, by="lin", **arguments):
        Customer.objects.get_or_create(pk=by)
        model.will_call(tool, **arguments)
        chat = Chat(by)
        chat.say("Please help")
        return chat

    return chat_with_a_call


@pytest.fixture
def owner(shop):
    return Staff("olga", "Owner")


def rate(chat, rating):
    assert chat.post("ratings", {"seq": chat.turns[-1]["seq"], "rating": rating}).status_code == 200


def test_each_conversation_has_one_outcome_and_a_share_counts_only_those_old_enough(boss, after):
    after().change("cancel_order", order_number="A2025")
    Tag.objects.create(name="vip").conversations.add(after(by="quiet").id)
    rate(after(by="glad"), "up")
    rate(after(by="cross"), "down")
    Turn.objects.filter(conversation=after(by="misled").id, author="assistant").update(flag="99")
    after("search_help", by="curious", query="zeppelins")
    Gap.objects.all().delete()
    after("hand_off", by="stuck", summary="")
    Customer.objects.create(pk="polite")
    Chat("polite").say("Hello")
    pass_time(days=4)
    rate(after(by="new"), "up")

    each_once = ["assumed", "rated_down", "flagged", "unanswered", "staff", "only_talk", "too_recent"]
    assert outcomes(boss) == {"confirmed": 2} | dict.fromkeys(each_once, 1)
    context = dashboard(boss)
    assert context["charts"][1]["headline"] == "38%"
    assert context["charts"][1]["note"] == "25% confirmed · 12% assumed · 1 too recent to tell"
    topics = {row["name"]: (row["count"], row["resolved"]) for row in context["topics"]}
    assert (topics["Order details"], topics["vip"]) == ((6, "60%"), (1, "100%"))


@pytest.mark.parametrize(("is_made_again", "outcome"), [(True, "confirmed"), (False, "unfinished")])
def test_a_withdrawn_proposal_is_unfinished_unless_it_was_made_again(boss, after, is_made_again, outcome):
    chat = after()
    boss.act(chat, "withdraw", proposal=chat.propose("cancel_order", order_number="A2025").json()["id"])
    if is_made_again:
        chat.change("cancel_order", order_number="A2025")
    pass_time(days=4)
    assert outcomes(boss) == {outcome: 1}


@pytest.mark.parametrize(("hours", "first"), [(1, "came_back"), (71, "came_back"), (73, "confirmed")])
def test_a_customer_who_writes_again_within_three_days_was_not_helped(boss, after, hours, first):
    rate(after(), "up")
    pass_time(hours=hours)
    Chat().say("Hello")
    pass_time(days=4)
    assert outcomes(boss) == {first: 1, "only_talk": 1}


@pytest.mark.parametrize(("hours", "outcome"), [(0.5, "assumed"), (20, "came_back"), (80, "assumed")])
def test_coming_back_in_the_same_conversation_counts_too(boss, after, hours, outcome):
    chat = after()
    pass_time(hours=hours)
    chat.say("It has still not come")
    pass_time(days=4)
    assert outcomes(boss) == {outcome: 1}


@pytest.mark.parametrize("field", ["contact_email", "address"])
def test_coming_back_as_a_visitor_is_known_by_the_address(boss, after, field):
    after()
    address = Customer.objects.get(pk="lin").email.upper()
    Conversation.objects.create(visitor=Visitor.objects.create(), **{field: address}).add_turn("customer", "Hello?")
    pass_time(days=4)
    assert outcomes(boss) == {"came_back": 1, "only_talk": 1}


def test_a_visitor_who_starts_another_conversation_came_back(boss, model):
    token = Client().post("/api/v1/visitors").json()["token"]
    for _ in range(2):
        Chat(client=Client(headers={"Authorization": f"Bearer {token}"})).say("Hello")
    assert outcomes(boss) == {"came_back": 1, "only_talk": 1}


def delivered(days_ago):
    order = Order.objects.filter(customer="lin", status="delivered").first()
    Order.objects.filter(pk=order.pk).update(delivered_at=timezone.now() - timedelta(days_ago))
    return {"order_number": order.number, "skus": [order.lines.first().sku]}


def test_a_return_that_staff_decide_is_their_work(owner, after):
    after().change("request_return", **delivered(2))
    pass_time(days=4)
    assert outcomes(owner) == {"staff": 1}
    assert list(reasons(owner)) == ["“Return items” was for staff to decide"]


@pytest.mark.parametrize(
    ("refund", "outcome"),
    [
        ({"status": "done"}, "confirmed"),
        ({"status": "refused"}, "unfinished"),
        ({"status": "to_approve"}, "staff"),
        ({"status": "done", "decided_by": "staff:sue"}, "staff"),
    ],
)
def test_a_refund_counts_only_if_it_was_paid_with_no_approval(owner, after, refund, outcome):
    after().change("cancel_order", order_number="A2025")
    ShopWrite.objects.create(
        customer_id="lin", change="refund", terms={}, follows=Proposal.objects.get().write, **refund
    )
    pass_time(days=4)
    assert outcomes(owner) == {outcome: 1}
    links = ["/admin/settings/rules/#id_SUPPORT_AUTO_REFUND_UP_TO"] if outcome == "staff" else []
    assert list(reasons(owner).values()) == links


def test_a_handoff_is_put_down_to_what_stood_in_the_way_and_its_link_leads_there(owner, boss, after):
    after("request_return", **delivered(99)).post("handoff")
    after("search_help", query="zeppelins").post("handoff")
    after("cancel_order", order_number=delivered(99)["order_number"]).post("handoff")
    after("hand_off", summary="")
    Chat().post("handoff")
    boss.act(after(), "reply", text="Hello")

    found = reasons(owner)
    assert found.pop("One of your rules refused a change") == "/admin/settings/rules/#id_SUPPORT_RETURN_DAYS"
    assert b'id="id_SUPPORT_RETURN_DAYS"' in owner.client.get("/admin/settings/rules/").content
    assert set(found) == {
        "No help article answered the question",
        "“Cancel order” was not possible for the order",
        "The assistant handed over, with no procedure to follow",
        "The customer pressed “Talk to a person”",
        "Staff stepped in unasked",
    }
    assert {owner.client.get(url).status_code for url in found.values()} == {200}
    assert b"#id_SUPPORT_RETURN_DAYS" not in boss.client.get("/admin/dashboard/").content


def test_a_handoff_after_a_procedure_links_to_it(owner, after):
    add_procedure(make_procedure("price-match", "They ask for a lower price.", "Hand over."))
    chat = after()
    ToolCall.objects.update(tool="read_procedure", input='{"name": "Price match"}')
    chat.post("handoff")
    assert b"Hand over." in owner.client.get(reasons(owner)["The procedure “price-match” ended with staff"]).content


@pytest.mark.parametrize("is_busy", [False, True])
def test_a_stored_day_follows_a_late_rating_and_a_late_handoff(boss, after, monkeypatch, is_busy):
    def brought_up_to_date():
        if is_busy:
            tidy()
        return outcomes(boss)

    monkeypatch.setattr(figures, "REVIEWED_ON_A_VISIT", 0 if is_busy else 10)
    chat = after()
    pass_time(days=20)
    assert brought_up_to_date() == {"assumed": 1}
    rate(chat, "down")
    assert brought_up_to_date() == {"rated_down": 1}
    chat.post("handoff")
    assert brought_up_to_date() == {"staff": 1}


def test_a_stored_day_that_was_too_recent_is_judged_when_its_time_is_over(boss, after):
    after()
    pass_time(days=2)
    assert outcomes(boss) == {"too_recent": 1}
    Turn.objects.update(created_at=F("created_at") - timedelta(2))
    assert outcomes(boss) == {"assumed": 1}


def test_the_last_releases_count_never_passes_for_this_one(boss, after):
    after().change("request_return", **delivered(2))
    pass_time(days=10)
    old = {"conversations": 1, "unaided": 1, "up": 0, "down": 0, "first_words_ms": 1, "models": {}, "tools": {}}
    for age in (10, 20):
        day = timezone.localdate() - timedelta(age)
        DayFigures.objects.create(day=day, figures=old | {"outcomes": {"resolved": 1}, "topics": {}})
    assert outcomes(boss) == {"staff": 1}
    context = dashboard(boss)
    assert ([chart["headline"] for chart in context["charts"][:2]], context["days_left_out"]) == (["2", "0%"], 1)
