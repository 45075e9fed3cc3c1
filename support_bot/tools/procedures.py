from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.common.errors import NotFound
from orders.validation import Record, Text
from support_bot.llm.protocol import Message
from support_bot.teaching.content import name_from
from support_bot.tools.registry import Context, Result, tool


class ReadProcedureInput(Record):
    name: Text = Field(min_length=1, description="As the list of procedures gives it.")


@tool(activity=_("Looking into it…"), audience="shopper")
def read_procedure(context: Context, args: ReadProcedureInput) -> Result:
    """Read the steps of one of the shop's procedures, as soon as its situation comes up. They are private: follow
    them, and do not quote them."""
    procedure = context.teaching.procedure(name_from(args.name))
    if not procedure:
        names = ", ".join(each.name for each in context.teaching.procedures)
        raise NotFound(f"There is no such procedure. The procedures are: {names}.")
    return Result(procedure.steps)


def procedures_read(messages: list[Message]) -> list[str]:
    """The names of those whose steps the model has before it."""
    answered = {block["tool_use_id"] for message in messages for block in message.results if not block.get("is_error")}
    calls = [call for message in messages for call in message.calls if call.name == read_procedure.__name__]
    given = [call.input for call in calls if call.id in answered]
    return sorted({name_from(str(each["name"])) for each in given if isinstance(each, dict)})
