"""What people get to see of a round or an answer: words, cards, proposals and work for staff.

It is all written inside a checkpoint, under the conversation's lock.
"""

from dataclasses import dataclass

from support_bot.assistant.fact_check import Verdict, open_proposals_in
from support_bot.assistant.grounding import unsupported_numbers
from support_bot.assistant.history import History
from support_bot.assistant.loop import Assistant
from support_bot.cards.parts import Card
from support_bot.chat.handoff import request_person
from support_bot.chat.proposals import offer
from support_bot.chat.staff_tasks import leave_task
from support_bot.models import Author, Conversation, FlagKind, Turn
from support_bot.tools.procedures import procedures_read
from support_bot.tools.registry import Result


@dataclass
class Poster:
    locked: Conversation
    serving_seq: int
    assistant: Assistant
    history: History

    def post_round(self, remark: str, results: list[Result], verdict: Verdict) -> None:
        """Each remark and card once in an answer. They come again after a restart, or from a repeated look-up."""
        if remark and not any(turn.text.startswith(remark) for turn in self.shown_so_far()):
            self.say(remark, verdict, is_last=any(result.handoff is not None for result in results))
        self.show([card for result in results for card in result.cards])
        for change, terms in (result.proposal for result in results if result.proposal):
            offer(self.locked, change, terms, author=Author.ASSISTANT)
        for result in results:
            self.tell_staff(result)

    def post_answer(self, text: str, cited: list[Card], verdict: Verdict) -> None:
        for card in cited:
            self.locked.add_turn(Author.ASSISTANT, card=card)
        self.say(text, verdict, is_last=True)

    def shown_so_far(self) -> list[Turn]:
        return self.locked.turns_after(self.serving_seq) if self.locked.last_seq > self.serving_seq else []

    def show(self, cards: list[Card]) -> None:
        shown = self.shown_so_far() if cards else []
        for card in cards:
            if not any(turn.card == card for turn in shown):
                shown.append(self.locked.add_turn(Author.ASSISTANT, card=card))

    def say(self, text: str, verdict: Verdict, *, is_last: bool) -> None:
        locked, assistant, messages = self.locked, self.assistant, self.history.messages
        if verdict.is_false:
            flag, kind = verdict.flag(), FlagKind.FALSE_CLAIM
        else:
            flag, kind = ", ".join(unsupported_numbers(text, messages, assistant.system)), FlagKind.NUMBERS
        locked.flagged |= bool(flag)
        still_open = open_proposals_in(locked) if is_last and assistant.is_checked and locked.customer_id else []
        locked.add_turn(
            Author.ASSISTANT,
            verdict.with_own_lines(text, still_open),
            flag=flag,
            flag_kind=kind if flag else "",
            teaching_version=assistant.teaching.version,
            procedures=procedures_read(messages) or None,
        )

    def tell_staff(self, result: Result) -> None:
        if result.gap:
            question = self.locked.turns.get(seq=self.serving_seq).text or result.gap
            self.locked.gaps.get_or_create(question=question, defaults={"query": result.gap})
        if result.task:
            leave_task(self.locked, result.task)
        if result.handoff is not None:
            request_person(self.locked, summary=result.handoff, is_urgent=result.is_urgent)
