from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from orders.admin.common import ReadOnly
from support_bot.models import Conversation, ModelCall, ToolCall


class AuditAdmin(ReadOnly, admin.ModelAdmin):
    show_full_result_count = False
    list_select_related = ["conversation"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelCall | ToolCall]:
        # What staff ask about the shop is private to them.
        return super().get_queryset(request).exclude(conversation__in=Conversation.objects.with_staff_asking())


@admin.register(ModelCall)
class ModelCallAdmin(AuditAdmin):
    list_display = [
        "created_at",
        "model",
        "stop_reason",
        "error",
        "input_tokens",
        "output_tokens",
        "duration_ms",
        "conversation",
    ]


@admin.register(ToolCall)
class ToolCallAdmin(AuditAdmin):
    list_display = ["created_at", "tool", "is_error", "duration_ms", "conversation"]
    list_filter = ["is_error"]
    search_fields = ["=tool"]
