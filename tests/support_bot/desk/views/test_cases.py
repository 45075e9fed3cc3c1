import tomllib

from django.test import Client

from support_bot.chat.ratings import rate_answer
from support_bot.help.index import save_article
from support_bot.models import Article, Conversation
from tests.helpers import Chat, Staff
from tests.standin import Step


def rate_down(chat, comment=""):
    rate_answer(Conversation.objects.get(pk=chat.id), seq=chat.turns[-1]["seq"], rating="down", comment=comment)


def visitor_chat():
    token = Client().post("/api/v1/visitors").json()["token"]
    return Chat(client=Client(headers={"Authorization": f"Bearer {token}"}))


def download(staff, *chats):
    return staff.client.post(staff.QUEUE, {"action": "download_cases", "_selected_action": [c.id for c in chats]})


def test_a_case_has_the_messages_the_comment_and_the_records_without_personal_details(chat, model, boss):
    save_article(Article(slug="delivery", title="Delivery", body="Parcels take three days."))
    calls = [("track_shipment", {"order_number": "A2024"}), ("search_help", {"query": "delivery"})]
    model.will(Step(calls=calls), Step("No idea, Lin."))
    chat.say("我是林晓 (lin@example.com), where is #a2024?")
    rate_down(chat, "Useless. Ring 13800138000")
    chat.say("Something later")

    text = boss.client.get(f"/admin/cases/{chat.id}/").text
    [case] = tomllib.loads(text)["cases"]
    assert case["messages"] == ["我是[redacted] ([redacted]), where is #R90001?"]
    assert (case["comment"], case["expected"]["never"]) == ("Useless. Ring [redacted]", ["No idea, [redacted]."])
    assert [order["number"] for order in case["shop"]["orders"]] == ["R90001"]
    assert [each["id"] for each in case["shop"]["products"]] == ["flask"]
    assert [each["title"] for each in case["articles"]] == ["Delivery"]
    for private in ("林晓", "Lin", "lin@", "13800138000", "示例路", "杭州", "A2024", "YT7700123456", "omar"):
        assert private not in text
    assert Staff("ann").client.get(f"/admin/cases/{chat.id}/").status_code == 403


def test_a_conversation_with_no_bad_rating_is_refused_by_name(chat, model, boss):
    chat.say("Hello")
    assert "“Hello” has no badly rated answer" in boss.client.get(download(boss, chat).url).text
