"""A row for every model call and tool call, with personal details taken out."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from django.db import IntegrityError

from orders.common.database import release_connection
from orders.common.text import storable
from support_bot.assistant.exchange import exchange_of, parts_of
from support_bot.assistant.history import History
from support_bot.lib.redaction import redact, redact_text
from support_bot.llm.pricing import cost_of
from support_bot.llm.protocol import Model, Prompt, Reply
from support_bot.models import Conversation, ModelCall, ToolCall
from support_bot.tools.toolbox import Outcome

MAX_AUDITED_LENGTH = 10_000


def audited_reply(
    model: Model,
    prompt: Prompt,
    on_text: Callable[[str], None],
    *,
    conversation: Conversation,
    seq: int,
    history: History | None = None,
) -> Reply:
    """Call the model. The row is outside the fence: a call is paid for even when its reply is thrown away."""
    row = ModelCall(conversation=conversation, seq=seq, provider=model.provider, model=model.name, cost=0)
    row.for_visitor = conversation.identity.kind == "visitor"
    row.exchange = exchange_of(prompt, history)
    release_connection()
    started = time.monotonic()
    try:
        reply = model.reply(prompt, on_text)
    except Exception as error:
        row.error = redact_text(storable(str(error) or type(error).__name__))
        raise
    else:
        row.stop_reason, row.cost = storable(reply.stop_reason)[:60], cost_of(model.name, reply.usage)
        for name, count in asdict(reply.usage).items():
            setattr(row, name, count)
        row.exchange["reply"] = parts_of([reply.message])
        return reply
    finally:
        row.duration_ms = round((time.monotonic() - started) * 1000)
        with suppress(IntegrityError):  # The conversation was erased meanwhile, which the run's fence then finds.
            row.save()


def audit_tool_calls(outcomes: list[Outcome], *, conversation: Conversation, seq: int) -> None:
    ToolCall.objects.bulk_create(
        ToolCall(
            conversation=conversation,
            seq=seq,
            call_id=outcome.call.id[:200],
            tool=outcome.call.name[:200],
            version=outcome.version,
            input=redacted_json(outcome.call.input),
            result=redacted_json(outcome.result.data),
            is_error=outcome.is_error,
            duration_ms=outcome.duration_ms,
        )
        for outcome in outcomes
    )


def redacted_json(value: object) -> str:
    return json.dumps(redact(value), ensure_ascii=False, default=str)[:MAX_AUDITED_LENGTH]
