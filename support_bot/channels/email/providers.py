"""Taking in what a provider's inbound webhook posts."""

from functools import partial

from django.utils.translation import gettext as _

from support_bot.channels.email import mime
from support_bot.channels.email.inbound import keep_unreadable, take_in
from support_bot.channels.email.posts import mails_in
from support_bot.lib.confinement import TooCostly, confined


def take_in_post(provider: str, content_type: str, body: bytes) -> None:
    try:
        # Anymail parses the whole mail, with none of the limits that `mime` has.
        mails = confined(partial(mails_in, provider, content_type, body), seconds=20, megabytes=1000)
    except (TooCostly, *mime.MALFORMED, AttributeError):
        # Refused, it would be posted again until the provider gave up, and nobody would know of it.
        keep_unreadable(body, _("What %(provider)s posted could not be read.") % {"provider": provider})
    else:
        for raw in mails:
            take_in(raw)
