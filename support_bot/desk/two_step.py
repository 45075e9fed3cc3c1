"""The second step of signing in: a code from an authenticator app, or a recovery code."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_otp import verify_token
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from orders.errors import Refused
from orders.text import fold

RECOVERY_CODES = 10


def authenticators() -> QuerySet[TOTPDevice]:
    return TOTPDevice.objects.filter(confirmed=True)


def authenticator_of(member: User) -> TOTPDevice | None:
    return authenticators().filter(user=member).first()


def recovery_codes_left(member: User) -> int:
    return StaticToken.objects.filter(device__user=member).count()


def as_typed(code: str) -> str:
    """Apps show a code in two halves, and a Chinese keyboard may type full-width digits."""
    return "".join(fold(code).split())


@transaction.atomic
def turn_on(member: User, *, key: str, code: str) -> TOTPDevice:
    device = TOTPDevice.objects.create(user=member, name="app", key=key)
    if not device.verify_token(as_typed(code)):
        raise Refused(_("That code is wrong or has expired."))
    return device


@transaction.atomic
def turn_off(member: User) -> None:
    for model in (TOTPDevice, StaticDevice):
        model.objects.filter(user=member).delete()


@transaction.atomic
def renew_recovery_codes(member: User) -> list[str]:
    StaticDevice.objects.filter(user=member).delete()
    device = StaticDevice.objects.create(user=member, name="recovery")
    return [device.token_set.create(token=StaticToken.random_token()).token for _code in range(RECOVERY_CODES)]


def verify(member: User, code: str) -> None:
    """Spends the code. django-otp doubles the wait after each wrong one, so call this outside a transaction."""
    code = as_typed(code)
    from_the_app = code.isdigit() and len(code) == 6
    device = authenticator_of(member) if from_the_app else StaticDevice.objects.filter(user=member).first()
    if device and not device.verify_is_allowed()[0]:
        raise Refused(_("Too many wrong codes. Wait a little, and try again."))
    if not (device and verify_token(member, device.persistent_id, code)):
        raise Refused(_("That code is wrong or has expired."))
