"""Messages that came in and started no conversation."""

from django.db.models import QuerySet

from support_bot.models import ChannelMessage


def everything() -> QuerySet[ChannelMessage]:
    return ChannelMessage.objects.filter(status=ChannelMessage.Status.SET_ASIDE).order_by("-created_at", "-pk")


def to_look_at() -> QuerySet[ChannelMessage]:
    """A customer may be behind each of these, and has had no answer."""
    return everything().exclude(details__has_key="robot")


def from_robots() -> QuerySet[ChannelMessage]:
    return everything().filter(details__has_key="robot")
