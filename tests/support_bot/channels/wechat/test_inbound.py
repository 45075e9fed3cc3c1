import json
from functools import partial
from io import BytesIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from PIL import Image

from orders import outbox
from orders.models import Customer, Delivery
from orders.store.importer import import_shop
from support_bot.channels.wechat.inbound import BACKOFF_SECONDS, PHOTO_RETRIES, handle
from support_bot.models import Attachment, Author, ChannelMessage, Conversation, Turn
from tests.helpers import deliver_all, exported, in_parallel
from tests.standin import Step
from tests.wechat import as_xml


def said():
    return [turn.text for turn in Turn.objects.filter(author=Author.CUSTOMER)]


def jpeg():
    Image.new("RGB", (8, 8), "red").save(content := BytesIO(), "JPEG")
    return content.getvalue()


def name_openid(customer, openid):
    import_shop({"customers": [{"id": customer, "wechat_openid": openid}]})


@pytest.mark.parametrize("written", [as_xml, json.dumps])
def test_a_message_is_stored_once_and_its_words_leave_the_outbox(wechat, written):
    post = partial(wechat.post, wechat.message("open-1", Content="你好 <&>"), written)
    assert [answer.content for answer in in_parallel(post, post)] == [b"success"] * 2
    deliver_all()
    assert post().content == b"success"
    deliver_all()
    assert said() == ["你好 <&>"]
    assert list(Delivery.objects.values_list("status", "body")) == [("delivered", "")]


def test_a_worker_that_dies_before_noting_a_message_does_not_double_it(wechat):
    wechat.post(wechat.message("open-1", Content="你好"))
    handle(delivery := Delivery.objects.get())
    handle(delivery)
    deliver_all()
    assert said() == ["你好"]


def test_first_messages_that_two_workers_take_at_once_share_a_conversation(wechat):
    in_parallel(*[partial(wechat.post, wechat.message("open-1", Content=text)) for text in "一二三"])
    waiting = list(Delivery.objects.order_by("pk"))
    in_parallel(*[partial(outbox.deliver, delivery.pk) for delivery in reversed(waiting)])
    deliver_all()
    assert Conversation.objects.count() == 1
    assert said() == [json.loads(delivery.body)["Content"] for delivery in waiting]


def test_a_message_that_cannot_be_stored_is_set_aside_and_blocks_nothing(wechat, settings, tmp_path):
    wechat.media["m1"] = jpeg()
    settings.MEDIA_ROOT = tmp_path
    (tmp_path / "attachments").touch()  # A file, where photos need a folder.
    wechat.post(wechat.message("open-1", "image", MediaId="m1"))
    wechat.post(wechat.message("open-1", Content="杯子碎了"))
    for _ in range(len(BACKOFF_SECONDS) + 1):
        deliver_all()
    assert said() == ["杯子碎了"]
    assert b"m1" in ChannelMessage.objects.get(status="set_aside").original.read()
    assert not Delivery.objects.exclude(body="").exists()


def test_characters_that_xml_forbids_do_not_lose_a_message(wechat):
    wechat.post(wechat.message("open-1", Content="你\x08好\x00"))
    deliver_all()
    assert said() == ["你好"]


def test_the_worker_fetches_a_photo_and_later_words_wait_for_it(wechat):
    wechat.media["m1"] = jpeg()
    wechat.faults["media/get"].append(-1)
    wechat.post(wechat.message("open-1", "image", MediaId="m1"))
    wechat.post(wechat.message("open-1", Content="杯子碎了"))
    assert not wechat.calls
    deliver_all()
    assert not said()
    deliver_all()
    assert said() == ["", "杯子碎了"]
    assert Attachment.objects.get().turn.seq == 1


@pytest.mark.parametrize("faults", [[40007], [None] * (PHOTO_RETRIES + 1)])
def test_a_photo_that_cannot_be_fetched_is_noted_and_blocks_nothing(wechat, faults):
    wechat.faults["media/get"].extend(faults)
    wechat.post(wechat.message("open-1", Content="My flask is broken"))
    wechat.post(wechat.message("open-1", "image", MediaId="m1"))
    wechat.post(wechat.message("open-1", Content="Can you see it?"))
    for _ in faults:
        deliver_all()
    assert said()[1:] == ["[A photo that could not be fetched from WeChat]", "Can you see it?"]


def test_an_image_that_is_damaged_is_named(wechat):
    wechat.media["m1"] = b"not an image"
    wechat.post(wechat.message("open-1", "image", MediaId="m1"))
    deliver_all()
    assert "photo.jpg" in Turn.objects.get(author=Author.SYSTEM).text


@pytest.mark.parametrize(
    ("kind", "fields", "words"),
    [
        ("voice", {"Recognition": "where is it"}, "where is it"),
        ("voice", {"Recognition": ""}, "A voice message"),
        ("shortvideo", {}, "A video"),
        ("location", {"Label": "West Lake", "Location_X": 30.2, "Location_Y": 120.1}, "West Lake 30.2 120.1"),
        ("link", {"Title": "Flask", "Url": "https://shop.example/flask"}, "Flask https://shop.example/flask"),
        ("hologram", {}, "cannot be shown"),
    ],
)
def test_other_kinds_are_put_in_words(wechat, kind, fields, words):
    wechat.post(wechat.message("open-1", Content="Hello there, good morning"))
    wechat.post(wechat.message("open-1", kind, **fields))
    deliver_all()
    assert words in said()[1]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("text", {"Content": "【收到不支持的消息类型，暂无法显示】"}),
        ("voice", {}),
        ("image", {"MediaId": "damaged"}),
        ("image", {"MediaId": "gone"}),
        ("location", {"Label": "西湖区文三路 地址"}),
    ],
)
def test_what_cannot_be_read_gets_a_fixed_answer_in_basic_mode(wechat, kind, fields):
    wechat.media["damaged"] = b"not an image"
    wechat.write("open-1", "Hello there")
    wechat.post(wechat.message("open-1", kind, **fields))
    wechat.settle()
    [_hello, answer] = wechat.texts("open-1")
    assert answer.startswith("Sorry, I can't read that.")


def test_no_model_is_asked_about_what_cannot_be_read_until_words_come(wechat, model):
    wechat.write("open-1", "Hello there")
    asked = len(model.requests)
    for _ in range(2):
        wechat.post(wechat.message("open-1", "voice"))
    wechat.settle()
    assert (len(model.requests), len(wechat.sent)) == (asked, 2)
    wechat.post(wechat.message("open-1", "link", Title="Flask"))
    wechat.write("open-1", "Is this in stock?")
    assert "Flask" in model.last_read and wechat.texts("open-1")[2:] == ["Noted."]


def test_erasure_covers_a_message_that_the_worker_has_not_read(wechat):
    name_openid("lin", "open-lin")
    wechat.post(wechat.message("open-lin", Content="你好"))
    wechat.post(wechat.message("open-2", Content="在吗"))
    call_command("erase_conversations", "lin", yes=True)
    deliver_all()
    assert said() == ["在吗"]


@pytest.mark.parametrize("event", ["subscribe", "unsubscribe", "TEMPLATESENDJOBFINISH"])
def test_an_event_is_acknowledged_and_starts_nothing(wechat, event):
    assert wechat.post(wechat.event("open-1", event)).content == b"success"
    wechat.settle()
    assert not (Conversation.objects.exists() or wechat.calls or Delivery.objects.exclude(status="delivered"))


@pytest.mark.parametrize(("text", "language"), [("A2024", "zh-hans"), ("Where is my order?", "en")])
def test_a_conversation_is_in_chinese_unless_the_text_says_otherwise(wechat, text, language):
    wechat.post(wechat.message("open-1", Content=text))
    deliver_all()
    assert Conversation.objects.get().language == language


def test_a_user_is_a_visitor_until_the_shops_data_names_their_openid(wechat):
    wechat.write("open-lin", "你好")
    assert Conversation.objects.get().visitor
    name_openid("lin", "open-lin")
    wechat.write("open-lin", "在吗")
    assert Turn.objects.get(text="在吗").conversation.customer_id == "lin"


def test_an_openid_of_two_customers_or_of_staff_is_nobodys(wechat):
    name_openid("lin", "open-lin")
    wechat.write("open-lin", "你好")
    name_openid("twin", "open-lin")
    wechat.write("open-lin", "在吗")
    assert Turn.objects.get(text="在吗").conversation.visitor
    Customer.objects.create(id="sue", wechat_openid="open-sue", user=User.objects.create(username="s", is_staff=True))
    wechat.write("open-sue", "我是店员")
    assert Turn.objects.get(text="我是店员").conversation.visitor


def test_an_openid_is_exported_and_kept_until_an_import_empties_it(shop):
    def openid():
        return next(each for each in exported()["customers"] if each["id"] == "lin").get("wechat_openid")

    name_openid("lin", "open-lin")
    import_shop({"customers": [{"id": "lin", "name": "Lin"}]})
    assert openid() == "open-lin"
    name_openid("lin", "")
    assert openid() is None


def test_the_model_is_not_told_the_openid(wechat, model):
    name_openid("lin", "open-lin")
    model.will(Step(calls=[("get_account", {})]), Step("好的。"))
    wechat.write("open-lin", "我的账户")
    assert "payment_methods" in json.dumps(model.requests[-1]["messages"])
    assert "open-lin" not in json.dumps(model.requests)
