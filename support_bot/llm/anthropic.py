"""Claude, through the Messages API."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import anthropic
import httpx2
import msgspec
from anthropic import Stream
from django.conf import settings

from support_bot.llm.failures import error_for
from support_bot.llm.protocol import ModelError, Prompt, Reply, ServiceJson, TransientModelError, Usage, with_fields
from support_bot.llm.screening import Screen
from support_bot.llm.waiting import allow_silence_once_begun, chunks_in

CACHE = {"type": "ephemeral"}
ENCODER = msgspec.json.Encoder(enc_hook=str.__str__)  # A rendered template is a subclass of str.
TRANSIENT_STREAM_ERRORS = {"overloaded_error", "api_error", "rate_limit_error", "timeout_error"}
# The field that each kind of delta adds to.
DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


@cache
def shared_client(api_key: str, base_url: str, timeout: float) -> anthropic.Anthropic:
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

    def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        client = shared_client(settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL, settings.SUPPORT_MODEL_TIMEOUT)
        # Encoded here, as `messages.create` would first copy the whole history and every tool.
        body = ENCODER.encode(with_fields(self.request(prompt), settings.SUPPORT_MODEL_FIELDS) | {"stream": True})
        screen = Screen(self, prompt, on_text)
        try:
            with client.post(
                "/v1/messages",
                content=body,
                options={"headers": settings.SUPPORT_MODEL_HEADERS},
                cast_to=object,
                stream=True,
                stream_cls=Stream[object],
            ) as stream:
                allow_silence_once_begun(stream.response)
                events = chunks_in(stream.response.iter_bytes())
                return screen.finish(assemble(events, screen.add, screen.note_reasoning))
        except anthropic.APIStatusError as error:
            raise error_for(error.status_code, error.response.headers, error.message) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            raise TransientModelError(f"{type(error).__name__}: {error}") from None
        except (ValueError, LookupError, TypeError) as error:
            raise TransientModelError(f"The stream is malformed: {type(error).__name__}") from None

    def request(self, prompt: Prompt) -> ServiceJson:
        request: ServiceJson = {
            "model": self.name,
            "max_tokens": prompt.max_tokens,
            # Two cache marks: tools and system, which all conversations share, and this conversation so far.
            "system": [{"type": "text", "text": prompt.system, "cache_control": CACHE}],
            "cache_control": CACHE,
            "messages": [vars(message) for message in prompt.messages],
        }
        if prompt.tools:
            # The tools stay even when none may be called: earlier thinking blocks are signed against them.
            request |= {"tools": prompt.tools, "tool_choice": {"type": "auto" if prompt.may_call_tools else "none"}}
        if self.effort:
            request["output_config"] = {"effort": self.effort}
        return request


def assemble(
    events: Iterable[ServiceJson], on_text: Callable[[str], None], on_reasoning: Callable[[], None] = lambda: None
) -> Reply:
    blocks: dict[int, Any] = {}  # Each is a `Block` only once all its deltas are in.
    pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    usage: dict[str, int] = {}
    stop_reason, ended = None, False
    for event in events:
        match event["type"]:
            case "content_block_delta" if field := DELTA_FIELDS.get(event["delta"]["type"]):
                pieces[event["index"], field].append(event["delta"][field])
                if field == "text":
                    on_text(event["delta"]["text"])
                elif field == "thinking" and event["delta"]["thinking"].strip():
                    on_reasoning()
            case "content_block_start":
                block = blocks[event["index"]] = event["content_block"]
                if block["type"] == "tool_use":
                    block.setdefault("input", {})  # llama.cpp leaves it out.
            case "message_start" | "message_delta":
                counts = event.get("message", event).get("usage") or {}
                usage |= {name: count for name, count in counts.items() if count is not None}
                stop_reason = event.get("delta", {}).get("stop_reason") or stop_reason
            case "message_stop":
                ended = True
            case "error":
                kind = event["error"]["type"]
                failure = TransientModelError if kind in TRANSIENT_STREAM_ERRORS else ModelError
                raise failure(f"{kind}: {event['error'].get('message', '')}")
    # A stream can end cleanly halfway, with nothing else to show that it did.
    if not ended or not stop_reason:
        raise TransientModelError("The stream ended before the message did.")
    for (index, field), parts in pieces.items():
        if field != "partial_json":
            blocks[index][field] = (blocks[index].get(field) or "") + "".join(parts)
        elif stop_reason == "tool_use":
            blocks[index]["input"] = json.loads("".join(parts) or "{}", parse_constant=str)
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return Reply.of(list(blocks.values()), stop_reason, Usage(*(usage.get(name, 0) for name in names)))
