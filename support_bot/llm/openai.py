"""OpenAI, and any server that speaks its Chat Completions: DeepSeek, Qwen, vLLM, Ollama."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import httpx2
import openai
from django.conf import settings
from openai import omit
from openai.types.chat import ChatCompletionChunk

from orders.common.destinations import guarding
from support_bot.llm.chat_completions import assemble, translated
from support_bot.llm.faults import error_for, limit_waiting
from support_bot.llm.protocol import Prompt, Reply, TransientModelError, Usage, rough_tokens, tokens_in

UNWANTED_FIELD = re.compile(
    r"unsupported|unrecogni|unknown|unexpected|deprecated|instead|extra.(input|forbid)|not (support|permit|allow)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Habits:
    """What a model's service has shown, by refusing a request, that it wants."""

    # OpenAI's newer models refuse `max_tokens`. It is tried first, as some servers ignore the other without a word.
    limit_field: str = "max_tokens"
    # They also take tools here only with reasoning turned off, while its older ones refuse any `reasoning_effort`.
    wants_no_reasoning: bool = False

    def after(self, refusal: str) -> "Habits":
        if not UNWANTED_FIELD.search(refusal):
            return self
        if self.limit_field in refusal:
            other = "max_completion_tokens" if self.limit_field == "max_tokens" else "max_tokens"
            return replace(self, limit_field=other)
        if "reasoning_effort" in refusal and "none" in refusal:
            return replace(self, wants_no_reasoning=True)
        return self


# By the server and the model.
LEARNT_HABITS: dict[tuple[str, str], Habits] = {}


@cache
def shared_client(base_url: str, api_key: str, timeout: float) -> openai.OpenAI:
    # Local servers need no key, but the SDK refuses an empty one.
    return openai.OpenAI(api_key=api_key or "none", base_url=base_url, timeout=timeout, max_retries=0)


@dataclass
class OpenAICompatible:
    name: str
    effort: str = ""
    provider: str = "openai"

    def reply(
        self, prompt: Prompt, on_text: Callable[[str], None], on_reasoning: Callable[[], None] = lambda: None
    ) -> Reply:
        try:
            with self.open_stream(prompt) as stream:
                limit_waiting(stream.response)
                # As plain data, since servers add fields of their own and bend the types of the others.
                chunks = (chunk.to_dict(warnings=False) for chunk in stream)
                reply = assemble(chunks, on_text, on_reasoning)
        except openai.APIStatusError as error:
            raise error_for(error.status_code, error.response.headers, error.message) from None
        except (openai.APIError, httpx2.HTTPError) as error:
            raise TransientModelError(f"{type(error).__name__}: {error.__cause__ or error!r}"[:500]) from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise TransientModelError(f"The stream is malformed: {type(error).__name__}") from None
        if reply.usage == Usage():
            # Some servers never report usage, and the daily limits must hold all the same.
            sent = rough_tokens([prompt.system, prompt.tools]) + tokens_in(prompt.messages)
            return replace(reply, usage=Usage(sent, rough_tokens(reply.message.content)))
        return reply

    def open_stream(self, prompt: Prompt) -> openai.Stream[ChatCompletionChunk]:
        served_as = (settings.OPENAI_BASE_URL, self.name)
        habits, refused = LEARNT_HABITS.get(served_as, Habits()), set()
        while True:
            try:
                with guarding("OPENAI_BASE_URL"):
                    stream = self.create(prompt, habits)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                refused.add(habits)
                habits = habits.after(error.message)
                if habits in refused:
                    raise
            else:
                LEARNT_HABITS[served_as] = habits
                return stream

    def create(self, prompt: Prompt, habits: Habits) -> openai.Stream[ChatCompletionChunk]:
        client = shared_client(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY, settings.SUPPORT_MODEL_TIMEOUT)
        messages: Any = [{"role": "system", "content": prompt.system}, *translated(prompt.messages)]
        functions = [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
            for tool in prompt.tools
        ]
        tools: Any = [{"type": "function", "function": function} for function in functions]
        tool_choice: Any = "auto" if prompt.may_call_tools else "none"
        effort: Any = "none" if habits.wants_no_reasoning else self.effort
        shops_fields = {name: omit if value is None else value for name, value in settings.SUPPORT_MODEL_FIELDS.items()}
        return client.chat.completions.create(
            model=self.name,
            messages=messages,
            tools=tools or omit,
            tool_choice=tool_choice if tools else omit,
            reasoning_effort=effort or omit,
            stream=True,
            stream_options={"include_usage": True},
            extra_body={habits.limit_field: prompt.max_tokens} | shops_fields,
            extra_headers=settings.SUPPORT_MODEL_HEADERS,
        )
