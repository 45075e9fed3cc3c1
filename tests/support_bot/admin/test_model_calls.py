import json

from support_bot.models import ModelCall, ToolCall
from tests.helpers import Staff
from tests.standin import Step


def page_of(staff, call):
    return staff.client.get(f"/admin/support_bot/modelcall/{call.pk}/change/")


def test_the_page_shows_that_call_redacted_and_nothing_later(chat, model, boss):
    model.will(Step(calls=[("get_order", {"order_number": "A2025"})]), Step("It is <b>being packed</b>."))
    chat.say("Where is A2025? Ring 13912345678.")
    chat.say("Something later")
    call = ModelCall.objects.order_by("pk")[1]
    page = page_of(boss, call).text
    for shown in ("customer-service assistant", "track_shipment", "Where is A2025?", "status: paid", "&lt;b&gt;being"):
        assert shown in page
    assert "Ring [redacted]" in page
    for hidden in ("13912345678", "示例路", "13800138000", "林晓", "Something later"):
        assert hidden not in page
    assert "13912345678" not in json.dumps(list(ModelCall.objects.values_list("exchange")))
    assert page_of(Staff("ann"), call).status_code == 403


def test_audit_pages_link_to_the_conversation_without_its_title(chat, model, boss):
    model.will(Step(calls=[("get_order", {"order_number": "A2025"})]), Step("It is being packed."))
    chat.say("Ring 13912345678.")
    call = ToolCall.objects.get()
    for address in ("modelcall/", "toolcall/", f"toolcall/{call.pk}/change/"):
        page = boss.client.get(f"/admin/support_bot/{address}").text
        assert f"/conversation/{call.conversation_id}/change/" in page
        assert "13912345678" not in page


def test_a_failed_call_shows_what_was_sent_though_no_history_kept_it(chat, model, boss):
    model.will(Step(fault=401))
    chat.say("Hello")
    page = page_of(boss, ModelCall.objects.exclude(error="").get())
    assert ("user", "Message", "Hello") in page.context["sent"]


def test_a_row_does_not_grow_with_the_conversation(chat, model):
    for _ in range(4):
        chat.say("Hello")
    assert len({len(json.dumps(call.exchange)) for call in ModelCall.objects.order_by("pk")[1:]}) == 1


def test_an_older_row_says_that_it_was_not_recorded(chat, model, boss):
    chat.say("Hello")
    ModelCall.objects.update(exchange=None)
    chat.say("Again")
    old, new = (page_of(boss, call).text for call in ModelCall.objects.order_by("pk"))
    assert "were not recorded for this call" in old
    assert "system prompt and tools of this call were not recorded" in new
