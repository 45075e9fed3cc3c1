from base64 import b32decode

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django_otp.oath import totp
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice

from tests.dump import tables_holding
from tests.support_bot.desk.views.test_team import PASSWORD, give_code, is_in, sign_in, turn_on

PAGE = "/admin/two-step/"


@pytest.fixture
def member(transactional_db, settings):
    settings.OTP_STATIC_THROTTLE_FACTOR = settings.OTP_TOTP_THROTTLE_FACTOR = 0
    return User.objects.create_user("ann@shop.example", password=PASSWORD, is_staff=True)


def key_offered_to(client):
    return b32decode(client.get(PAGE).context["key"].replace(" ", ""))


def gets_in_with(code):
    give_code(client := sign_in(), code)
    return is_in(client)


def next_code(key):
    return f"{totp(key, drift=1):06}"


def test_no_table_ever_holds_the_secret_or_a_recovery_code(member):
    key = key_offered_to(client := sign_in())
    assert not tables_holding(key.hex())
    client.post(PAGE, {"act": "on", "code": f"{totp(key):06}", "password": PASSWORD})
    code_in_waiting = tables_holding("new recovery codes")
    session = dict(client.session)
    codes = client.get(PAGE).context["codes"]
    assert code_in_waiting and len(codes) == 10 and codes[0] not in str(session)
    assert not tables_holding(key.hex(), *codes)


def test_the_former_key_can_be_dropped_after_a_migrate(member, settings):
    key = key_offered_to(client := sign_in())
    turn_on(client)
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "a new key", [settings.SECRET_KEY]
    call_command("migrate", verbosity=0)
    settings.SECRET_KEY_FALLBACKS = []
    assert gets_in_with(next_code(key))


def test_a_lost_key_lets_nobody_past_but_recovery_codes_still_work(member, settings, caplog):
    key = key_offered_to(client := sign_in())
    codes = turn_on(client)
    settings.SECRET_KEY = "a new key"
    call_command("migrate", verbosity=0)
    assert "SECRET_KEY_FALLBACKS" in caplog.text
    client = sign_in()
    assert "Enter a recovery code" in give_code(client, next_code(key)).text and not is_in(client)
    give_code(client, codes[0])
    assert "Turn this off, and then on again" in client.get(PAGE).text


def test_what_a_release_stored_in_the_clear_is_concealed_and_still_works(member):
    call_command("migrate", "support_bot", "0005", verbosity=0)
    try:
        key = TOTPDevice.objects.create(user=member, name="app").bin_key
        StaticDevice.objects.create(user=member, name="recovery").token_set.create(token="abcd2345")
    finally:
        call_command("migrate", verbosity=0)
    assert not tables_holding(key.hex(), "abcd2345")
    assert not is_in(sign_in())
    assert gets_in_with(next_code(key)) and gets_in_with("abcd2345") and not gets_in_with("abcd2345")
