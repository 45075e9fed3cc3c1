import csv
import io
import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from orders.importing.importer import import_shop
from orders.reports import days_of, start_of
from support_bot.chat.privacy import enforce_retention
from support_bot.models import Conversation, ModelCall, ToolCall, Turn
from tests.helpers import Chat, Staff
from tests.samples import order
from tests.standin import Step


@pytest.fixture
def boss(shop):
    return Staff("sue", "Supervisor")


def test_the_queue_sorts_filters_searches_and_counts(boss):
    first, second, third = Chat("lin"), Chat("omar"), Chat("lin")
    first.say("保温杯漏水了")
    for chat in (first, second):
        chat.post("handoff")
    third.say("Hello")
    boss.act(third, "take_over")
    third.send("Are you there?")
    assert boss.queue(queue="waiting") == [first.id, second.id]
    assert boss.queue(queue="mine") == [third.id]
    assert [boss.queue(q=term) for term in ("漏水", "#b2025", "OMAR")] == [[first.id], [second.id], [second.id]]
    assert boss.client.get(f"{boss.QUEUE}counts/").json() == {"waiting": 2, "mine": 1}
    boss.client.get(f"{boss.QUEUE}{third.id}/live/?looking")
    assert boss.client.get(f"{boss.QUEUE}counts/").json()["mine"] == 0


def test_no_page_makes_more_queries_for_more_rows(boss):
    def add_rows():
        chat = Chat()
        chat.say("Where is my parcel?")
        boss.act(chat, "reply", text="Hello")

    def queries():
        pages = ["support_bot/conversation", "support_bot/toolcall", "support_bot/modelcall", "dashboard"]
        with CaptureQueriesContext(connection) as captured:
            assert {boss.client.get(f"/admin/{page}/").status_code for page in pages} == {200}
        return len(captured)

    add_rows()
    queries()
    few = queries()
    for _ in range(4):
        add_rows()
    assert queries() == few


def test_roles_limit_what_staff_see_and_do(chat):
    chat.say("Hello")
    agent, outsider = Staff("ann"), Staff("out", group="")
    assert {
        agent.client.get(f"/admin/{page}/").status_code for page in ("dashboard", "ask", "support_bot/toolcall")
    } == {403}
    assert agent.client.post("/admin/ask/api/conversations", content_type="application/json").status_code == 403
    assert outsider.screen(chat).status_code == outsider.act(chat, "reply", text="Hi").status_code == 403


def test_transcripts_and_audit_rows_are_read_only(chat, admin_client):
    chat.say("Where is my parcel?")
    for row in (ToolCall.objects.first(), Conversation.objects.get()):
        assert admin_client.post(f"/admin/support_bot/{row._meta.model_name}/{row.pk}/delete/").status_code == 403


def test_a_rating_reaches_the_queue_and_the_transcript(chat, boss):
    chat.say("Hello")
    assert chat.post("ratings", {"seq": 1, "rating": "down"}).status_code == 404
    chat.post("ratings", {"seq": 2, "rating": "down", "comment": "<b>Useless</b>"})
    assert boss.queue(rating="down") == [chat.id]
    assert "&lt;b&gt;Useless" in boss.screen(chat).text


@pytest.mark.parametrize(
    ("reply", "flag"),
    [
        ("Order **A2024** cost ¥211, with 12.00元 shipping: YT7700123456, 3 items in 2026.", ""),
        ("You said $1,250.50 and X777.", ""),
        ("订单A2029已退款88.5元，运单号SF1234567890", "A2029, SF1234567890, 88.5"),
        ("Z9999 is on its way.", "Z9999"),
        ("1Z999AA10123456784, order number 88231, 订单号是88232", "1Z999AA10123456784, 88231, 88232"),
        ("You get $2024, so the total is 350.00.", "2024, 350.00"),
    ],
)
def test_numbers_from_nowhere_are_flagged(chat, model, boss, reply, flag):
    model.will(Step(calls=[("get_order", {"order_number": n}) for n in ("A2024", "Z9999")]), Step(reply))
    chat.say("About 1250.5 and x777")
    assert Turn.objects.last().flag == flag
    assert boss.queue(flagged=1) == [chat.id] * bool(flag)


def test_the_dashboard_prices_cache_reads_and_names_unpriced_models(boss, model, settings):
    Chat().say("Hello there")
    assert float(ModelCall.objects.get().cost) == pytest.approx((100 * 2 + 50 * 10 + 1000 * 0.1) / 1e6)
    settings.SUPPORT_MODEL = "unheard-of"
    model.will_call("hand_off", summary="")
    Chat().say("A person please")
    boss.ask().say("Not counted")
    charts = boss.client.get("/admin/dashboard/").context["charts"]
    assert [charts[n]["headline"] for n in (0, 1, 4, 5)] == ["2", "50%", "2,300", "$0.00 + unpriced"]


def test_csv_cells_stay_text(chat, boss):
    chat.post("handoff")
    for text in ("=1+1", "4100000000000000105", '你好, "x"'):
        chat.send(text)
    response = boss.client.post(boss.QUEUE, {"action": "export_csv", "_selected_action": chat.id})
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
    assert [row["text"] for row in rows[1:]] == ["'=1+1", "'4100000000000000105", '你好, "x"']


class TestAskAboutTheShop:
    def test_top_customers_go_by_the_shops_month_and_keep_currencies_apart(self, boss, model):
        start = start_of(days_of("last_month")[0])
        inside, outside = start.isoformat(), (start - timedelta(seconds=1)).isoformat()
        orders = [order("L1", placed_at=inside), order("L2", placed_at=inside, currency="USD")]
        orders += [order("O1", customer="omar", placed_at=inside), order("O2", customer="omar", placed_at=outside)]
        import_shop({"orders": orders})
        model.will(Step(calls=[("top_customers", {"period": "last_month", "by": by}) for by in ("orders", "spend")]))

        boss.ask().say("Who were the top three customers last month?")

        by_orders, by_spend = (json.loads(result["content"])["rows"] for result in model.results)
        assert [(row["name"], row["orders"]) for row in by_orders] == [("Lin", 2), ("Omar", 1)]
        assert [(row["currency"], row["amount"]) for row in by_spend] == [("CNY", "211.00")] * 2 + [("USD", "211.00")]

    def test_a_customer_is_not_offered_these_tools_and_cannot_run_them(self, chat, model):
        model.will_call("look_up_order", order_number="B2025")
        chat.say("Look it up")
        assert "look_up_order" not in json.dumps(model.requests[0]["tools"])
        assert "There is no tool" in model.results[0]["content"]

    def test_the_permission_is_checked_on_every_call(self, boss, model):
        model.will(Step(calls=[("look_up_order", {"order_number": "B2025"})], before=boss.user.groups.clear))
        chat = boss.ask()
        with pytest.raises(KeyError):
            chat.say("Look it up")
        assert "no longer" in model.results[0]["content"]

    def test_chats_are_private_and_reports_run_from_buttons(self, boss, admin_client):
        chat = boss.ask()
        for tool in ("late_parcels", "sales_summary"):
            chat.post("reports", {"tool": tool, "input": {}})
        assert chat.cards[0]["rows"][0][0] == "A2024"
        assert "B2025" in chat.say("b2025")
        assert boss.queue() == []
        assert admin_client.get(f"{chat.path}/turns").status_code == boss.screen(chat).status_code == 404


class TestPrivacy:
    def test_export_then_erase_covers_every_table(self, chat, boss):
        chat.say("Cancel my order")
        boss.act(chat, "reply", text="Hello")
        boss.act(chat, "note", text="A note")
        output = io.StringIO()
        call_command("export_conversations", "LIN@example.com", stdout=output)
        (exported,) = json.loads(output.getvalue())["conversations"]
        assert all(
            exported[part] for part in ("turns", "model_messages", "toolcalls", "modelcalls", "actions", "notes")
        )
        with pytest.raises(CommandError, match="--yes"):
            call_command("erase_conversations", "lin")
        call_command("erase_conversations", "lin", yes=True, stdout=output)
        left = [model.__name__ for model in apps.get_app_config("support_bot").get_models() if model.objects.exists()]
        assert left == ["RateWindow"]  # Holds only digests, which the worker clears within the hour.

    def test_retention_is_optional_for_customers_and_fixed_for_staff_chats(self, boss, settings):
        old, waiting = Chat(), Chat()
        waiting.post("handoff")
        boss.ask()
        Conversation.objects.update(**dict.fromkeys(["created_at", "updated_at"], timezone.now() - timedelta(31)))
        enforce_retention()
        assert {str(each.pk) for each in Conversation.objects.all()} == {old.id, waiting.id}
        settings.SUPPORT_RETENTION_DAYS = 30
        enforce_retention()
        assert str(Conversation.objects.get().pk) == waiting.id
