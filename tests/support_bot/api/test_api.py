import uuid

import pytest
from django.contrib.auth.models import User
from django.test import Client

from orders.models import Customer
from support_bot.chat.polling import poll
from support_bot.models import Author, Conversation, Identity, Run
from tests.helpers import Chat, in_parallel, token


def signed_in(customer, **options):
    user, client = User.objects.create_user(f"user-{customer}"), Client(**options)
    Customer.objects.filter(pk=customer).update(user=user)
    client.force_login(user)
    return client


@pytest.mark.parametrize("by", ["token", "session"])
def test_another_customers_conversation_is_a_missing_one(chat, by):
    other = Chat("omar") if by == "token" else Chat(client=signed_in("omar"))
    missing = other.client.get(f"/api/v1/conversations/{uuid.uuid4()}/turns")
    foreign = other.client.get(f"{chat.path}/turns")
    assert (foreign.status_code, foreign.json()) == (404, missing.json())
    assert [each["id"] for each in other.client.get("/api/v1/conversations").json()["results"]] == [other.id]
    other.path = chat.path
    assert other.send("Hello").status_code == 404


@pytest.mark.parametrize("route", ["/api/v1/conversations", "{path}/turns"])
@pytest.mark.parametrize(
    "bearer",
    [
        lambda: "",
        lambda: "nonsense",
        lambda: token("lin", secret="x" * 40),
        lambda: token("lin", exp=1),
        lambda: token("lin", exp=None),
        lambda: token("lin\x00"),
    ],
)
def test_a_bad_token_is_refused(chat, client, bearer, route):
    assert client.get(route.format(path=chat.path), headers={"Authorization": f"Bearer {bearer()}"}).status_code == 401


def test_tokens_are_refused_when_no_secret_is_set(chat, settings):
    settings.SUPPORT_IDENTITY_SECRET = ""
    assert chat.send("Hello").status_code == 401


def test_a_session_needs_its_csrf_token(shop):
    client = signed_in("lin", enforce_csrf_checks=True)
    assert client.post("/api/v1/conversations").status_code == 403
    client.get("/")
    assert (
        client.post(
            "/api/v1/conversations",
            content_type="application/json",
            headers={"X-CSRFToken": client.cookies["csrftoken"].value},
        ).status_code
        == 201
    )


def test_a_user_who_is_no_customer_is_refused(chat):
    client = signed_in("nobody")
    assert {client.get(url).status_code for url in ("/", "/api/v1/conversations", f"{chat.path}/turns")} == {403}


def test_one_click_sign_in_exists_only_in_the_demo(shop, client):
    assert client.post("/demo/sign-in", {"username": "demo-lin"}).status_code == 404
    assert "demo-lin" not in client.get("/sign-in").text


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"text": " \n"}, "has no text"),
        ({"text": "x" * 4001}, "at most 4000"),
        ({"text": 5}, "must be text"),
        ({"text": "a\x00b"}, "cannot be stored"),
        ({"text": "a\ud800"}, "cannot be stored"),
        ({"text": "a", "client_id": "1"}, "must be a UUID"),
        ("[1]", "Expected a dictionary"),
        ("{", "JSON parse error"),
        ("[" * 50_000, "JSON"),  # Too deep, or only unfinished: from Python 3.14 the size of the stack decides.
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_message_gets_a_400_that_says_why(chat, body, reason):
    response = chat.post("messages", {"client_id": str(uuid.uuid4())} | body if isinstance(body, dict) else body)
    assert response.status_code == 400
    assert reason in response.json()["detail"]
    assert not chat.turns


def test_a_huge_body_is_refused_unread(chat):
    assert chat.send("x" * 100_000).status_code == 413


def test_a_message_sent_many_times_at_once_is_stored_once(chat):
    client_id = uuid.uuid4()
    assert set(in_parallel(*[lambda: chat.send("Hello", client_id).json()["seq"]] * 6)) == {1}
    assert len(chat.turns) == Run.objects.count() == 1
    assert chat.poll()["busy"]


def test_a_quiet_poll_is_one_query(chat, django_assert_num_queries):
    chat.say("Hello")
    with django_assert_num_queries(1):
        assert poll(caller=Identity.customer("lin"), conversation_id=uuid.UUID(chat.id), after=2)["turns"] == []


def test_a_long_conversation_is_read_in_windows(chat):
    conversation = Conversation.objects.get()
    for _ in range(230):
        conversation.add_turn(Author.STAFF, "Hello")
    assert [chat.poll(query)["turns"][0]["seq"] for query in ("", "before=181", "after=200")] == [181, 131, 201]
    assert (chat.poll()["cursor"], chat.poll()["poll_after_ms"]) == (200, 0)


def test_the_openapi_document_describes_the_routes(client, capsys):
    assert "/api/v1/conversations/{conversation_id}/turns" in client.get("/api/v1/openapi.json").json()["paths"]
    assert not capsys.readouterr().err
