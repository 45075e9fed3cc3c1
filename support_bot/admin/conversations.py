"""Every conversation as a table, to filter and export."""

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ReadOnly
from orders.common.text import storable
from support_bot.channels.base import CHANNELS
from support_bot.chat.handoff import staff_name
from support_bot.desk import inbox
from support_bot.desk.search import find_conversations
from support_bot.desk.views import cases
from support_bot.desk.views.access import viewable
from support_bot.desk.views.channels import shown_channel
from support_bot.desk.views.spreadsheet import transcripts_csv
from support_bot.evaluation.from_conversation import MAX_CASES
from support_bot.models import WEB, Conversation


class QueueFilter(admin.SimpleListFilter):
    title = _("queue")
    parameter_name = "queue"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("waiting", str(_("Waiting"))), ("mine", str(_("Mine")))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> QuerySet[Conversation]:
        queues = {"waiting": Q(pk__in=inbox.waiting()), "mine": Q(assignee=request.user)}
        return queryset.filter(queues.get(self.value() or "", Q()))


class ChannelFilter(admin.SimpleListFilter):
    title = _("channel")
    parameter_name = "channel"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(name, shown_channel(name).label) for name in (WEB, *CHANNELS)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> QuerySet[Conversation]:
        return queryset.filter(channel=self.value()) if self.value() else queryset


@admin.register(Conversation)
class ConversationAdmin(ReadOnly, admin.ModelAdmin):
    change_list_template = "desk/queue.html"
    list_display = ["subject", "shopper", "way_in", "state", "review", "updated_at"]
    list_filter = [QueueFilter, ChannelFilter, "mode", "rating", "flagged", "language"]
    list_per_page = 50
    search_fields = ["title"]
    search_help_text = _("A customer, an order number, or any words that were said.")
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    actions = ["export_csv", "mark_reviewed", "download_cases"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        # The customer is read with it, or they could be erased before a page comes to name them.
        conversations = Conversation.objects.with_shoppers().select_related("customer", "assignee")
        return conversations.filter(last_seq__gt=0).order_by(*self.get_ordering(request))

    def get_ordering(self, request: HttpRequest) -> list[str]:
        return ["-is_urgent", "waiting_since"] if request.GET.get("queue") == "waiting" else ["-updated_at"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Conversation], search_term: str
    ) -> tuple[QuerySet[Conversation], bool]:
        term = storable(search_term).strip()
        if not term:
            return queryset, False
        return find_conversations(queryset, term), False

    @admin.display(description=_("conversation"))
    def subject(self, conversation: Conversation) -> str:
        unread = format_html('<span class="count">{}</span> ', conversation.unread) if conversation.unread else ""
        return format_html("{}{}", unread, conversation)

    @admin.display(description=_("customer"), ordering="customer")
    def shopper(self, conversation: Conversation) -> str:
        return conversation.shopper

    @admin.display(description=_("channel"))
    def way_in(self, conversation: Conversation) -> str:
        return shown_channel(conversation.channel).label

    @admin.display(description=_("status"))
    def state(self, conversation: Conversation) -> str:
        if conversation.waiting_since:
            waited = _("Waiting for %(time)s") % {"time": timesince(conversation.waiting_since, depth=1)}
            if conversation.is_urgent:
                return format_html('<span class="tag alarm">{} · {}</span>', _("Urgent"), waited)
            return format_html('<span class="tag urgent">{}</span>', waited)
        return staff_name(conversation.assignee) if conversation.assignee else conversation.get_mode_display()

    @admin.display(description=_("review"))
    def review(self, conversation: Conversation) -> str:
        return " · ".join(
            filter(None, [conversation.get_rating_display(), str(_("Flagged")) if conversation.flagged else ""])
        )

    def has_export_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("support_bot.export_conversation")

    def has_answer_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("support_bot.answer_conversation")

    @admin.action(description=_("Export transcripts as CSV"), permissions=["export"])
    def export_csv(self, request: HttpRequest, conversations: QuerySet[Conversation]) -> StreamingHttpResponse:
        headers = {"Content-Disposition": 'attachment; filename="conversations.csv"'}
        return StreamingHttpResponse(
            transcripts_csv(conversations), content_type="text/csv; charset=utf-8", headers=headers
        )

    @admin.action(description=_("Clear the flag"), permissions=["answer"])
    def mark_reviewed(self, request: HttpRequest, conversations: QuerySet[Conversation]) -> None:
        conversations.update(flagged=False)

    @admin.action(description=_("Download as evaluation cases"), permissions=["export"])
    def download_cases(self, request: HttpRequest, conversations: QuerySet[Conversation]) -> HttpResponse | None:
        chosen = list(conversations[: MAX_CASES + 1])
        return cases.download(request, chosen) if chosen else None

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        """Mails to staff and notes in the shop link here."""
        conversation = viewable(request, Conversation, object_id)
        return redirect(reverse("inbox", query={"open": conversation.pk}))
