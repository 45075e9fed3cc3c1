"""The stored grant, and the access token that all processes share."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Literal

import httpx2
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.encryption import Undecryptable, decrypt, encrypt
from orders.common.settings.kinds import uses_oauth
from orders.common.text import storable
from orders.outbox import Postponed
from support_bot.mail_oauth import tokens
from support_bot.mail_oauth.providers import PROVIDERS
from support_bot.mail_oauth.tokens import App, TokenRefused, Tokens
from support_bot.models import MailGrant

logger = logging.getLogger(__name__)
# How long one process may take over a refresh before another tries.
REFRESH_LEASE = timedelta(seconds=30)
# An administrator can undo some refusals without a new grant.
PAUSE_ONCE_LAPSED = timedelta(minutes=10)
SECONDS_BETWEEN_CHECKS = 0.1


class Lapsed(Postponed):
    """No mail moves until the owner connects again."""


def advice_on_lapse() -> str:
    return _("Connect the account again, under E-mail in the set-up. Until then, mail waits.")


def keep_grant(app: App, granted: Tokens, *, account: str) -> None:
    """In a row of its own, so that a refresh of the former grant, still under way, writes nothing over it."""
    # Revoking ends all that an account has granted to an app, which would include the new grant.
    MailGrant.objects.filter(provider=app.provider, account__iexact=account).delete()
    end_grant()
    MailGrant.objects.create(
        provider=app.provider,
        account=account,
        tenant=app.tenant,
        client_id=app.client_id,
        client_secret=encrypt(app.client_secret),
        **columns_for(granted),
    )


def end_grant() -> None:
    """At the provider too, since a backup still holds its tokens."""
    for grant in MailGrant.objects.all():
        grant.delete()
        transaction.on_commit(partial(revoke, grant))


def revoke(grant: MailGrant) -> None:
    """It is tried once. A later try could end a grant that the owner has given since."""
    try:
        tokens.revoke(grant.provider, decrypt(grant.refresh_token))
    except (httpx2.HTTPError, Undecryptable) as error:
        logger.warning("The mail account's grant was not revoked: %r", error)


def columns_for(granted: Tokens) -> dict[str, object]:
    """Microsoft sends a new refresh token each time, and Google none."""
    columns = {
        "access_token": encrypt(granted.access_token),
        "refresh_at": timezone.now() + timedelta(seconds=granted.expires_in * 0.9),
    }
    return columns | ({"refresh_token": encrypt(granted.refresh_token)} if granted.refresh_token else {})


def lapsed_grant() -> MailGrant | None:
    is_in_use = uses_oauth(settings.EMAIL_URL) or uses_oauth(settings.SUPPORT_MAILBOX_URL)
    return MailGrant.objects.exclude(lapse="").first() if is_in_use else None


def note_refusal(protocol: Literal["smtp", "imap"], reason: str) -> None:
    """An administrator can switch either off and leave the grant valid. An empty reason says that it works again."""
    column = {f"{protocol}_refusal": storable(reason[: tokens.MAX_REASON])}
    MailGrant.objects.exclude(**column).update(**column)
    release_connection()


def refusals() -> list[str]:
    """What staff are told of them. A lapse has a banner of its own."""
    sends, reads = uses_oauth(settings.EMAIL_URL), uses_oauth(settings.SUPPORT_MAILBOX_URL)
    grant = MailGrant.objects.filter(lapse="").first() if sends or reads else None
    found = []
    if grant and sends and grant.smtp_refusal:
        text = _("%(account)s cannot send mail. Check that SMTP is switched on for it. (%(reason)s)")
        found.append(text % {"account": grant.account, "reason": grant.smtp_refusal})
    if grant and reads and grant.imap_refusal:
        text = _("%(account)s cannot read mail. Check the folder, and that IMAP is switched on. (%(reason)s)")
        found.append(text % {"account": grant.account, "reason": grant.imap_refusal})
    return found


def sign_in(server: str, authenticate: Callable[[str], object], *, refusal: type[Exception]) -> None:
    """A token can be withdrawn before its time. Only asking for another shows whether the grant went with it."""
    token = access_token(server)
    try:
        authenticate(token)
    except refusal:
        authenticate(access_token(server, refused=token))


def access_token(server: str, *, refused: str = "") -> str:
    """For `scheme://host:port`. One process refreshes it, and the others wait for that one."""
    deadline = timezone.now() + 2 * REFRESH_LEASE
    while timezone.now() < deadline:
        grant, now = grant_for(server), timezone.now()
        unchanged = MailGrant.objects.filter(pk=grant.pk, refresh_at=grant.refresh_at)
        try:
            token = decrypt(grant.access_token)
            if token != refused and now < grant.refresh_at and not grant.lapse:
                return token
            if unchanged.filter(leased_until__lte=now).update(leased_until=now + REFRESH_LEASE):
                return refresh(grant)
        except Undecryptable:
            raise lapse(grant, _("It was stored under another SECRET_KEY.")) from None
        except TokenRefused as refusal:
            raise lapse(grant, str(refusal)) from None
        finally:
            release_connection()
        if grant.lapse:
            raise Lapsed(grant.lapse)
        time.sleep(SECONDS_BETWEEN_CHECKS)
    raise TimeoutError(_("The mail account's sign-in is still being renewed."))


def grant_for(server: str) -> MailGrant:
    """Whoever can change a server's address must not be able to have the token sent to them."""
    grant = MailGrant.objects.first()
    if not (grant and server in (PROVIDERS[grant.provider].smtp, PROVIDERS[grant.provider].imap)):
        raise PermissionError(_("No account is connected for this server."))
    return grant


def refresh(grant: MailGrant) -> str:
    unchanged = MailGrant.objects.filter(pk=grant.pk, refresh_at=grant.refresh_at)
    app = App(grant.provider, grant.tenant, grant.client_id, decrypt(grant.client_secret))
    try:
        granted = tokens.ask(app, grant_type="refresh_token", refresh_token=decrypt(grant.refresh_token))
    except ConnectionError as error:
        if grant.lapse:
            raise Lapsed(grant.lapse) from error
        unchanged.update(leased_until=timezone.now())
        raise
    unchanged.update(**columns_for(granted), lapse="", leased_until=timezone.now())
    return granted.access_token


def lapse(grant: MailGrant, reason: str) -> Lapsed:
    unchanged = MailGrant.objects.filter(pk=grant.pk, refresh_at=grant.refresh_at)
    if unchanged.update(lapse=reason, leased_until=timezone.now() + PAUSE_ONCE_LAPSED) and not grant.lapse:
        logger.warning("The mail account's grant has lapsed: %s", reason)
    return Lapsed(reason)
