"""WeChat, and plug-ins' channels. They are connected in Settings, and tested here."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from orders.common.settings.channels import WECHAT
from support_bot.channels.base import Channel
from support_bot.ops import diagnosis
from support_bot.owner.setup.step import Step


def other_channels() -> list[Channel]:
    return [channel for channel in diagnosis.channels_in_use() if channel.name != "email"]


def page(request: HttpRequest) -> HttpResponse:
    wechat_url = settings.SUPPORT_PUBLIC_URL + reverse("wechat") if settings.WECHAT_APP_ID else ""
    context = {"channels": other_channels(), "wechat_url": wechat_url}
    return TemplateResponse(request, "owner/setup/channels.html", context)


STEP = Step(
    "channels",
    _("Other channels"),
    _("What customers write elsewhere arrives in the same inbox."),
    page,
    is_done=other_channels,
    probe=lambda owner: diagnosis.try_channels(other_channels()),
    outdated_by=WECHAT.settings,
    is_shown=other_channels,
)
