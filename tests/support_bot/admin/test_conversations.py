import csv
import io

from django.db import connection
from django.test.utils import CaptureQueriesContext

from support_bot.models import Conversation, ToolCall
from tests.helpers import Chat, Staff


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


def test_csv_cells_stay_text(chat, boss):
    chat.post("handoff")
    for text in ("=1+1", "4100000000000000105", '你好, "x"'):
        chat.send(text)
    response = boss.client.post(boss.QUEUE, {"action": "export_csv", "_selected_action": chat.id})
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
    assert [row["text"] for row in rows[1:]] == ["'=1+1", "'4100000000000000105", '你好, "x"']
