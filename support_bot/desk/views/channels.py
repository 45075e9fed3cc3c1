"""How the desk names a channel. It needs no code of its own for any of them."""

from dataclasses import dataclass

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy

from support_bot.channels.base import CHANNELS
from support_bot.models import Conversation
from support_bot.models.conversations import WEB


@dataclass(frozen=True)
class ShownChannel:
    label: str
    can_be_forged: bool = False


def shown_channel(name: str) -> ShownChannel:
    """A conversation outlasts the plug-in that brought its channel, which then has only its name."""
    if channel := CHANNELS.get(name):
        return ShownChannel(str(channel.label), channel.can_be_forged)
    return ShownChannel(gettext("Web chat") if name == WEB else name)


class ChannelFilter(admin.SimpleListFilter):
    title = gettext_lazy("channel")
    parameter_name = "channel"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(name, shown_channel(name).label) for name in (WEB, *CHANNELS)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> QuerySet[Conversation]:
        return queryset.filter(channel=self.value()) if self.value() else queryset
