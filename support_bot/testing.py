"""For a plug-in's tests: the real loop, tools and database, with a scripted model. See docs/extend/plugins.md."""

import json
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from django.test import override_settings

from orders.carriers import CARRIERS
from orders.changes import CHANGES
from orders.outbox import KINDS
from orders.store.importer import import_shop
from support_bot.apps import load_built_ins, load_plugin
from support_bot.assistant.answering import work_on
from support_bot.channels.base import CHANNELS
from support_bot.chat.conversations import send_message, start_conversation
from support_bot.chat.proposals import decide_proposal
from support_bot.chat.runs import unfinished_runs
from support_bot.llm import PROVIDERS
from support_bot.llm.protocol import Message, Prompt, Reply, text_block
from support_bot.models import Identity, Proposal, Turn
from support_bot.tools.registry import TOOLS

__all__ = ["Chat", "ScriptedModel", "import_shop", "installed"]


@contextmanager
def installed(module: str) -> Iterator[None]:
    """Load a plug-in as `SUPPORT_PLUGINS` would, and take it out again afterwards."""
    load_built_ins()
    with ExitStack() as stack:
        for registry in (TOOLS, CHANGES, CARRIERS, PROVIDERS, KINDS, CHANNELS):
            stack.enter_context(patch.dict(registry))
        if module not in sys.modules:
            stack.callback(sys.modules.pop, module, None)
        load_plugin(module)
        yield


class ScriptedModel:
    """Gives the replies that it was told to, in order, and then says "Done."."""

    provider = name = "scripted"

    def __init__(self) -> None:
        self.script: list[Reply] = []
        self.prompts: list[Prompt] = []

    def will_call(self, tool: str, /, **arguments: object) -> None:
        call = Message("assistant", [{"type": "tool_use", "id": uuid.uuid4().hex, "name": tool, "input": arguments}])
        self.script.append(Reply(call, "tool_use"))

    def will_say(self, text: str) -> None:
        self.script.append(Reply(Message("assistant", [text_block(text)]), "end_turn"))

    def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        self.prompts.append(prompt)
        if not self.script:
            self.will_say("Done.")
        return self.script.pop(0)

    @property
    def results(self) -> list[object]:
        """What its calls gave: a tool's data, or the words of an error."""
        texts = [block["content"] for message in self.prompts[-1].messages for block in message.results]
        return [json.loads(text) if text.startswith(("{", "[")) else text for text in texts]


class Chat:
    """A customer's conversation. Tools run on threads of their own, so the test's data must really be committed."""

    def __init__(self, customer_id: str, *, language: str = "en") -> None:
        self.model = ScriptedModel()
        self.conversation = start_conversation(caller=Identity.customer(customer_id), language=language)

    def say(self, text: str) -> list[Turn]:
        """Send a message and do the worker's job. Returns the turns that answer it."""
        scripted = override_settings(
            SUPPORT_PROVIDER="scripted", SUPPORT_MODEL="scripted", SUPPORT_FALLBACK_MODEL="", SUPPORT_SMALL_MODEL=""
        )
        with scripted, patch.dict(PROVIDERS, scripted=lambda name, effort: self.model):
            question = send_message(
                caller=self.conversation.identity,
                conversation_id=self.conversation.pk,
                text=text,
                client_id=uuid.uuid4(),
            )
            for run in unfinished_runs().filter(conversation=self.conversation):
                work_on(run.pk)
        return list(self.conversation.turns.filter(seq__gt=question.seq))

    def confirm(self) -> Proposal:
        """Press Confirm on the one proposal that is waiting."""
        return decide_proposal(self.conversation.actions.get(status=Proposal.Status.PENDING), confirm=True)
