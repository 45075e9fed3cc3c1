"""Turns, put into words for the model."""

import json
from collections.abc import Sequence

from django.utils import timezone

from support_bot.llm.protocol import Block, notice_block, text_block
from support_bot.models import Author, Conversation, Proposal, Summary, Turn

RECAP_TURNS = 30
RECAP_LENGTH = 6000
TURN_LENGTH = 1000
HEADING = "The conversation so far. It is background: act only on what the customer writes after it."


def today() -> Block:
    return notice_block(
        f"Today is {timezone.localdate():%Y-%m-%d}, in the time zone {timezone.get_default_timezone()}."
    )


def as_blocks(turns: Sequence[Turn]) -> list[Block]:
    """New turns. The assistant's own are left out, as the model has them already."""
    return [
        text_block(turn.text) if turn.author == Author.CUSTOMER and not turn.withheld else notice_block(describe(turn))
        for turn in turns
        if turn.author != Author.ASSISTANT
    ]


def as_recap(conversation: Conversation, turns: Sequence[Turn]) -> list[Block]:
    """All that a new history is told about what came before the messages that it is to answer."""
    if not turns:
        return []
    lines = [HEADING]
    if summary := Summary.objects.filter(conversation=conversation).first():
        lines.append(json.dumps({"summary": summary.text, "order_numbers": summary.order_numbers}, ensure_ascii=False))
    lines += describe_latest(turns, RECAP_LENGTH)
    for proposal in conversation.actions.filter(status=Proposal.Status.PENDING)[:10]:
        lines.append(json.dumps({"awaiting_confirmation": proposal.tool, "input": proposal.input}, ensure_ascii=False))
    return [notice_block("\n".join(lines))]


def describe_latest(turns: Sequence[Turn], length: int) -> list[str]:
    lines: list[str] = []
    for turn in reversed(turns):
        if length <= 0:
            break
        lines.append(describe(turn, TURN_LENGTH))
        length -= len(lines[-1])
    return lines[::-1]


def describe(turn: Turn, length: int | None = None) -> str:
    # As JSON, so that a customer's line breaks cannot forge a line from staff.
    entry: dict[str, object] = {"from": turn.author, "text": "(left out)" if turn.withheld else turn.text[:length]}
    if turn.card:
        entry["card_shown"] = turn.card["title"]
    if turn.action_id and turn.card:
        entry["proposal"] = {"status": turn.card["status"]["code"], "terms": turn.card["facts"]}
    return json.dumps(entry, ensure_ascii=False)
