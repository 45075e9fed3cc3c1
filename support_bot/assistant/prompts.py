"""What a model is sent: instructions, tools and a history."""

from typing import Literal

from django.conf import settings
from django.template.loader import render_to_string

from orders.shops import connected_shop
from support_bot.assistant.history import History
from support_bot.assistant.photos import with_images
from support_bot.llm.protocol import Prompt
from support_bot.tools.registry import Audience
from support_bot.tools.toolbox import Toolbox

# A job with instructions of its own, whoever owns the conversation.
Purpose = Literal["suggestion"]


def system_prompt(audience: Audience | Purpose) -> str:
    """The same for every conversation, so that all of them share one cached prefix."""
    context = {"shop_name": settings.SUPPORT_SHOP_NAME, "is_connected": connected_shop() is not None}
    return render_to_string(f"prompts/{audience}.txt", context)


class PromptBuilder:
    def __init__(self, toolbox: Toolbox, *, purpose: Purpose | None = None) -> None:
        self.system, self.tools = system_prompt(purpose or toolbox.audience), toolbox.definitions

    def build(self, history: History, *, may_call_tools: bool, more_room: bool) -> Prompt:
        max_tokens = settings.SUPPORT_MAX_TOKENS * (2 if more_room else 1)
        return Prompt(self.system, self.tools, with_images(history.to_send()), max_tokens, may_call_tools)
