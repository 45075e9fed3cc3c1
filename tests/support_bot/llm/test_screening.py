from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.llm.protocol import Prompt, Reply, Usage
from support_bot.llm.screening import REASONS_IN_TEXT, Screen

PROMPT = Prompt("", [{"name": "get_order"}, {"name": "list_orders"}], [], 100)
ARGUMENTS = '{"order_number": "A2024"}'
CALL = f'{{"name": "get_order", "arguments": {ARGUMENTS}}}'
BAR = "\N{FULLWIDTH VERTICAL LINE}"
CUTS = st.sets(st.integers(0, 120), max_size=40) | st.just(range(200))


@pytest.fixture(autouse=True)
def new_process():
    REASONS_IN_TEXT.clear()


def screened(text, cuts=(), model="claude-any", stop="end_turn", calls=()):
    """What was shown while the text streamed, what was shown in all, and the reply."""
    shown = []
    screen = Screen(SimpleNamespace(name=model), PROMPT, shown.append)
    for start, end in pairwise([0, *sorted(cuts), None]):
        screen.add(text[start:end])
    early = "".join(shown)
    reply = screen.finish(Reply.of([{"type": "text", "text": text}, *calls], stop, Usage()))
    return early, "".join(shown), reply


@pytest.mark.parametrize(
    "markup",
    [
        f"<tool_call>\n{CALL}\n</tool_call>",
        "<tool_call>no_such_tool<arg_key>a</arg_key>",
        "<function=get_order><parameter=order_number>A2024</parameter></function>",
        f"[TOOL_CALLS][{CALL}]",
        f"[TOOL_CALLS]get_order[ARGS]{ARGUMENTS}",
        f"<|python_tag|>{CALL}",
        f"<{BAR}tool▁calls▁begin{BAR}><{BAR}tool▁call▁begin{BAR}>get_order",
        f'<{BAR}DSML{BAR}function_calls><{BAR}DSML{BAR}invoke name="get_order">',
        f"<|tool_calls_section_begin|><|tool_call_begin|>functions.get_order:0{ARGUMENTS}",
        f"functions.get_order({ARGUMENTS})",
        f"<|channel|>commentary to=functions.get_order<|message|>{ARGUMENTS}<|call|>",
        '<function_calls><invoke name="get_order">',
        "<get_order><order_number>A2024</order_number></get_order>",
        CALL,
        f"[ {CALL} ]",
        f'{{"parameters": {ARGUMENTS}, "tool": "get_order"}}',
        f"```json\n{CALL}\n```",
        '```tool_code\nprint(default_api.get_order(order_number="A2024"))\n```',
        'print(default_api.get_order(order_number="A2024"))',
        '[get_order(order_number="A2024")]',
        "`list_orders()`",
    ],
)
@given(cuts=CUTS)
def test_a_call_written_as_text_is_never_shown(markup, cuts):
    _, shown, reply = screened(f"One moment.\n{markup}", cuts)
    assert (shown, reply.message.text, reply.stop_reason) == ("One moment.\n", "", "schema_enforcement_failed")


@pytest.mark.parametrize(
    "text",
    [
        "<think>Secret.</think>\n\nHello.",
        "<THINKING>Secret.</THINKING>Hello.",
        "Hel<thought>Secret.</thought>lo.",
        "Hello.<think>Secret.",
        "[THINK]Secret.[/THINK]Hello.",
        "◁think▷Secret.◁/think▷Hello.",
        f"<think>Secret: {CALL}</think>Hello.",
        "<|channel|>analysis<|message|>Secret.<|end|><|start|>assistant<|channel|>final<|message|>Hello.<|return|>",
    ],
)
@given(cuts=CUTS)
def test_reasoning_is_never_shown(text, cuts):
    _, shown, reply = screened(text, cuts)
    assert shown == reply.message.text == "Hello."


@pytest.mark.parametrize(
    "text",
    [
        "1 < 2, <3, a <b>bold</b> word and <lin@example.com>",
        "See [the policy](https://example.com) [1] and print it",
        'Write {name}, or {"name": "Lin"}',
        "```python\nprint(total(a))\n```",
        "I think the get_order tool has two functions.",
    ],
)
@given(cuts=CUTS)
def test_ordinary_text_comes_through_whole(text, cuts):
    _, shown, reply = screened(text, cuts)
    assert (shown, reply.message.text, reply.stop_reason) == (text, text, "end_turn")


@given(cuts=CUTS)
def test_links_and_comparisons_do_not_stop_the_draft(cuts):
    text = "Order `A2024` weighs < 2 kg, so get [a label](https://example.com)."
    assert screened(text, cuts)[0] == text


def test_another_model_streams_after_a_plain_reply_and_never_again_after_reasoning_in_its_text():
    texts = ["Hello.", "Hello.", "<think></think>Hello.", "Hello.", "Secret.</think>Hello."]
    shown = [screened(text, model="qwen3")[:2] for text in texts]
    assert shown == [("", "Hello."), ("Hello.", "Hello."), *[("", "Hello.")] * 3]


def test_reasoning_with_no_opening_tag_is_kept_back_from_the_first_reply_on():
    assert screened("Secret, cut off", model="qwen3", stop="max_tokens")[1] == ""
    assert screened("Secret.\n</think>\n\nHello.", model="qwen3")[1] == "Hello."
    call = {"type": "tool_use", "id": "1", "name": "list_orders", "input": {}}
    _, shown, reply = screened("Secret.", model="qwen3", stop="tool_use", calls=[call])
    assert (shown, reply.message.content, reply.stop_reason) == ("", [call], "tool_use")


def test_a_reply_that_is_all_reasoning_is_asked_for_again():
    assert screened("<think>Secret.")[2].stop_reason == "schema_enforcement_failed"
