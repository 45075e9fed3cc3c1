"""The second step of signing in: a code from an authenticator app, or a recovery code."""

from base64 import b64encode

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import pbkdf2
from django.utils.translation import gettext as _
from django_otp import verify_token
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken

from orders.common.encryption import Undecryptable, decrypt
from orders.common.errors import Refused
from orders.common.text import fold
from support_bot.models import Authenticator

RECOVERY_CODES = 10
# A code has only 40 bits, so each guess at a stolen digest must be slow.
DIGEST_ROUNDS = 100_000


def authenticators() -> QuerySet[Authenticator]:
    return Authenticator.objects.filter(confirmed=True)


def authenticator_of(member: User) -> Authenticator | None:
    return authenticators().filter(user=member).first()


def is_readable(secret: str) -> bool:
    try:
        decrypt(secret)
    except Undecryptable:
        return False
    return True


def recovery_codes_left(member: User) -> int:
    return StaticToken.objects.filter(device__user=member).count()


def as_typed(code: str) -> str:
    """Apps show a code in two halves, and a Chinese keyboard may type full-width digits."""
    return "".join(fold(code).split())


def digest_of(code: str, device: StaticDevice) -> str:
    """What is stored of a recovery code. It owes nothing to `SECRET_KEY`, so the code works even if that is lost."""
    return b64encode(pbkdf2(code, f"recovery code {device.pk}", DIGEST_ROUNDS, dklen=12)).decode()


@transaction.atomic
def turn_on(member: User, *, secret: str, code: str) -> Authenticator:
    """`secret` is already encrypted."""
    device = Authenticator.objects.create(user=member, name="app", key="", secret=secret)
    if not device.verify_token(as_typed(code)):
        raise Refused(_("That code is wrong or has expired."))
    return device


@transaction.atomic
def turn_off(member: User) -> None:
    for model in (Authenticator, StaticDevice):
        model.objects.filter(user=member).delete()


@transaction.atomic
def renew_recovery_codes(member: User) -> list[str]:
    StaticDevice.objects.filter(user=member).delete()
    device = StaticDevice.objects.create(user=member, name="recovery")
    codes = [StaticToken.random_token() for _code in range(RECOVERY_CODES)]
    for code in codes:
        device.token_set.create(token=digest_of(code, device))
    return codes


def verify(member: User, code: str) -> None:
    """Spends the code. django-otp doubles the wait after each wrong one, so call this outside a transaction."""
    code = as_typed(code)
    from_the_app = code.isdigit() and len(code) == 6
    device = authenticator_of(member) if from_the_app else StaticDevice.objects.filter(user=member).first()
    if not device:
        raise Refused(_("That code is wrong or has expired."))
    if not device.verify_is_allowed()[0]:
        raise Refused(_("Too many wrong codes. Wait a little, and try again."))
    if from_the_app and not is_readable(device.secret):
        raise Refused(_("The server's key has changed, so your app's codes no longer work. Enter a recovery code."))
    if not verify_token(member, device.persistent_id, code if from_the_app else digest_of(code, device)):
        raise Refused(_("That code is wrong or has expired."))
