"""What the inbox lists and counts."""

from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Left
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.models import HistoryEntry, Return
from support_bot.models import Author, Conversation, Mode, Turn

# Counting stops here, so that it takes no longer as conversations pile up.
COUNTED = 1000


@dataclass
class View:
    name: str
    label: str
    empty: str
    rows: QuerySet[Conversation] | QuerySet[Return]
    # The moment that the view's clock counts from, or to.
    clock: Min | None = None

    def tally(self) -> dict[str, int | datetime | None]:
        return self.rows[:COUNTED].aggregate(count=Count("pk"), **({"clock": self.clock} if self.clock else {}))


class Alert(TypedDict):
    """A browser announces each `key` once."""

    key: str
    conversation: str
    title: str
    body: str


def listed() -> QuerySet[Conversation]:
    return Conversation.objects.with_shoppers().filter(last_seq__gt=0).order_by("-updated_at")


def awake() -> QuerySet[Conversation]:
    return listed().filter(mode=Mode.STAFF).exclude(snoozed_until__gt=timezone.now())


def views_for(user: User) -> dict[str, View]:
    waiting = awake().filter(assignee=None).order_by("waiting_since")
    mine, unread_since = awake().filter(assignee=user), Min("updated_at", filter=Q(unread__gt=0))
    snoozed = listed().filter(mode=Mode.STAFF, snoozed_until__gt=timezone.now()).order_by("snoozed_until")
    flagged = listed().filter(flagged=True).order_by("updated_at")
    views = [
        View("waiting", _("Waiting"), _("Nobody is waiting."), waiting, Min("waiting_since")),
        View("mine", _("Mine"), _("You have no open conversations."), mine, unread_since),
        View("all", _("All"), _("No customer has written yet."), listed()),
        View("snoozed", _("Snoozed"), _("Nothing is snoozed."), snoozed, Min("snoozed_until")),
        View("flagged", _("Flagged"), _("No reply needs checking."), flagged, Min("updated_at")),
    ]
    if user.has_perm("orders.view_return"):
        views.append(View("returns", _("Returns to decide"), _("No return is waiting."), returns(), Min("asked_at")))
    return {view.name: view for view in views}


def returns() -> QuerySet[Return]:
    """One that was imported has no time, and one whose conversation was erased has none to open."""
    asked = HistoryEntry.objects.filter(order=OuterRef("order"), change__in=["request_return", "request_exchange"])
    return Return.objects.filter(status=Return.Status.REQUESTED).annotate(
        asked_at=Subquery(asked.order_by("-at").values("at")[:1])
    )


def return_rows(entries: QuerySet[Return], limit: int) -> list[Return]:
    has_conversation = Exists(Conversation.objects.filter(pk=OuterRef("conversation_id")))
    return list(entries.select_related("order__customer").annotate(has_conversation=has_conversation)[:limit])


def conversation_rows(conversations: QuerySet[Conversation], limit: int) -> list[Conversation]:
    said = Turn.objects.filter(conversation=OuterRef("pk")).exclude(author=Author.SYSTEM).exclude(text="")
    latest = said.order_by("-seq")[:1]
    return list(
        conversations.select_related("customer", "assignee")
        .prefetch_related("tags")
        .annotate(last_words=Subquery(latest.values(words=Left("text", 140))), last_author=latest.values("author"))[
            :limit
        ]
    )


def alerts_for(user: User) -> list[Alert]:
    """One for each customer who is waiting for anyone, or for this user to read."""
    wanting = awake().filter(Q(assignee=None) | Q(assignee=user, unread__gt=0)).annotate(name=F("customer__name"))
    waiting, written, visitor = _("A customer is waiting for a person"), _("New message"), _("Visitor")
    return [
        Alert(
            key=f"{pk} {since or last_seq}",
            conversation=str(pk),
            title=waiting if since else written,
            body=f"{name or visitor}: {title}",
        )
        for pk, since, last_seq, name, title in wanting.values_list("pk", "waiting_since", "last_seq", "name", "title")[
            :COUNTED
        ]
    ]


def state_of_queue() -> list[object]:
    """Changes when a conversation with staff arrives, leaves, or is written in, read, passed on or snoozed."""
    figures = Conversation.objects.filter(mode=Mode.STAFF).aggregate(
        Count("pk"),
        Max("updated_at"),
        Sum("unread"),
        Sum("assignee"),
        asleep=Count("pk", filter=Q(snoozed_until__gt=timezone.now())),
    )
    return list(figures.values())


def last_activity() -> datetime | None:
    return Conversation.objects.aggregate(at=Max("updated_at"))["at"]
