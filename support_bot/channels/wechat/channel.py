from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders import outbox
from orders.common.findings import Finding, is_loopback
from orders.models import Customer
from support_bot.channels.base import Answer, Channel
from support_bot.channels.sending import register_channel
from support_bot.channels.wechat import client
from support_bot.channels.wechat.outgoing import send_answer


@register_channel
class WeChat(Channel):
    name = "wechat"
    label = gettext_lazy("WeChat")
    language = "zh-hans"
    # Someone is waiting in a chat, so the first retries come sooner than an e-mail's.
    backoff = (2, 5, 15, 60, 300, 900, 3600, 3 * 3600)

    def customers_at(self, address: str) -> list[Customer]:
        """An openid that two customers name is neither's."""
        named = list(Customer.objects.filter(wechat_openid=address).select_related("user")[:2])
        return named if len(named) == 1 else []

    def send(self, answer: Answer) -> None:
        send_answer(answer)

    def is_set_up(self) -> bool:
        return bool(settings.WECHAT_APP_ID)

    def diagnose(self) -> Iterator[Finding]:
        try:
            client.fetch_token()
        except outbox.NotDelivered as error:
            yield Finding("error", str(error), _("Check the AppID, AppSecret and IP allow-list in WeChat's console."))
        else:
            yield Finding("ok", _("WeChat accepts the account's credentials."))
        site = urlsplit(settings.SUPPORT_PUBLIC_URL)
        if is_loopback(site.hostname or "") or site.port not in (None, 80, 443):
            text = _("WeChat cannot post messages to %(url)s.") % {"url": settings.SUPPORT_PUBLIC_URL}
            yield Finding("warning", text, _("Set SUPPORT_PUBLIC_URL to a public address on port 80 or 443."))
