"""Claude, through the Messages API."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from typing import Any, cast
from urllib.parse import urlsplit

import anthropic
import httpx2
from anthropic import omit
from anthropic.lib.streaming import MessageStreamManager
from django.conf import settings

from orders.common.destinations import guarding
from support_bot.llm.faults import error_for, limit_waiting
from support_bot.llm.protocol import Block, ModelError, Prompt, Reply, TransientModelError, Usage

TRANSIENT_STREAM_ERRORS = {"overloaded_error", "api_error", "rate_limit_error", "timeout_error"}


@cache
def shared_client(base_url: str, api_key: str, timeout: float) -> anthropic.Anthropic:
    # Some compatible hosts read only `x-api-key`, while Anthropic refuses a request that carries it as well.
    headers = {} if urlsplit(base_url).hostname == "api.anthropic.com" else {"x-api-key": api_key}
    # The SDK's own retries would sleep in the worker for as long as the server asks.
    return anthropic.Anthropic(
        api_key=api_key, base_url=base_url, timeout=timeout, max_retries=0, default_headers=headers
    )


@dataclass
class Claude:
    name: str
    effort: str = ""
    provider: str = "anthropic"

    def reply(
        self, prompt: Prompt, on_text: Callable[[str], None], on_reasoning: Callable[[], None] = lambda: None
    ) -> Reply:
        arguments: defaultdict[int, str] = defaultdict(str)  # Each call's JSON, as it was written.
        try:
            with ExitStack() as closing:
                with guarding("ANTHROPIC_BASE_URL"):
                    stream = closing.enter_context(self.request_for(prompt))
                limit_waiting(stream.response)
                for event in stream:
                    if event.type == "text":
                        on_text(event.text)
                    elif event.type == "thinking" and event.thinking.strip():
                        on_reasoning()
                    elif event.type == "content_block_delta" and event.delta.type == "input_json_delta":
                        arguments[event.index] += event.delta.partial_json
                reply = as_reply(stream.get_final_message())
            if reply.stop_reason == "tool_use":
                require_whole(arguments.values())
            return reply
        except anthropic.APIStatusError as error:
            if error.status_code != 200:
                raise error_for(error.status_code, error.response.headers, error.message) from None
            # The stream had begun, and then brought an error event.
            failure = TransientModelError if error.type in TRANSIENT_STREAM_ERRORS else ModelError
            raise failure(error.message) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            raise TransientModelError(f"{type(error).__name__}: {error.__cause__ or error!r}") from None
        except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise TransientModelError(f"The stream is malformed: {type(error).__name__}") from None

    def request_for(self, prompt: Prompt) -> MessageStreamManager[None]:
        client = shared_client(settings.ANTHROPIC_BASE_URL, settings.ANTHROPIC_API_KEY, settings.SUPPORT_MODEL_TIMEOUT)
        messages: Any = [{"role": message.role, "content": message.content} for message in prompt.messages]
        # The tools stay even when none may be called: earlier thinking blocks are signed against them.
        tool_choice: Any = {"type": "auto" if prompt.may_call_tools else "none"}
        shops_fields = {name: omit if value is None else value for name, value in settings.SUPPORT_MODEL_FIELDS.items()}
        return client.messages.stream(
            model=self.name,
            max_tokens=prompt.max_tokens,
            # Two cache marks: tools and system, which all conversations share, and this conversation so far.
            system=[{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}],
            cache_control={"type": "ephemeral"},
            messages=messages,
            tools=cast(Any, prompt.tools) or omit,
            tool_choice=tool_choice if prompt.tools else omit,
            output_config={"effort": cast(Any, self.effort)} if self.effort else omit,
            extra_body=shops_fields,
            extra_headers=settings.SUPPORT_MODEL_HEADERS,
        )


def require_whole(arguments: Iterable[str]) -> None:
    """The SDK makes what it can of JSON that breaks off, so a call would run with some of its arguments missing."""
    for text in arguments:
        json.loads(text or "{}")


def as_reply(message: anthropic.types.Message) -> Reply:
    # A stream can end cleanly halfway, with nothing else to show that it did.
    if not message.stop_reason:
        raise TransientModelError("The stream ended before the message did.")
    # As they came, since thinking blocks are signed and must go back unchanged.
    blocks = [block.to_dict() for block in message.content]
    for block in blocks:
        if block["type"] == "tool_use":
            block.setdefault("input", {})  # llama.cpp leaves it out.
    usage = Usage(
        input_tokens=message.usage.input_tokens or 0,
        output_tokens=message.usage.output_tokens or 0,
        cache_read_tokens=message.usage.cache_read_input_tokens or 0,
        cache_write_tokens=message.usage.cache_creation_input_tokens or 0,
    )
    return Reply.of(cast(list[Block], blocks), message.stop_reason, usage)
