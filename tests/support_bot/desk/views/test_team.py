import io
import re
from base64 import b32decode

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import translation
from django_otp.oath import totp

from orders.models import Customer, Delivery
from support_bot.models import Authenticator, Conversation
from tests.helpers import Staff, deliver_all, in_parallel

PASSWORD = "a long and unusual phrase 71"
TEAM = "/admin/team/"
pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def no_mail(settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"


def link_in(text):
    found = re.search(r"https?://[^/]+/admin/password/[\w/-]+", text)
    return found and found[0]


def add_staff(email="ann@shop.example", role="agent", *flags):
    call_command("add_staff", email, "--role", role, *flags, stdout=(printed := io.StringIO()))
    return link_in(printed.getvalue())


def sets_password(link, client=None):
    client = client or Client()
    page = client.get(link, follow=True)
    fields = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    return client.post(page.request["PATH_INFO"], fields).status_code == 302


def sign_in(name="ann@shop.example", at="/admin/login/"):
    (client := Client()).post(at, {"username": name, "password": PASSWORD})
    return client


def is_in(client):
    return client.get("/admin/password_change/").status_code == 200


def role(name):
    return Group.objects.get(name=name).pk


def invite(boss, email="ann@shop.example", to="Agent"):
    return boss.client.post(TEAM, {"email": email, "role": role(to)}, follow=True).text


def act(boss, member, act, **fields):
    return boss.client.post(f"{TEAM}{member.pk}/", {"act": act} | fields, follow=True).text


def ann():
    return User.objects.get(username="ann@shop.example")


def test_a_link_from_the_command_works_once_and_the_address_in_any_case(settings):
    settings.SUPPORT_PUBLIC_URL = "https://help.shop.example"
    replaced, link = add_staff("Ann@Shop.example"), add_staff()
    assert link.startswith("https://help.shop.example/")
    assert [sets_password(each) for each in (replaced, link, link)] == [False, True, False]
    assert sign_in("ANN@shop.EXAMPLE").get(TEAM).status_code == 403

    add_staff(role="supervisor")
    assert sign_in().get(TEAM).status_code == 200
    expired, settings.PASSWORD_RESET_TIMEOUT = add_staff(role="supervisor"), -1
    assert not sets_password(expired)
    with pytest.raises(CommandError, match="nobody to manage"):
        add_staff(role="agent")


def test_no_link_is_made_for_a_customers_account_or_a_bad_address(boss, no_mail):
    User.objects.create_user("Lin@example.com", password=PASSWORD)
    for email, reason in [("lin@example.com", "not staff"), ("lin", "valid email"), ("l" * 150 + "@a.example", "150")]:
        with pytest.raises(CommandError, match=reason):
            add_staff(email)
        assert reason in invite(boss, email)
    assert User.objects.count() == 2


def test_an_invitation_is_mailed_and_the_supervisor_never_sees_its_link(boss, mailoutbox):
    assert not link_in(invite(boss))
    deliver_all()
    assert mailoutbox[0].to == ["ann@shop.example"]
    assert not link_in(str(list(Delivery.objects.values())))
    assert sets_password(link_in(mailoutbox[0].body)) and is_in(sign_in())


def test_with_no_mail_a_link_is_shown_once_and_only_for_an_unused_account(boss, no_mail):
    first = link_in(invite(boss))
    assert not link_in(boss.client.get(TEAM).text)
    second = link_in(act(boss, ann(), "invite"))
    assert not sets_password(first) and sets_password(second)
    assert "still open" in act(boss, ann(), "invite")
    assert "on the team already" in invite(boss, "ANN@shop.example")


@pytest.mark.parametrize(
    "give",
    [
        lambda: User.objects.filter(pk=ann().pk).update(is_superuser=True),
        lambda: Customer.objects.filter(pk="lin").update(user=ann()),
    ],
)
def test_a_link_does_not_open_what_the_account_is_given_later(boss, no_mail, give):
    link = link_in(invite(boss))
    give()
    assert not sets_password(link)
    assert not link_in(act(boss, ann(), "invite"))


def test_a_supervisor_grants_no_more_and_touches_nobody_who_holds_more(boss):
    agent, owner, keeper = Staff("al").user, User.objects.create_superuser("owner"), Staff("kim").user
    more = Permission.objects.get(codename="change_user")
    keeper.user_permissions.add(more)
    User.objects.filter(pk=keeper.pk).update(is_active=False)
    for member in (owner, keeper, boss.user):
        for each in ("deactivate", "reactivate", "role", "reset-two-step", "invite"):
            assert "You cannot change" in act(boss, member, each, role=role("Agent"))

    owners = Group.objects.create(name="Owners")
    try:
        owners.permissions.add(more, Permission.objects.get(codename="view_conversation"))
        assert "allows more" in act(boss, agent, "role", role=owners.pk)
        assert "allows more" in invite(boss, to="Owners")
    finally:
        owners.delete()
    act(boss, agent, "role", role=role("Supervisor"))
    assert [group.name for group in agent.groups.all()] == ["Supervisor"]


def test_two_supervisors_cannot_deactivate_each_other(boss):
    other = Staff("sam", "Supervisor")
    in_parallel(lambda: act(boss, other.user, "deactivate"), lambda: act(other, boss.user, "deactivate"))
    assert User.objects.filter(is_active=True).count() == 1


def test_deactivating_ends_sessions_for_good_and_requeues_conversations(boss, chat):
    agent = Staff("al")
    chat.post("handoff")
    agent.act(chat, "reply", text="Hello")
    assert Conversation.objects.get().assignee == agent.user
    act(boss, agent.user, "deactivate")
    assert Conversation.objects.filter(assignee=None, waiting_since__isnull=False).exists()
    act(boss, agent.user, "reactivate")
    assert not is_in(agent.client)
    agent.client.force_login(agent.user)
    assert is_in(agent.client)


def test_a_reset_answers_alike_mails_only_staff_and_is_limited(client, mailoutbox):
    sets_password(add_staff())
    User.objects.create_user("lin", "lin@example.com", PASSWORD)
    for email in ("ANN@shop.example", "lin@example.com", "nobody@example.com"):
        assert "on its way" in client.post("/admin/password/", {"email": email}, follow=True).text
    deliver_all()
    assert [message.to for message in mailoutbox] == [["ann@shop.example"]]
    assert sets_password(link_in(mailoutbox[0].body))
    answers = [client.post("/admin/password/", {"email": "nobody@example.com"}).status_code for _ in range(5)]
    assert answers == [302] * 4 + [429]


def test_a_customers_code_never_signs_in_staff_linked_since_it_was_sent(client, mailoutbox):
    client.post("/sign-in/email", {"email": Customer.objects.get(pk="lin").email})
    deliver_all()
    Customer.objects.filter(pk="lin").update(user=User.objects.create_superuser("owner"))
    client.post("/sign-in/code", {"code": mailoutbox[0].body.split()[0]})
    assert not is_in(client)


def turn_on(client, password=PASSWORD, drift=0):
    key = client.get("/admin/two-step/").context["key"]
    code = totp(b32decode(key.replace(" ", "")), drift=drift)
    fields = {"act": "on", "code": f"{code:06}", "password": password}
    return client.post("/admin/two-step/", fields, follow=True).context.get("codes")


def give_code(client, code):
    return client.post("/admin/login/code/?next=//elsewhere.example/", {"code": code})


def test_whoever_has_two_steps_gets_in_no_other_way(settings):
    settings.OTP_STATIC_THROTTLE_FACTOR = settings.OTP_TOTP_THROTTLE_FACTOR = 0
    sets_password(add_staff(role="supervisor"))
    earlier, own = sign_in(), sign_in()
    assert not turn_on(own, password="wrong") and not turn_on(own, drift=9) and not Authenticator.objects.exists()
    codes = turn_on(own)
    assert is_in(own) and codes[0] not in own.get("/admin/two-step/").text

    for client in (earlier, sign_in(), sign_in(at="/sign-in")):
        for path in (TEAM, "/admin/two-step/", "/admin/ask/api/conversations"):
            assert client.post(path).url.startswith("/admin/login/code/")
    assert sets_password(add_staff(role="supervisor"), earlier) and not is_in(earlier)

    for code in (codes[0].upper(), f"{totp(Authenticator.objects.get().bin_key, drift=1):06}"):
        first, second = sign_in(), sign_in()
        assert give_code(first, code).url == "/admin/" and is_in(first)
        assert "wrong or has expired" in give_code(second, code).text and not is_in(second)


@pytest.mark.parametrize("by_command", [False, True])
def test_wrong_codes_are_slowed_and_a_lost_phone_is_reset(boss, settings, by_command):
    settings.OTP_STATIC_THROTTLE_FACTOR = 3600
    sets_password(add_staff())
    codes = turn_on(lost_phone := sign_in())
    give_code(client := sign_in(), "wrong")
    assert "Too many" in give_code(client, codes[0]).text
    if by_command:
        add_staff("ann@shop.example", "agent", "--reset-two-step")
    else:
        act(boss, ann(), "reset-two-step")
    assert is_in(sign_in()) and not is_in(lost_phone)


def test_customers_requests_never_look_for_a_second_step(client, django_assert_max_num_queries):
    Customer.objects.filter(pk="lin").update(user=(user := User.objects.create_user("lin")))
    client.force_login(user)
    with django_assert_max_num_queries(10) as queries:
        assert client.get("/api/v1/conversations").status_code == 200
    assert "otp_" not in str(queries.captured_queries)


def test_a_short_password_is_refused_in_chinese():
    with translation.override("zh-hans"), pytest.raises(ValidationError, match="密码太短"):
        MinimumLengthValidator().validate("12345")
