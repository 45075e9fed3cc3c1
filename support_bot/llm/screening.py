"""Keeps from the customer what a model writes for itself: its reasoning, and tool calls written as text.

Claude's service keeps both apart by itself, so only other models are screened.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

from django.conf import settings

from support_bot.llm.protocol import FINISHED, Block, Message, Model, Prompt, Reply

# A gateway puts `vendor/` before a model's name, and Bedrock puts `anthropic.` or `us.anthropic.`.
VENDOR = r"(?:.*/)?(?:(?:[\w-]+\.)?anthropic\.)?"
CLAUDE = re.compile(rf"{VENDOR}claude-")
KEEPS_REASONING_APART = re.compile(rf"{VENDOR}(?:claude-|gpt-(?!oss)|gemini-|o\d+(?:-|\Z)|deepseek-(?:chat|reasoner))")

TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad|inner_monologue)"
# Only key="value", so that a title such as <Thinking Fast and Slow> is not taken for a tag.
ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'))*\s*"""
REASONING_MARK = re.compile(
    rf"(?P<opening><{TAG}{ATTRIBUTES}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|?>(?:analysis|thought))"
    rf"|</{TAG}\s*>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>|\[BEGIN FINAL RESPONSE\]",
    re.IGNORECASE,
)
ANSWER_WRAPPER = re.compile(
    r"</?answer>|<\|(?:begin|end)_of_(?:box|solution)\|>|<\|(?:START|END)_RESPONSE\|>|\[END FINAL RESPONSE\]"
)
END_TOKEN = re.compile(r"<\|(?:return|end|im_end|eot_id)\|>\s*\Z")
# A call, whichever tool it names.
CALL_MARKUP = (
    r"</?(?:\w+:)?(?i:tool(?:_?calls?|_use|_code)?|function(?:_?calls?)?|invoke)(?:\s*(?:[=>{]|\Z)|\s+\w+=)"
    r"|<[|｜]\w|<\s*[|｜]+\s*(?:DSML|tool)"
    r"|\[TOOL_(?:CALLS?|REQUEST)\]|```tool_|to=functions\."
    r"""|"name":\s*"\w+",\s*"(?:arguments|parameters)":"""
)
# What makes a call of a name that could also be an ordinary word.
CALL_SYNTAX = (
    r"""NAME(?:\(|\[ARGS|\s*(?:\{|```\w|```\s*\{|<arg|with\s*\{))"""
    r"""|<NAME[\s/>]|[:={]\s*["'](?:\w+\.)?NAME["']|(?im:^[ -]*(?:tool|action|function|name):\s*)NAME(?m: *$)"""
)
# What may turn out to be markup, and the words that lead up to it.
SUSPECT = (
    r"[{◁]|```|<[^\s\d]|<\s[|｜]|\[/?(?:TOOL|THINK|BEGIN|END)"
    r"|print\(|functions\.\w|default_api|tool_code|Tool:|Action:"
)
LEAD_WORDS = ("TOOL", "THINK", "BEGIN", "END", "print", "functions.", "default_api", "tool_code", "Tool", "Action")
LAST_WORD = re.compile(r"(?:[<\[`][\s/]*){0,4}([A-Za-z_]{0,64}|functions\.)\Z")


@dataclass(frozen=True)
class Patterns:
    call: re.Pattern[str]
    suspect: re.Pattern[str]
    word_starts: frozenset[str]


def whole_word_among(names: Iterable[str]) -> str:
    # Not `\b`, which finds no boundary between a name and the Chinese around it.
    return rf"(?<![A-Za-z0-9_])(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?![A-Za-z0-9_])"


@cache
def patterns_for(tools: tuple[str, ...], *, may_mention_tools: bool) -> Patterns:
    """Calls come in too many markups to list, so a name such as `get_order`, which is no word, counts as one."""
    name = whole_word_among(tools)
    bare_name = whole_word_among(tool for tool in tools if "_" in tool and not may_mention_tools)
    return Patterns(
        call=re.compile(f"{CALL_MARKUP}|{CALL_SYNTAX.replace('NAME', name)}|{bare_name}"),
        suspect=re.compile(rf"(?:[\[`]\s*){{0,4}}(?:{SUSPECT}|{name})"),
        word_starts=frozenset(word[:n] for word in (*tools, *LEAD_WORDS) for n in range(len(word) + 1)),
    )


def without_reasoning(text: str) -> str:
    kept, start, is_inside = "", 0, False
    for mark in REASONING_MARK.finditer(text):
        if not is_inside:
            # A closing tag with no opening one means that all before it was reasoning.
            kept = kept + text[start : mark.start()] if mark["opening"] else ""
        start, is_inside = mark.end(), bool(mark["opening"])
    return kept if is_inside else kept + text[start:]


class Adapter(Model, Protocol):
    def reply(self, prompt: Prompt, on_text: Callable[[str], None], on_reasoning: Callable[[], None] = ...) -> Reply:
        """It calls `on_reasoning` when reasoning comes in a field or block of its own."""


class Screened:
    def __init__(self, adapter: Adapter) -> None:
        self.adapter, self.provider, self.name = adapter, adapter.provider, adapter.name

    def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        screen = Screen(self, prompt, on_text)
        return screen.finish(self.adapter.reply(prompt, screen.add, screen.note_reasoning))


class Screen:
    """Passes one reply's text on until something looks like markup. The rest waits to be judged as a whole."""

    def __init__(self, model: Model, prompt: Prompt, on_text: Callable[[str], None]) -> None:
        tools = tuple(tool["name"] for tool in prompt.tools)
        self.patterns = patterns_for(tools, may_mention_tools=bool(CLAUDE.match(model.name)))
        self.on_text = on_text
        self.shown = self.undecided = ""
        self.is_paused = False
        # Some chat templates write the opening tag themselves, and then reasoning looks like an answer until it ends.
        self.is_reasoning_apart = settings.SUPPORT_MODEL_STREAMING or bool(KEEPS_REASONING_APART.match(model.name))

    def note_reasoning(self) -> None:
        """Reasoning came in a field or block of its own. That says nothing for text that came before it."""
        if not self.undecided.strip():
            self.is_reasoning_apart = True

    def add(self, piece: str) -> None:
        if self.is_paused or not self.is_reasoning_apart:
            self.undecided += piece
            return
        text = self.undecided + piece
        end = len(text)
        suspect, last = self.patterns.suspect.search(text), LAST_WORD.search(text)
        if suspect:
            end, self.is_paused = suspect.start(), True
        elif last and last[1] in self.patterns.word_starts:
            end = last.start()
        self.undecided = text[end:]
        self.show(text[:end])

    def show(self, text: str) -> None:
        if text:
            self.shown += text
            self.on_text(text)

    def finish(self, reply: Reply) -> Reply:
        """The reply with only such text as a customer may read."""
        written = "".join(reply.message.texts)
        text = without_reasoning(written)
        if text == written and reply.message.calls and not self.is_reasoning_apart:
            text = ""  # It may have called a tool before it closed its reasoning.
        text = END_TOKEN.sub("", ANSWER_WRAPPER.sub("", text))
        if self.patterns.call.search(text):
            text = ""
        if text != written:
            text = text.strip()
            reply = with_text(reply, text)
        if reply.stop_reason in FINISHED and text.startswith(self.shown):
            self.show(text.removeprefix(self.shown))
        return reply


def with_text(reply: Reply, text: str) -> Reply:
    content: list[Block] = [block for block in reply.message.content if block["type"] != "text"]
    if text:
        first = next(n for n, block in enumerate(reply.message.content) if block["type"] == "text")
        content.insert(first, {"type": "text", "text": text})
    elif reply.stop_reason in FINISHED and not reply.message.calls:
        # The Messages API's word for output in the wrong form, on which the loop asks again.
        reply = replace(reply, stop_reason="schema_enforcement_failed")
    return replace(reply, message=Message("assistant", content))
