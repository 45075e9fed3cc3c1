from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.discounts import get_code, rules_of, why_not_valid
from orders.validation import Key, Record
from support_bot.chat.code_tries import try_code
from support_bot.tools.registry import Context, Result, tool


class CodeInput(Record):
    code: Key = Field(description="Exactly as the shopper gave it.")


@tool(activity=_("Checking the code…"), audience="shopper")
def check_discount_code(context: Context, args: CodeInput) -> Result:
    """Say what one discount code gives and needs, or why it does not work. Check only a code that the shopper gave
    you: tries are limited, and you must never guess, vary or suggest one. You cannot see their cart."""
    try_code(context.conversation, args.code)
    code = get_code(args.code)
    problem = why_not_valid(code, timezone.now())
    if problem:
        return Result({"code": code.code, "valid": False, "why": problem})
    return Result({"code": code.code, "valid": True, "rules": rules_of(code)})
