"""How much of a reply may be shown while it is still being written, and so has not been checked."""

import re

import regex

from support_bot.assistant import claim_words as words
from support_bot.assistant.amounts import AMOUNT
from support_bot.assistant.claim_form import needs_a_model
from support_bot.assistant.claims import ANY_SIGN, OF_A_REFUND, VERB, claims_in, comparable, quotes_in

WHOLE_SENTENCES = re.compile(r"(?s:.*(?:[!?;。！？；\n]|\.(?=\s)))?")
# The first word is not kept waiting for its end.
HALF_A_WORD = re.compile(r"(?<=[^A-Za-z])[A-Za-z]+\Z")
# Searched for partly: the text may break off in the middle of one.
OPENING = regex.compile(f"(?<![a-z])(?:{VERB.pattern}|{words.PERSON_IS_COMING})")


def safe_to_show(written: str, *, asked_in: str) -> str:
    """Ordinary words go out at once. What may be a claim waits for its sentence's end, and a claim for its verdict."""
    if needs_a_model(written, asked_in):
        return ""
    written = HALF_A_WORD.sub("", written)
    unfinished = WHOLE_SENTENCES.sub("", written, count=1)
    finished = written.removesuffix(unfinished)
    if claims_in(finished) or quotes_in(finished):
        return ""
    return finished if may_become_a_claim(comparable(unfinished)) else written


def may_become_a_claim(sentence: str) -> bool:
    opening = OPENING.search(sentence, partial=True, concurrent=False)
    return bool((opening and opening[0]) or any(sign.search(sentence) for sign in (ANY_SIGN, OF_A_REFUND, AMOUNT)))
