"""Who staff are, and the mailed link with which one of them sets a password."""

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.models import Customer, Delivery
from orders.outbox import Kind, register
from support_bot.mail import mail

BACKOFF_SECONDS = [5, 30, 120, 600, 3600]


class LinkTokens(PasswordResetTokenGenerator):
    """A supervisor may have seen an invitation's link, so it must not open whatever the account is given later."""

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        assert isinstance(user, User)
        held = [user.groups.all(), user.user_permissions.all(), Customer.objects.filter(user=user)]
        keys = [sorted(each.pk for each in rows) for rows in held]
        return f"{super()._make_hash_value(user, timestamp)}{user.is_superuser}{keys}"


TOKENS = LinkTokens()


def active_staff() -> QuerySet[User]:
    return User.objects.filter(is_staff=True, is_active=True)


def members_at(email: str) -> QuerySet[User]:
    return User.objects.filter(Q(email__iexact=email) | Q(username__iexact=email), is_staff=True)


def link_for(member: User) -> str:
    parts = [urlsafe_base64_encode(str(member.pk).encode()), TOKENS.make_token(member)]
    return settings.SUPPORT_PUBLIC_URL + reverse("set-password", args=parts)


def link_terms() -> str:
    return _("The link works once, within %(hours)d hours.") % {"hours": settings.PASSWORD_RESET_TIMEOUT // 3600}


def mail_link(member: User) -> None:
    LINK_MAIL.add(subject=str(member.pk), body=translation.get_language())


def send_link(delivery: Delivery) -> None:
    """The link is made as it is sent, since supervisors can read the outbox."""
    member = active_staff().filter(pk=delivery.subject).first()
    if not member:
        return
    with translation.override(delivery.body):
        if member.has_usable_password():
            subject = _("Reset your password")
            reason = _("Open this link to choose a new password. If you did not ask for it, ignore this e-mail.")
        else:
            subject = _("Join the support desk")
            reason = _("You are invited to the support desk. Open this link to choose your password.")
        mail(subject, [reason, link_for(member), link_terms()], [member.email])


LINK_MAIL = register(Kind("password", gettext_lazy("Link to set a password"), send_link, BACKOFF_SECONDS))
