"""A new site has no staff. Whoever can read the server's log gets a link on which to become its owner."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from orders.common.database import lock_key
from orders.common.errors import Refused
from orders.common.findings import is_loopback
from orders.common.settings import SETTINGS
from support_bot.desk import team
from support_bot.desk.roles import ensure_role

LINK_HOURS = 24
LOCK = UUID("b3f7a1de-52c4-4f0e-8c1b-6e9d20a4c775")


def has_staff() -> bool:
    return User.objects.filter(is_staff=True).exists()


def signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=__name__, sep=".")


def first_link(*, port: int) -> str:
    return likely_address(port) + reverse("first-owner", args=[signer().sign("owner")])


def likely_address(port: int) -> str:
    if SETTINGS["SUPPORT_PUBLIC_URL"].default != settings.SUPPORT_PUBLIC_URL:
        return str(settings.SUPPORT_PUBLIC_URL)
    hosts = [host.lstrip(".") for host in settings.ALLOWED_HOSTS if host != "*"]
    host = min(hosts, key=is_loopback, default="127.0.0.1")
    return f"https://{host}" if settings.SECURE_SSL_REDIRECT else f"http://{host}:{port}"


def is_valid(token: str) -> bool:
    try:
        signer().unsign(token, max_age=timedelta(hours=LINK_HOURS))
    except signing.BadSignature:
        return False
    return not has_staff()


@transaction.atomic
def create_first_owner(*, email: str, password: str) -> User:
    lock_key(LOCK)  # There is no row to lock yet.
    if has_staff():
        raise Refused(_("This site has an owner already."))
    owner = team.create_member(email, ensure_role("Owner"))
    owner.set_password(password)
    owner.save(update_fields=["password"])
    return owner
