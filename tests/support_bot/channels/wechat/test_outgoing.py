import logging
from io import BytesIO
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from redis import RedisError

from orders.models import Customer, Delivery
from support_bot.channels.base import CHANNELS
from support_bot.chat.attachments import as_data, attach, store_upload
from support_bot.models import Author, ChannelMessage, Conversation
from support_bot.ops.diagnosis import channels_in_use, try_channels
from tests.helpers import Staff, deliver_all
from tests.standin import Step
from tests.wechat import ROUTE, SECRET

SEND = "message/custom/send"
MORE = "\n\n(There is more. Send any message to read it.)"


def paragraphs(count):
    """Each fills one part."""
    return [f"{letter}{'包' * 600}。" for letter in "ABCDEFGHIJ"[:count]]


def initials(wechat):
    return "".join(text[0] for text in wechat.texts("open-1"))


def answers():
    return list(ChannelMessage.objects.exclude(status="received").order_by("pk"))


@pytest.fixture
def answer(wechat, model):
    def answer(*texts):
        model.will(Step("\n\n".join(texts)))
        wechat.write("open-1", "Where is my parcel?")

    return answer


@pytest.fixture
def staff_write(wechat, boss):
    def staff_write(text, *uploads):
        conversation = Conversation.objects.get()
        files = [as_data(store_upload(conversation, each, sender=conversation.identity)) for each in uploads]
        fields = {"staff": boss.user, "client_id": uuid4(), "attachments": files or None}
        attach(conversation.add_turn(Author.STAFF, text, **fields))
        wechat.settle()

    return staff_write


def test_an_answer_is_plain_text_and_only_the_assistants_is_marked_as_ai(wechat, answer, staff_write):
    answer('**已发货**，<a href="/elsewhere">请看</a>。')
    staff_write("我来跟进。")
    assert wechat.texts("open-1")[0] == "已发货，请看。"
    assert ["aimsgcontext" in each for each in wechat.sent] == [True, False]


def test_a_retry_repeats_no_part(wechat, answer):
    wechat.faults[SEND].extend([0, -1, 0, None])
    answer(*paragraphs(3))
    assert initials(wechat) == "A"
    deliver_all()
    deliver_all()
    assert (initials(wechat), answers()[0].status) == ("ABC", "sent")


def test_what_is_past_five_sends_waits_for_the_customers_next_message(wechat, answer):
    answer(*paragraphs(7))
    assert (initials(wechat), wechat.calls.count(SEND), answers()[0].status) == ("ABCDE", 5, "held")
    assert ["There is more" in text for text in wechat.texts("open-1")] == [False] * 4 + [True]
    answer("Z")
    assert initials(wechat).startswith("ABCDEFG") and answers()[0].status == "sent"


def test_the_last_send_says_when_a_later_answer_waits(wechat, answer):
    answer(*paragraphs(10))
    answer("Z")
    assert initials(wechat) == "ABCDEFGHIJ" and wechat.texts("open-1")[-1].endswith(MORE)


def test_an_answer_that_just_fits_promises_no_more(wechat, answer):
    answer(*paragraphs(5))
    assert initials(wechat) == "ABCDE" and MORE not in wechat.texts("open-1")[-1]


def test_sends_are_counted_across_answers_and_an_event_releases_held_ones(wechat, answer, staff_write):
    answer(*paragraphs(4))
    for text in "VWXYZ":
        staff_write(text)
    assert (len(wechat.sent), wechat.calls.count(SEND)) == (5, 5)
    wechat.post(wechat.event("open-1", "CLICK"))
    deliver_all()
    assert [text.removesuffix(MORE)[-1] for text in wechat.texts("open-1")[4:]] == list("VWXY")
    assert (wechat.calls.count(SEND), answers()[-1].status) == (8, "held")


def test_a_message_says_in_our_own_words_that_its_proposal_is_still_open(wechat, model):
    Customer.objects.filter(pk="lin").update(wechat_openid="open-1")
    model.will(Step(calls=[("cancel_order", {"order_number": "A2025"})]), Step("That's that, then."))
    wechat.write("open-1", "Please cancel my order")
    assert "then.\n\nCancel order · A2025: The change is not made until you confirm it." in wechat.texts("open-1")[0]


def test_a_long_answer_does_not_hold_back_its_proposals_link(wechat, model, settings):
    Customer.objects.filter(pk="lin").update(wechat_openid="open-1")
    call = ("cancel_order", {"order_number": "A2025", "reason": "Wrong size"})
    model.will(Step("\n\n".join(paragraphs(7)), calls=[call]), Step("Please look."))
    wechat.write("open-1", "Please cancel my order")
    assert len(wechat.sent) == 5
    *words, card = wechat.texts("open-1")
    assert words == paragraphs(4) and settings.SUPPORT_PUBLIC_URL in card
    assert "包" * 9 not in card and "Please look." not in card


@pytest.mark.parametrize(
    ("code", "status"),
    [(45015, "held"), (45047, "held"), (40003, "failed"), (45002, "failed"), (48001, "failed"), (40164, "queued")],
)
def test_a_refusal_holds_fails_or_retries_and_says_why(wechat, answer, caplog, code, status):
    caplog.set_level(logging.DEBUG)
    wechat.faults[SEND].append(code)
    answer("Hello.")
    [message] = answers()
    reasons = message.reason + "".join(Delivery.objects.values_list("error", flat=True))
    assert message.status == status and reasons
    assert (str(code) in reasons) == (status != "held")  # Being held is ordinary, and needs no code to look up.
    assert wechat.token not in reasons + caplog.text and SECRET not in reasons + caplog.text


@pytest.mark.parametrize("code", [40001, 40014, 42001])
def test_the_token_is_kept_and_renewed_once_when_it_is_stale(wechat, answer, code):
    answer(*paragraphs(2))
    assert wechat.calls == ["stable_token", SEND, SEND]
    wechat.calls.clear()
    wechat.token = "second-token"
    wechat.faults[SEND].extend([code, code])
    answer("Z")
    assert wechat.calls == [SEND, "stable_token", SEND]
    deliver_all()
    assert initials(wechat) == "ABZ"


def test_answers_go_while_the_cache_is_down(wechat, answer, staff_write, monkeypatch):
    def fail(*arguments):
        raise RedisError

    answer("A")
    monkeypatch.setattr("support_bot.channels.wechat.client.shared_cache", lambda: SimpleNamespace(get=fail, set=fail))
    staff_write("B")
    assert len(wechat.sent) == 2


def test_staffs_photos_are_sent_and_other_files_are_named(wechat, answer, staff_write):
    answer("Hello.")
    Image.new("RGB", (8, 8)).save(photo := BytesIO(), "WEBP")
    files = SimpleUploadedFile("lid.webp", photo.getvalue()), SimpleUploadedFile("label.pdf", b"%PDF-1.4")
    staff_write("Here you are.", *files)
    _hello, words, image = wechat.sent
    assert "label.pdf" in words["text"]["content"]
    assert Image.open(BytesIO(wechat.media[image["image"]["media_id"]])).format == "JPEG"
    stuck = ChannelMessage.objects.get(status="failed")
    assert stuck.reason == "WeChat cannot deliver this file: label.pdf" and stuck.conversation.flagged


@pytest.mark.parametrize(("photos", "note"), [(3, ""), (4, MORE)])
def test_the_last_words_that_fit_say_that_photos_are_held(wechat, answer, staff_write, photos, note):
    answer("Hello.")
    Image.new("RGB", (8, 8)).save(photo := BytesIO(), "PNG")
    staff_write("Here you are.", *(SimpleUploadedFile("lid.png", photo.getvalue()) for _ in range(photos)))
    assert wechat.sent[1]["text"]["content"].partition("Here you are.")[2] == note


def test_doctor_tries_the_credentials_and_the_public_address(wechat, settings):
    def findings():
        return {finding.level: finding.text for finding in CHANNELS["wechat"].diagnose()}

    assert findings().keys() == {"ok", "warning"}
    settings.SUPPORT_PUBLIC_URL = "https://support.example.com"
    assert findings().keys() == {"ok"}
    wechat.faults["stable_token"].append(40164)
    assert "allow-list" in findings()["error"]
    settings.WECHAT_APP_SECRET = "wrong"
    assert "the AppSecret" in findings()["error"]
    settings.WECHAT_APP_ID = ""
    assert not list(try_channels(channels_in_use()))


def test_the_set_up_page_gives_the_url_for_the_console(wechat, settings):
    assert settings.SUPPORT_PUBLIC_URL + ROUTE in Staff("olga", "Owner").client.get("/admin/setup/channels/").text
