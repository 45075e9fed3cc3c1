import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from smtplib import SMTPAuthenticationError

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core import serializers
from django.utils import timezone

from orders.common.mail import can_mail
from orders.common.settings.kinds import BY_OAUTH
from orders.models import Delivery
from support_bot.mail import BACKOFF_SECONDS, mail
from support_bot.mail_oauth import grants
from support_bot.models import ChannelMessage, MailGrant, SettingChange, SetupProbe, StoredSetting
from support_bot.ops import diagnosis
from support_bot.owner.configuring import configure
from support_bot.owner.setup import mail_consent
from tests.helpers import Staff, deliver_all
from tests.mail_provider import ACCOUNT, CLIENT_SECRET
from tests.support_bot.channels.email.letters import LIN, letter, write
from tests.support_bot.owner.connecting_mail import STEP, connect, leave, owner, provider, way_back  # noqa: F401
from tests.support_bot.owner.setting_up import run_probes, states

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")
one_provider = pytest.mark.parametrize("provider", ["microsoft"], indirect=True)
at_google = pytest.mark.parametrize("provider", ["google"], indirect=True)
BANNER = "has lapsed. Mail waits"


def send():
    mail("Hello", [], [LIN])


def let_an_hour_pass():
    MailGrant.objects.update(refresh_at=timezone.now(), leased_until=timezone.now())


def test_an_owner_connects_and_no_secret_is_shown_logged_or_stored_in_the_clear(owner, provider, caplog):
    assert (
        "http://testserver/admin/password/mail/oauth/callback/"
        in owner.client.get(STEP, {"choice": provider.name}).text
    )
    leaving = leave(owner, provider)
    seen = [leaving.text, str(dict(owner.client.session))]
    owner.client.get(provider.consent(leaving.context["url"]))
    run_probes()

    assert states(owner)["mail"] == "done"
    assert [(each["To"], ACCOUNT in each["From"]) for each in provider.sent] == [("olga@shop.example", True)]
    assert not settings.SUPPORT_MAILBOX_URL
    seen += [owner.client.get(page).text for page in (STEP, "/admin/settings/email/", "/admin/settings/changes/")]
    for model in (MailGrant, StoredSetting, SettingChange, SetupProbe, Session):
        seen.append(serializers.serialize("json", model.objects.all()))
    assert not [secret for secret in (CLIENT_SECRET, *provider.issued) if secret in "".join(seen) + caplog.text]


@one_provider
def test_an_answer_counts_once_and_only_with_its_state_in_its_browser_in_time(owner, provider, monkeypatch):
    back = way_back(owner, provider)
    assert "This sign-in is over" in owner.client.get(back + "x", follow=True).text
    assert "This sign-in is over" in Staff("otto", "Owner").client.get(back, follow=True).text
    assert Staff("ann").client.get(back).status_code == 403
    assert not MailGrant.objects.exists()

    assert f"Signed in as {ACCOUNT}" in owner.client.get(back, follow=True).text
    assert "This sign-in is over" in owner.client.get(back, follow=True).text
    monkeypatch.setattr(mail_consent, "TIME_TO_CONSENT", timedelta())
    assert "This sign-in is over" in connect(owner, provider).text


@pytest.mark.parametrize(
    ("habit", "value", "words"),
    [
        ("secret", "another", "The secret is wrong. (invalid_client)"),
        ("signs_in", "olga@shop.example", f"does not let {ACCOUNT} send"),
        ("allows_smtp", False, "SMTP is switched on"),
        ("outage", (503, "Down"), "HTTP 503"),
        ("outage", (200, {"access_token": "brief"}), "only for a short time"),
    ],
)
def test_a_sign_in_that_fails_says_why_and_changes_nothing(owner, provider, habit, value, words):
    configure({"EMAIL_URL": "smtp://127.0.0.1:1"})
    setattr(provider, habit, value)
    page = connect(owner, provider).text
    assert words in page and 'value="the-app"' in page
    assert settings.EMAIL_URL == "smtp://127.0.0.1:1" and not MailGrant.objects.exists()


@one_provider
def test_a_refused_consent_is_shown_as_text(owner, provider):
    back = way_back(owner, provider).replace("code=", "error=access_denied&error_description=<b>No</b>&x=")
    assert "not given: &lt;b&gt;No&lt;/b&gt; (access_denied)" in owner.client.get(back, follow=True).text


@one_provider
@pytest.mark.parametrize(
    "typed",
    [{"tenant": "../other"}, {"client_secret": ""}, {"account": "me"}, {"DEFAULT_FROM_EMAIL": "a@茶.cn"}],
)
def test_bad_input_stays_on_the_page(owner, provider, typed):
    assert list(leave(owner, provider, **typed).context["form"].errors) == list(typed)


def test_another_account_sends_and_only_at_microsoft_opens_the_shared_mailbox(owner, provider):
    provider.signs_in = "olga@shop.example"
    connect(owner, provider, account="olga@shop.example", reads_mailbox="on")
    send()
    assert set(provider.logins) == {"olga@shop.example"}
    assert f"//{'olga' if provider.is_google else 'help'}%40shop.example:" in settings.SUPPORT_MAILBOX_URL


def test_those_who_need_a_token_at_once_share_one_refresh_and_the_next_works_too(owner, provider):
    connect(owner, provider)
    provider.before_refresh = lambda: time.sleep(0.2)
    for hour in (1, 2):
        let_an_hour_pass()
        with ThreadPoolExecutor() as pool:
            tokens = set(pool.map(grants.access_token, [provider.provider.smtp] * 5))
        send()
        assert (len(tokens), provider.refreshes) == (1, hour)


@one_provider
def test_a_refresh_whose_process_died_is_taken_over(owner, provider):
    connect(owner, provider)
    MailGrant.objects.update(refresh_at=timezone.now(), leased_until=timezone.now() + timedelta(seconds=0.2))
    send()
    assert (provider.refreshes, len(provider.sent)) == (1, 1)


def test_a_token_that_ends_early_is_replaced_at_once(owner, provider):
    connect(owner, provider)
    provider.access.clear()
    send()
    assert (provider.refreshes, len(provider.sent)) == (1, 1)


@one_provider
@pytest.mark.parametrize(
    "outage", [(503, "Down"), (429, {"error": "slow"}), (400, {"error": "temporarily_unavailable"}), (200, {})]
)
def test_an_outage_of_the_token_service_is_no_lapse(owner, provider, outage):
    connect(owner, provider)
    let_an_hour_pass()
    provider.outage = outage
    with pytest.raises(ConnectionError, match="Microsoft 365 gave no proper answer"):
        send()
    assert not grants.lapsed_grant()
    provider.outage = None
    send()
    assert len(provider.sent) == 1


def test_while_a_grant_is_lapsed_staff_see_a_banner_and_answers_wait_however_long(owner, provider):
    connect(owner, provider)
    run_probes()
    configure({"SUPPORT_MAIL_REPLIES": "send"})
    provider.revoke()
    write(letter("Where is my order?"))
    logins = len(provider.logins)
    for _try in range(len(BACKOFF_SECONDS) + 2):
        deliver_all()

    answers = ChannelMessage.objects.exclude(status="received")
    assert (answers.get().status, provider.refreshes, len(provider.logins)) == ("queued", 1, logins)
    assert not Delivery.objects.filter(status="failed").exists()
    agents_page = Staff("ann").client.get(Staff.INBOX).text
    assert BANNER in agents_page and "Connect again" not in agents_page
    assert f'{STEP}?choice={provider.name}">Connect again' in owner.client.get(Staff.INBOX).text
    assert states(owner)["mail"] == "failed"
    finding = diagnosis.try_mail()
    assert "invalid_grant" in finding.text and "Connect the account again" in finding.advice

    assert BANNER not in connect(owner, provider, client_secret="").text
    deliver_all()
    assert answers.get().status == "sent" and [each["To"] for each in provider.sent].count(LIN) == 1


@one_provider
def test_a_lapse_that_an_administrator_undoes_ends_by_itself(owner, provider):
    connect(owner, provider)
    let_an_hour_pass()
    provider.outage = (400, {"error": "unauthorized_client", "error_description": f"{CLIENT_SECRET} is off"})
    with pytest.raises(grants.Lapsed, match=r"^••• is off"):
        send()
    provider.outage = None
    let_an_hour_pass()
    send()
    assert not grants.lapsed_grant()


@one_provider
def test_a_late_refusal_of_the_former_grant_spares_the_new_one(owner, provider):
    connect(owner, provider)
    former = MailGrant.objects.get()
    connect(owner, provider)
    grants.lapse(former, "Revoked")
    assert not grants.lapsed_grant()


@one_provider
def test_a_grant_that_cannot_be_decrypted_has_lapsed(owner, provider):
    connect(owner, provider)
    MailGrant.objects.update(access_token="under another key", client_secret="under another key")
    assert "SECRET_KEY" in diagnosis.try_mail().text and grants.lapsed_grant()
    assert "client_secret" in leave(owner, provider, client_secret="").context["form"].errors


@one_provider
def test_a_token_goes_to_no_other_server_and_never_unencrypted(owner, provider):
    connect(owner, provider)
    sender = settings.EMAIL_URL
    for url in (sender.replace("smtp+tls", "smtp"), f"smtp+tls://help:{BY_OAUTH}@127.0.0.1:1"):
        configure({"EMAIL_URL": url})
        with pytest.raises(PermissionError, match="No account is connected"):
            send()


@one_provider
def test_disconnecting_or_moving_to_a_password_forgets_the_grant(owner, provider):
    connect(owner, provider, reads_mailbox="on")
    configure({"SUPPORT_MAILBOX_URL": f"{settings.SUPPORT_MAILBOX_URL}/Help"})
    connect(owner, provider, reads_mailbox="on")
    assert settings.SUPPORT_MAILBOX_URL.endswith("/Help")
    owner.client.post(f"{STEP}disconnect/")
    assert not (MailGrant.objects.exists() or can_mail() or settings.SUPPORT_MAILBOX_URL)

    connect(owner, provider)
    configure({"EMAIL_URL": "smtp://me:pw@127.0.0.1:1"})
    assert not MailGrant.objects.exists()


@at_google
def test_a_grant_that_the_desk_gives_up_is_revoked(owner, provider):
    connect(owner, provider)
    owner.client.post(f"{STEP}disconnect/")
    assert not provider.refresh

    connect(owner, provider)
    configure({"EMAIL_URL": "smtp://me:pw@127.0.0.1:1"})
    assert not provider.refresh


@at_google
def test_connecting_again_revokes_only_another_accounts_grant(owner, provider):
    connect(owner, provider)
    connect(owner, provider)
    send()
    provider.signs_in = "olga@shop.example"
    connect(owner, provider, account="olga@shop.example")
    assert list(provider.refresh.values()) == ["olga@shop.example"]


@at_google
def test_a_provider_that_is_down_does_not_keep_the_account_connected(owner, provider, caplog):
    connect(owner, provider)
    provider.outage = (503, "Down")
    owner.client.post(f"{STEP}disconnect/")
    assert not (MailGrant.objects.exists() or can_mail())
    assert "was not revoked" in caplog.text and not [each for each in provider.issued if each in caplog.text]


@one_provider
def test_where_the_server_fixes_the_mail_as_the_demo_does_no_provider_is_reached(owner, provider, settings):
    back = way_back(owner, provider)
    settings.FIXED_SETTINGS = ["EMAIL_URL"]
    assert owner.client.get(back).status_code == owner.client.post(f"{STEP}disconnect/").status_code == 404
    assert "Refresh" not in leave(owner, provider).headers
    assert len(provider.codes) == 1 and not MailGrant.objects.exists()


def test_staff_see_a_banner_while_smtp_is_switched_off(owner, provider):
    connect(owner, provider)
    provider.allows_smtp = False
    with pytest.raises(SMTPAuthenticationError):
        send()
    assert f"{ACCOUNT} cannot send mail" in Staff("ann").client.get(Staff.INBOX).text

    provider.allows_smtp = True
    send()
    assert not grants.refusals()
