"""Between the Messages API's blocks and the Chat Completions format, in the dialects that servers speak."""

import json
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress

from support_bot.llm.protocol import Block, Message, Reply, ServiceJson, ToolUseBlock, TransientModelError, Usage

STOP_REASONS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
# Whatever else a server puts in a delta or on a call is its own, and it may want that back.
DELTA_FIELDS = {"role", "content", "refusal", "reasoning_content", "tool_calls", "index", "name", "channel"}
CALL_FIELDS = {"index", "id", "type", "function"}
FUNCTION_FIELDS = {"name", "arguments"}
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")


def translated(messages: list[Message]) -> list[ServiceJson]:
    sent: list[ServiceJson] = []
    for message in joined(messages):
        for result in message.results:
            content = f"Error: {result['content']}" if result.get("is_error") else result["content"]
            sent.append({"role": "tool", "tool_call_id": result["tool_use_id"], "content": content})
        if message.role == "assistant":
            sent.append(assistant_message(message))
        elif message.text:
            sent.append({"role": "user", "content": user_content(message)})
    return sent


def joined(messages: list[Message]) -> list[Message]:
    """Some chat templates refuse two user messages in a row."""
    merged: list[Message] = []
    for message in messages:
        before = merged.pop().content if merged and merged[-1].role == message.role == "user" else []
        merged.append(Message(message.role, before + message.content))
    return merged


def user_content(message: Message) -> str | list[ServiceJson]:
    """Plain text wherever that will do, as some servers take no list of parts."""
    if not message.blocks("image"):
        return message.text
    parts: list[ServiceJson] = []
    for block in message.content:
        if block["type"] == "text":
            parts.append({"type": "text", "text": block["text"]})
        elif block["type"] == "image":
            url = "data:{media_type};base64,{data}".format_map(block["source"])
            parts.append({"type": "image_url", "image_url": {"url": url}})
    return parts


def assistant_message(message: Message) -> ServiceJson:
    sent: ServiceJson = {"role": "assistant", "content": message.text}
    for block in message.content:
        if block["type"] == "reasoning":
            sent["reasoning_content"] = block["reasoning"]  # DeepSeek wants it back, even when it is empty.
        elif block["type"] == "attached":
            sent |= block["fields"]
    for call in (block for block in message.content if block["type"] == "tool_use"):
        # Servers parse the calls in a history, so broken JSON would have every later request refused.
        arguments = json.dumps(call["input"] if isinstance(call["input"], dict) else {}, ensure_ascii=False)
        attached = call.get("attached", {})
        function = attached.get("function", {}) | {"name": call["name"], "arguments": arguments}
        sent.setdefault("tool_calls", []).append(
            attached | {"id": call["id"], "type": "function", "function": function}
        )
    return sent


def assemble(
    chunks: Iterable[ServiceJson], on_text: Callable[[str], None], on_reasoning: Callable[[], None] = lambda: None
) -> Reply:
    text: list[str] = []
    reasoning: list[str] = []
    calls: list[ServiceJson] = []
    attached: ServiceJson = {}
    usage: ServiceJson = {}
    finish_reason = None
    for chunk in chunks:
        usage = chunk.get("usage") or usage
        for choice in chunk.get("choices") or []:
            finish_reason, delta = choice.get("finish_reason") or finish_reason, choice.get("delta") or {}
            if delta.get("refusal"):
                return Reply.of([], "refusal", Usage())
            if has_reasoning(delta):
                on_reasoning()
            piece = text_in(delta.get("content") or "")
            if piece:
                text.append(piece)
                on_text(piece)
            for name in delta.keys() - DELTA_FIELDS:
                attach(attached, name, delta[name])
            if delta.get("reasoning_content") is not None:
                reasoning.append(delta["reasoning_content"])
            for part in delta.get("tool_calls") or []:
                add_to_calls(calls, part)
    if finish_reason in (None, "insufficient_system_resource"):
        raise TransientModelError("The stream ended before the message did.")
    stop_reason = STOP_REASONS.get(finish_reason, finish_reason)
    content: list[Block] = [{"type": "reasoning", "reasoning": "".join(reasoning)}] if reasoning else []
    content += [{"type": "text", "text": "".join(text)}, *call_blocks(calls)]
    if calls and attached:
        content.append({"type": "attached", "fields": attached})
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    used = Usage(max(0, (usage.get("prompt_tokens") or 0) - cached), usage.get("completion_tokens") or 0, cached)
    # Some servers say "stop" after making calls.
    return Reply.of(content, "tool_use" if calls and stop_reason == "end_turn" else stop_reason, used)


def has_reasoning(delta: ServiceJson) -> bool:
    """An empty field proves nothing: servers with no reasoning parser send it too."""
    parts = delta["content"] if isinstance(delta.get("content"), list) else []
    in_fields = any(str(delta.get(name) or "").strip() for name in REASONING_FIELDS)
    return in_fields or any(part["type"] == "thinking" for part in parts)


def text_in(content: str | list[ServiceJson]) -> str:
    """Mistral sends a list of parts, with its reasoning among them."""
    return content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")


def attach(fields: ServiceJson, name: str, value: object) -> None:
    """Add one delta's piece of a field to the pieces before it."""
    match fields.get(name), value:
        case _, None | "" | []:
            pass
        case str(before), str():
            fields[name] = before + value
        case dict(before), dict():
            for key, item in value.items():
                attach(before, key, item)
        case None | list(), list():
            for item in value:
                add_detail(fields.setdefault(name, []), item)
        case _:
            fields[name] = value


def add_detail(details: list[object], detail: object) -> None:
    """OpenRouter streams an item of `reasoning_details` in fragments, and its signature is for the whole."""
    match details[-1:], detail:
        case [dict(last)], dict(fragment) if continues(last, fragment):
            field = fragment["type"].removeprefix("reasoning.")
            whole = (last.get(field) or "") + (fragment.get(field) or "")
            last |= {name: value for name, value in fragment.items() if value} | {field: whole}
        case _:
            details.append(detail)


def continues(detail: ServiceJson, fragment: ServiceJson) -> bool:
    is_same_item = all(detail.get(name) == fragment.get(name) for name in ("type", "index"))
    return is_same_item and fragment.get("type") in ("reasoning.text", "reasoning.summary")


def add_to_calls(calls: list[ServiceJson], part: ServiceJson) -> None:
    function = part.get("function") or {}
    call = next((each for each in reversed(calls) if part.get("index") in (None, each["index"])), None)
    if call is None or begins_another(call, part.get("id"), function.get("name")):
        call = {"index": part.get("index"), "id": "", "name": "", "arguments": ""}
        calls.append(call)
    call["id"], call["name"] = call["id"] or part.get("id"), call["name"] or function.get("name") or ""
    arguments = function.get("arguments") or ""
    call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    for name in part.keys() - CALL_FIELDS:
        if part[name] is not None:
            call.setdefault("attached", {})[name] = part[name]
    for name in function.keys() - FUNCTION_FIELDS:
        if function[name] is not None:
            call.setdefault("attached", {}).setdefault("function", {})[name] = function[name]


def begins_another(call: ServiceJson, call_id: str | None, name: str | None) -> bool:
    """Servers leave `index` out, or give 0 for every call. Some give no id, and some repeat the name."""
    if call_id and call["id"]:
        return call_id != call["id"]
    return bool(name and call["name"]) and (name != call["name"] or isinstance(parsed(call["arguments"]), dict))


def parsed(arguments: str) -> object:
    """Broken JSON stays text, which the toolbox answers with an error."""
    with suppress(ValueError, RecursionError):
        return json.loads(arguments, parse_constant=str)
    return arguments


def call_blocks(calls: list[ServiceJson]) -> list[Block]:
    blocks: dict[str, ToolUseBlock] = {}
    for call in calls:
        call_id = call["id"] if call["id"] and call["id"] not in blocks else f"call_{uuid.uuid4().hex}"
        arguments = parsed(call["arguments"].strip() or "{}")
        blocks[call_id] = {"type": "tool_use", "id": call_id, "name": call["name"] or "unnamed", "input": arguments}
        if "attached" in call:
            blocks[call_id]["attached"] = call["attached"]
    return list(blocks.values())
