from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.llm import chat_completions, model_named
from support_bot.llm.protocol import Message, Prompt, Reply, Usage, text_block
from support_bot.llm.screening import Screen
from tests.standin import Step

PROMPT = Prompt("", [{"name": "get_order"}, {"name": "list_orders"}, {"name": "warranty"}], [], 100)
ARGUMENTS = '{"order_number": "A2024"}'
CALL = f'{{"name": "get_order", "arguments": {ARGUMENTS}}}'
BAR = "\N{FULLWIDTH VERTICAL LINE}"
CUTS = st.sets(st.integers(0, 120), max_size=40) | st.just(range(200))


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
        '<tool name="get_order"><param name="number">1</param></tool>',
        "<tool>get_order</tool>",
        f"get_order\n```json\n{ARGUMENTS}\n```",
        "get_order\n<arg_key>number</arg_key><arg_value>1</arg_value>",
        f"Tool: get_order\nArguments: {ARGUMENTS}",
        "```yaml\nname: get_order\narguments:\n  number: 1\n```",
        'warranty(order_number="A2024")',
        f"Tool: warranty\nArguments: {ARGUMENTS}",
    ],
)
@given(cuts=CUTS, model=st.sampled_from(["claude-any", "gpt-any"]))
def test_a_call_written_as_text_is_never_shown(markup, cuts, model):
    _, shown, reply = screened(f"One moment.\n{markup}", cuts, model)
    assert (shown, reply.message.text, reply.stop_reason) == ("One moment.\n", "", "schema_enforcement_failed")


@pytest.mark.parametrize(
    "text",
    [
        "<think>Secret.</think>\n\nHello.",
        "<THINKING>Secret.</THINKING>Hello.",
        "Hel<thought>Secret.</thought>lo.",
        "Hello.<think>Secret.",
        '<thinking mode="deep">Secret.</thinking>Hello.',
        "<think>Secret.</think><answer>Hello.</answer>",
        "<think>Secret.</think><|begin_of_box|>Hello.<|end_of_box|>",
        "<|START_THINKING|>Secret.<|END_THINKING|><|START_RESPONSE|>Hello.<|END_RESPONSE|>",
        "<|begin_of_thought|>Secret.<|end_of_thought|><|begin_of_solution|>Hello.<|end_of_solution|>",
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
        "Your book <Thinking Fast and Slow> ships Monday.",
        "您的订单<Analysis I>已发货。",
        "The <Function 5 Blender> has shipped.",
    ],
)
@given(cuts=CUTS)
def test_ordinary_text_comes_through_whole(text, cuts):
    _, shown, reply = screened(text, cuts)
    assert (shown, reply.message.text, reply.stop_reason) == (text, text, "end_turn")


@given(cuts=CUTS)
def test_links_and_comparisons_do_not_stop_the_stream(cuts):
    text = "Order `A2024` weighs < 2 kg, so get [a label](https://example.com)."
    assert screened(text, cuts)[0] == text


@pytest.mark.parametrize(
    "text", ["[Calling get_order, number 1]", "我将调用get_order工具", "- get_order:\n    number: 1"]
)
@given(cuts=CUTS)
def test_from_any_model_but_claude_a_name_with_an_underscore_is_a_call(text, cuts):
    _, shown, reply = screened(text, cuts, "gpt-any")
    assert "get_" not in shown
    assert reply.stop_reason == "schema_enforcement_failed"


@pytest.mark.parametrize("text", ["The warranty (two years) covers it.", "Your code is forget_order or get_orders."])
def test_a_one_word_name_or_part_of_a_longer_word_is_no_call(text):
    assert screened(text, model="qwen3")[1] == text


@pytest.mark.parametrize(
    "model",
    ["gpt-5", "openai/o3", "o4-mini", "models/gemini-3", "deepseek-chat", "deepseek-reasoner", "us.anthropic.claude-x"],
)
def test_a_family_that_keeps_reasoning_apart_streams(model):
    assert screened("Hello.", model=model)[0] == "Hello."


@pytest.mark.parametrize("model", ["qwen3", "openai/gpt-oss-20b", "deepseek-r1", "olmo-3", "qwen3-claude-distill"])
def test_a_plain_reply_earns_another_model_no_trust(model):
    shown = [screened(text, model=model)[:2] for text in ["Hello.", "Hello.", "Secret.</think>Hello."]]
    assert shown == [("", "Hello.")] * 3


def test_a_shop_can_vouch_for_its_model(settings):
    settings.SUPPORT_MODEL_STREAMING = True
    assert screened("Hello.", model="qwen3")[0] == "Hello."


@pytest.mark.parametrize(
    ("first", "streamed"),
    [
        ([{"reasoning_content": "Secret."}], "Hello."),
        ([{"reasoning": "Secret."}], "Hello."),
        ([{"content": [{"type": "thinking", "thinking": []}]}], "Hello."),
        ([{"reasoning_content": ""}], ""),
        ([{"content": "Secret."}, {"reasoning_content": "More."}], ""),
    ],
)
def test_a_reply_streams_if_it_began_with_reasoning_in_a_field(first, streamed):
    shown = []
    screen = Screen(SimpleNamespace(name="qwen3"), PROMPT, shown.append)
    chunks = [{"choices": [{"delta": delta, "finish_reason": "stop"}]} for delta in [*first, {"content": "Hello."}]]
    chat_completions.assemble(chunks, screen.add, screen.note_reasoning)
    assert "".join(shown) == streamed


@pytest.mark.parametrize(("thought", "pieces"), [("Hmm.", ["Hello ", "there"]), ("", ["Hello there"])])
def test_a_reply_streams_if_it_began_with_a_thinking_block(model, thought, pieces):
    shown = []
    model.will(Step("Hello there", thought=thought))
    model_named("qwen3").reply(Prompt("Be brief.", [], [Message("user", [text_block("Hi")])], 100), shown.append)
    assert shown == pieces


def test_reasoning_with_no_opening_tag_is_kept_back_from_the_first_reply_on():
    assert screened("Secret, cut off", model="qwen3", stop="max_tokens")[1] == ""
    assert screened("Secret.\n</think>\n\nHello.", model="qwen3")[1] == "Hello."
    call = {"type": "tool_use", "id": "1", "name": "list_orders", "input": {}}
    _, shown, reply = screened("Secret.", model="qwen3", stop="tool_use", calls=[call])
    assert (shown, reply.message.content, reply.stop_reason) == ("", [call], "tool_use")


def test_a_reply_that_is_all_reasoning_is_asked_for_again():
    assert screened("<think>Secret.")[2].stop_reason == "schema_enforcement_failed"
