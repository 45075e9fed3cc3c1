"""A second model plays the customer from a brief."""

import re
import time

from django.template.loader import render_to_string

from support_bot.assistant.audit import audited_reply
from support_bot.llm import model_named
from support_bot.llm.protocol import Message, Prompt, TransientModelError, text_block
from support_bot.models import Conversation

DONE = "###DONE###"
WAITS = (1, 4, 15)


class PlayedCustomer:
    def __init__(self, brief: str, model: str, conversation: Conversation) -> None:
        self.system = render_to_string("evaluation/customer.txt", {"brief": brief, "done": DONE})
        self.model, self.conversation = model_named(model), conversation

    def next_message(self, transcript: str) -> str | None:
        text = self.ask(f"{transcript}\n\nWrite your next message.")
        return None if DONE in text or not text else text

    def confirms(self, transcript: str, card: str) -> bool:
        """Only the bare word counts, since "I do not confirm" contains it too. With no clear answer, it declines."""
        for request in ("Answer CONFIRM or DECLINE.", "Write one word and nothing else: CONFIRM or DECLINE."):
            answer = self.ask(f"{transcript}\n\nThis card is waiting for you:\n{card}\n\n{request}")
            word = re.fullmatch(r"\W*(CONFIRM|DECLINE)\W*", answer.upper())
            if word:
                return word[1] == "CONFIRM"
        return False

    def ask(self, text: str) -> str:
        prompt = Prompt(self.system, [], [Message("user", [text_block(text.strip())])], max_tokens=4000)
        waits = list(WAITS)
        while True:
            try:
                # Audited against no message, which is how its cost is counted but its rounds are not.
                return audited_reply(
                    self.model, prompt, lambda piece: None, conversation=self.conversation, seq=0
                ).message.text
            except TransientModelError:
                if not waits:
                    raise
                time.sleep(waits.pop(0))
