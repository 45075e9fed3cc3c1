import json
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from orders.models import Customer, ImportConflict
from orders.store.importer import import_shop
from support_bot.chat.handoff import stop_waiting
from support_bot.chat.runs import Lease, LeaseLost, unfinished_runs
from support_bot.identity.authentication import remembered_customer_id
from support_bot.limits import budget_refusal
from support_bot.models import Conversation, ModelCall, ModelMessage, RateWindow, VerifiedSession, Visitor
from support_bot.tasks import tidy
from support_bot.tools.toolbox import tools_for
from tests.helpers import Chat, Staff, deliver_all, token, work

pytestmark = pytest.mark.usefixtures("shop")
QUESTION = "Where is order A2024?"


def bearing(bearer, **extra):
    return Client(headers={"Authorization": f"Bearer {bearer}"}, **extra)


def visit(address="127.0.0.1"):
    bearer = Client(REMOTE_ADDR=address).post("/api/v1/visitors").json()["token"]
    chat = Chat(client=bearing(bearer, REMOTE_ADDR=address))
    chat.token = bearer
    return chat


def enter(chat, code, **more):
    return chat.post("verifications/confirm", {"code": code} | more)


def claim(chat, customer="lin", **more):
    chat.client = bearing(token(customer))
    body = {"token": chat.token, "written_here": [chat.id]} | more
    return chat.client.post("/api/v1/visitors/claim", body, content_type="application/json")


def kinds(chat):
    return [card["kind"] for card in chat.cards]


@pytest.fixture
def code_for(mailoutbox):
    def ask(chat, email=" LIN@example.com "):
        assert chat.post("verifications", {"email": email}).status_code == 202
        deliver_all()
        return mailoutbox[-1].body.split()[0]

    return ask


def test_a_visitor_has_only_the_tools_that_need_no_account():
    assert set(tools_for("visitor")) == {
        "search_help", "search_products", "quote_shipping", "check_discount_code", "hand_off", "ask_to_sign_in",
        "read_article", "note_unanswered",
    }  # fmt: skip
    assert "ask_to_sign_in" not in tools_for("customer")
    assert "hand_off" not in tools_for("staff")


@pytest.mark.parametrize("text", [QUESTION, "Cancel my order", "Show my recent orders", "我的快递到哪了", "A2024"])
def test_a_question_about_an_order_brings_the_card(text):
    (chat := visit()).say(text)
    assert kinds(chat) == ["sign_in"]


@pytest.mark.parametrize("text", ["How much is shipping?", "What is your returns policy?", "Do you have 2 mugs?", "Hi"])
def test_a_general_question_needs_no_sign_in(text):
    assert (chat := visit()).say(text)
    assert "sign_in" not in kinds(chat)


def test_proposals_and_forms_ask_a_visitor_to_sign_in():
    chat = visit()
    for response in (chat.propose("cancel_order", order_number="A2024"), chat.client.get("/api/v1/forms?tool=x")):
        assert (response.status_code, "sign in" in response.json()["detail"]) == (400, True)


def test_a_right_code_hands_over_and_answers_the_waiting_question_alone(code_for):
    chat = visit()
    chat.say(QUESTION)
    rates = chat.say("How much is shipping?")
    code, old = code_for(chat), chat.client
    chat.client = bearing(enter(chat, code).json()["token"])
    work()

    *_earlier, answer = chat.said()
    assert (len(chat.said()), "A2024" in answer, rates in answer) == (3, True, False)
    assert old.get(f"{chat.path}/turns").status_code == 404
    assert enter(chat, code).status_code == 400
    assert set(ModelMessage.objects.values_list("history", flat=True)) == {1, 2}
    stored = json.dumps([chat.turns, list(ModelMessage.objects.values_list("content"))]).lower()
    assert code not in stored
    assert "lin@example.com" not in stored


def test_every_question_that_met_a_card_is_answered():
    chat = visit()
    chat.say("Where is order Z9999?")
    rates = chat.say("How much is shipping?")
    chat.say(QUESTION)
    claim(chat)
    work()
    answer = chat.said()[-1]
    assert ("Z9999" in answer, "A2024" in answer, rates in answer) == (True, True, False)


def test_a_sign_in_in_the_queue_keeps_the_address_and_is_answered_once_on_return():
    chat = visit()
    chat.say(QUESTION)
    chat.post("handoff")
    chat.post("contact", {"email": "lin@example.com"})
    claim(chat)
    assert chat.client.get(f"{chat.path}/contact").json() == {"email": "lin@example.com"}
    for _ in range(2):
        stop_waiting(Conversation.objects.get())
        work()
        chat.post("handoff")
    assert ["A2024" in answer for answer in chat.said()] == [False, True]


@pytest.mark.parametrize("way", ["code", "claim"])
@pytest.mark.parametrize(
    ("address", "written_here", "moves"),
    [
        ("", True, True),
        ("", False, False),
        ("kim@example.com", True, False),
        ("Lin@Example.com", False, True),
    ],
)
def test_a_chat_moves_only_to_the_person_who_wrote_it(code_for, way, address, written_here, moves):
    chat = visit()
    visitor = chat.client
    chat.say(QUESTION)
    if address:
        chat.post("contact", {"email": address})

    if way == "code":
        answer = enter(chat, code_for(chat), written_here=written_here).json()
        customer = bearing(answer["token"])
        assert (answer["moved"], answer["customer_id"]) == (moves, "lin")
    else:
        answer = claim(chat, written_here=[chat.id] if written_here else []).json()
        customer = chat.client
        assert answer["remaining"] == ([] if moves else [chat.id])

    opens = [client.get(f"{chat.path}/turns").status_code == 200 for client in (customer, visitor)]
    assert opens == [moves, not moves]
    assert Conversation.objects.get().contact_email == address


def test_a_chat_that_left_an_address_passes_an_account_with_none_and_is_answered_there(boss, mailoutbox):
    chat = visit()
    chat.post("handoff")
    chat.post("contact", {"email": "kim@example.com"})
    assert [claim(chat, who).json()["remaining"] for who in ("omar", "never-imported")] == [[chat.id]] * 2

    boss.act(chat, "reply", text="Hello from us.")
    deliver_all()

    assert [mail.to for mail in mailoutbox if "Hello from us." in mail.body] == [["kim@example.com"]]


def test_a_claim_that_names_no_chat_moves_only_one_that_left_the_customers_address():
    strangers = visit()
    own = Chat(client=strangers.client)
    for chat in (strangers, own):
        chat.say("Hi")
    own.post("contact", {"email": "lin@example.com"})

    answer = bearing(token("lin")).post("/api/v1/visitors/claim", {"token": strangers.token}, "application/json")

    assert answer.json() == {"remaining": [strangers.id]}
    assert str(Conversation.objects.get(customer="lin").pk) == own.id


def test_a_claim_sorts_one_visitors_chats_between_two_people():
    first = visit()
    second, _empty = Chat(client=first.client), Chat(client=first.client)
    for chat in (first, second):
        chat.say("Hi")
    assert claim(first, "omar", written_here=[second.id]).json() == {"remaining": [first.id]}
    assert str(Conversation.objects.get(customer="omar").pk) == second.id


def test_only_its_visitor_sees_and_corrects_an_address():
    chat = visit()
    assert chat.client.get(f"{chat.path}/contact").json() == {"email": ""}
    for address in ("kim@exmaple.com", "kim@example.com"):
        chat.post("contact", {"email": address})
        assert chat.client.get(f"{chat.path}/contact").json() == {"email": address}
    assert visit().client.get(f"{chat.path}/contact").status_code == 404


def test_a_claim_ends_the_run_in_flight_and_is_safe_to_repeat():
    chat = visit()
    chat.send(QUESTION)
    lease = Lease.claim(unfinished_runs().get().pk)
    assert [claim(chat).status_code, claim(chat).status_code] == [200, 200]
    with pytest.raises(LeaseLost):
        lease.write(failures=0)
    work()
    (answer,) = chat.said()
    assert "A2024" in answer
    claim(chat, "omar")
    assert Conversation.objects.get().customer_id == "lin"


def test_the_assistant_stays_silent_while_staff_have_the_conversation():
    chat = visit()
    chat.say(QUESTION)
    chat.post("handoff")
    claim(chat)
    assert (chat.poll()["mode"], chat.poll()["busy"]) == ("staff", False)


def test_only_the_newest_code_works_and_only_where_it_was_asked_for(code_for):
    chat, other = visit(), visit()
    first, second = code_for(chat), code_for(chat)
    code_for(other)
    tries = [enter(chat, first), enter(other, second), enter(chat, second)]
    assert [each.status_code for each in tries] == [400, 400, 200]


def test_a_code_cannot_be_guessed_at(code_for):
    code = code_for(chat := visit())
    assert [enter(chat, guess).status_code for guess in ["1"] * 10 + [code]] == [400] * 10 + [429]


@pytest.mark.parametrize("route", ["verifications", "contact"])
@pytest.mark.parametrize(
    ("allowed", "sender", "email"),
    [
        (5, lambda n, one: visit(f"192.0.2.{n}"), "N.obody+{}@example.com"),
        (8, lambda n, one: one, "nobody{}@example.com"),
        (30, lambda n, one: visit(f"2001:db8::{n}"), "nobody{}@example.com"),
    ],
    ids=["inbox", "visitor", "client address"],
)
def test_mail_is_limited(route, allowed, sender, email):
    one = visit()
    answers = [sender(n, one).post(route, {"email": email.format(n)}).status_code for n in range(allowed + 1)]
    assert answers.index(429) == allowed


def test_with_no_mail_server_no_code_is_promised(settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    (chat := visit()).say(QUESTION)
    assert (chat.cards[0]["by_code"], "code" in chat.cards[0]["hint"]) == (False, False)
    assert chat.post("verifications", {"email": "lin@example.com"}).status_code == 400
    chat.post("handoff")
    assert kinds(chat) == ["sign_in"]


@pytest.mark.parametrize(
    "end",
    [
        lambda client: client.post("/api/v1/sign-out"),
        lambda client: VerifiedSession.objects.update(expires_at=timezone.now()),
    ],
)
def test_a_verified_session_ends(code_for, end):
    chat = visit()
    client = bearing(enter(chat, code_for(chat)).json()["token"])
    assert client.get("/api/v1/me").json()["kind"] == "customer"
    end(client)
    assert client.get("/api/v1/me").status_code == 401


def test_no_token_passes_for_another_kind():
    chat = visit()
    name, signature = chat.token.split(".")
    for bearer in (f"visitor_{token('lin')}", f"verified_{token('lin')}", f"visitor_{'0' * 32}.{signature}", name):
        assert bearing(bearer).get("/api/v1/me").status_code == 401
    for sub in (name, Visitor.objects.get().pk.hex):
        assert bearing(token(sub)).get(f"{chat.path}/turns").status_code == 404


def test_switching_visitors_off_stops_their_tokens(client, settings):
    chat = visit()
    settings.SUPPORT_VISITORS = False
    assert (client.post("/api/v1/visitors").status_code, chat.send("Hi").status_code) == (403, 401)


def test_unused_visitors_are_pruned():
    idle, talker = visit(), visit()
    talker.say("Hi")
    for model in (Visitor, Conversation):
        model.objects.update(created_at=timezone.now() - timedelta(days=2))
    fresh = visit()
    tidy()
    assert [chat.send("Hi").status_code for chat in (idle, talker, fresh)] == [401, 202, 202]
    assert idle.client.post("/api/v1/conversations").status_code == 401


def test_visitors_have_rates_of_their_own(client, settings):
    settings.SUPPORT_VISITOR_MESSAGES_PER_MINUTE, settings.SUPPORT_ADDRESS_VISITORS_PER_HOUR = 1, 2
    one, two = visit(), visit()
    assert client.post("/api/v1/visitors", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 429
    assert [one.send("Hi").status_code for _ in range(2)] == [202, 429]
    RateWindow.objects.all().delete()
    settings.SUPPORT_ADDRESS_POSTS_PER_MINUTE = 1
    assert [one.send("Hi").status_code, two.send("Hi").status_code, two.post("handoff").status_code] == [202, 429, 200]


def test_visitors_have_a_budget_each_and_one_together(settings):
    spender, other = visit(), visit()
    spender.say("Hi")
    ModelCall.objects.update(input_tokens=100)

    def refused():
        return [bool(budget_refusal(Conversation.objects.get(pk=chat.id))) for chat in (spender, other)]

    settings.SUPPORT_VISITOR_TOKENS_PER_DAY = 100
    assert refused() == [True, False]
    settings.SUPPORT_ALL_VISITORS_TOKENS_PER_DAY = 100
    claim(spender)
    assert refused() == [False, True]


def test_staff_answer_a_visitor_at_an_address_that_they_see_is_unproven(boss, mailoutbox):
    chat = visit()
    chat.say("Buy pills! I want to talk to a person")
    assert kinds(chat) == ["contact"]
    assert chat.post("contact", {"email": "kim@example.com"}).status_code == 200
    deliver_all()
    export = boss.client.post(Staff.QUEUE, {"action": "export_csv", "_selected_action": chat.id})
    for page in (
        boss.screen(chat).text,
        boss.client.get(Staff.QUEUE).text,
        export.getvalue().decode(),
        mailoutbox[0].body,
    ):
        assert "kim@example.com (unproven)" in page
    assert "kim@" not in json.dumps(chat.turns)

    for _ in range(7):
        boss.act(chat, "reply", text="Hello from us.")
        deliver_all()
    mails = [mail.body for mail in mailoutbox if mail.to == ["kim@example.com"]]
    assert (len(mails), "Hello from us." in mails[0], "pills" in mails[0]) == (5, True, False)


@pytest.mark.parametrize(
    ("sub", "claims", "customer"),
    [
        (42, {}, "42"),
        ("KIM@Example.com", {}, "Kim@example.com"),
        ("New@Example.com", {}, "new@example.com"),
        ("new", {"email": "lin@example.com"}, "new"),
        ("new", {"email": "lin@example.com", "email_verified": "false"}, "new"),
        ("new", {"email": "Lin@example.com", "email_verified": True}, "lin"),
        ("omar", {"email": "lin@example.com", "email_verified": True}, "omar"),
    ],
)
def test_whom_a_shops_token_names(sub, claims, customer):
    remembered_customer_id.cache_clear()
    import_shop({"customers": [{"id": "Kim@example.com"}]})
    chat = Chat(client=bearing(token(sub, **claims)))
    assert Conversation.objects.get().customer_id == customer
    assert Customer.objects.filter(email__iexact="lin@example.com").count() == 1
    assert chat.poll()["turns"] == []


def test_a_poll_takes_one_query_with_a_visitors_or_an_addressed_token(django_assert_num_queries, monkeypatch):
    now = timezone.now().timestamp()
    monkeypatch.setattr("time.time", lambda: now)
    for chat in (visit(), Chat("Kim@Example.com")):
        with django_assert_num_queries(1):
            chat.poll()


@pytest.mark.parametrize("sub", ["", True, 1.5, ["lin"], "x" * 201, "li\0n"])
def test_a_shopper_is_not_shown_why_a_token_is_bad(sub):
    body = bearing(token(sub)).get("/api/v1/me").json()
    assert ("sub" in body["reason"], "sub" in body["detail"]) == (True, False)


def test_an_import_replaces_what_a_token_said():
    Chat(client=bearing(token(7, name="K", email="old@example.com", email_verified=True)))
    assert Customer.objects.get(pk="7").name == "K"
    import_shop({"customers": [{"id": "7", "name": "Kim", "email": "kim@example.com"}]})
    assert Customer.objects.values_list("name", "email").get(pk="7") == ("Kim", "kim@example.com")
    assert not ImportConflict.objects.exists()
