"""Claude, through the Messages API."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

import anthropic
import httpx2
from django.conf import settings

from orders.common.destinations import guarding
from support_bot.llm.faults import error_for, limit_waiting
from support_bot.llm.message_events import assemble, events_in
from support_bot.llm.protocol import Prompt, Reply, ServiceJson, TransientModelError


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
        try:
            with guarding("ANTHROPIC_BASE_URL"):
                stream = self.open_stream(prompt)
            with stream:
                limit_waiting(stream.response)
                return assemble(events_in(stream.response), on_text, on_reasoning)
        except anthropic.APIStatusError as error:
            raise error_for(error.status_code, error.response.headers, error.message) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            raise TransientModelError(f"{type(error).__name__}: {error.__cause__ or error!r}") from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise TransientModelError(f"The stream is malformed: {type(error).__name__}") from None

    def open_stream(self, prompt: Prompt) -> anthropic.Stream[object]:
        client = shared_client(settings.ANTHROPIC_BASE_URL, settings.ANTHROPIC_API_KEY, settings.SUPPORT_MODEL_TIMEOUT)
        # As bytes, since `messages.create` would first copy every tool's schema, piece by piece.
        return client.post(
            "/v1/messages",
            content=json.dumps(self.request_for(prompt), ensure_ascii=False).encode(),
            options={"headers": {"Content-Type": "application/json", **settings.SUPPORT_MODEL_HEADERS}},
            cast_to=object,
            stream=True,
            stream_cls=anthropic.Stream[object],
        )

    def request_for(self, prompt: Prompt) -> ServiceJson:
        tool_choice = {"type": "auto" if prompt.may_call_tools else "none"}
        request = {
            "model": self.name,
            "stream": True,
            "max_tokens": prompt.max_tokens,
            # Two cache marks: tools and system, which all conversations share, and this conversation so far.
            "system": [{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}],
            "cache_control": {"type": "ephemeral"},
            "messages": [{"role": message.role, "content": message.content} for message in prompt.messages],
            # The tools stay even when none may be called: earlier thinking blocks are signed against them.
            "tools": prompt.tools or None,
            "tool_choice": tool_choice if prompt.tools else None,
            "output_config": {"effort": self.effort} if self.effort else None,
            **settings.SUPPORT_MODEL_FIELDS,
        }
        return {name: value for name, value in request.items() if value is not None}
