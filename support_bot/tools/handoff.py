from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.validation import Record, Text
from support_bot.tools.registry import Context, Result, tool


class HandOffInput(Record):
    summary: Text = Field("", description="For staff: what the customer needs, order numbers, and what was tried.")


@tool(activity=_("Finding a person…"), audience="shopper")
def hand_off(context: Context, args: HandOffInput) -> Result:
    """Pass the conversation to a person. Use it when the customer asks for one now, or needs something that no tool
    can do. It ends your turn, and the customer is told what happens next. Not for a request that staff have already
    dealt with, nor for what another tool can answer."""
    return Result({"status": "handed off"}, handoff=args.summary)
