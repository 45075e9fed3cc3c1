"""Keeps from the customer what a model writes for itself: its reasoning, and tool calls written as text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from support_bot.llm.protocol import Block, Message, Model, Prompt, Reply

TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad|inner_monologue)"
REASONING_MARK = re.compile(
    rf"(?P<opening><{TAG}(?:\s[^<>]*)?>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|?>(?:analysis|thought))"
    rf"|</{TAG}\s*>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>",
    re.IGNORECASE,
)
END_TOKEN = re.compile(r"<\|(?:return|end|im_end|eot_id)\|>\s*\Z")
CALL_MARKUP = (
    r"</?(?:\w+:)?(?i:tool_?calls?|tool_use|tool_code|function(?:_?calls?)?|invoke)[\s=>]"
    r"|<[|｜]\w|<\s*[|｜]+\s*(?:DSML|tool)"
    r"|\[TOOL_(?:CALLS?|REQUEST)\]|```tool_|to=functions\."
    r"""|"name":\s*"\w+",\s*"arguments":"""
)
# What may turn out to be markup, and the words that lead up to it.
SUSPECT = r"[{◁]|```|<[^\s\d]|<\s[|｜]|\[/?(?:TOOL|THINK)|print\(|functions\.\w|default_api|tool_code"
LEAD_WORDS = ("TOOL", "THINK", "print", "functions.", "default_api", "tool_code")
LAST_WORD = re.compile(r"(?:[<\[`][\s/]*){0,4}([A-Za-z_]{0,64}|functions\.)\Z")
FINISHED = ("end_turn", "stop_sequence", "tool_use", "pause_turn")

# Whether each model that this process has heard from writes reasoning in its text. Yes is for good.
REASONS_IN_TEXT: dict[str, bool] = {}


@dataclass(frozen=True)
class Patterns:
    call: re.Pattern[str]
    suspect: re.Pattern[str]
    word_starts: frozenset[str]


@cache
def patterns_for(tools: tuple[str, ...]) -> Patterns:
    name = f"(?:{'|'.join(map(re.escape, tools)) or '(?!)'})"
    named_call = rf"""[:{{]\s*["'](?:\w+\.)?{name}["']|{name}(?:\(|\s*\{{|\[ARGS)|<{name}[\s/>]|Action:\s*{name}"""
    return Patterns(
        call=re.compile(f"{CALL_MARKUP}|{named_call}"),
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


class Screen:
    """Passes one reply's text on until something looks like markup. The rest waits to be judged as a whole."""

    def __init__(self, model: Model, prompt: Prompt, on_text: Callable[[str], None]) -> None:
        self.model_name, self.on_text = model.name, on_text
        self.patterns = patterns_for(tuple(tool["name"] for tool in prompt.tools))
        self.shown = self.undecided = ""
        # Some chat templates write the opening tag themselves, and then reasoning looks like an answer until it ends.
        self.is_streaming = model.name.startswith("claude-") or REASONS_IN_TEXT.get(model.name) is False

    def add(self, piece: str) -> None:
        if not self.is_streaming:
            return
        text = self.undecided + piece
        end = len(text)
        if suspect := self.patterns.suspect.search(text):
            end, self.is_streaming = suspect.start(), False
        elif (last := LAST_WORD.search(text)) and last[1] in self.patterns.word_starts:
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
        if text != written:
            REASONS_IN_TEXT[self.model_name] = True
        elif reply.message.calls and REASONS_IN_TEXT.get(self.model_name):
            text = ""  # It called a tool before it closed its reasoning.
        elif text and reply.stop_reason == "end_turn":
            REASONS_IN_TEXT.setdefault(self.model_name, False)
        text = END_TOKEN.sub("", text)
        if self.patterns.call.search(text):
            text = ""
        if text != written:
            reply = with_text(reply, text := text.strip())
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
