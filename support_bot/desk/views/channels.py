"""How the desk names a channel. It needs no code of its own for any of them."""

from dataclasses import dataclass

from django.utils.translation import gettext

from support_bot.channels.base import CHANNELS
from support_bot.models.conversations import WEB


@dataclass(frozen=True)
class ShownChannel:
    label: str
    can_be_forged: bool = False


def shown_channel(name: str) -> ShownChannel:
    """A conversation outlasts the plug-in that brought its channel, which then has only its name."""
    channel = CHANNELS.get(name)
    if channel:
        return ShownChannel(str(channel.label), channel.can_be_forged)
    return ShownChannel(gettext("Web chat") if name == WEB else name)
