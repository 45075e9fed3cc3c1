"""Puts a reply together from the events of the Messages API.

The SDK can do that too, but its typed objects cost a tenth of a reply's CPU, and it makes what it can of arguments that
break off, so that a call would run with some of them missing.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import cast

import anthropic
import httpx2

from support_bot.llm.faults import OUT_OF_FUNDS
from support_bot.llm.protocol import FINISHED, Block, ModelError, Reply, ServiceJson, TransientModelError, Usage

# The API's types of error that another try would meet again.
LASTING_ERRORS = (
    "invalid_request_error",
    "authentication_error",
    "billing_error",
    "permission_error",
    "not_found_error",
    "request_too_large",
)


def events_in(response: httpx2.Response) -> Iterator[ServiceJson]:
    for sent in anthropic.Stream.raw_events(response):
        if sent.event == "error":
            raise error_in(sent.data)
        # Some gateways end this stream as they end OpenAI's.
        if sent.event and sent.data not in ("", "[DONE]"):
            event = sent.json()
            if isinstance(event, dict) and event.get("type") == "error":
                raise error_in(sent.data)
            yield event


def error_in(data: str) -> ModelError:
    """Each server has its own form for it. It has accepted the request, so in doubt this is like any cut stream."""
    is_lasting = any(sign in data for sign in (*LASTING_ERRORS, *OUT_OF_FUNDS))
    failure = ModelError if is_lasting else TransientModelError
    return failure(data[:500])


def assemble(events: Iterable[ServiceJson], on_text: Callable[[str], None], on_reasoning: Callable[[], None]) -> Reply:
    # Each is kept as it came, since thinking blocks are signed and must go back unchanged.
    blocks: dict[int, ServiceJson] = {}
    arguments: defaultdict[int, str] = defaultdict(str)  # Each call's JSON, as it is written.
    tokens: ServiceJson = {}
    stop_reason = ""
    for event in events:
        match event:
            case {"type": "content_block_start", "index": index, "content_block": block}:
                blocks[index] = block
            case {"index": index, "delta": {"type": "text_delta", "text": text}}:
                blocks[index]["text"] += text
                on_text(text)
            case {"index": index, "delta": {"type": "thinking_delta", "thinking": thinking}}:
                blocks[index]["thinking"] += thinking
                if thinking.strip():
                    on_reasoning()
            case {"index": index, "delta": {"type": "signature_delta", "signature": signature}}:
                blocks[index]["signature"] = signature
            case {"index": index, "delta": {"type": "citations_delta", "citation": citation}}:
                blocks[index]["citations"] = [*(blocks[index].get("citations") or []), citation]
            case {"index": index, "delta": {"type": "input_json_delta", "partial_json": piece}}:
                arguments[index] += piece
            case {"type": "message_start", "message": message}:
                tokens = counts_in(message)
            case {"type": "message_delta", "delta": delta}:
                stop_reason = delta.get("stop_reason")
                tokens |= counts_in(event)
    # A stream can end cleanly halfway, with nothing else to show that it did.
    if not stop_reason:
        raise TransientModelError("The stream ended before the message did.")

    for index, block in blocks.items():
        if block["type"] == "tool_use":
            block.setdefault("input", {})  # llama.cpp leaves it out.
        if arguments[index] and stop_reason in FINISHED:
            block["input"] = json.loads(arguments[index])
    usage = Usage(
        input_tokens=tokens.get("input_tokens", 0),
        output_tokens=tokens.get("output_tokens", 0),
        cache_read_tokens=tokens.get("cache_read_input_tokens", 0),
        cache_write_tokens=tokens.get("cache_creation_input_tokens", 0),
    )
    return Reply.of(cast(list[Block], list(blocks.values())), stop_reason, usage)


def counts_in(holder: ServiceJson) -> ServiceJson:
    """They are totals so far, and one that does not apply is null."""
    return {name: count for name, count in (holder.get("usage") or {}).items() if count is not None}
