"""One contract for both providers, over real HTTP."""

import time

import httpx2
import pytest

from support_bot.llm import message_events, model_named
from support_bot.llm.chat_completions import assemble
from support_bot.llm.context import context_size
from support_bot.llm.openai import LEARNT_HABITS
from support_bot.llm.protocol import (
    HistoryRejected,
    Message,
    ModelError,
    Prompt,
    TransientModelError,
    Usage,
    text_block,
)
from tests.standin import Step

PROMPT = Prompt("Be brief.", [], [Message("user", [text_block("Hello")])], 100)


@pytest.fixture(params=["anthropic", "openai"])
def ask(request, model, settings):
    settings.SUPPORT_PROVIDER = request.param

    def reply_to(step, on_text=lambda piece: None):
        model.will(step)
        return model_named("claude-any").reply(PROMPT, on_text)

    return reply_to


def test_text_streams_and_usage_is_counted(ask):
    pieces = []
    reply = ask(Step("你好 there"), pieces.append)
    assert (pieces, reply.message.text, reply.stop_reason) == (["你好 ", "there"], "你好 there", "end_turn")
    assert reply.usage == Usage(input_tokens=100, output_tokens=50, cache_read_tokens=1000)


def test_parallel_calls_are_assembled(ask):
    calls = [("a", {"x": "中文"}), ("b", {})]
    reply = ask(Step(calls=calls))
    assert ([(call.name, call.input) for call in reply.message.calls], reply.stop_reason) == (calls, "tool_use")


@pytest.mark.parametrize("stop", ["max_tokens", "refusal"])
def test_a_cut_call_keeps_its_stop_reason(ask, stop):
    assert ask(Step(calls=[("a", '{"x": "b')], stop=stop)).stop_reason == stop


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (Step("Half", fault=fault), TransientModelError)
        for fault in (408, 429, 500, 529, "cut", "error", "unfinished", "garbage")
    ]
    + [(Step(fault=status), ModelError) for status in (401, 403, 404)]
    + [
        (Step(delay=1), TransientModelError),
        (Step(silence=1), TransientModelError),
        (Step(fault=400, error="You have reached your specified workspace API usage limits."), ModelError),
        (Step(fault=400), HistoryRejected),
        (Step(fault=429, error="enforced_spend_limit_reached"), ModelError),
        (Step(fault=500, headers={"x-should-retry": "false"}), ModelError),
    ],
)
def test_faults_are_sorted_and_never_retried_by_the_sdk(ask, model, settings, step, kind):
    settings.SUPPORT_MODEL_TIMEOUT = 0.3 if step.delay or step.silence else 15
    with pytest.raises(ModelError) as raised:
        ask(step)
    assert (raised.type, len(model.requests)) == (kind, 1)


@pytest.mark.parametrize("header", [{"retry-after": "3"}, {"retry-after-ms": "3000"}])
def test_retry_after_is_passed_on(ask, header):
    with pytest.raises(TransientModelError) as raised:
        ask(Step(fault=429, headers=header))
    assert raised.value.retry_after == 3


def test_the_whole_loop_runs_and_the_provider_can_change_midway(ask, chat, model, settings):
    model.will(Step(calls=[("get_order", {"order_number": "A2024"}), ("nonsense", {})]), Step("It has shipped."))
    assert chat.say("Where is it?") == "It has shipped."
    assert "YT7700123456" in model.last_read
    settings.SUPPORT_PROVIDER = {"openai": "anthropic", "anthropic": "openai"}[settings.SUPPORT_PROVIDER]
    assert chat.say("And then?") == "Noted."
    assert "It has shipped." in model.last_read


def test_a_call_whose_arguments_break_off_never_runs_on_what_came(chat, model):
    """The SDK would read these as a return of one item."""
    model.will(Step(calls=[("request_return", '{"order_number": "A2023", "skus": ["white", "bl')]))
    assert chat.say("Take both back.") == "Noted."
    assert (chat.cards, model.results) == ([], [])


def test_broken_argument_json_gets_an_error_result(chat, model, settings):
    settings.SUPPORT_PROVIDER = "openai"
    model.will(Step(calls=[("get_order", '{"order_number": "A20')]))
    assert chat.say("Where is it?") == "Noted."
    assert "Error: Bad arguments: they are not a JSON object" in model.last_read


@pytest.mark.parametrize(
    "marks",
    [({}, {}), ({"index": 0, "id": "1"}, {"index": 0, "id": "2"}), ({"index": 0, "id": "1"}, {"index": 1, "id": "1"})],
)
def test_calls_are_told_apart_however_a_server_marks_them(marks):
    parts = [mark | {"function": {"name": name, "arguments": {"n": 1}}} for mark, name in zip(marks, "ab", strict=True)]
    chunks = [{"choices": [{"delta": {"tool_calls": [part]}, "finish_reason": "stop"}]} for part in parts]
    reply = assemble(chunks, print)
    assert [(call.name, call.input) for call in reply.message.calls] == [("a", {"n": 1}), ("b", {"n": 1})]
    assert (len({call.id for call in reply.message.calls}), reply.stop_reason) == (2, "tool_use")


def test_a_model_that_has_begun_may_be_silent_for_longer_but_not_for_ever(ask, settings):
    settings.SUPPORT_MODEL_TIMEOUT = 0.5
    assert ask(Step("Done.", midway=lambda: time.sleep(0.8))).message.text == "Done."
    settings.SUPPORT_MODEL_TIMEOUT, settings.SUPPORT_MODEL_SILENCE = 15, 0.1
    with pytest.raises(TransientModelError, match="Timeout"):
        ask(Step("Done.", midway=lambda: time.sleep(0.8)))


def test_extra_fields_and_headers_are_sent(ask, model, settings):
    settings.SUPPORT_MODEL_FIELDS = {"top_k": 5, "max_tokens": None}
    settings.SUPPORT_MODEL_HEADERS = {"X-Team": "shop"}
    ask(Step("Hi"))
    assert (model.requests[0]["top_k"], model.last_headers["X-Team"]) == (5, "shop")
    assert "max_tokens" not in model.requests[0]


def test_any_model_but_claude_is_screened_on_either_protocol(ask, model):
    pieces = []
    model.will(Step("<think> A secret. </think> Hello."))
    assert model_named("qwen3").reply(PROMPT, pieces.append).message.text == "".join(pieces) == "Hello."


def test_claudes_own_words_are_passed_on_as_they_come(model):
    pieces = []
    model.will(Step("Type {name} here"))
    model_named("claude-any").reply(PROMPT, pieces.append)
    assert pieces == ["Type ", "{name} ", "here"]


def test_pings_do_not_keep_a_stream_open_for_ever(ask, monkeypatch):
    monkeypatch.setattr("support_bot.llm.faults.MAX_STREAM_SECONDS", 0)
    with pytest.raises(TransientModelError, match="not finished"):
        ask(Step("Too late"))


def test_a_number_that_json_lacks_does_not_spoil_the_history(ask, chat, model):
    model.will(Step(calls=[("list_orders", '{"page": NaN}')]))
    assert chat.say("Where is it?") == "Noted."


def test_openais_own_refusals_are_met_with_no_setting(model, settings):
    settings.SUPPORT_PROVIDER = "openai"
    limit = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    effort = "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'."
    model.will(Step(fault=400, error=limit), Step(fault=400, error=effort))
    for _ in range(2):
        model_named("gpt-new").reply(PROMPT, print)
    assert [request.get("reasoning_effort") for request in model.requests] == [None, None, "none", "none"]
    assert model.requests[-1]["max_completion_tokens"] == 100


def test_a_call_written_as_text_is_asked_for_again(ask, chat, model, settings):
    settings.SUPPORT_MODEL = "qwen3"
    model.will(Step('One moment. get_order(order_number="A2024")'), Step("It has shipped."))
    chat.say("Where is it?")
    assert chat.said() == ["It has shipped."]


def test_reasoning_in_a_field_or_a_part_is_not_text():
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}, {"type": "text", "text": "Hello."}]
    pieces, choice = [], {"delta": {"reasoning": "Hmm.", "content": parts}, "finish_reason": "stop"}
    assert assemble([{"choices": [choice]}], pieces.append).message.text == "".join(pieces) == "Hello."


def test_what_a_server_attaches_to_a_call_goes_back_with_it(chat, model, settings):
    settings.SUPPORT_PROVIDER, settings.SUPPORT_EFFORT = "openai", "none"
    function = {"name": "list_orders", "arguments": "{}", "mark": 1}
    call = {"id": "1", "type": "function", "function": function, "extra_content": {"google": {"signature": "c2ln"}}}
    thought, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "x"}
    details = [thought | {"text": "Let me "}, thought | {"text": "look."}, thought | {"signature": "s"}, sealed]
    deltas = [{"reasoning_details": [detail], "audio": None} for detail in details]
    model.will(Step(deltas=[*deltas, {"tool_calls": [call | {"index": 0}]}]))
    chat.say("Where is it?")
    assert model.requests[-1]["reasoning_effort"] == "none"
    assert model.requests[-1]["messages"][-2] == {
        "role": "assistant",
        "content": "",
        "reasoning_content": "Hmm.",
        "reasoning_details": [thought | {"text": "Let me look.", "signature": "s"}, sealed],
        "tool_calls": [call],
    }


def test_the_field_for_the_token_limit_is_learnt_from_refusals(model, settings):
    settings.SUPPORT_PROVIDER = "openai"
    old, new = "max_tokens", "max_completion_tokens"
    LEARNT_HABITS.clear()
    model.will(Step(fault=400, error=f"Unsupported parameter: '{old}'. Use '{new}' instead."), Step("Hi"), Step("Hi"))
    model.will(Step(fault=422, error=f"{new}: Extra inputs are not permitted"), Step("Hi"))
    model.will(Step(fault=400, error=f"{old} is too large"))
    for _ in range(3):
        model_named("picky").reply(PROMPT, print)
    with pytest.raises(HistoryRejected):
        model_named("picky").reply(PROMPT, print)
    assert [name for request in model.requests for name in request if "tokens" in name] == [old, *[new] * 3, old, old]


@pytest.mark.parametrize(
    ("pages", "size"),
    [
        ({"/api/ps": {"models": [{"name": "qwen3:latest", "context_length": 4096}]}}, 4096),
        ({"/props": {"default_generation_settings": {"n_ctx": 8192}}}, 8192),
        ({"/v1/models": {"data": [{"id": "other"}, {"id": "qwen3", "max_model_len": 32768}]}}, 32768),
        ({"/api/ps": {"models": []}, "/props": "<html>", "/v1/models": {"data": [{"id": "qwen3"}]}}, None),
        ({}, None),
    ],
)
def test_a_local_server_tells_the_size_of_its_context(ask, model, pages, size):
    model.pages = pages
    assert context_size("qwen3") == size


def test_a_vendor_is_not_asked_for_the_size_of_its_context(ask, model, monkeypatch):
    model.pages = {"/props": {"default_generation_settings": {"n_ctx": 8192}}}
    monkeypatch.setattr("support_bot.llm.context.VENDOR_HOSTS", ["127.0.0.1"])
    assert context_size("qwen3") is None


def claudes_reply(*events, stop="end_turn"):
    usage = {"input_tokens": 7, "output_tokens": 1, "cache_read_input_tokens": None}
    start = {"type": "message_start", "message": {"usage": usage}}
    end = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"input_tokens": None, "output_tokens": 9}}
    return message_events.assemble([start, *events, end], lambda piece: None, lambda: None)


def test_blocks_and_events_that_are_new_to_us_do_no_harm():
    hidden = {"type": "redacted_thinking", "data": "abc", "added_later": 1}
    reply = claudes_reply(
        {"type": "ping"},
        {"type": "content_block_start", "index": 0, "content_block": dict(hidden)},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "added_later"}},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": "", "citations": None}},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "citations_delta", "citation": {"url": "u"}}},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": "Yes."}},
    )
    assert reply.message.content == [hidden, {"type": "text", "text": "Yes.", "citations": [{"url": "u"}]}]
    assert reply.usage == Usage(input_tokens=7, output_tokens=9)


def events_in(stream):
    return list(message_events.events_in(httpx2.Response(200, text=stream)))


@pytest.mark.parametrize(
    ("data", "is_transient"),
    [
        ('{"type": "error", "error": {"type": "overloaded_error", "message": "Not now"}}', True),
        ('{"type": "error", "error": {"type": "billing_error", "message": "Not now"}}', False),
        ('{"code": 400, "type": "invalid_request_error", "message": "Not now"}', False),
        ('{"code": 500, "type": "server_error", "message": "Not now"}', True),
        ('{"code": 503, "type": "unavailable_error", "message": "Not now"}', True),
        ('{"type": "error", "error": {"type": "internal_error", "message": "Not now"}}', True),
        ('{"error": {"code": 502, "message": "Not now"}}', True),
        ('{"error": {"type": "insufficient_quota", "message": "Not now"}}', False),
        ('{"error": "Not now"}', True),
        ("Not now", True),
    ],
)
def test_an_error_midway_keeps_its_words_and_is_sorted_by_its_type(data, is_transient):
    with pytest.raises(ModelError, match="Not now") as raised:
        events_in(f"event: error\ndata: {data}\n\n")
    assert isinstance(raised.value, TransientModelError) == is_transient


def test_an_error_keeps_its_words_whatever_a_gateway_names_the_event():
    with pytest.raises(ModelError, match="Not now"):
        events_in('event: data\ndata: {"type": "error", "error": {"type": "billing_error", "message": "Not now"}}\n\n')


def test_a_gateway_may_end_claudes_stream_with_done():
    stream = 'event: message_stop\ndata: {"type": "message_stop"}\n\nevent: data\ndata: [DONE]\n\n'
    assert events_in(stream) == [{"type": "message_stop"}]
